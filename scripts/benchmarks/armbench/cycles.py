"""What a region's blocks cost on a core."""

import bisect
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.armbench import in_order
from benchmarks.armbench.cores import Core
from benchmarks.armbench.trace import Block

MCA_ITERATIONS = 100
MODELLED_SHARE = 0.999  # the coldest blocks are charged the average cost of the rest


class HotBlock(NamedTuple):
    cycles: float  # of all its runs
    block: Block
    lines: list[str]


@dataclass
class Profile:
    instructions: int
    cycles: int  # for a core without a model, the instructions
    hot: list[HotBlock]  # costliest first

    def describe(self, program: Path, count: int) -> str:
        """The share of each of the program's functions, and so many of its blocks."""
        table = pipe(["llvm-nm-19", "--numeric-sort", "--defined-only", str(program)], "")
        symbols = [line.split() for line in table.splitlines() if "$" not in line]
        starts = [int(address, 16) for address, _, _ in symbols]
        shares: dict[str, float] = defaultdict(float)
        listings = []
        for cycles, block, lines in self.hot:
            index = bisect.bisect(starts, block.address)
            name = symbols[index - 1][2] if index < len(starts) else "(shared libraries)"
            shares[name] += cycles / self.cycles
            size = f"{len(lines)} instructions in {cycles / block.runs:.1f} cycles"
            title = f"# {cycles / self.cycles:.1%} in {name}: {block.runs} runs of {size}"
            listings.append("\n".join([title, *lines]))
        ranked = sorted(shares, key=shares.__getitem__, reverse=True)
        functions = [f"{shares[name]:6.1%} {name}" for name in ranked if shares[name] >= 0.005]
        return "\n".join([*functions, *listings[:count]])


def pipe(command: list[str], text: str) -> str:
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def hottest(blocks: Sequence[Block]) -> list[Block]:
    wanted = MODELLED_SHARE * sum(block.instructions for block in blocks)
    chosen, covered = [], 0
    for block in sorted(blocks, key=lambda block: -block.instructions):
        if covered >= wanted:
            break
        chosen.append(block)
        covered += block.instructions
    return chosen


def disassemble(blocks: Sequence[Block]) -> list[list[str]]:
    opcodes = [opcode for block in blocks for opcode in block.opcodes]
    raw = "\n".join(" ".join(map(hex, reversed(bytes.fromhex(opcode)))) for opcode in opcodes)
    listing = pipe(["llvm-mc-19", "--disassemble", "-triple=aarch64", "-mattr=+all"], raw)
    lines = [line for line in listing.splitlines() if not re.match(r"\s*(\.|//|$)", line)]
    if len(lines) != len(opcodes):
        raise RuntimeError("llvm-mc could not decode every instruction")
    # llvm-mca charges 100 cycles for a call, so calls become plain branches.
    plain = (re.sub(r"\bbl(r?)\t", r"b\1\t", line.split("//")[0].rstrip()) for line in lines)
    return [[next(plain) for _ in block.opcodes] for block in blocks]


def with_separate_update(line: str) -> str:
    """llvm-mca makes a pointer's update wait for the data, so it becomes an addition of its own."""
    access = re.fullmatch(r"(\s*(?:st|ld[1-4]).*\[(x\d+)\]), (#?)(-?)(\w+)", line)
    if not access:
        return line
    plain, pointer, mark, sign, step = access.groups()
    return f"{plain}\n{'sub' if sign else 'add'} {pointer}, {pointer}, {mark}{step}"


def out_of_order_cycles(model: str, listings: Sequence[Sequence[str]]) -> list[float]:
    source = "".join(
        "# LLVM-MCA-BEGIN\n{}\n# LLVM-MCA-END\n".format("\n".join(map(with_separate_update, lines)))
        for lines in listings
    )
    target = ["-mtriple=aarch64", f"-mcpu={model}", "-skip-unsupported-instructions=any"]
    report = [f"-iterations={MCA_ITERATIONS}", "-all-views=0", "-summary-view"]
    summary = pipe(["llvm-mca-19", *target, *report], source)
    return [int(total) / MCA_ITERATIONS for total in re.findall(r"Total Cycles:\s+(\d+)", summary)]


def profile(core: Core, blocks: Sequence[Block]) -> Profile:
    chosen = hottest(blocks)
    listings = disassemble(chosen)
    pairs = list(zip(chosen, listings, strict=True))
    if core.model in in_order.MODELS:
        costs = [in_order.cycles(core.model, lines, block.is_loop) for block, lines in pairs]
    elif core.model:
        costs = out_of_order_cycles(core.model, listings)
    else:
        costs = [len(lines) for lines in listings]
    hot = [
        HotBlock(block.runs * cost, block, lines)
        for (block, lines), cost in zip(pairs, costs, strict=True)
    ]
    instructions = sum(block.instructions for block in blocks)
    share = sum(block.instructions for block in chosen) / instructions
    total = round(sum(each.cycles for each in hot) / share)
    return Profile(instructions, total, sorted(hot, reverse=True))

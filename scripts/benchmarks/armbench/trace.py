"""Which blocks of instructions a program runs, and how often. count_blocks.c has the marks."""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.armbench.cores import Core, write_root
from benchmarks.common import ROOT
from run_tests import SME2_QEMU

CROSS_SYSTEM = Path("/usr/aarch64-linux-gnu")


class Block(NamedTuple):
    address: int
    runs: int
    opcodes: list[str]

    @property
    def instructions(self) -> int:
        return self.runs * len(self.opcodes)

    @property
    def is_loop(self) -> bool:
        """Whether it ends with a b.cond, cbz or cbnz to its own start."""
        word = int(self.opcodes[-1], 16)
        is_conditional = word >> 24 == 0x54 or word >> 25 & 0x3F == 0x1A
        return is_conditional and word >> 5 & 0x7FFFF == (1 - len(self.opcodes)) & 0x7FFFF


def is_branch(opcode: str) -> bool:
    """They share their group of encodings with exceptions, which count, and hints, which do not."""
    word = int(opcode, 16)
    return word >> 26 & 0b111 == 0b101 and word >> 22 != 0b1101010100


def whole_blocks(region: str) -> list[Block]:
    """qemu also ends a block at a page's end. Joining those makes cycles independent of linking."""
    runs: Counter[int] = Counter()
    code = {}
    for address, count, *opcodes in map(str.split, region.splitlines()):
        runs[int(address)] += int(count)
        code[int(address)] = opcodes
    blocks = []
    for start in sorted(code):
        opcodes = code[start]
        while (
            not is_branch(opcodes[-1]) and runs[rest := start + 4 * len(opcodes)] >= runs[start] > 0
        ):
            runs[rest] -= runs[start]
            opcodes = opcodes + code[rest]
        blocks += [Block(start, runs[start], opcodes)] * (runs[start] > 0)
    return blocks


def trace(
    core: Core,
    command: Sequence[object],
    folder: Path,
    system: Path = CROSS_SYSTEM,
    variables: Mapping[str, str] = {},
) -> list[list[Block]]:
    """Runs the command in `folder`, and gives the blocks of each region."""
    qemu = str(ROOT / SME2_QEMU) if "sme2" in core.features else "qemu-aarch64"
    version = subprocess.check_output([qemu, "--version"], text=True).split()[2].split(".")
    with tempfile.TemporaryDirectory() as name:
        plugin, report, root = (Path(name, each) for each in ("plugin.so", "blocks", "root"))
        write_root(core, root, system)
        flags = ["-O2", "-shared", "-fPIC", f"-DQEMU_RELEASE={version[0]}{version[1]}"]
        source = Path(__file__).with_name("count_blocks.c")
        subprocess.run(["gcc", *flags, source, "-o", plugin], check=True)
        options = ["-L", root, "-cpu", core.qemu_cpu, "-plugin", f"{plugin},out={report}"]
        subprocess.run(
            [str(word) for word in (qemu, *options, *command)],
            cwd=folder,
            env={**os.environ, **variables},
            stdout=sys.__stderr__,
            check=True,
        )
        return [whole_blocks(region) for region in report.read_text().split("end\n")[:-1]]

"""The cycles of a block of assembly on a Cortex-A53, or an A55 of revision 1 or later.

llvm-mca's models of these cores rank tuned kernels behind plain ones that hardware runs slower, so
this follows published cycle tests. Two instructions issue in a cycle, in order. Loads move 64 bits
a cycle, and a 128-bit one pairs with nothing. NEON has two 64-bit halves, and a 128-bit operation
takes both; on the A53 it also keeps out 64-bit vector loads and insertions. Every access hits L1.

The model is rough, and kernels are tuned on it. So change it only with a published source.
"""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

MODELS = ("a53", "a55")
BYTES = {"b": 1, "h": 2, "s": 4, "d": 8, "q": 16, "w": 4, "x": 8}
ACCUMULATES = re.compile(
    r"fml[as]|ml[as]|[su]ml[as]l2?|[su]dot|[su]adalp|[su]abal?2?|[su]r?sra"
    r"|bsl|bit|bif|s[lr]i|tbx|movk|bfi|bfxil"
)
FORWARDS_ITS_SUM = re.compile(r"[su]?ml[as]|[su]dot")
TAKES_FOUR_CYCLES = re.compile(
    r"f(?!mov)|[su]cvtf|mul|ml[as]|[su]mu?l|sq.*mul|sqr?dml|[su]dot|[su]adalp|[su]qr?sh[rl]|[su]aba"
)
TAKES_THREE_CYCLES = re.compile(r"[su][qr]|[su](add|sub)[lwvp]|[su]abd|r?(add|sub)hn|add[pv]|rshrn")
BRANCH = re.compile(r"b|bl|br|blr|ret|b\..*|[ct]bn?z")
LOADS, STORES = {"load", "vector load"}, {"store", "vector store"}
MEMORY = LOADS | STORES | {"lane"}


class Instruction(NamedTuple):
    kind: str  # "lane" is a load into a lane, or a move out of one
    issue_cycles: int
    sources: Sequence[str]
    results: Sequence[tuple[str, int]] = ()  # with their latencies
    accumulator: str = ""
    forwards_sum: bool = False  # to the next multiply-add, after one cycle


def registers(text: str) -> list[str]:
    found = re.findall(r"(?<![\w.#])([vbhsdqwx])(\d+)\b", text)
    return [("x" if size in "wx" else "v") + number for size, number in found]


def bytes_of_each(name: str, data: str) -> int:
    if lanes := re.search(r"\{.*?\.(\d*)([bhsd])", data):
        return BYTES[lanes[2]] * (1 if "}[" in data or name.endswith("r") else int(lanes[1]))
    return BYTES[re.findall(r"[bhsdqwx](?=\d|zr)", data)[0]]


def decode_access(name: str, operands: str) -> Instruction:
    data, _, address = operands.rpartition(", [" if "}[" in operands else "[")
    moved, base = registers(data), registers(address)
    update = [(base[0], 1)] if base and re.search(r"\]!|\], ", address) else []
    if name.startswith("prf") or not moved:
        return Instruction("load", 1, base)
    size, interleaves = bytes_of_each(name, data), name[2] in "234"
    prefix = "vector " * moved[0].startswith("v")
    if name.startswith("st"):
        cycles = -(-size * len(moved) // 16) + interleaves
        return Instruction(prefix + "store", cycles, moved + base, update)
    cycles = -(-size * len(moved) // 8) + interleaves
    results = [
        (register, 2 + (cycles if interleaves else -(-size * count // 8)))
        for count, register in enumerate(moved, 1)
    ]
    return Instruction("lane" if "}[" in data else prefix + "load", cycles, base, results + update)


def decode_integer(name: str, operands: str) -> Instruction:
    used = registers(operands)
    if not used or name.startswith(("cmp", "cmn", "tst", "ccmp")):
        return Instruction("integer", 1, used)
    if name in ("sdiv", "udiv"):
        return Instruction("integer", 8, used[1:], [(used[0], 10)])
    is_shifted = bool(re.search(", [la]s[lr]", operands))
    latency = 3 if re.search("mul|madd|msub", name) else 1 + is_shifted
    return Instruction("integer", 1, used[1:], [(used[0], latency)])


def decode_vector(name: str, operands: str) -> Instruction:
    result, *sources = registers(operands)
    if result.startswith("x"):
        return Instruction("lane", 1, sources, [(result, 3)])
    if name in ("mov", "ins", "fmov") and [source[0] for source in sources] == ["x"]:
        return Instruction("insert", 1, sources, [(result, 2)], result * ("[" in operands))
    is_wide = bool(re.search(r"\.(16b|8h|4s|2d)", operands))
    cycles = {
        **dict.fromkeys(("tbl", "tbx"), max(len(sources) - 1, 1)),
        **dict.fromkeys(("sadalp", "uadalp"), 1 + is_wide),
        **dict.fromkeys(("fdiv", "fsqrt"), 10),
    }.get(name, 1)
    latency = 4 if TAKES_FOUR_CYCLES.match(name) else 3 if TAKES_THREE_CYCLES.match(name) else 2
    return Instruction(
        kind="wide" if is_wide else "narrow",
        issue_cycles=cycles,
        sources=sources,
        results=[(result, latency + cycles - 1)],
        accumulator=result if ACCUMULATES.fullmatch(name) else "",
        forwards_sum=bool(FORWARDS_ITS_SUM.match(name)),
    )


@functools.cache
def decode(line: str) -> Instruction:
    name, _, operands = line.split("//")[0].strip().replace("\t", " ").partition(" ")
    if name.startswith(("ld", "st", "prf")):
        return decode_access(name, operands)
    if BRANCH.fullmatch(name):
        return Instruction("branch", 1, registers(operands))
    is_vector = any(register.startswith("v") for register in registers(operands))
    return (decode_vector if is_vector else decode_integer)(name, operands)


def can_pair(model: str, first: str, second: str) -> bool:
    both = {first, second}
    if both <= MEMORY:
        return model == "a55" and bool(both & LOADS) and bool(both & STORES)
    if both in ({"branch"}, {"wide"}, {"wide", "narrow"}):
        return False
    if "wide" in both or (model == "a53" and "insert" in both):
        if both & {"lane", "vector store"}:
            return False
        if model == "a53" and "wide" in both:
            return not both & {"vector load", "insert"} and first not in ("load", "store")
    return True


def cycles(model: str, lines: Sequence[str], is_loop: bool) -> float:
    """A loop's cost is that of its steady state."""
    ready: dict[str, int] = {}
    forwarded: dict[str, int] = {}
    now, ends = 0, []
    alone = ""  # the kind of what issued in the last cycle, if it has no partner yet
    for _ in range(5 if is_loop else 1):
        for each in map(decode, lines):
            start = forwarded.get(each.accumulator, ready.get(each.accumulator, 0))
            start = max([start, *(ready.get(source, 0) for source in each.sources)])
            start -= each.kind in (*STORES, "insert")  # which read their data late
            is_single = each.issue_cycles == 1
            if alone and is_single and start < now and can_pair(model, alone, each.kind):
                start, alone = now - 1, ""
            else:
                start = max(start, now)
                now, alone = start + each.issue_cycles, each.kind * is_single
            for register, latency in each.results:
                ready[register] = start + latency
                forwarded.pop(register, None)
            if each.forwards_sum and each.accumulator:
                forwarded[each.accumulator] = start + 1
        ends.append(now)
    return (ends[-1] - ends[0]) / 4 if is_loop else ends[0]

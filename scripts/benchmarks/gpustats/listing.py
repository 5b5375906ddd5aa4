"""Reads a kernel's figures from the listing that Mesa prints."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

# The multiply-adds in one instruction, by how its name begins. Plain integer multiplications are
# left out: in these kernels they find addresses.
MALI_PRODUCTS = {"FMA.f32": 1, "FMA.v2f16": 2, "IDP": 4}
ADRENO_PRODUCTS = {"mad.f": 1, "dp2acc": 2, "dp4acc": 4}


@dataclass
class Instruction:
    slots: int
    products: int
    is_load: bool
    target: int | None  # of a branch


@dataclass
class Figures:
    """The loop is the innermost one with most multiply-adds, or else the whole kernel."""

    instructions: int
    registers: int
    spills: int
    private_bytes: int
    before_loop: int
    loop_instructions: int
    loop_loads: int
    loop_products: int


def number(pattern: str, text: str) -> int:
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def products_in(name: str, table: dict[str, int]) -> int:
    return sum(count for start, count in table.items() if name.startswith(start))


def mali_code(text: str) -> tuple[list[Instruction], str]:
    """A kernel is compiled once for any launch and then for the usual one, which counts here."""
    *_, body, summary, _ = re.split(r"MESA_SHADER_KERNEL shader: (.*)", text)
    backwards = (line for line in reversed(body.splitlines()) if line.strip())
    lines = list(takewhile(lambda line: re.match("   [A-Z]", line), backwards))
    code = []
    for place, line in enumerate(line.strip() for line in reversed(lines)):
        jump = number(r"BRANCH.*offset:(-\d+)", line)
        target = place + 1 + jump if jump else None
        code.append(Instruction(1, products_in(line, MALI_PRODUCTS), "LOAD" in line, target))
    return code, summary


def adreno_code(text: str) -> tuple[list[Instruction], str]:
    body = text.split("Native code")[-1]
    code: list[Instruction] = []
    labels: dict[str, int] = {}
    for line in re.findall(r"^MESA: info: ([^;@\n].*)", body, re.MULTILINE):
        if re.match(r"l\d+:", line):
            labels[line.strip(": ")] = len(code)
            continue
        name = re.sub(r"\(\w+\) ?", "", line).strip()
        repeats = 1 + number(r"\(rpt(\d)\)", line)
        target = labels.get(f"l{number(r'#l([0-9]+)', line)}") if "#l" in line else None
        slots, products = repeats + number(r"\(nop(\d)\)", line), products_in(name, ADRENO_PRODUCTS)
        code.append(Instruction(slots, repeats * products, name.startswith("ld"), target))
    return code, body


def slots_of(code: Iterable[Instruction]) -> int:
    return sum(each.slots for each in code)


def hot_loop(code: list[Instruction]) -> slice:
    loops = [
        slice(each.target, end + 1) for end, each in enumerate(code) if each.target is not None
    ]
    innermost = [
        loop
        for loop in loops
        if not any(loop.start < other.start and other.stop <= loop.stop for other in loops)
    ]

    def heat(loop: slice) -> tuple[int, int]:
        return sum(each.products for each in code[loop]), slots_of(code[loop])

    return max(innermost, key=heat, default=slice(0, len(code)))


def read(text: str, private_bytes: int) -> Figures:
    is_adreno = "Native code" in text
    code, summary = adreno_code(text) if is_adreno else mali_code(text)
    loop = hot_loop(code)
    return Figures(
        instructions=slots_of(code),
        registers=4 * number(r"(\d+) full", summary) + number(r"(\d+) registers", summary),
        spills=number(r"(\d+):\d+ spills", summary) + number(r"(\d+) stp", summary),
        private_bytes=private_bytes,
        before_loop=slots_of(code[: loop.start]),
        loop_instructions=slots_of(code[loop]),
        loop_loads=sum(each.is_load for each in code[loop]),
        loop_products=sum(each.products for each in code[loop]),
    )

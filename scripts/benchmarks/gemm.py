"""GEMM on the shapes of convolutions, against the peak of the multipliers on one core."""

import ctypes as c
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import models
from benchmarks.common import ROOT, Options, Report, Target, machine, race
from benchmarks.library import LIBRARY, Context, Function, Tensor

# Pixels, depth and filters of ResNet's 3x3 and 1x1 layers, and of some of MobileNetV2's.
SHAPES = (
    *((3136, 576, 64), (784, 1152, 128), (196, 2304, 256), (49, 4608, 512)),
    *((3136, 64, 256), (3136, 256, 64), (784, 128, 512), (784, 512, 128)),
    *((196, 256, 1024), (196, 1024, 256), (49, 512, 2048), (49, 2048, 512)),
    *((3136, 24, 144), (196, 384, 64), (49, 160, 960)),
)
PEAK_STEPS = 50_000


class InstructionSet(NamedTuple):
    name: str
    number: int  # an ac_isa
    instruction: bytes  # of its peak
    goal: float


INSTRUCTION_SETS = (
    InstructionSet("AVX-512", 4, b"vfmadd.512", 0.9),
    InstructionSet("AVX2", 3, b"vfmadd.256", 0.75),
    InstructionSet("NEON", 2, b"fmla.4s", 0.9),
)


class Peak(c.Structure):
    """selftest_peak, of the tool."""

    _fields_ = (
        ("instruction", c.c_char_p),
        ("type", c.c_int),
        ("needs", c.c_uint),
        ("operations", c.c_int),
        ("loop", c.CFUNCTYPE(None, c.c_long)),
    )


def peak_loop(instruction: bytes) -> tuple[Callable[[], None], int]:
    """The loop that `arm-compute selftest --bench` times, and its number of operations."""
    with tempfile.TemporaryDirectory() as folder:
        source, library = ROOT / "utils/cli/selftest/peaks.c", Path(folder, "peaks.so")
        options = ["-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", "-I.", "-Isrc"]
        subprocess.run(["gcc", *options, source, "-o", library], check=True, cwd=ROOT)
        table = c.pointer(Peak.in_dll(c.CDLL(str(library)), "selftest_peaks"))
    rows = takewhile(lambda row: row.instruction, (table[index] for index in count()))
    (peak,) = (row for row in rows if row.instruction == instruction)
    return partial(peak.loop, PEAK_STEPS), peak.operations * PEAK_STEPS


def product(context: Context, shape: tuple[int, int, int], report: Report) -> Function:
    rows, depth, columns = shape
    random = np.random.default_rng(0)
    a = random.standard_normal((rows, depth), np.float32)
    b = random.standard_normal((depth, columns), np.float32)
    dst = Tensor(context)
    gemm = Function("gemm", [Tensor(context, a), Tensor(context, b).constant()], [dst])
    gemm()
    if not (error := models.error(dst.read(), a @ b)) <= models.FLOAT_TOLERANCE:
        report.failures.append(f"GEMM {shape}: the output differs from NumPy's by {error:.1e}")
    return gemm


def measure(options: Options, report: Report) -> None:
    titles = {shape: "x".join(map(str, shape)) for shape in SHAPES}
    if not (shapes := [shape for shape in SHAPES if options.wants(titles[shape])]):
        return
    LIBRARY.ac_isa_available.restype = c.c_bool
    sets = [each for each in INSTRUCTION_SETS if LIBRARY.ac_isa_available(each.number)]
    rates, peaks = {}, {}
    for each in sets:
        context = Context(1, isa=each.number)
        loop, operations = peak_loop(each.instruction)
        products = [product(context, shape, report) for shape in shapes]
        turns = [contender for gemm in products for contender in (gemm, loop)]
        times = race(turns, options.rounds or 30)
        peaks[each] = operations / min(times[1::2]) / 1e6
        rates[each] = 2 * np.prod(shapes, axis=1) / times[::2] / 1e6

    report.paragraph(f"{machine()}.")
    columns = [title for each in sets for title in (f"{each.name}, GFLOP/s", "Of peak")]
    report.table("M x K x N", *columns)
    report.row("The peak", *(cell for each in sets for cell in (f"{peaks[each]:.1f}", "")))
    for index, shape in enumerate(shapes):
        cells = [(rates[each][index], rates[each][index] / peaks[each]) for each in sets]
        report.row(
            titles[shape], *(c for rate, share in cells for c in (f"{rate:.1f}", f"{share:.0%}"))
        )
    for each in sets:
        mean = statistics.geometric_mean(rates[each]) / peaks[each]
        measure = f"GEMM with {each.name}, as a share of the FMA peak"
        report.targets.append(
            Target(measure, f"mean {each.goal:.0%}", f"mean {mean:.1%}", mean < each.goal)
        )

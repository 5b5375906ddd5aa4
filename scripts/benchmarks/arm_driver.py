"""Builds and runs the programs of driver/, mostly for AArch64."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.arm_workloads import Array, Workload
from benchmarks.armbench.cores import Core
from benchmarks.armbench.cycles import Profile, profile
from benchmarks.armbench.trace import trace
from benchmarks.common import ROOT

SOURCES = Path(__file__).with_name("driver")
OUR_LIBRARY = "build/arm64-v8a/lib/libarm_compute_c.a"
GCC = "aarch64-linux-gnu-gcc"


def link(program: Path, source: str, *libraries: Path, compiler: str = GCC) -> Path:
    """`source` is function.c or network.c. Fixed addresses let a profile name the functions."""
    options = ("-O2", "-D_GNU_SOURCE", "-no-pie", f"-I{ROOT}", "-o", program)
    command = (compiler, *options, SOURCES / "main.c", SOURCES / source, *libraries, "-lm")
    subprocess.run(list(map(str, command)), check=True)
    return program


def link_functions(folder: Path, *objects: Path) -> Path:
    """`objects` take the place of the library's own."""
    return link(folder / "functions", "function.c", *objects, ROOT / OUR_LIBRARY)


def write_list(folder: Path, workloads: Sequence[Workload]) -> None:
    lines = []
    for number, work in enumerate(workloads):
        operands = []
        for index, operand in enumerate(work.operands):
            operand.values.tofile(folder / f"{number}.{index}")
            operands.append(operand.describe(f"{number}.{index}"))
        lines.append("\t".join([work.name, work.params, *operands]) + "\n")
    (folder / "list").write_text("".join(lines))


@dataclass
class Count:
    profile: Profile
    outputs: list[Array]


def read_outputs(folder: Path, number: int, work: Workload) -> list[Array]:
    return [
        np.fromfile(folder / f"{number}.{index}", operand.values.dtype)
        for index, operand in enumerate(work.operands)
        if operand.role == "out"
    ]


def count(program: Path, core: Core, workloads: Sequence[Workload]) -> list[Count]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_list(folder, workloads)
        regions = trace(core, [program, "list"], folder)
        return [
            Count(profile(core, blocks), read_outputs(folder, number, work))
            for number, (work, blocks) in enumerate(zip(workloads, regions, strict=True))
        ]


def outputs(program: Path, work: Workload) -> list[Array]:
    """Of a program for this machine."""
    with tempfile.TemporaryDirectory() as name:
        write_list(Path(name), [work])
        subprocess.run([str(program), "list"], cwd=name, check=True)
        return read_outputs(Path(name), 0, work)


def time(program: Path, workloads: Sequence[Workload], runs: int) -> list[float]:
    """The least milliseconds of each, with a program for this machine."""
    with tempfile.TemporaryDirectory() as name:
        write_list(Path(name), workloads)
        lines = subprocess.check_output([str(program), "list", str(runs)], cwd=name).splitlines()
        return [float(line) for line in lines]

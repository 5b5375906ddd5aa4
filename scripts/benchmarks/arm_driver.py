"""Builds and runs the programs of driver/, mostly for AArch64: ours, and Debian's ACL."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.arm_workloads import Array, Workload
from benchmarks.common import ROOT

SOURCES = Path(__file__).with_name("driver")
ARMCYCLES = ROOT / "scripts/armcycles/armcycles"
OUR_LIBRARY = "build/arm64-v8a/lib/libarm_compute_c.a"
GCC = "aarch64-linux-gnu-gcc"
ACL_VERSION = "20.08"


def link(program: Path, *arguments: object, compiler: str = GCC) -> Path:
    options = ("-O2", "-D_GNU_SOURCE", "-o", program, "-xc", SOURCES / "main.c", "-xnone")
    command = (compiler, *options, *arguments, "-lm")
    subprocess.run(list(map(str, command)), check=True)
    return program


def link_ours(folder: Path, *objects: Path) -> Path:
    """`objects` take the place of the library's own."""
    return link(folder / "ours", f"-I{ROOT}", SOURCES / "ours.c", *objects, ROOT / OUR_LIBRARY)


def unpack_acl(folder: Path) -> None:
    """With package lists of its own, so that the system gains no architecture and no package."""
    with tempfile.TemporaryDirectory(dir=folder) as name:
        state = Path(name)
        (state / "partial").mkdir()
        settings = ["APT::Architecture=arm64", "APT::Architectures::=arm64", f"Dir::Cache={state}"]
        settings += [f"Dir::State::Lists={state}", "Dir::State::status=/dev/null"]
        apt = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
        subprocess.run([*apt, "update"], check=True)
        subprocess.run(
            [*apt, "download", f"libarm-compute-dev={ACL_VERSION}*"], cwd=state, check=True
        )
        subprocess.run(["dpkg", "-x", *state.glob("*.deb"), state / "root"], check=True)
        (state / "root").rename(folder / "root")


def link_acl(folder: Path) -> Path:
    program = folder / "acl"
    if program.exists() and (folder / "acl.sources").read_text() == acl_sources():
        return program
    if not (folder / "root").exists():
        unpack_acl(folder)
    libraries = folder / "root/usr/lib/aarch64-linux-gnu"
    link(
        program,
        *("-isystem", folder / "root/usr/include/aarch64-linux-gnu", SOURCES / "acl.cpp"),
        *(libraries / f"libarm_compute{part}-static.a" for part in ("", "_core")),
        compiler="aarch64-linux-gnu-g++",
    )
    (folder / "acl.sources").write_text(acl_sources())
    return program


def acl_sources() -> str:
    return "".join((SOURCES / name).read_text() for name in ("driver.h", "main.c", "acl.cpp"))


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
    instructions: int
    modelled_cycles: int
    outputs: Array  # one after the other


def read_outputs(folder: Path, number: int, work: Workload) -> Array:
    outputs = [
        np.fromfile(folder / f"{number}.{index}", operand.values.dtype)
        for index, operand in enumerate(work.operands)
        if operand.role == "out"
    ]
    return np.concatenate(outputs, dtype=np.float64)


def count(program: Path, workloads: Sequence[Workload], *options: str) -> list[Count]:
    """`options` are for armcycles."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_list(folder, workloads)
        command = [str(ARMCYCLES), *options, "--", str(program), "list"]
        regions = map(json.loads, subprocess.check_output(command, cwd=folder).splitlines())
        return [
            Count(
                region["instructions"],
                region["modelled_cycles"],
                read_outputs(folder, number, work),
            )
            for number, (work, region) in enumerate(zip(workloads, regions, strict=True))
        ]


def outputs(program: Path, work: Workload) -> Array:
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

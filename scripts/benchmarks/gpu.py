"""What Mesa's compilers make of our OpenCL kernels for Mali and Adreno. No GPU runs them."""

import statistics
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks import models
from benchmarks.common import ROOT, Options, Report, Target, build, setup
from benchmarks.gpustats import compiling, mesa, samples
from benchmarks.gpustats.compiling import MODES
from benchmarks.gpustats.recording import Kernel, Recording, record
from benchmarks.gpustats.samples import TOOL
from benchmarks.models import Model

RELEASE, RELEASE_COMMIT = "0.1", "698c288"
MOST_MEGABYTES = 70  # of ResNet-18
BUILD_ROUNDS = 3


def run_of(model: Model, *options: str, gpu: str = mesa.MALI, tool: Path = TOOL) -> Recording:
    return record([tool, "bench", model.path, "--target=CL", "--runs=2", *options], gpu)


def in_modes(values: Iterable[float], digits: int = 0) -> str:
    return " / ".join(f"{value:,.{digits}f}" for value in values)


def add_limit(report: Report, measure: str, values: list[float], limit: float, digits: int) -> None:
    if values:
        worst = max(values)
        report.targets.append(Target(measure, f"{limit:g}", f"{worst:.{digits}f}", worst > limit))


def measure_samples(options: Options, report: Report) -> None:
    if not (chosen := [each for each in samples.samples() if options.wants(each.title)]):
        return
    kernels = [each.launched(mesa.MALI) for each in chosen]
    theirs = [each.launched(mesa.ADRENO) for each in chosen]
    on_mali = zip(*(compiling.figures(kernels, mesa.MALI, mode) for mode in MODES), strict=True)
    on_adreno = zip(*(compiling.figures(theirs, mesa.ADRENO, mode) for mode in MODES), strict=True)
    titles = ("Instructions", "Before the loop", "For a multiply-add", "Registers", "On Adreno")
    report.table(f"Kernel, {' / '.join(MODES)}", *titles)
    costs: dict[tuple[str, float], list[float]] = {}
    prologues: list[float] = []
    registers: dict[str, list[float]] = {"pointwise": [], "general": []}
    for sample, kernel, mali, adreno in zip(chosen, kernels, on_mali, on_adreno, strict=True):
        cost = [sample.cost(kernel, each) for each in mali if sample.role]
        report.row(
            sample.title,
            in_modes(each.instructions for each in mali),
            in_modes(each.before_loop for each in mali if sample.role),
            in_modes(cost, 2),
            in_modes(each.registers for each in mali),
            in_modes(each.registers for each in adreno),
        )
        if sample.role:
            what = "depthwise 3x3" if sample.role == "depthwise" else f"{sample.type} products"
            costs.setdefault((what, sample.limit), []).extend(cost)
        prologues += [each.before_loop for each in mali if sample.role == "pointwise"]
        registers.get(sample.role, []).extend(each.registers for each in adreno)
    for (what, limit), cost in costs.items():
        add_limit(report, f"Mali instructions for a multiply-add, {what}", cost, limit, 2)
    measure = "Mali instructions before a pointwise loop"
    add_limit(report, measure, prologues, samples.PROLOGUE_LIMIT, 0)
    for role, what in (("pointwise", "the matrix product"), ("general", "convolutions with taps")):
        measure = f"Adreno registers of {what}"
        add_limit(report, measure, registers[role], samples.ADRENO_REGISTERS, 0)


def spilling(kernels: list[Kernel]) -> set[Kernel]:
    return {
        kernel
        for mode in MODES
        for kernel, each in zip(kernels, compiling.figures(kernels, mesa.MALI, mode), strict=True)
        if each.spills or each.private_bytes
    }


def measure_workloads(options: Options, report: Report, networks: list[Model]) -> None:
    runs = {}
    for model in networks:
        runs[model.title] = run_of(model)
        if not model.is_int8:
            runs[f"{model.title} F16"] = run_of(model, "--type=F16")
    if options.wants("vision") and not options.models:
        runs["Vision functions"] = record([sys.executable, "-m", "benchmarks.gpustats.run_vision"])
    if not runs:
        return
    kernels = list(dict.fromkeys(kernel for run in runs.values() for kernel in run.kernels))
    spilled = spilling(kernels)
    report.table(
        "On Mali-G57", "Programs", "Launches", "Kernels that spill", "MB in a run", "MB at most"
    )
    for title, run in runs.items():
        counts = len(run.programs), run.launches.total(), len(spilled.intersection(run.kernels))
        report.row(
            title,
            *map(str, counts),
            *(f"{size / 1e6:.1f}" for size in (run.running_bytes, run.peak_bytes)),
        )
    if spilled:
        report.paragraph(f"These spill: {', '.join(sorted(f'`{each}`' for each in spilled))}.")
    measure = "Kernels with spills or private memory on Mali"
    report.targets.append(Target(measure, "0", f"{len(spilled)} of {len(kernels)}", bool(spilled)))
    megabytes = [run.peak_bytes / 1e6 for title, run in runs.items() if title == "ResNet-18"]
    add_limit(report, "ResNet-18 on a GPU, MB", megabytes, MOST_MEGABYTES, 1)


def released_tool(cache: Path) -> Path:
    folder = cache / f"release-{RELEASE}"
    tool = folder / TOOL.relative_to(ROOT)
    if not tool.exists():
        folder.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "archive", RELEASE_COMMIT], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        build("-C", str(folder), "tool")
    return tool


def measure_building(options: Options, report: Report, model: Model) -> None:
    tools = (TOOL, released_tool(options.cache))
    programs = [run_of(model, gpu=mesa.ADRENO, tool=tool).programs for tool in tools]
    rounds = range(options.rounds or BUILD_ROUNDS)
    turns = [[compiling.adreno_build_seconds(each) for each in programs] for _ in rounds]
    ours, released = map(statistics.median, zip(*turns, strict=True))
    report.paragraph(
        f"Rusticl builds the {len(programs[0])} programs of {model.title} for Adreno in "
        f"{ours:.1f} s of processor time, and the {len(programs[1])} of release {RELEASE} in "
        f"{released:.1f} s."
    )
    measure = f"Building {model.title} for Adreno, against {RELEASE}'s time"
    add_limit(report, measure, [ours / released], 0.5, 2)


def measure(options: Options, report: Report) -> None:
    if not mesa.is_available():
        report.failures.append("unpacking Mesa needs Debian on x86-64")
        return
    setup("install_packages", *compiling.PACKAGES)
    build("tool")
    networks = models.chosen(options)
    report.paragraph(f"Mesa {mesa.version()}.")
    if not options.models:
        measure_samples(options, report)
    measure_workloads(options, report, networks)
    for model in networks:
        if model.name == "mobilenet_v2":
            measure_building(options, report, model)

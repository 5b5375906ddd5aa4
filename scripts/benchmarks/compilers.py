"""Networks from each compiler's build, against gcc 12's: times here, and modelled A76 cycles."""

import platform
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import arm_driver, engines, models
from benchmarks.arm_workloads import Array, Operand, Workload
from benchmarks.armbench.cores import CORES
from benchmarks.common import ROOT, Options, Report, build, compiler_options, machine, setup
from benchmarks.models import Model

COMPILERS = ("gcc-12", "gcc-11", "clang-14", "clang-19")  # the first is the reference
NETWORKS = ("squeezenet", "resnet18", "mobilenet_v2", "mobilenet_v2_int8")
HALF_NETWORKS = ("squeezenet", "mobilenet_v2")  # also in F16, where it has its own arithmetic
HALF_TOLERANCE = 0.02  # twice what one layer may differ by
GOAL = 0.9
TIMED_RUNS = 5
ROUNDS = 200  # a shared machine can be busy for many seconds, and each build needs a quiet turn


@dataclass
class Network:
    work: Workload
    expected: Array


Costs = list[float]  # one for each compiler
Results = tuple[Costs, list[Array]]


def network(model: Model, is_half: bool = False) -> Network:
    reference = engines.onnxruntime(model.path, 1, model.image())
    reference.run()
    expected = reference.result()
    tolerance = HALF_TOLERANCE if is_half else models.FLOAT_TOLERANCE
    work = Workload(
        group="Networks",
        title=model.title + " F16" * is_half,
        name=str(model.path),
        params="F16" * is_half,
        operands=[Operand("in", model.image()), Operand("out", np.zeros_like(expected))],
        check=lambda ours, theirs: model.agrees(models.error(ours, theirs), tolerance),
    )
    return Network(work, expected)


def programs(arch: str, folder: Path) -> list[Path]:
    """The driver, linked with each compiler's library."""
    linker = "gcc" if arch == "native" else arm_driver.GCC
    linked = []
    for compiler in COMPILERS:
        library = f"build/{compiler}-{arch}/lib/libarm_compute_c.a"
        build(*compiler_options(compiler, arch), library)
        program = folder / f"{compiler}-{arch}"
        linked.append(arm_driver.link(program, "network.c", ROOT / library, compiler=linker))
    return linked


def times(builds: Sequence[Path], rounds: int, work: Workload) -> Results:
    """They take turns, so that drift hits all alike."""
    turns = [
        [arm_driver.time(each, [work], TIMED_RUNS)[0] for each in builds] for _ in range(rounds)
    ]
    return list(np.min(turns, axis=0)), [arm_driver.outputs(each, work)[0] for each in builds]


def cycles(builds: Sequence[Path], work: Workload) -> Results:
    counts = [arm_driver.count(each, CORES["a76"], [work])[0] for each in builds]
    return [each.profile.cycles / 1e6 for each in counts], [each.outputs[0] for each in counts]


def add_table(
    report: Report, unit: str, networks: Sequence[Network], run: Callable[[Workload], Results]
) -> list[float]:
    """Returns the other compilers' speeds."""
    names = [compiler.replace("-", " ") for compiler in COMPILERS]
    report.table(unit, *names)
    speeds = []
    for each in networks:
        (reference, *others), outputs = run(each.work)
        pairs = zip(names, outputs, strict=True)
        if wrong := [name for name, output in pairs if not each.work.check(output, each.expected)]:
            report.failures.append(f"{each.work.title}: the outputs differ with {', '.join(wrong)}")
            continue
        cells = [f"{cost:.2f} ({reference / cost:.2f}x)" for cost in others]
        report.row(each.work.title, f"{reference:.2f}", *cells)
        speeds += [reference / cost for cost in others]
    return speeds


def measure(options: Options, report: Report) -> None:
    if options.models:
        chosen = models.chosen(options)
    else:
        names = [name for name in NETWORKS if options.wants(name, models.TITLES[name])]
        chosen = models.provide(options, names)
    if not chosen:
        return
    cross = [f"{name}-aarch64-linux-gnu" for name in COMPILERS if name.startswith("gcc")]
    cross = [] if platform.machine() == "aarch64" else [*cross, "gcc-aarch64-linux-gnu"]
    setup("install_packages", *COMPILERS, *cross, "qemu-user", "llvm-19")
    networks = [network(model) for model in chosen]
    halves = [network(model, is_half=True) for model in chosen if model.name in HALF_NETWORKS]

    with tempfile.TemporaryDirectory() as folder:
        native, arm = (programs(arch, Path(folder)) for arch in ("native", "arm64-v8a"))
        report.paragraph(f"{machine()}.")
        run = partial(times, native, options.rounds or ROUNDS)
        timed = add_table(report, "1 thread, ms", networks, run)
        run = partial(cycles, arm)
        modelled = add_table(report, "Millions of modelled A76 cycles", networks + halves, run)
    for where, speeds in (("timed", timed), ("in modelled A76 cycles", modelled)):
        report.speed_target(f"Other compilers against gcc 12, {where}", speeds, GOAL, GOAL)

"""Instructions and modelled Neoverse N1 cycles against ACL's; on an Arm machine, times too."""

import hashlib
import itertools
import platform
import statistics
import subprocess
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from benchmarks import arm_driver, arm_workloads
from benchmarks.arm_driver import Count
from benchmarks.arm_workloads import Workload
from benchmarks.common import Options, Report, build, machine, setup

IS_NATIVE = platform.machine() == "aarch64"
TIMED_RUNS = 5


def methods_of(work: Workload) -> list[Workload]:
    return [replace(work, params=f"{work.params} {method}") for method in work.acl_methods]


def acl_counts(program: Path, workloads: list[Workload]) -> list[Count]:
    """The best of its methods for each. Emulation is slow, so they are kept."""

    method = arm_driver.acl_sources() + arm_driver.ARMCYCLES.read_text()

    def path_of(work: Workload) -> Path:
        digest = hashlib.sha256(f"{method} {work.name} {work.params}".encode())
        for operand in work.operands:
            digest.update(operand.describe("").encode() + operand.values.tobytes())
        return program.with_name(f"{digest.hexdigest()[:16]}.npz")

    def load(work: Workload) -> Count:
        with np.load(path_of(work)) as saved:
            return Count(
                int(saved["instructions"]), int(saved["modelled_cycles"]), saved["outputs"]
            )

    every = [each for work in workloads for each in methods_of(work)]
    if missing := [each for each in every if not path_of(each).exists()]:
        for work, count in zip(missing, arm_driver.count(program, missing), strict=True):
            np.savez(path_of(work), **asdict(count))
    return [
        min(map(load, methods_of(work)), key=lambda count: count.modelled_cycles)
        for work in workloads
    ]


def native_times(ours: Path, acl: Path, work: Workload, rounds: int) -> tuple[float, float]:
    turns = [
        arm_driver.time(ours, [work], TIMED_RUNS)
        + arm_driver.time(acl, methods_of(work), TIMED_RUNS)
        for _ in range(rounds)
    ]
    least = np.min(turns, axis=0)
    return least[0], min(least[1:])


def measure_group(
    options: Options, report: Report, ours: Path, acl: Path, workloads: list[Workload]
) -> list[float]:
    group, ratios, rows = workloads[0].group, [], []
    counts = arm_driver.count(ours, workloads, f"--hottest={options.hottest}")
    for work, our, their in zip(workloads, counts, acl_counts(acl, workloads), strict=True):
        if not work.check(our.outputs, their.outputs):
            report.failures.append(f"{group}, {work.title}: the outputs disagree")
            continue
        ratios.append(their.modelled_cycles / our.modelled_cycles)
        numbers = our.instructions, their.instructions, our.modelled_cycles, their.modelled_cycles
        cells = [*(f"{number:,}" for number in numbers), f"{ratios[-1]:.2f}x"]
        if IS_NATIVE:
            our_ms, their_ms = native_times(ours, acl, work, options.rounds or 5)
            cells += [f"{our_ms:.3f}", f"{their_ms:.3f}", f"{their_ms / our_ms:.2f}x"]
        rows.append([work.title, *cells])
    if ratios:
        speeds = f"mean {statistics.geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x"
        report.paragraph(f"<details><summary>{group}: {speeds}</summary>")
        timed = ("Our ms", "ACL's", "Timed speed") if IS_NATIVE else ()
        report.table(group, "Our instructions", "ACL's", "Our cycles", "ACL's", "Speed", *timed)
        for row in rows:
            report.row(*row)
        report.paragraph("</details>")
    return ratios


def measure(options: Options, report: Report) -> None:
    every = [*arm_workloads.neural(), *arm_workloads.vision()]
    if not (workloads := [work for work in every if options.wants(f"{work.group} {work.title}")]):
        return
    compiler = "g++" if IS_NATIVE else "g++-aarch64-linux-gnu"
    setup("install_packages", compiler, "qemu-user", "llvm-19")
    build("arch=arm64-v8a", arm_driver.OUR_LIBRARY)
    (options.cache / "acl").mkdir(parents=True, exist_ok=True)
    acl = arm_driver.link_acl(options.cache / "acl")
    gcc = subprocess.check_output(["aarch64-linux-gnu-gcc", "-dumpfullversion"], text=True).strip()
    where = f"; timed on {machine()}" if IS_NATIVE else ""
    report.paragraph(f"ACL {arm_driver.ACL_VERSION} from Debian; gcc {gcc}{where}.")
    neural: list[float] = []
    vision: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        ours = arm_driver.link_ours(Path(folder))
        for group, members in itertools.groupby(workloads, lambda work: work.group):
            ratios = measure_group(options, report, ours, acl, list(members))
            (vision if group == "Vision" else neural).extend(ratios)
    report.speed_target("Neural layers against ACL, in modelled N1 cycles", neural, 1.05, 0.9)
    report.speed_target("Vision against ACL, in modelled N1 cycles", vision, 2.0)

"""What the AArch64 build may cost, in bytes and in each core's modelled cycles."""

import json
import os
import subprocess
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest

from benchmarks import arm_driver, arm_workloads
from benchmarks.arm_workloads import RELU6, Layer
from benchmarks.armbench.cores import CORES
from other_builds import OtherBuild
from run_tests import QEMU_AARCH64, SME2_QEMU

HEADROOM = 1.03
COUNTED_WITH_GCC = "12"
GUARDED_LAYERS = (
    Layer(56, 3, 32, 3, 2, RELU6),
    Layer(14, 32, 96, activation=RELU6),
    Layer(16, 32, 32, 3),
    Layer(14, 64, 64, 3, 2),
    Layer(1, 256, 256),
    Layer(28, 8, 8, 3, 2, is_depthwise=True),
    Layer(14, 48, 48, 5, 1, is_depthwise=True),
    Layer(28, 48, 48, 3, 1, RELU6, is_depthwise=True),
)
HYBRID_FORMATS = ((8, "by_tensor"), (4, "by_block"), (4, "f32"))
LATE_WINOGRAD = Layer(7, 256, 128, 3)
OTHER_COMPILERS_CORES = ("a53", "a55", "a76")


def test_one_gaussian_adds_under_150_kb_to_a_static_program(root, aarch64, tmp_path):
    def size(name, *flags):
        program = tmp_path / name
        source = root / "tests/programs/one_gaussian.c"
        library = aarch64.folder / "lib/libarm_compute_c.a"
        options = [
            "-O2",
            "-static",
            "-s",
            "-Wl,--gc-sections,--fatal-warnings",
            f"-I{root}",
            *flags,
        ]
        subprocess.run(
            ["aarch64-linux-gnu-gcc", *options, source, library, "-lm", "-o", program], check=True
        )
        subprocess.run([*QEMU_AARCH64, program], check=True)
        # The file's size moves in steps of a 64 KiB page, so add up its sections too.
        table = subprocess.check_output(["aarch64-linux-gnu-size", program], text=True)
        return np.array([program.stat().st_size, sum(map(int, table.splitlines()[1].split()[:2]))])

    growth = size("with") - size("without", "-DWITHOUT_LIBRARY")
    print(f"growth: {growth} bytes")
    assert 0 < growth.min() <= growth.max() < 150_000


def in_f16(work):
    operands = [
        replace(each, values=each.values.astype(np.float16)) if each.values.size else each
        for each in work.operands
    ]
    return replace(work, group="F16", operands=operands)


def max_pooling(work):
    """Of a convolution's input."""
    src = work.operands[0]
    dst = replace(src, role="out", values=src.values[:, ::2, ::2].copy())
    params = "kind=max size=3 stride=2 padding=1"
    return replace(work, title="Max pooling", name="pooling", params=params, operands=[src, dst])


def guarded_workloads(core):
    workloads = [arm_workloads.gemm(), arm_workloads.int8_gemm(), LATE_WINOGRAD.workload("F32")]
    floats = [layer.workload("F32") for layer in GUARDED_LAYERS]
    integers = [layer.workload("int8", is_int8=True) for layer in GUARDED_LAYERS]
    halves = [list(map(in_f16, floats))] * CORES[core].has_half_arithmetic
    for layers in (floats, integers, *halves):
        workloads += [*layers, max_pooling(layers[-1])]
    workloads += [arm_workloads.hybrid(rows, *each) for each in HYBRID_FORMATS for rows in (1, 16)]
    return workloads + list(arm_workloads.vision()) * (core in ("a55", "a76"))


def count(program, core):
    workloads = guarded_workloads(core)
    names = [f"{work.group}: {work.title}" for work in workloads]
    return dict(zip(names, arm_driver.count(program, CORES[core], workloads), strict=True))


@pytest.fixture(scope="module")
def counts(tmp_path_factory):
    """Gives those of the default compiler's build on a core."""
    return cache(partial(count, arm_driver.link_functions(tmp_path_factory.mktemp("driver"))))


@pytest.mark.parametrize("core", CORES)
def test_kernels_keep_their_cycles(root, counts, core):
    if core == "sme2" and not (root / SME2_QEMU).exists():
        pytest.skip("there is no qemu with SME2")
    check_cycles(root, f"gcc-{COUNTED_WITH_GCC}", {core: counts(core)})


@pytest.mark.parametrize("core", ["a55", "a76"])
def test_f16_is_not_slower_than_f32(counts, core):
    cycles = {name: count.profile.cycles for name, count in counts(core).items()}
    halves = [name for name in cycles if name.startswith("F16")]
    assert len(halves) > len(GUARDED_LAYERS)
    assert [name for name in halves if cycles[name] > cycles[name.replace("F16", "F32")]] == []


@pytest.mark.parametrize("compiler", ["gcc-11", "clang-14", "clang-19"])
def test_other_compilers_kernels_keep_theirs(root, counts, tmp_path, compiler):
    """Only the kernels are compiled again. The rest of the library is the default compiler's."""
    build = OtherBuild(compiler, "arm64-v8a")
    objects = [
        root / entry["output"]
        for entry in build.commands()
        if entry["file"].endswith("_simd.c") and not entry["output"].endswith("_portable.o")
    ]
    build.scons(*objects)
    program = arm_driver.link_functions(tmp_path, *objects)
    cores = [*OTHER_COMPILERS_CORES, *["sme2"] * (root / SME2_QEMU).exists()]
    theirs = {core: count(program, core) for core in cores}
    for core in cores:
        for name, ours in counts(core).items():
            assert np.array_equal(theirs[core][name].outputs, ours.outputs), f"{name} on {core}"
    check_cycles(root, compiler, {core: theirs[core] for core in OTHER_COMPILERS_CORES})


def check_cycles(root, compiler, counts_by_core):
    """SME2 has no model, so its cycles are instructions."""
    gcc = subprocess.check_output(["aarch64-linux-gnu-gcc", "-dumpversion"], text=True).strip()
    if gcc != COUNTED_WITH_GCC:
        pytest.skip(f"the cycles are gcc {COUNTED_WITH_GCC}'s, and this is gcc {gcc}")
    path = root / "tests/data/arm_cycles.json"
    budgets, changes = json.loads(path.read_text()), []
    for core, counts in counts_by_core.items():
        measured = {name: count.profile.cycles for name, count in counts.items()}
        if os.environ.get("AC_UPDATE_BUDGETS"):
            budgets[f"{compiler} {core}"] = measured
            path.write_text(json.dumps(dict(sorted(budgets.items())), indent=2) + "\n")
        recorded = budgets[f"{compiler} {core}"]
        assert measured.keys() == recorded.keys()
        # A figure that falls far must be recorded too, or it could climb back unnoticed.
        changes += [
            f"{name}, on {core}: {cycles:,} cycles, from {recorded[name]:,}"
            for name, cycles in measured.items()
            if not recorded[name] / HEADROOM**4 <= cycles <= recorded[name] * HEADROOM
        ]
    advice = f"If that is meant, run this test with AC_UPDATE_BUDGETS=1, and commit {path.name}."
    assert not changes, "\n".join([*changes, advice])

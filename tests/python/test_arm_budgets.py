"""What the AArch64 build may cost, in bytes, in instructions and in modelled cycles."""

import json
import os
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import arm_driver, arm_workloads
from benchmarks.arm_workloads import RELU6, Layer
from other_builds import OtherBuild
from run_tests import QEMU_AARCH64

HEADROOM = 1.03
COUNTED_WITH_GCC = "12"
GUARDED_LAYERS = (
    Layer(56, 3, 32, 3, 2, RELU6),
    Layer(14, 32, 96, activation=RELU6),
    Layer(16, 32, 32, 3),
    Layer(28, 48, 48, 3, 1, RELU6, is_depthwise=True),
)
GUARDED_VISION = ("gaussian3x3", "median3x3", "sobel3x3", "scale", "color_convert", "canny_edge")
ACL_CYCLES = {
    "Kernels F32: GEMM 256^3, B packed": 2_281_898,
    "Kernels int8: GEMM 256^3, B packed": 567_415,
    "Vision: Gaussian 3x3": 596_971,
    "Vision: Median 3x3": 800_063,
    "Vision: Sobel 3x3, both outputs": 609_776,
}


def test_one_gaussian_adds_under_150_kb_to_a_static_program(root, aarch64, tmp_path):
    def size(name, *flags):
        program = tmp_path / name
        source = root / "tests/programs/one_gaussian.c"
        library = aarch64.folder / "lib/libarm_compute_c.a"
        options = ["-O2", "-static", "-s", "-Wl,--gc-sections", f"-I{root}", *flags]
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


def guarded_workloads():
    workloads = [arm_workloads.gemm(), arm_workloads.int8_gemm()]
    floats = [layer.workload("F32") for layer in GUARDED_LAYERS]
    integers = [layer.workload("int8", is_int8=True) for layer in GUARDED_LAYERS]
    for layers in (floats, integers, list(map(in_f16, floats))):
        workloads += [*layers, max_pooling(layers[-1])]
    return workloads + [work for work in arm_workloads.vision() if work.name in GUARDED_VISION]


def count(folder, *objects):
    workloads = guarded_workloads()
    program = arm_driver.link_ours(folder, *objects)
    names = [f"{work.group}: {work.title}" for work in workloads]
    return dict(zip(names, arm_driver.count(program, workloads), strict=True))


@pytest.fixture(scope="module")
def counts(tmp_path_factory):
    return count(tmp_path_factory.mktemp("driver"))


def test_kernels_keep_their_instruction_counts(root, counts):
    check_counts(root, f"gcc-{COUNTED_WITH_GCC}", counts)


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
    theirs = count(tmp_path, *objects)
    assert all(np.array_equal(theirs[name].outputs, counts[name].outputs) for name in counts)
    check_counts(root, compiler, theirs)


def check_counts(root, compiler, counts):
    gcc = subprocess.check_output(["aarch64-linux-gnu-gcc", "-dumpversion"], text=True).strip()
    if gcc != COUNTED_WITH_GCC:
        pytest.skip(f"the counts are gcc {COUNTED_WITH_GCC}'s, and this is gcc {gcc}")
    path = root / "tests/data/arm_instructions.json"
    measured = {name: count.instructions for name, count in counts.items()}
    budgets = json.loads(path.read_text())
    if os.environ.get("AC_UPDATE_BUDGETS"):
        budgets[compiler] = measured
        path.write_text(json.dumps(budgets, indent=2) + "\n")
    recorded = budgets[compiler]
    assert measured.keys() == recorded.keys()
    # A count that falls far must be recorded too, or it could climb back unnoticed.
    changes = [
        f"{name}: {count:,} instructions, from {recorded[name]:,}"
        for name, count in measured.items()
        if not recorded[name] / HEADROOM**4 <= count <= recorded[name] * HEADROOM
    ]
    advice = f"If that is meant, run this test with AC_UPDATE_BUDGETS=1, and commit {path.name}."
    assert not changes, "\n".join([*changes, advice])


@pytest.mark.parametrize("name", ACL_CYCLES)
def test_modelled_cycles_stay_under_acls(counts, name):
    share = 2 / 3 if name.startswith("Vision") else 1
    assert counts[name].instructions / 4 <= counts[name].modelled_cycles <= ACL_CYCLES[name] * share

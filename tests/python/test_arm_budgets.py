"""What the AArch64 build may cost, in bytes, in instructions and in modelled cycles."""

import json
import os
import subprocess

import numpy as np
import pytest

from benchmarks import arm_driver, arm_workloads
from benchmarks.arm_workloads import RELU6, Layer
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


@pytest.fixture(scope="module")
def counts(tmp_path_factory):
    workloads = [arm_workloads.gemm(), arm_workloads.int8_gemm()]
    workloads += [layer.workload("F32") for layer in GUARDED_LAYERS]
    workloads += [layer.workload("int8", is_int8=True) for layer in GUARDED_LAYERS]
    workloads += [work for work in arm_workloads.vision() if work.name in GUARDED_VISION]
    program = arm_driver.link_ours(tmp_path_factory.mktemp("driver"))
    names = [f"{work.group}: {work.title}" for work in workloads]
    return dict(zip(names, arm_driver.count(program, workloads), strict=True))


def test_kernels_keep_their_instruction_counts(root, counts):
    gcc = subprocess.check_output(["aarch64-linux-gnu-gcc", "-dumpversion"], text=True).strip()
    if gcc != COUNTED_WITH_GCC:
        pytest.skip(f"the counts are gcc {COUNTED_WITH_GCC}'s, and this is gcc {gcc}")
    path = root / "tests/data/arm_instructions.json"
    measured = {name: count.instructions for name, count in counts.items()}
    if os.environ.get("AC_UPDATE_BUDGETS"):
        path.write_text(json.dumps(measured, indent=2) + "\n")
    recorded = json.loads(path.read_text())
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

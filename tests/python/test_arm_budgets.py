"""What the AArch64 build may cost, in bytes and in modelled cycles."""

import json
import subprocess

import numpy as np

from run_tests import QEMU_AARCH64

ACL_GEMM_CYCLES = 2_287_257
ACL_INT8_GEMM_CYCLES = 567_415
ACL_FILTER_CYCLES = {  # 640x480, in the order of filter_cycles.c
    "gaussian3x3": 598_034,
    "gaussian5x5": 587_887,
    "box3x3": 1_679_146,
    "median3x3": 801_233,
    "dilate": 379_422,
    "sobel3x3": 610_838,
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


def test_gemm_needs_no_more_modelled_cycles_than_acl(root, aarch64):
    report = subprocess.check_output(
        [root / "scripts/armcycles/armcycles", "--", aarch64.path("gemm_cycles")]
    )
    print(report)
    assert 256**3 / 8 <= json.loads(report)["modelled_cycles"] <= ACL_GEMM_CYCLES


def test_int8_gemm_needs_no_more_modelled_cycles_than_acl(root, aarch64):
    report = subprocess.check_output(
        [root / "scripts/armcycles/armcycles", "--", aarch64.path("gemm_cycles"), "int8"]
    )
    print(report)
    peak = 256**3 / 32  # two dot products of 16 bytes in a cycle
    assert peak <= json.loads(report)["modelled_cycles"] <= ACL_INT8_GEMM_CYCLES


def test_filters_need_under_two_thirds_of_acls_modelled_cycles(root, aarch64):
    report = subprocess.check_output(
        [root / "scripts/armcycles/armcycles", "--", aarch64.path("filter_cycles")]
    )
    print(report)
    for line, (name, limit) in zip(report.splitlines(), ACL_FILTER_CYCLES.items(), strict=True):
        assert 640 * 480 / 16 <= json.loads(line)["modelled_cycles"] <= limit * 2 / 3, name

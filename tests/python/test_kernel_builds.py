"""Each build of a kernel has the machine code of its instruction set, and the processor gets it."""

import functools
import json
import platform
import re
from pathlib import Path

import pytest

from manual import ROOT, run

IS_X86 = platform.machine() == "x86_64"
on_x86 = pytest.mark.skipif(not IS_X86, reason="needs an x86 machine")


@functools.cache
def machine_code(folder):
    """The instructions of each object in a build's library, by its name."""
    library = ROOT / "build" / folder / "lib/libarm_compute_c.a"
    listing = run("llvm-objdump-19", "-d", "--no-addresses", "--no-show-raw-insn", library)
    parts = re.split(r"^.*\((\w+)\.o\):\s+file format.*", listing, flags=re.M)[1:]
    without_names = (re.sub(r"<.*>|^Disassembly.*", "", code, flags=re.M) for code in parts[1::2])
    return dict(zip(parts[::2], map(str.strip, without_names), strict=True))


def kernels(pattern):
    names = [path.name.removesuffix("_simd.c") for path in ROOT.glob(f"src/**/{pattern}_simd.c")]
    names = [name for name in names if "_for_" not in name]  # which have one build alone
    assert names
    return [name for name in names if name.endswith("_f16") == pattern.endswith("_f16")]


@pytest.mark.parametrize(
    ("folder", "files", "build", "instruction"),
    [
        pytest.param("native", "*", "avx2", "%ymm", marks=on_x86),
        pytest.param("native", "*", "avx512", "%zmm", marks=on_x86),
        pytest.param("native", "*_int8", "vnni", "vpdpbusd", marks=on_x86),
        ("arm64-v8a", "*_int8", "dotprod", "sdot"),
        ("arm64-v8a", "*_int8", "i8mm", "smmla|sdot"),
        ("arm64-v8a", "tiles_int8", "i8mm", "smmla"),
        ("arm64-v8a", "*_f16", "fp16", r"\tf(mla|add|max)\s+v\d+\.8h"),
        ("arm64-v8a", "*_real", "fp16", r"\tfmla\s+v\d+\.8h"),
        ("armv7a", "*", "neon", r"\bq\d+,"),
    ],
)
def test_a_build_has_its_instructions(folder, files, build, instruction):
    code = machine_code(folder)
    lacking = [
        name for name in kernels(files) if not re.search(instruction, code[f"{name}_{build}"])
    ]
    assert lacking == []


def test_sme2_kernels_have_no_neon_and_call_nothing():
    """Either would trap in streaming mode."""
    kernels = [code for name, code in machine_code("arm64-v8a").items() if name.endswith("_sme2")]
    assert len(kernels) == 2
    assert all("smstart" in code for code in kernels)
    assert re.findall(r"\b[vq]\d+\b.*|\tblr?\t.*", "".join(kernels)) == []


def test_neon_builds_are_not_the_portable_ones():
    """On AArch64, portable C becomes NEON instructions too."""
    code = machine_code("arm64-v8a")
    same = [name for name in kernels("*") if code[f"{name}_neon"] == code[f"{name}_portable"]]
    assert same == []


@on_x86
def test_an_x86_processor_gets_all_that_linux_says_it_has(native):
    flags = set(re.search(r"^flags\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.M)[1].split())
    has_avx512 = {"avx512f", "avx512bw", "avx512dq", "avx512vl"} <= flags
    cpu = json.loads(native("arm-compute", "devices", "--json").stdout)["cpu"]
    assert ("avx2" in cpu["instruction_sets"]) == ({"avx2", "fma"} <= flags)
    assert ("avx512" in cpu["instruction_sets"]) == has_avx512
    assert ("vnni" in json.dumps(cpu)) == (has_avx512 and "avx512_vnni" in flags)

"""What Mesa's compilers for Mali and Adreno may make of the main kernels, in both modes."""

import re
from functools import cache

import numpy as np
import pytest

from benchmarks.gpustats import compiling, listing, mesa, samples
from benchmarks.gpustats.recording import record

pytestmark = pytest.mark.skipif(not mesa.is_available(), reason="Mesa needs Debian on x86-64")

SAMPLES = {sample.title: sample for sample in samples.samples()}
PRODUCTS = [title for title, sample in SAMPLES.items() if sample.role in ("pointwise", "general")]
MOST_INSTRUCTIONS = 1500  # of any of them; every activation at once is 7,000


@cache
def launched(gpu):
    return {
        title: SAMPLES[title].launched(gpu) for title in (SAMPLES if gpu == mesa.MALI else PRODUCTS)
    }


@cache
def compiled(gpu, mode):
    kernels = launched(gpu)
    return dict(zip(kernels, compiling.figures(list(kernels.values()), gpu, mode), strict=True))


@pytest.mark.parametrize("mode", compiling.MODES)
@pytest.mark.parametrize("title", SAMPLES)
def test_a_kernel_is_short_and_in_registers_on_mali(native, title, mode):
    sample, figures = SAMPLES[title], compiled(mesa.MALI, mode)[title]
    assert (figures.spills, figures.private_bytes) == (0, 0)
    assert 0 < figures.registers <= 64
    assert 0 < figures.instructions <= MOST_INSTRUCTIONS
    if sample.role:
        assert sample.cost(launched(mesa.MALI)[title], figures) <= sample.limit
    if sample.role == "pointwise":
        assert 0 < figures.before_loop <= samples.PROLOGUE_LIMIT


@pytest.mark.parametrize("mode", compiling.MODES)
@pytest.mark.parametrize("title", PRODUCTS)
def test_a_product_leaves_adreno_its_waves(native, title, mode):
    figures = compiled(mesa.ADRENO, mode)[title]
    sample = SAMPLES[title]
    has_long_sums = (sample.role, sample.type) == ("general", "F16")
    assert 0 < figures.registers <= (76 if has_long_sums else samples.ADRENO_REGISTERS)
    assert figures.private_bytes == 0 or mode == "llvm"  # whose SPIR-V copies struct arguments


HYBRIDS = {  # the bytes of 64 weights, and their scales
    "bits=4 block_size=32 rows=by_block": (32, 2),
    "bits=4 block_size=32": (32, 2),
    "rows=by_tensor": (64, 1),
}


@pytest.mark.parametrize("params", HYBRIDS)
def test_a_hybrid_product_stays_in_registers_on_mali(native, tmp_path, params):
    command = [samples.TOOL, "op", "hybrid_fully_connected", *params.split(), "--target=CL"]
    weights, scales = HYBRIDS[params]
    operands = np.ones((8, 64), "f4"), np.ones((16, weights), "u1"), np.ones((16, scales), "f4")
    for index, values in enumerate(operands):
        np.save(tmp_path / f"{index}.npy", values)
        command.append(f"--input={tmp_path}/{index}.npy")
    (tiles,) = (kernel for kernel in record(command).kernels if kernel.name == "hybrid_tiles")
    for mode in compiling.MODES:
        assert compiling.figures([tiles], mesa.MALI, mode)[0].spills == 0


def test_the_hot_loop_is_the_innermost_with_most_products():
    code = ["MOV", "FMA.f32", "LOAD", "FMA.v2f16", "IDP.v4s8", "BRANCHZ offset:-4"]
    code += ["FMA.f32", "BRANCHZ offset:-2", "BRANCHZ offset:-8"]
    summary = "MESA_SHADER_KERNEL shader: 9 instrs, 3:5 spills:fills, 40 registers used\n"
    text = "   NOP\n" + summary + "block\n" + "".join(f"   {line}\n\n" for line in code) + summary
    assert listing.read(text, private_bytes=16) == listing.Figures(9, 40, 3, 16, 2, 4, 1, 6)


def test_fma_is_only_for_devices_that_have_it(root):
    """Adreno takes two thousand instructions for one."""
    for path in (root / "src").rglob("*.cl"):
        text = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
        text = re.sub(r"#ifdef HAS_FMA\n.*?#e(lse|ndif)", "", text, flags=re.DOTALL)
        assert not re.search(r"\bfma\(", text), path

"""What Mesa's compilers for Mali and Adreno may make of the main kernels, in both modes."""

import re
from functools import cache

import pytest

from benchmarks.gpustats import compiling, listing, mesa, samples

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

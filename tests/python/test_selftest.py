"""arm-compute selftest: it reaches every implementation, and notices one that is wrong."""

import json
import re
import signal
import subprocess

import pytest

from manual import ROOT, run
from run_tests import QEMU_ARMV7, SME2_CPU, SME2_QEMU

HOW_TO_ADD = """these implementations take no case of `arm-compute selftest`. For each, add a row to
a table in utils/cli/selftest/cases_*.c (selftest.h explains them) that it accepts, such as
    {"pooling", "kind=max size=3", "F32 F16", "T[1,6,7,37]", 0},"""
# Those that need an extension which a development machine lacks.
HALF_ARITHMETIC = "f16"


def results(process):
    report = json.loads(process.stdout)
    assert report["failures"] == []
    return report["results"]


def on_max(aarch64, *arguments):
    """The tool's report on a processor with every extension."""
    command = [*aarch64.emulator, "-cpu", "max", aarch64.path("arm-compute")]
    return json.loads(run(*command, *arguments, "--json"))


def test_every_instruction_set_passes(tool):
    available = json.loads(tool("devices", "--json").stdout)["cpu"]["instruction_sets"]
    best = {each["target"]: each for each in reversed(results(tool("selftest", "--json")))}
    assert list(best) == (available[1:] or ["portable"])
    assert all(each["passed"] > 800 for each in best.values())


def test_lesser_sets_of_features_repeat_the_cases_whose_kernel_changes(aarch64):
    report = on_max(aarch64, "selftest", "fully_connected")
    assert report["failures"] == []
    passed = {each["features"]: each["passed"] for each in report["results"]}
    assert list(passed) == [
        "neon+dotprod+i8mm+fp16",
        "neon+dotprod+fp16",
        "neon+fp16",
        "neon+dotprod+i8mm",
        "neon+dotprod",
        "neon",
    ]
    everything = passed.pop("neon+dotprod+i8mm+fp16")
    assert passed["neon+dotprod+fp16"] == passed["neon+fp16"] == 6  # the cases of bytes
    assert all(count < everything for count in passed.values())
    thorough = on_max(aarch64, "selftest", "fully_connected", "--thorough")["results"]
    assert thorough[1]["passed"] == everything


@pytest.mark.parametrize(
    ("mask", "left", "masked"),
    [
        ("i8mm", ["neon+dotprod+fp16", "neon+fp16", "neon+dotprod", "neon"], ["i8mm"]),
        ("dotprod", ["neon+fp16", "neon"], ["dotprod", "i8mm"]),
        ("FP16,i8mm", ["neon+dotprod", "neon"], ["i8mm", "fp16"]),
        ("neon", ["portable"], ["neon", "dotprod", "i8mm", "fp16"]),
    ],
)
def test_the_mask_reaches_every_context_on_arm(aarch64, mask, left, masked):
    report = on_max(aarch64, "selftest", "gemm", f"--without={mask}")
    assert [each["features"] for each in report["results"]] == left
    assert report["cpu"]["masked_features"] == masked


@pytest.fixture
def on_sme2(aarch64):
    if not (ROOT / SME2_QEMU).exists():
        pytest.skip("there is no qemu with SME2")

    def report(*arguments, cpu=SME2_CPU):
        command = [ROOT / SME2_QEMU, *aarch64.emulator[1:], "-cpu", cpu]
        return json.loads(run(*command, aarch64.path("arm-compute"), *arguments, "--json"))

    return report


def test_sme2_passes(on_sme2):
    products = ["convolution", "deconvolution", "convolution_chain", "gemm", "fully_connected"]
    report = on_sme2("selftest", "--without=i8mm", *products)
    assert report["failures"] == []
    with_sme2, without, *_ = report["results"]
    assert (with_sme2["features"], without["features"]) == (
        "neon+dotprod+fp16+sme2",
        "neon+dotprod+fp16",
    )
    assert without["passed"] > 30  # the cases whose kernel changes


def test_sme2_has_its_peaks(on_sme2):
    rows = timed(on_sme2("selftest", "--bench", "--without=i8mm", "gemm"))
    assert [row["peak_of"] for row in rows if "+sme2" in row["implementation"]] == [
        "fmopa.s",
        "fmopa.h",
    ]


def test_sme2_with_other_vectors_is_not_used(on_sme2):
    assert "sme2" in on_sme2("devices")["cpu"]["features"]
    assert "sme2" not in on_sme2("devices", cpu=SME2_CPU.replace("=64", "=32"))["cpu"]["features"]


@pytest.mark.parametrize("how", ["flag", "variable"])
def test_the_mask_reaches_an_opencl_contexts_host_too(native, how):
    flags = ["--without=avx2,neon"] if how == "flag" else []
    env = {} if flags else {"AC_WITHOUT": "avx2,neon"}
    everything = json.loads(native("arm-compute", "devices", "--json").stdout)["cpu"]["features"]
    for arguments in (["erode"], ["erode", "--target=CL", "--dry-run"]):
        process = native("arm-compute", "selftest", "--json", *arguments, *flags, env=env)
        report = json.loads(process.stdout)
        assert (report["cpu"]["features"], report["cpu"]["masked_features"]) == ([], everything)
        assert len(report["results"]) == 1


def test_an_unknown_feature_is_named(tool):
    assert "'sve9' is not neon," in tool("selftest", "--without=sve9", status=1).stderr


def timed(report):
    """The rows of the first kind of core, once they all add up."""
    assert report["failures"] == []
    for row in (row for core in report["bench"] for row in core["kernels"]):
        is_copy = row["peak_of"] == "copy"
        assert (row["unit"], row["operations"] == 0) == ("GB/s" if is_copy else "GOP/s", is_copy)
        amount = row["bytes"] if is_copy else row["operations"]
        assert amount > 10_000, row
        assert row["rate"] == pytest.approx(amount / row["ms"] / 1e6, rel=1e-3)
        assert 0 < row["share"] == pytest.approx(row["rate"] / row["peak"], rel=2e-3)
    return report["bench"][0]["kernels"]


def test_bench_times_the_functions_that_are_named(tool):
    report = json.loads(tool("selftest", "--bench", "--json", "gemm", "erode").stdout)
    rows = timed(report)
    assert {row["function"] for row in rows} == {"gemm", "erode"}
    for row in rows:
        assert row["operations"] == (2 * 256**3 if row["function"] == "gemm" else 0)
        assert row["function"] == "gemm" or row["bytes"] == 2 * 480 * 640
    builds = {row["implementation"].split(":")[1] for row in rows if row["function"] == "erode"}
    assert builds == {each["target"] for each in report["results"]}
    assert report["bench"][0]["model"] in [each["model"] for each in report["cpu"]["clusters"]]
    text = tool("selftest", "--bench", "erode").stdout
    assert re.search(r"^erode +stencil:\w+ .* GB/s +[\d.]+% of +[\d.]+ copy +T=U8", text, re.M)


@pytest.mark.full
def test_every_timed_case_passes(native):
    assert (
        len(timed(json.loads(native("arm-compute", "selftest", "--bench", "--json").stdout))) > 200
    )


def test_each_arm_kernel_is_held_against_its_own_instruction(aarch64):
    rows = timed(on_max(aarch64, "selftest", "--bench", "gemm", "gemm_lowp_matrix_multiply_core"))
    assert [(row["type"], row["implementation"].split(":")[1], row["peak_of"]) for row in rows] == [
        ("F32", "neon", "fmla.4s"),
        ("F16", "neon+fp16", "fmla.8h"),
        ("F16", "neon", "fmla.4s"),
        ("QASYMM8_SIGNED", "neon+i8mm", "smmla"),
        ("QASYMM8_SIGNED", "neon+dotprod", "sdot"),
        ("QASYMM8_SIGNED", "neon", "smlal"),
    ]


@pytest.mark.parametrize(
    ("isa", "peaks"), [("neon", {"vmla.f32.q", "vmlal.s16"}), ("portable", {"vmla.f32.s", "mla"})]
)
def test_armv7_has_peaks(isa, peaks):
    command = [*QEMU_ARMV7, ROOT / "build/armv7a/bin/arm-compute", "selftest", "--bench", "--json"]
    report = json.loads(run(*command, f"--isa={isa}", "rnn", "lstm_quantized"))
    assert {row["peak_of"] for row in timed(report)} == peaks


def test_every_cpu_implementation_has_a_timed_case(aarch64):
    report = on_max(aarch64, "selftest", "--bench", "--dry-run")
    assert report["not_timed"] == [], "add a row for each to utils/cli/selftest/timed_cases.c"


def test_bench_is_for_the_cpu(tool):
    assert "--target=CL" in tool("selftest", "--bench", "--target=CL", status=2).stderr


def test_armv7_passes():
    report = run(*QEMU_ARMV7, ROOT / "build/armv7a/bin/arm-compute", "selftest", "--json")
    assert json.loads(report)["results"][0]["passed"] > 800


def test_every_cpu_implementation_has_a_case(aarch64):
    assert on_max(aarch64, "selftest", "--dry-run")["results"][0]["unused"] == [], HOW_TO_ADD


def test_every_opencl_implementation_has_a_case(native):
    (device,) = results(native("arm-compute", "selftest", "--target=CL", "--dry-run", "--json"))
    assert device["passed"] == 0 < device["implementations"]
    assert [name for name in device["unused"] if HALF_ARITHMETIC not in name] == [], HOW_TO_ADD


@pytest.mark.parametrize(
    "arguments",
    [["gaussian3x3", "sobel3x3"], pytest.param([], marks=pytest.mark.full)],
    ids=["filters", "all"],
)
def test_opencl_passes(native, arguments):
    quick = {"POCL_WORK_GROUP_SPECIALIZATION": "0"}
    process = native("arm-compute", "selftest", "--target=CL", "--json", *arguments, env=quick)
    (device,) = results(process)
    assert device["passed"] == device["implementations"] >= 2
    assert "driver" in json.loads(process.stdout)["device"]


def test_a_wrong_name_is_wrong_usage(tool):
    assert "similar names: pooling" in tool("selftest", "poolin", status=2).stderr


@pytest.fixture
def sabotaged(native, tmp_path):
    """The tool, with a statement that follows each run of a function but the reference's."""

    def build(statement, when="ac_context_threads(function->context) == 3"):
        (tmp_path / "fault.c").write_text(f"""
            #include "runtime/function.h"
            #include <signal.h>
            ac_status __real_ac_function_run(ac_function *function);
            ac_status __wrap_ac_function_run(ac_function *function) {{
                ac_status status = __real_ac_function_run(function);
                void *out = function->call.outputs[0].at.data;
                if ({when}) {statement};
                return status;
            }}""")
        sources = [path.relative_to(ROOT) for path in ROOT.glob("utils/cli/**/*.c")]
        objects = [native.folder / "obj" / path.with_suffix(".o") for path in sources]
        libraries = [native.folder / f"lib/libarm_compute_c{name}.a" for name in ("_utils", "")]
        flags = ["-I.", "-Isrc", "-Wl,--wrap=ac_function_run", "-lm", "-o", tmp_path / "tool"]
        run("gcc", tmp_path / "fault.c", *objects, *libraries, *flags)
        return [tmp_path / "tool", "selftest", "--threads=3"]

    return build


def test_one_wrong_bit_fails_and_is_located(sabotaged):
    tool = sabotaged("((uint8_t *)out)[5] ^= 1")
    report = run(*tool, "median3x3", status=1)
    assert "FAILED     median3x3 by stencil:" in report
    assert '"border=reflect border_value=77", T[11,83] with T=U8' in report
    assert "1 of 913 values differ; the worst, at [0,5]" in report
    process = subprocess.run([*tool, "erode", "--json"], cwd=ROOT, capture_output=True)
    assert json.loads(process.stdout)["failures"][0]["case"].startswith("erode by stencil:")


def test_a_float_that_is_slightly_off_fails(sabotaged):
    report = run(*sabotaged("*(float *)out += 0.01f"), "fft1d", status=1)
    assert "above 0.0001" in report


def test_a_kernel_that_is_wrong_only_when_large_is_not_timed(sabotaged):
    is_timed = "function->context->options.profile"
    command = [*sabotaged("((uint8_t *)out)[5] ^= 1", is_timed), "erode", "--bench", "--json"]
    process = subprocess.run(command, cwd=ROOT, capture_output=True)
    report = json.loads(process.stdout)
    assert process.returncode == 1
    assert "T[480,640]" in report["failures"][0]["case"]
    assert report["bench"][0]["kernels"] == []


def test_chains_run_without_what_is_masked(sabotaged):
    has_vectors = "function->context->features"
    run(*sabotaged("raise(SIGILL)", has_vectors), "convolution_chain", "--without=avx2,neon")


def test_a_crash_names_its_case(sabotaged):
    report = run(*sabotaged("raise(SIGILL)"), "dilate", status=-signal.SIGILL)
    assert report.startswith("version ")
    assert "CRASHED in dilate by stencil:" in report

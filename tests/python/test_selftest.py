"""arm-compute selftest: it reaches every implementation, and notices one that is wrong."""

import json
import signal
import subprocess

import pytest

from manual import ROOT, run
from run_tests import QEMU_ARMV7

HOW_TO_ADD = """these implementations take no case of `arm-compute selftest`. For each, add a row to
a table in utils/cli/selftest/cases_*.c (selftest.h explains them) that it accepts, such as
    {"pooling", "kind=max size=3", "F32 F16", "T[1,6,7,37]", 0},"""
# Those that need an extension which a development machine lacks.
HALF_ARITHMETIC = "f16"


def results(process):
    report = json.loads(process.stdout)
    assert report["failures"] == []
    return report["results"]


def test_every_instruction_set_passes(tool):
    available = json.loads(tool("devices", "--json").stdout)["cpu"]["instruction_sets"]
    found = results(tool("selftest", "--json"))
    assert [each["target"] for each in found] == (available[:0:-1] or ["portable"])
    assert all(each["passed"] > 800 for each in found)


def test_armv7_passes():
    report = run(*QEMU_ARMV7, ROOT / "build/armv7a/bin/arm-compute", "selftest", "--json")
    assert json.loads(report)["results"][0]["passed"] > 800


def test_every_cpu_implementation_has_a_case(aarch64):
    """On a processor with every extension."""
    command = [*aarch64.emulator, "-cpu", "max", aarch64.path("arm-compute")]
    (neon,) = json.loads(run(*command, "selftest", "--dry-run", "--json"))["results"]
    assert neon["unused"] == [], HOW_TO_ADD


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

    def build(statement):
        (tmp_path / "fault.c").write_text(f"""
            #include "runtime/function.h"
            #include <signal.h>
            ac_status __real_ac_function_run(ac_function *function);
            ac_status __wrap_ac_function_run(ac_function *function) {{
                ac_status status = __real_ac_function_run(function);
                void *out = function->call.outputs[0].at.data;
                if (ac_context_threads(function->context) == 3) {statement};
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


def test_a_crash_names_its_case(sabotaged):
    report = run(*sabotaged("raise(SIGILL)"), "dilate", status=-signal.SIGILL)
    assert report.startswith("version ")
    assert "CRASHED in dilate by stencil:" in report

"""The oldest gcc and clang that are promised, and the newest clang, take the code."""

import os
import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from manual import ROOT, run
from other_builds import OtherBuild
from run_tests import INT8_KERNELS, QEMU_AARCH64

OLDEST = ["gcc-11", "clang-14"]


def commands(compiler, arch):
    """Each source that users build, with a command that only parses it."""
    for entry in OtherBuild(compiler, arch).commands():
        if entry["file"].startswith(("src/", "utils/", "examples/")):
            words = [word for word in shlex.split(entry["command"]) if word != "ccache"]
            if (ROOT / entry["file"]).exists():  # or else it is generated
                yield entry["file"], [*words, "-fsyntax-only"]


def parse(chosen):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        assert set(pool.map(lambda command: run(*command), chosen)) == {""}


@pytest.mark.parametrize("compiler", OLDEST)
def test_the_code_parses_for_aarch64(compiler):
    """But for the kernels, which test_arm_budgets.py compiles."""
    every = commands(compiler, "arm64-v8a")
    parse(command for source, command in every if not source.endswith("_simd.c"))


@pytest.mark.parametrize("compiler", OLDEST)
def test_what_differs_on_x86_parses(compiler, tmp_path):
    """Not every kernel, as x86's intrinsics take long to parse."""
    headers = [path for path in ROOT.glob("src/simd/*.h") if '#include "simd/' in path.read_text()]
    headers = sorted(path for path in headers if path.name != "f16.h")
    (tmp_path / "all.c").write_text("".join(f'#include "{path}"\n' for path in headers))
    chosen = []
    for source, command in commands(compiler, "native"):
        if re.search("AC_SIMD_AVX|SIMD_BYTES ==|__x86_64__", (ROOT / source).read_text()):
            chosen.append(command)
        if source.endswith("/tiles_int8_simd.c"):  # which has a build for each instruction set
            chosen += [
                command,
                [tmp_path / "all.c" if word == source else word for word in command],
            ]
    parse(chosen)


@pytest.mark.full
@pytest.mark.parametrize("arch", ["native", "arm64-v8a"])
@pytest.mark.parametrize("compiler", [*OLDEST, "clang-19"])
def test_a_whole_build_passes_the_selftest(compiler, arch):
    build = OtherBuild(compiler, arch)
    build.scons("library", "tool", "tests")
    family, version = compiler.split("-")
    cpus = ["cortex-a53", *INT8_KERNELS]
    for emulator in [[]] if arch == "native" else ([*QEMU_AARCH64, "-cpu", cpu] for cpu in cpus):
        report = run(*emulator, build.folder / "bin/arm-compute", "selftest")
        assert f"{family} {version}." in report.lower()
    if arch == "native":
        run(build.folder / "bin/ac_tests", env=os.environ | {"AC_TEST_SCALE": "small"})

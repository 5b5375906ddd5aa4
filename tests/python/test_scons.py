"""SCons' options, told by the commands that they give. Only the slow tests compile the library."""

import json
import os
import re
import shlex
import shutil

import pytest

import toolchains
from manual import ROOT, block, run

ACL_OPTIONS = (
    "arch os build neon opencl examples debug asserts Werror build_dir install_dir "
    "toolchain_prefix compiler_prefix compiler_cache extra_link_flags extra_cxx_flags estate "
    "benchmark_tests validation_tests openmp cppthreads standalone set_soname gles_compute logging "
    "embed_kernels tracing exceptions linker_script gemm_tuner benchmark_examples pmu mali "
    "validate_examples test_filter"
)
CLEAN = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}


@pytest.fixture
def scons(tmp_path):
    """Builds in a folder of its own, whose compile commands are `scons.commands()`."""

    def call(*arguments, status=0, **variables):
        folder = f"build_dir={tmp_path}/build"
        return run("scons", "-s", *arguments, folder, status=status, env=CLEAN | variables)

    def commands():
        entries = json.loads((tmp_path / "build/compile_commands.json").read_text())
        return {entry["file"]: shlex.split(entry["command"]) for entry in entries}

    call.commands = commands
    return call


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def test_help_needs_no_compiler_and_has_acls_options(scons):
    text = scons("-h", CC="missing-gcc")
    assert all(f"\n{option}: " in text for option in ACL_OPTIONS.split())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("opengl=1", "unknown option: opengl"),
        ("arch=riscv64", "Invalid value for option arch: riscv64"),
        ("CC=clang-99", "clang-99 is missing; install the package clang-99"),
        ("arch=armv7a build=native", "not for armv7a"),
        ("arch=armv7a toolchain_prefix=aarch64-linux-gnu-", "for arm64-v8a, not for armv7a"),
        ("toolchain_prefix=/opt/none-", "/opt/none-gcc is missing"),
        ("CFLAGS=--sysroot=docs", "has no <stdio.h>; install the package libc6-dev"),
        ("CFLAGS=-fno-such-flag", "unrecognized command-line option"),
        ("os=android arch=arm64-v8a", "os=android needs ndk=PATH"),
        ("os=android ndk=docs", "os=android needs arch="),
        ("os=android arch=armv7a ndk=docs", "docs is not an NDK"),
        ("os=android arch=x86_64 ndk=docs api=21", "must be 24 or later"),
        ("ndk=docs", "ndk needs os=android"),
        ("gles_compute=1", "gles_compute=1 is not supported: there is no OpenGL ES"),
        ("pmu=1", "pmu=1 is not supported"),
        ("linker_script=board.ld", "linker_script is not supported"),
        ("os=bare_metal", "Invalid value for option os: bare_metal"),
        ("arch=armv8a estate=32", "estate=32 does not suit arm64-v8a"),
        ("validation_tests=1 utils=0", "validation_tests=1 needs utils=1"),
    ],
)
def test_wrong_options_are_named(scons, line, message):
    assert message in scons(*line.split(), status=2 if "Invalid" in message else 1)


@pytest.mark.parametrize(
    ("compiler", "macro", "version", "message"),
    [
        ("gcc", "__GNUC__", 10, "is gcc 10, which is too old; the build needs gcc 11 or later"),
        (
            "clang-19",
            "__clang_major__",
            13,
            "is clang 13, which is too old; the build needs clang 14",
        ),
        ("gcc", "__GNUC__", 0, "is neither gcc nor clang"),
    ],
)
def test_an_old_compiler_is_refused_by_name(scons, tmp_path, compiler, macro, version, message):
    old = write_script(tmp_path / "old-cc", f'exec {compiler} -U{macro} -D{macro}={version} "$@"')
    assert f"{old} {message}" in scons(CC=str(old), status=1)


@pytest.mark.parametrize(
    ("pretence", "message"),
    [
        ("platform.python_version = lambda: '3.8.10'", "Python 3.8.10 is too old; .* 3.9 or later"),
        ("SCons.__version__ = '3.1.2'", "SCons 3.1.2 is too old; .* 4.0 or later"),
    ],
)
def test_an_old_python_or_scons_is_refused_by_name(tmp_path, pretence, message):
    """SCons runs the user's site_init.py before it reads SConstruct."""
    (tmp_path / ".scons/site_scons").mkdir(parents=True)
    (tmp_path / ".scons/site_scons/site_init.py").write_text(f"import platform, SCons\n{pretence}")
    assert re.search(message, run("scons", "-h", status=1, env=CLEAN | {"HOME": str(tmp_path)}))


def test_a_missing_cross_compiler_is_named_with_its_packages(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    request = toolchains.Request("armv7a", "linux", "auto", "", 24, "", "", [], [])
    packages = "gcc-arm-linux-gnueabihf libc6-dev-armhf-cross"
    with pytest.raises(toolchains.ToolchainError, match=f"gcc is missing; install .* {packages}"):
        toolchains.find(request)


def test_acls_command_line_works(scons):
    _, *arguments = block("porting.md", "sh").replace("v8a", "v8.2-a").split()
    scons(*arguments, "build=cross_compile", "compiler_cache=env", "compile_commands")
    command = scons.commands()["src/base/text.c"]
    assert command[:2] == ["env", "aarch64-linux-gnu-gcc"]
    assert {"-march=armv8-a", "-Werror", "-O2"} <= {*command}


@pytest.mark.parametrize(
    ("line", "compiler"),
    [
        ("arch=armv8a estate=64 multi_isa=1 openmp=1 cppthreads=0", "aarch64-linux-gnu-gcc"),
        (
            "arch=armv7a benchmark_tests=1 validation_tests=0 set_soname=1",
            "arm-linux-gnueabihf-gcc",
        ),
        ("arch=armv8.2-a standalone=1 opencl=0 gles_compute=0 pmu=0", "aarch64-linux-gnu-gcc"),
    ],
)
def test_acls_other_options_are_accepted(scons, line, compiler):
    scons(*line.split(), "build=cross_compile", "compile_commands")
    assert scons.commands()["src/base/text.c"][0] == compiler


@pytest.mark.parametrize("wanted", [False, True])
def test_validation_tests_adds_the_tests_to_the_default_build(tmp_path, wanted):
    options = ["opencl=0", "examples=0", f"validation_tests={wanted}", f"build_dir={tmp_path}"]
    assert ("bin/ac_tests" in run("scons", "-n", *options, env=CLEAN)) == wanted


def test_flags_arrive_as_they_were_written(scons, tmp_path):
    log = tmp_path / "log"
    # It answers questions about itself, and otherwise only takes notes.
    recorder = write_script(
        tmp_path / "my cc",
        f'case "$*" in *" -E "*) exec gcc "$@";; esac; printf "%s\\n" "$@" >>{log}',
    )
    flags = {"CFLAGS": "-O3 '-DNAME=\"a $b\"'", "LDFLAGS": "-Wl,-rpath,$ORIGIN/x"}
    target = tmp_path / "build/lib/libarm_compute_c.so"
    scons("opencl=0", "extra_link_flags=-Wl,-z,now", target, CC=f"'{recorder}'", **flags)
    words = log.read_text().splitlines()
    assert words.index("-O2") < words.index("-O3")
    assert {'-DNAME="a $b"', "-Wl,-rpath,$ORIGIN/x", "-Wl,-z,now"} <= {*words}


def test_clang_is_told_the_target_and_gets_none_of_gccs_flags(scons):
    scons("arch=armv7a", "compile_commands", CC="clang-19")
    command = scons.commands()["src/base/text.c"]
    assert command[:2] == ["clang-19", "--target=arm-linux-gnueabihf"]
    assert "-fno-schedule-insns" not in command


def test_missing_headers_are_named_and_the_library_needs_no_stb(tmp_path):
    """A copy of the project whose host, like its compiler, has only the C library's headers."""
    project = tmp_path / "project"
    shutil.copytree(ROOT / "scripts", project / "scripts")
    for name in ("SConstruct", "LICENSE", "src", "arm_compute"):
        (project / name).symlink_to(ROOT / name)
    with (project / "scripts/toolchains.py").open("a") as file:
        file.write("HOST_INCLUDES.clear()\n")
    (tmp_path / "stdio.h").touch()
    flags = f"CFLAGS=-nostdinc -I{tmp_path}"

    def scons(*arguments, status):
        return run("scons", "-n", flags, *arguments, status=status, cwd=project, env=CLEAN)

    assert "install the package opencl-c-headers, or build with opencl=0" in scons(status=1)
    assert "install the package libstb-dev, or build with utils=0" in scons("opencl=0", status=1)
    assert "libarm_compute_c.so" in scons("opencl=0", "library", status=0)

"""SCons' options, told by the commands that they give. Only the slow tests compile the library."""

import json
import os
import shlex
import shutil

import pytest

import toolchains
from manual import ROOT, block, run
from run_tests import scons_command

ACL_OPTIONS = (
    "arch os build neon opencl examples debug asserts Werror build_dir install_dir "
    "toolchain_prefix compiler_prefix compiler_cache extra_link_flags"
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
    ],
)
def test_wrong_options_are_named(scons, line, message):
    assert message in scons(*line.split(), status=2 if "Invalid" in message else 1)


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


@pytest.mark.full
def test_clang_builds_a_library_that_passes_the_selftest():
    run(*scons_command(), "CC=clang-19", "build_dir=clang", "tool", "library")
    assert "Clang" in run(ROOT / "build/clang/bin/arm-compute", "selftest")

"""Find the compiler for a target, and ask it what it builds for and which headers it has."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

LOWEST_ANDROID_API = 24
LOWEST_VERSIONS = {"gcc": 11, "clang": 14}
LOWEST_NDK = "r24"  # the first with such a clang


@dataclass(frozen=True)
class Architecture:
    macro: str
    triple: str
    debian: str
    android_triple: str
    flags: str  # of the baseline, which every file gets


ARCHITECTURES = {
    "x86_64": Architecture("__x86_64__", "x86_64-linux-gnu", "amd64", "x86_64-linux-android", ""),
    "arm64-v8a": Architecture(
        "__aarch64__", "aarch64-linux-gnu", "arm64", "aarch64-linux-android", "-march=armv8-a"
    ),
    "armv7a": Architecture(
        "__arm__",
        "arm-linux-gnueabihf",
        "armhf",
        "armv7a-linux-androideabi",
        # Without NEON, gcc 12's vectoriser packs 16-bit lanes in a word, and multiplies wrongly.
        "-march=armv7-a -mfpu=vfpv3-d16 -fno-tree-vectorize",
    ),
}
# The kernels for later extensions are in every AArch64 build, and are chosen at run time.
SYNONYMS = {
    **dict.fromkeys(["arm64-v8.2-a", "armv8a", "armv8.2-a", "armv8.6-a"], "arm64-v8a"),
    **dict.fromkeys(["armeabi-v7a", "armv7a-hf"], "armv7a"),
}

LIBC, OPENCL, STB = "stdio.h", "CL/cl.h", "stb/stb_image.h"
HOST_INCLUDES = ["/usr/include", "/usr/local/include"]


class ToolchainError(Exception):
    pass


@dataclass(frozen=True)
class Request:
    """SCons' options of the same names. An empty text is one that was not given."""

    arch: str
    os: str
    build: str
    ndk: str
    api: int
    toolchain_prefix: str
    compiler_prefix: str
    compiler: list[str]
    flags: list[str]


@dataclass(frozen=True)
class Toolchain:
    compiler: list[str]
    archiver: str
    arch: str  # empty for one that is not supported
    is_clang: bool
    version: int  # the major one, or 0 if it is neither gcc nor clang
    is_android: bool
    headers: set[str]


def probe(compiler: list[str], flags: list[str], archiver: str, remedy: str) -> Toolchain:
    """Only the compiler knows: a 64-bit kernel may run a 32-bit system, and cc may be clang."""
    if not shutil.which(compiler[0]):
        raise ToolchainError(f"{compiler[0]} is missing; {remedy}")
    questions = {
        **{name: f"defined({each.macro})" for name, each in ARCHITECTURES.items()},
        **{header: f"__has_include(<{header}>)" for header in (LIBC, OPENCL, STB)},
        "clang": "defined(__clang__)",
        "android": "defined(__ANDROID__)",
    }
    source = "".join(f'#if {test}\n"{name}"\n#endif\n' for name, test in questions.items())
    source += "#ifdef __clang__\nversion __clang_major__\n#else\nversion __GNUC__\n#endif\n"
    command = [*compiler, *flags, "-E", "-P", "-x", "c", "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise ToolchainError(f"{shlex.join(command)} failed:\n{result.stderr.rstrip()}")
    facts = {name for name in questions if f'"{name}"' in result.stdout}
    arch = next((name for name in ARCHITECTURES if name in facts), "")
    headers = facts & {LIBC, OPENCL, STB}
    version = re.search(r"^version (\d+)$", result.stdout, re.MULTILINE)
    return Toolchain(
        compiler=compiler,
        archiver=archiver,
        arch=arch,
        is_clang="clang" in facts,
        version=int(version[1]) if version else 0,
        is_android="android" in facts,
        headers=headers,
    )


def from_ndk(request: Request, arch: str) -> Toolchain:
    if not request.ndk:
        raise ToolchainError("os=android needs ndk=PATH, or ANDROID_NDK_HOME")
    if not arch:
        raise ToolchainError(f"os=android needs arch={'|'.join(ARCHITECTURES)}")
    if request.api < LOWEST_ANDROID_API:
        raise ToolchainError(f"api is {request.api}, but must be {LOWEST_ANDROID_API} or later")
    pattern = "toolchains/llvm/prebuilt/*/bin/clang"
    clang = min(Path(request.ndk).expanduser().absolute().glob(pattern), default=None)
    if not clang:
        raise ToolchainError(
            f"{request.ndk} is not an NDK of {LOWEST_NDK} or later: it has no {pattern}"
        )
    compiler = [str(clang), f"--target={ARCHITECTURES[arch].android_triple}{request.api}"]
    return probe(compiler, request.flags, str(clang.with_name("llvm-ar")), "install the NDK again")


def from_prefixes(request: Request) -> Toolchain:
    name, *rest = request.compiler or ["clang" if request.os == "android" else "gcc"]
    compiler = [(request.compiler_prefix or request.toolchain_prefix) + name, *rest]
    archiver = (request.toolchain_prefix or request.compiler_prefix) + "ar"
    return probe(compiler, request.flags, archiver, "check compiler_prefix and toolchain_prefix")


def from_distribution(request: Request, arch: str) -> Toolchain:
    """CC or gcc, if that suits. Otherwise the cross compiler, as Debian names it."""
    compiler = request.compiler or ["gcc"]
    remedy = "correct CC" if "/" in compiler[0] else f"install the package {compiler[0]}"
    if not arch or request.build == "native":
        return probe(compiler, request.flags, "ar", remedy)
    triple = ARCHITECTURES[arch].triple
    if request.compiler or (request.build == "auto" and shutil.which("gcc")):
        # The flags may be for the other architecture, which this compiler would refuse.
        plain = probe(compiler, [], "ar", remedy)
        if plain.arch == arch:
            return probe(compiler, request.flags, "ar", remedy)
        if plain.is_clang and request.compiler:
            return probe([*compiler, f"--target={triple}"], request.flags, f"{triple}-ar", remedy)
        if request.compiler:
            print(
                f"CC={shlex.join(compiler)} is not for {arch}: using {triple}-gcc", file=sys.stderr
            )
    return probe([f"{triple}-gcc"], request.flags, f"{triple}-ar", cross_remedy(arch))


def cross_remedy(arch: str) -> str:
    triple, debian = ARCHITECTURES[arch].triple, ARCHITECTURES[arch].debian
    return f"install the packages gcc-{triple.replace('_', '-')} libc6-dev-{debian}-cross"


def check_version(found: Toolchain) -> None:
    name, family = shlex.join(found.compiler), "clang" if found.is_clang else "gcc"
    if not found.version:
        raise ToolchainError(f"{name} is neither gcc nor clang")
    if found.version < LOWEST_VERSIONS[family]:
        remedy = f"use an NDK of {LOWEST_NDK} or later" if found.is_android else "name one with CC"
        raise ToolchainError(
            f"{name} is {family} {found.version}, which is too old; "
            f"the build needs {family} {LOWEST_VERSIONS[family]} or later: {remedy}"
        )


def find(request: Request) -> Toolchain:
    arch = "" if request.arch == "native" else SYNONYMS.get(request.arch, request.arch)
    if request.ndk and request.os != "android":
        raise ToolchainError("ndk needs os=android")
    if request.toolchain_prefix or request.compiler_prefix:
        found = from_prefixes(request)
    elif request.os == "android" and request.build != "native":
        found = from_ndk(request, arch)
    else:
        found = from_distribution(request, arch)

    check_version(found)
    name = shlex.join(found.compiler)
    if not found.arch:
        raise ToolchainError(f"{name} builds for none of {', '.join(ARCHITECTURES)}")
    if arch not in ("", found.arch):
        raise ToolchainError(f"{name} builds for {found.arch}, not for {arch}")
    if found.is_android != (request.os == "android"):
        raise ToolchainError(f"{name} does not build for os={request.os}")
    remedy = "install the package " + ("binutils" if found.archiver == "ar" else "that has it")
    if found.archiver == f"{ARCHITECTURES[found.arch].triple}-ar":
        remedy = cross_remedy(found.arch)
    if not shutil.which(found.archiver):
        raise ToolchainError(f"{found.archiver} is missing; {remedy}")
    if LIBC not in found.headers:
        remedy = "install the package libc6-dev" if found.archiver == "ar" else remedy
        raise ToolchainError(f"{name} has no <{LIBC}>; {remedy}")
    return found


def borrow_header(header: str, folder: Path) -> bool:
    """Links the folder of one of the host's headers, which suits any target, into this one."""
    found = (Path(each, header) for each in HOST_INCLUDES if Path(each, header).is_file())
    source = next(found, None)
    if source:
        link = folder / source.parent.name
        folder.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(source.parent)
    return source is not None

"""Mesa's OpenCL driver, Rusticl, unpacked under build/ and started on one of its devices."""

import fcntl
import gzip
import platform
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from benchmarks.common import ROOT, unpack_packages

SUITE = "trixie-backports"
FOLDER = ROOT / "build/mesa"
# Debian builds the Mali driver only for Arm, so that one runs under qemu.
HOST, GUEST = FOLDER / "amd64", FOLDER / "arm64"
HOST_LIBRARIES = HOST / "usr/lib/x86_64-linux-gnu"
GUEST_LIBRARIES = GUEST / "usr/lib/aarch64-linux-gnu"
MALI, ADRENO = "Mali-G57", "Adreno 630"


def is_available() -> bool:
    return (
        platform.machine() == "x86_64"
        and "ID=debian" in Path("/etc/os-release").read_text().split()
    )


@contextmanager
def alone() -> Iterator[None]:
    """Suites of tests start side by side, and one of them does the work for all."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@alone()
def unpack_host() -> None:
    if HOST.exists():
        return
    unfinished = FOLDER / "unfinished"
    shutil.rmtree(unfinished, ignore_errors=True)
    packages = ("mesa-opencl-icd", "mesa-drm-shim", "llvm-spirv-19")
    unpack_packages(unfinished, *packages, architecture="amd64", suite=SUITE)
    # Rusticl reads its built-in functions from a fixed path. This one is as long, and
    # host_command() makes it lead to the unpacked copy.
    driver = (unfinished / HOST_LIBRARIES.relative_to(HOST) / "libRusticlOpenCL.so.1").resolve()
    driver.write_bytes(driver.read_bytes().replace(b"/usr/lib/clc/", b"/dev/fd/9////"))
    unfinished.rename(HOST)


@alone()
def unpack_guest() -> None:
    if not GUEST.exists():
        unpack_packages(GUEST, "mesa-opencl-icd", "mesa-drm-shim", suite=SUITE)


def version() -> str:
    unpack_host()
    with gzip.open(HOST / "usr/share/doc/mesa-opencl-icd/changelog.Debian.gz", "rt") as log:
        return re.split(r"[(-]", log.readline())[1]


def host_command(*variables: str, preload: str = "") -> list[str]:
    """Starts a program with Mesa's libraries, and the newer C library that they need."""
    unpack_host()
    command = ["sh", "-c", 'exec "$@" 9<"$0"', f"{HOST}/usr/lib/clc", "env", *variables]
    command += [f"OCL_ICD_VENDORS={HOST_LIBRARIES}/libRusticlOpenCL.so.1"]
    command += [f"{HOST_LIBRARIES}/ld-linux-x86-64.so.2", "--library-path", str(HOST_LIBRARIES)]
    return command + ["--preload", f"{HOST_LIBRARIES}/{preload}"] * bool(preload)


def llvmpipe_command() -> list[str]:
    """What goes before a program, for it to execute its kernels on the CPU."""
    return host_command("RUSTICL_ENABLE=llvmpipe", f"MESA_SHADER_CACHE_DIR={FOLDER}/cache")


def adreno_command() -> list[str]:
    variables = ("RUSTICL_ENABLE=freedreno", "FD_GPU_ID=630")
    return host_command(*variables, preload="libfreedreno_noop_drm_shim.so")


def mali_command() -> list[str]:
    """For an AArch64 program."""
    unpack_guest()
    fences = compiled("fences.c", "-shared", "-fPIC", for_guest=True)
    variables = ["RUSTICL_ENABLE=panfrost", "PAN_GPU_ID=9093"]
    variables += [f"OCL_ICD_VENDORS={GUEST_LIBRARIES}/libRusticlOpenCL.so.1"]
    qemu = ["qemu-aarch64", "-cpu", "cortex-a76", "-L", str(GUEST)]
    qemu += ["-E", f"LD_LIBRARY_PATH={GUEST_LIBRARIES}"]
    qemu += ["-E", f"LD_PRELOAD={fences}:{GUEST_LIBRARIES}/libpanfrost_noop_drm_shim.so"]
    return ["env", *variables, *qemu]


@cache
def compiled(name: str, *options: str, for_guest: bool = False) -> Path:
    """A program or a library from a C file of this folder."""
    source = Path(__file__).with_name(name)
    result = FOLDER / f"{source.stem}.{'arm64' if for_guest else 'amd64'}"
    if not result.exists() or result.stat().st_mtime < source.stat().st_mtime:
        FOLDER.mkdir(parents=True, exist_ok=True)
        compiler = "aarch64-linux-gnu-gcc" if for_guest else "gcc"
        flags = [
            "-O1",
            "-D_GNU_SOURCE",
            "-idirafter",
            "/usr/include",
            "-Wl,--allow-shlib-undefined",
        ]
        subprocess.run([compiler, *flags, source, *options, "-o", result], check=True)
    return result

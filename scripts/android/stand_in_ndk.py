"""Make a folder that SCons takes for an NDK, from Debian's packages: stand_in_ndk.py FOLDER ARCH...

It has the system's clang, AOSP's headers for the log, assets and JNI, and musl's in place of
bionic's. A dynamic link gets stubs of api24_symbols.txt, and a static one gets musl itself.
libgcc stands in for the compiler's runtime.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PREBUILT = "toolchains/llvm/prebuilt/linux-x86_64"
SYMBOLS = Path(__file__).with_name("api24_symbols.txt")
# arch: Debian's name, and the NDK's in targets and in its sysroot.
# Like Android, armel passes floats in integer registers.
NAMES = {
    "arm64-v8a": ("arm64", "aarch64-linux-android", "aarch64-linux-android"),
    "armv7a": ("armel", "armv7a-linux-androideabi", "arm-linux-androideabi"),
    "x86_64": ("amd64", "x86_64-linux-android", "x86_64-linux-android"),
}
PACKAGES = [
    "musl-dev",
    "linux-libc-dev",
    "libgcc-12-dev",
    "android-liblog-dev",
    "android-libnativehelper-dev",
    "android-platform-frameworks-native-headers",
]
CLANG = """#!/bin/sh
here=$(dirname "$0")/..
exec clang-19 --sysroot="$here/sysroot" -resource-dir="$here/resources" \\
    --start-no-unused-arguments --ld-path=ld.lld-19 --end-no-unused-arguments "$@"
"""
# What AOSP's headers expect of the C library's.
BIONIC_MACROS = """
#define __INTRODUCED_IN(level) __attribute__((availability(android, strict, introduced = level)))
#define __RENAME_IF_FILE_OFFSET64(name)
#define off64_t off_t
"""
STATIC_LOG = "int __android_log_write(int level, const char *tag, const char *text) { return 0; }"


def unpack_packages(debian: str, folder: Path) -> Path:
    """With its own lists, as installing another architecture's packages can remove the host's."""
    (folder / "lists/partial").mkdir(parents=True)
    settings = {
        "APT::Architecture": debian,
        "APT::Architectures": debian,
        "Dir::State::Lists": folder / "lists",
        "Dir::State::status": os.devnull,
        "Dir::Cache": folder,
    }
    apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
    # One broken source fails the update, though the others may have all that is needed.
    update = subprocess.run([*apt, "update"], capture_output=True, text=True, check=False)
    download = subprocess.run(
        [*apt, "download", *PACKAGES], cwd=folder, capture_output=True, text=True, check=False
    )
    if download.returncode != 0:
        sys.exit(f"cannot download Debian's {debian} packages:\n{update.stderr}{download.stderr}")
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg", "-x", package, folder], check=True)
    return folder / "usr"


def stub_sources(headers: Path) -> dict[str, str]:
    # On 32-bit targets musl's headers rename the calls that have to do with time.
    text = "".join(path.read_text("latin-1") for path in headers.rglob("*.h"))
    renamed = dict(re.findall(r"__REDIR\((\w+), *(\w+)\)", text))
    _, *sections = re.split(r"\[(\w+)\]", re.sub("#.*", "", SYMBOLS.read_text()))
    sources = {}
    for library, listed in zip(sections[::2], sections[1::2], strict=True):
        names = listed.split() + [renamed[name] for name in listed.split() if name in renamed]
        lines = [f"void *{n[:-1]};" if n.endswith("*") else f"void {n}(void) {{}}" for n in names]
        sources[f"lib{library}.so"] = "\n".join(lines)
    return sources


def add_architecture(prebuilt: Path, arch: str, usr: Path) -> None:
    _, target, triple = NAMES[arch]
    include, lib = prebuilt / "sysroot/usr/include" / triple, prebuilt / "sysroot/usr/lib" / triple
    shutil.copytree(next(usr.glob("include/*-musl*")), include, dirs_exist_ok=True)
    shutil.copytree(usr / "include/android/android", include / "android", dirs_exist_ok=True)
    for kernel in (usr / "include/linux", usr / "include/asm-generic", *usr.glob("include/*/asm")):
        shutil.copytree(kernel, include / kernel.name, dirs_exist_ok=True)
    shutil.copy(usr / "include/android/nativehelper/jni.h", include)
    (include / "sys/cdefs.h").write_text(BIONIC_MACROS)
    shutil.copytree(next(usr.glob("lib/*-musl*")), lib, dirs_exist_ok=True)
    shutil.copy(next(usr.rglob("libgcc.a")), lib / "libbuiltins.a")
    shutil.copy(next(usr.rglob("libgcc_eh.a")), lib)  # has the emulation of thread-local variables
    (lib / "libgcc.a").write_text("GROUP(-lbuiltins -lgcc_eh)")

    def compile_text(source: str, output: str, *flags: str) -> None:
        clang = [prebuilt / "bin/clang", f"--target={target}24", "-w", "-fno-builtin", "-nostdlib"]
        command = [*clang, *flags, "-x", "c", "-", "-o", output]
        subprocess.run(list(map(str, command)), input=source, text=True, cwd=lib, check=True)

    compile_text(STATIC_LOG, "liblog.a", "-c")
    for name, source in stub_sources(include).items():
        compile_text(source, name, "-shared", "-fno-unwind-tables", f"-Wl,-soname,{name}")
    compile_text("int main(); void _start(void) { main(); }", "crtbegin_dynamic.o", "-c")
    for name in ("crtbegin_so.o", "crtend_so.o", "crtend_android.o"):
        compile_text("", name, "-c")
    shutil.copy(lib / "crt1.o", lib / "crtbegin_static.o")


def add_tools(prebuilt: Path) -> None:
    for folder in ("bin", "resources"):
        (prebuilt / folder).mkdir(parents=True)
    resources = subprocess.check_output(["clang-19", "-print-resource-dir"], text=True).strip()
    (prebuilt / "resources/include").symlink_to(f"{resources}/include")
    (prebuilt / "bin/llvm-ar").symlink_to(f"{resources}/../../../bin/llvm-ar")
    (prebuilt / "bin/clang").write_text(CLANG)
    shutil.copystat(f"{resources}/../../../bin/clang", prebuilt / "bin/clang")  # for ccache


def main() -> None:
    folder, architectures = Path(sys.argv[1]).absolute(), sys.argv[2:]
    if not (folder / PREBUILT).exists():
        add_tools(folder / PREBUILT)
    recipe = Path(__file__).read_text() + SYMBOLS.read_text()
    for arch in architectures:
        stamp = folder / f"{arch}.made"
        if not stamp.exists() or stamp.read_text() != recipe:
            with tempfile.TemporaryDirectory() as downloads:
                usr = unpack_packages(NAMES[arch][0], Path(downloads))
                add_architecture(folder / PREBUILT, arch, usr)
            stamp.write_text(recipe)


if __name__ == "__main__":
    main()

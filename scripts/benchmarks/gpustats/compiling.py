"""Compiles kernels for a GPU, each alone. Listings are kept, by a hash of what was compiled."""

import hashlib
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.gpustats import listing, mesa
from benchmarks.gpustats.recording import Kernel, Program

# "mesa" is what a board with Rusticl compiles. "llvm" is a guess at the vendors' compilers, which
# optimise with LLVM first, and have loads of whole vectors at any address.
MODES = ("mesa", "llvm")
PACKAGES = ("clang-19", "llvm-19", "qemu-user", "gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross")
KEPT = mesa.FOLDER / "listings"
BUILT = re.compile(r"\nBUILT (\d+) (\d+)\n")
KERNELS_A_PROCESS = 12
CORES = len(os.sched_getaffinity(0))


def whole_vector_accesses() -> str:
    lines = ["#pragma OPENCL EXTENSION cl_khr_fp16 : enable"]
    head = "static __attribute__((overloadable, always_inline))"
    for n in (2, 4, 8, 16):
        lines += [f"#define vload{n} load_whole{n}", f"#define vstore{n} store_whole{n}"]
        for value in ("char", "uchar", "short", "ushort", "int", "uint", "half", "float"):
            for space in ("global", "local", "private", "constant"):
                place, vector = f"(({space} {value}{n} *)p)[i]", f"{value}{n}"
                tail = f"size_t i, const {space} {value} *p)"
                lines.append(f"{head} {vector} vload{n}({tail} {{ return {place}; }}")
                if space != "constant":
                    lines.append(f"{head} void vstore{n}({vector} v, {tail} {{ {place} = v; }}")
    return "\n".join(lines) + "\n"


def pipe(command: Sequence[str], given: bytes) -> bytes:
    run = subprocess.run(command, input=given, capture_output=True, check=False)
    if run.returncode != 0:
        raise RuntimeError(run.stderr.decode(errors="replace"))
    return run.stdout


def spirv_of(kernel: Kernel, mode: str) -> Path:
    clang = ["clang-19", "-x", "cl", "--target=spir64", "-emit-llvm", "-c", "-", "-o", "-"]
    clang += shlex.split(kernel.program.options)
    clang += [
        "-Dcl_khr_integer_dot_product",
        "-D__opencl_c_integer_dot_product_input_4x8bit_packed",
    ]
    source, passes = kernel.program.source, "internalize,globaldce"
    if mode == "mesa":
        clang += ["-O0", "-Xclang", "-disable-O0-optnone"]
    else:
        clang += ["-O2", "-fno-vectorize", "-fno-slp-vectorize"]
        source = whole_vector_accesses() + source
        passes += ",function(scalarizer)"  # SPIR-V 1.2 cannot select vectors by one condition
    alone = ["opt-19", "-S", f"-passes={passes}", f"--internalize-public-api-list={kernel.name}"]
    translator = [f"{mesa.HOST}/usr/bin/llvm-spirv-19", "--spirv-max-version=1.2"]
    translator += ["--spirv-ext=+SPV_KHR_integer_dot_product", "-", "-o", "-"]
    code = pipe(alone, pipe(clang, source.encode()))
    if mode == "llvm":  # The hints have been taken, and would now translate to invalid SPIR-V.
        code = re.sub(rb", !llvm\.loop !\d+", b"", code)
    spirv = pipe([*mesa.host_command(), *translator], pipe(["llvm-as-19"], code))
    path = KEPT / f"{hashlib.sha256(spirv).hexdigest()[:20]}.spv"
    path.write_bytes(spirv)
    return path


def builder_command(gpu: str) -> list[str]:
    if gpu == mesa.MALI:
        starter, libraries = mesa.mali_command(), mesa.GUEST_LIBRARIES
    else:
        starter, libraries = mesa.adreno_command(), mesa.HOST_LIBRARIES
    loader = str(libraries / "libOpenCL.so.1")
    builder = mesa.compiled("builder.c", loader, for_guest=gpu == mesa.MALI)
    return ["env", "MESA_SHADER_CACHE_DISABLE=true", *starter, str(builder)]


def listing_path(spirv: Path, gpu: str) -> Path:
    return spirv.with_suffix(f".{gpu.split()[0].lower()}")


def write_listings(builder: list[str], gpu: str, files: list[Path]) -> None:
    """In one process, since starting the compiler takes longer than most kernels."""
    debug = {"IR3_SHADER_DEBUG": "cs", "BIFROST_MESA_DEBUG": "shaders,shaderdb"}
    run = subprocess.run(
        [*builder, *(word for file in files for word in (str(file), ""))],
        env=os.environ | debug,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    parts = BUILT.split(run.stdout)
    for file, text, private_bytes in zip(files, parts[::3], parts[2::3], strict=False):
        # Most of the text is the compiler's intermediate code, whose lines have a % in them.
        lines = [line for line in text.splitlines() if "%" not in line]
        listing_path(file, gpu).write_text("\n".join([*lines, private_bytes]))
    if (count := len(parts) // 3) < len(files):
        raise RuntimeError(f"{files[count]} does not compile for {gpu}:\n{run.stdout[-500:]}")


def listings(kernels: Sequence[Kernel], gpu: str, mode: str) -> list[Path]:
    builder = builder_command(gpu)
    mesa.unpack_host()
    KEPT.mkdir(exist_ok=True)
    with ThreadPoolExecutor(CORES) as pool:
        files = list(pool.map(lambda kernel: spirv_of(kernel, mode), kernels))
        new = sorted({file for file in files if not listing_path(file, gpu).exists()})
        count = min(len(new), max(CORES, len(new) // KERNELS_A_PROCESS))
        shares = [new[first::count] for first in range(count)]
        list(pool.map(lambda share: write_listings(builder, gpu, share), shares))
    return [listing_path(file, gpu) for file in files]


def figures(kernels: Sequence[Kernel], gpu: str, mode: str) -> list[listing.Figures]:
    texts = [path.read_text() for path in listings(kernels, gpu, mode)]
    return [listing.read(text, private_bytes=int(text.split()[-1])) for text in texts]


def adreno_build_seconds(programs: Sequence[Program]) -> float:
    """The processor's time for Rusticl to build them all from source."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = []
        for index, program in enumerate(programs):
            Path(folder, f"{index}.cl").write_text(program.source)
            arguments += [f"{folder}/{index}.cl", program.options]
        output = subprocess.check_output([*builder_command(mesa.ADRENO), *arguments], text=True)
    return sum(int(ms) for ms, _ in BUILT.findall(output)) / 1000

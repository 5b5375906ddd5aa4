"""Run clang-tidy with the build's flags. Run from the project's root: tidy.py FILE...

Headers are checked through the sources that include them. A *_simd.c file is checked for one
instruction set; when a header in src/simd is named, a few are checked for all the others too.
"""

import json
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Flags = list[str]

SAMPLED_KERNEL_FILES = 2
GCC_ONLY = {"-fno-schedule-insns"}
UNBUILT_FLAGS = ["-std=c11", "-D_GNU_SOURCE", "-DQEMU_RELEASE=72", "-I."]
AARCH64_FLAGS = [
    *("-Isrc", "-DAC_SIMD_NEON", "-DAC_BUILD=fp16"),
    *("--target=aarch64-linux-gnu", "-march=armv8.2-a+fp16+dotprod+i8mm"),
]
ARM_TARGETS = [
    ["--target=aarch64-linux-gnu", "-march=armv8-a"],
    ["--target=arm-linux-gnueabihf", "-march=armv7-a", "-mfpu=neon"],
]


def build_flags() -> dict[str, list[Flags]]:
    """The flags of each compilation of each source."""
    subprocess.run(["scons", "-s", "compile_commands"], stdout=subprocess.DEVNULL, check=True)
    flags = defaultdict(list)
    for entry in json.loads(Path("build/native/compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words.index("-o")
        # The compiler comes before the output, and the source comes last.
        flags[words[-1]].append([word for word in words[output + 2 : -1] if word not in GCC_ONLY])
    for source in Path("src").rglob("*_simd.c"):  # those that only AArch64 builds
        flags.setdefault(str(source), [UNBUILT_FLAGS + AARCH64_FLAGS])
    return dict(flags)


def preferred(variants: list[Flags]) -> Flags:
    vectorised = (flags for flags in variants if {"-DAC_SIMD_AVX2", "-DAC_SIMD_NEON"} & {*flags})
    return next(vectorised, variants[0])


def other_instruction_sets(variants: list[Flags]) -> list[Flags]:
    portable = next(flags for flags in variants if "-DAC_SIMD_PORTABLE" in flags)
    neon = [flag.replace("AC_SIMD_PORTABLE", "AC_SIMD_NEON") for flag in portable]
    on_host = [flags for flags in variants if flags != preferred(variants)]
    return on_host + [neon + target for target in ARM_TARGETS]


def tidy(job: tuple[str, Flags]) -> bool:
    source, flags = job
    command = ["clang-tidy-19", "--quiet", source, "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> None:
    files = sys.argv[1:]
    flags = build_flags()
    # Android's headers come only with scripts/check_android, which compiles those files.
    sources = [file for file in files if file.endswith(".c") and "/android/" not in file]
    jobs = [(source, preferred(flags.get(source, [UNBUILT_FLAGS]))) for source in sources]
    if any(file.startswith("src/simd/") for file in files):
        kernels = sorted(s for s in flags if s.endswith("_simd.c") and len(flags[s]) > 1)
        for source in kernels[:SAMPLED_KERNEL_FILES]:
            jobs += [(source, variant) for variant in other_instruction_sets(flags[source])]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(tidy, jobs))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()

"""Options and toolchains. Each top-level folder has a SConscript with its targets."""

import os
import platform

ARCHITECTURES = {
    # name: (toolchain prefix for cross-building, flags of the baseline that every file gets)
    "x86_64": ("x86_64-linux-gnu-", []),
    "arm64-v8a": ("aarch64-linux-gnu-", ["-march=armv8-a"]),
    # Without NEON, gcc 12's vectoriser packs 16-bit lanes into a word, and multiplies them wrongly.
    "armv7a": ("arm-linux-gnueabihf-", Split("-march=armv7-a -mfpu=vfpv3-d16 -fno-tree-vectorize")),
}
MACHINES = {"x86_64": "x86_64", "aarch64": "arm64-v8a", "armv7l": "armv7a", "armv8l": "armv7a"}

options = Variables()
options.AddVariables(
    EnumVariable("arch", "Architecture", "native", ["native", *ARCHITECTURES]),
    BoolVariable("debug", "No optimisation, and debugging symbols", False),
    BoolVariable("opencl", "Build the OpenCL target", True),
    BoolVariable("verbose", "Build the verbose log", True),
    BoolVariable("examples", "Build the examples by default", True),
    BoolVariable("Werror", "Treat warnings as errors", False),
    ("sanitize", "Sanitizers, such as address,undefined", ""),
    ("build_dir", "Folder under build/; the default is arch", ""),
    ("compiler_cache", "A command to put before the compiler, such as ccache", ""),
)
env = Environment(variables=options, ENV=os.environ, tools=["gcc", "gnulink", "ar"])
Help(options.GenerateHelpText(env))
if options.UnknownVariables():
    Exit(f"unknown option: {', '.join(options.UnknownVariables())}; scons -h lists them")

host = MACHINES.get(platform.machine())
env["ARCH"] = host if env["arch"] == "native" else env["arch"]
if env["ARCH"] is None:
    Exit(f"{platform.machine()} is not supported; use arch={'|'.join(ARCHITECTURES)}")
prefix, baseline = ARCHITECTURES[env["ARCH"]]
cross = env["ARCH"] != host
compiler = prefix + "gcc" if cross else os.environ.get("CC", "gcc")
if not env.WhereIs(compiler.split()[0]):
    package = f"gcc-{prefix.rstrip('-').replace('_', '-')}" if cross else compiler
    Exit(f"{compiler} is missing; install the package {package}")
env.Replace(CC=f"{env['compiler_cache']} {compiler}".strip(), LINK=compiler)
if cross:
    env.Replace(AR=prefix + "ar", RANLIB=prefix + "ranlib")

env.Append(
    CPPPATH=["#"],
    CPPDEFINES=[
        "_GNU_SOURCE",
        ("_FILE_OFFSET_BITS", 64),
        ("AC_WITH_OPENCL", int(env["opencl"])),
        ("AC_WITH_VERBOSE", int(env["verbose"])),
    ],
    CFLAGS=[
        *baseline,
        *Split("-std=c11 -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections"),
        # Fusing is explicit, so that a result does not depend on what a compiler chooses.
        *Split("-ffp-contract=off -fno-math-errno"),
        *Split("-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes"),
        *(["-O0", "-g"] if env["debug"] else ["-O2"]),
        *(["-Werror"] if env["Werror"] else []),
    ],
    LINKFLAGS=["-Wl,--gc-sections"],
    LIBS=["m", "pthread", "dl"],
)
if env["sanitize"]:
    sanitizers = [f"-fsanitize={env['sanitize']}", "-fno-sanitize-recover=all"]
    env.Append(CFLAGS=[*sanitizers, "-O1", "-g1"], LINKFLAGS=sanitizers, CPPDEFINES=["AC_SANITIZE"])
if not GetOption("silent"):
    env.Replace(
        CCCOMSTR="compile $TARGET",
        ARCOMSTR="archive $TARGET",
        RANLIBCOMSTR="index $TARGET",
        LINKCOMSTR="link $TARGET",
        SHLINKCOMSTR="link $TARGET",
    )

build = Dir("#build").Dir(env["build_dir"] or env["arch"])
env.Replace(BIN=build.Dir("bin"), LIB=build.Dir("lib"), STATIC_AND_SHARED_OBJECTS_ARE_THE_SAME=1)
SConsignFile(build.File("signatures").abspath)
SetOption("num_jobs", len(os.sched_getaffinity(0)))
Decider("content-timestamp")


def sources(env, pattern="*.c"):
    """Every match below the calling SConscript's folder."""
    return [file for depth in range(4) for file in env.Glob("*/" * depth + pattern)]


env.AddMethod(sources, "Sources")
env.Tool("compilation_db")
Alias("compile_commands", env.CompilationDatabase(build.File("compile_commands.json")))

Export("env")
for folder in ("src", "utils", "examples", "tests"):
    SConscript(f"{folder}/SConscript", variant_dir=build.Dir(f"obj/{folder}"), duplicate=False)

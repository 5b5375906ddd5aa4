"""Options and flags. Each top-level folder has a SConscript with its targets."""

import os
import platform
import re
import shlex
import sys
from pathlib import Path

import SCons

# Before the imports below, which an old Python cannot read.
for name, version, least in (
    ("Python", platform.python_version(), (3, 9)),
    ("SCons", SCons.__version__, (4, 0)),
):
    if tuple(map(int, version.split(".")[:2])) < least:
        Exit(f"{name} {version} is too old; the build needs {least[0]}.{least[1]} or later")

sys.path.insert(0, Dir("scripts").abspath)
import acl_options  # noqa: E402
import toolchains  # noqa: E402

USAGE = """\
usage: scons [OPTION=VALUE...] [TARGET...]

Targets, which go to build/<arch>/{bin,lib}. The default is the first four.
    library, tool, examples, compile_commands, tests
    docs        the reference of the headers, in build/docs/html; it needs doxygen
    install     headers, libraries, the tool, and pkg-config and CMake files, in install_dir
    package     a tarball in build/ with the same, static programs and the sample data

CC, CPPFLAGS, CFLAGS and LDFLAGS are taken from the command line, or else from the environment.
"""

settings = {
    name: shlex.split(ARGUMENTS.pop(name, os.environ.get(name, "")))
    for name in ("CC", "CPPFLAGS", "CFLAGS", "LDFLAGS")
}
architectures = ["native", *toolchains.ARCHITECTURES, *toolchains.SYNONYMS]
options = Variables(args=ARGUMENTS)
options.AddVariables(
    EnumVariable("arch", "Architecture", "native", architectures),
    EnumVariable("os", "Operating system", "linux", ["linux", "android"]),
    EnumVariable(
        "build", "Which compiler builds arch", "auto", ["auto", "native", "cross_compile"]
    ),
    ("ndk", "The NDK's folder, for os=android; the default is $ANDROID_NDK_HOME", ""),
    ("api", "The lowest Android API level to run on", str(toolchains.LOWEST_ANDROID_API)),
    BoolVariable("debug", "No optimisation, and debugging symbols", False),
    BoolVariable("opencl", "Build the OpenCL target", True),
    BoolVariable("verbose", "Build the verbose log", True),
    BoolVariable("utils", "Build the utilities' library and the programs, which need stb", True),
    BoolVariable("examples", "Build the examples by default, and package them", True),
    BoolVariable("Werror", "Treat warnings as errors", False),
    ("sanitize", "Sanitizers, such as address,undefined", ""),
    ("build_dir", "Folder under build/; the default is arch, or android-arch", ""),
    ("install_dir", "Where to install; given this, the default is to install", ""),
    ("toolchain_prefix", "Goes before ar and CC, such as aarch64-none-linux-gnu-", ""),
    ("compiler_prefix", "Goes before CC instead", ""),
    ("compiler_cache", "A command to put before the compiler, such as ccache", ""),
    ("extra_cxx_flags", "More CFLAGS", ""),
    ("extra_link_flags", "More LDFLAGS", ""),
    BoolVariable("validation_tests", "Build the tests by default", False),
    EnumVariable("estate", "ACL's, and must agree with arch", "auto", ["auto", "32", "64"]),
)
for name, reason in acl_options.WITHOUT_EFFECT.items():
    options.Add(BoolVariable(name, f"ACL's, and without effect: {reason}", True))
for name, reason in acl_options.TEXTS_WITHOUT_EFFECT.items():
    options.Add(name, f"ACL's, and without effect: {reason}", "")
for name, reason in acl_options.UNSUPPORTED.items():
    options.Add(BoolVariable(name, f"ACL's, and must be 0: {reason}", False))
for name, reason in acl_options.UNSUPPORTED_TEXTS.items():
    options.Add(name, f"ACL's, and must be empty: {reason}", "")
tools = ["cc", "gnulink", "ar", "compilation_db"]
env = Environment(variables=options, ENV=os.environ, platform="posix", tools=tools)
Help(USAGE + options.GenerateHelpText(env))
if options.UnknownVariables():
    Exit(f"unknown option: {', '.join(options.UnknownVariables())}; scons -h lists them")
if GetOption("help"):
    Return()
if not env["api"].isdecimal():
    Exit(f"api is '{env['api']}', but must be a number")

is_android = env["os"] == "android"
user_flags = [*settings["CPPFLAGS"], *settings["CFLAGS"], *shlex.split(env["extra_cxx_flags"])]
user_link_flags = [*settings["LDFLAGS"], *shlex.split(env["extra_link_flags"])]
request = toolchains.Request(
    **{name: env[name] for name in ("arch", "os", "build", "toolchain_prefix", "compiler_prefix")},
    ndk=env["ndk"] or (os.environ.get("ANDROID_NDK_HOME", "") if is_android else ""),
    api=int(env["api"]),
    compiler=settings["CC"],
    flags=user_flags,
)
try:
    toolchain = toolchains.find(request)
except toolchains.ToolchainError as error:
    Exit(str(error))
if refusal := acl_options.refusal(env, toolchain.arch):
    Exit(refusal)
build = Dir("#build").Dir(env["build_dir"] or "android-" * is_android + env["arch"])


def verbatim(words):
    """Keeps SCons and the shell from expanding or splitting them, as they would $ORIGIN."""
    return [word if shlex.quote(word) == word else Literal(word) for word in words]


env.Replace(
    ARCH=toolchain.arch,
    IS_CLANG=toolchain.is_clang,
    CC_VERSION=toolchain.version,
    VERSION=re.search(r'AC_VERSION "(.*)"', File("arm_compute/core/api.h").get_text_contents())[1],
    BUILD=build,
    BIN=build.Dir("bin"),
    LIB=build.Dir("lib"),
    CC=["$(", *Split(env["compiler_cache"]), "$)", *verbatim(toolchain.compiler)],
    LINK=verbatim(toolchain.compiler),
    AR=verbatim([toolchain.archiver]),
    ARFLAGS=["rcs"],
    RANLIBCOM="",
    STATIC_AND_SHARED_OBJECTS_ARE_THE_SAME=1,
)
env.Append(
    CPPPATH=["#"],
    CPPDEFINES=[
        "_GNU_SOURCE",
        ("_FILE_OFFSET_BITS", 64),
        ("AC_WITH_OPENCL", int(env["opencl"])),
        ("AC_WITH_VERBOSE", int(env["verbose"])),
    ],
    CFLAGS=[
        *Split(toolchains.ARCHITECTURES[toolchain.arch].flags),
        *Split("-std=c11 -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections"),
        # Fusing is explicit, so that a result does not depend on what a compiler chooses.
        *Split("-ffp-contract=off -fno-math-errno"),
        *Split("-Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes"),
        *(["-O0", "-g"] if env["debug"] else ["-O2"]),
        *(["-Werror"] if env["Werror"] else []),
    ],
    LINKFLAGS=["-Wl,--gc-sections", *(["-Wl,-z,max-page-size=16384"] if is_android else [])],
    LIBS=["m", "dl", "log"] if is_android else ["m", "pthread", "dl"],
)
if env["sanitize"]:
    sanitizers = [f"-fsanitize={env['sanitize']}", "-fno-sanitize-recover=all"]
    env.Append(CFLAGS=[*sanitizers, "-O1", "-g1"], LINKFLAGS=sanitizers, CPPDEFINES=["AC_SANITIZE"])
env["FUZZING"] = "fuzzer" in env["sanitize"]
if env["FUZZING"]:
    # clang's pointer check objects to NULL + 0. UBSAN_OPTIONS says whether a report ends the run.
    env.Append(CFLAGS=["-fno-sanitize=pointer-overflow", "-fsanitize-recover=undefined"])
env.Append(CFLAGS=verbatim(user_flags), LINKFLAGS=verbatim([*user_flags, *user_link_flags]))
if not GetOption("silent"):
    env.Replace(
        CCCOMSTR="compile $TARGET",
        ARCOMSTR="archive $TARGET",
        LINKCOMSTR="link $TARGET",
        SHLINKCOMSTR="link $TARGET",
    )

if {*COMMAND_LINE_TARGETS} == {"library"}:
    env["utils"] = False
for option, header, package in (
    ("opencl", toolchains.OPENCL, "opencl-c-headers"),
    ("utils", toolchains.STB, "libstb-dev"),
):
    if env[option] and header not in toolchain.headers:
        if not toolchains.borrow_header(header, Path(build.abspath, "borrowed")):
            Exit(f"<{header}> is missing; install the package {package}, or build with {option}=0")
        env.AppendUnique(CPPPATH=[build.Dir("borrowed")])


def sources(env, pattern="*.c"):
    """Every match below the calling SConscript's folder."""
    return [file for depth in range(4) for file in env.Glob("*/" * depth + pattern)]


def shared(env, name, objects, **overrides):
    """$LIB/libNAME.so, and a link of its soname, which changes with each minor version."""
    file = f"lib{name}.so"
    soname = file if is_android else f"{file}.{env['VERSION'].rpartition('.')[0]}"
    flags = [f"-Wl,-soname,{soname}", "-Wl,--exclude-libs,ALL"]
    flags += [] if env["sanitize"] else ["-Wl,--no-undefined"]
    flags = [*env["SHLINKFLAGS"], *flags]
    library = env.SharedLibrary(f"$LIB/{file}", objects, SHLINKFLAGS=flags, **overrides)
    library[0].attributes.soname = soname
    if soname == file:
        return library
    link = Action(lambda target, source, env: Path(target[0].abspath).symlink_to(file), None)
    return library + env.Command(f"$LIB/{soname}", library, link)


env.AddMethod(sources, "Sources")
env.AddMethod(shared, "Shared")
SConsignFile(build.File("signatures").abspath)
SetOption("num_jobs", len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count())
Decider("MD5-timestamp")  # the only name that SCons 4.0 has for content-timestamp

database = env.CompilationDatabase(build.File("compile_commands.json"))
if build.name == "native":  # where editors look
    database += env.Command("compile_commands.json", database, Copy("$TARGET", "$SOURCE"))
Default(Alias("compile_commands", database))

headers = [File("docs/Doxyfile"), *Glob("arm_compute/*.h"), *Glob("arm_compute/*/*.h")]
Alias("docs", env.Command("build/docs/html/index.html", headers, "doxygen $SOURCE"))

Export("env")
for folder in ("src", "utils", "examples", "tests") if env["utils"] else ("src",):
    SConscript(f"{folder}/SConscript", variant_dir=build.Dir(f"obj/{folder}"), duplicate=False)
SConscript("scripts/install/SConscript")
if env["validation_tests"]:
    Default(Alias("tests"))

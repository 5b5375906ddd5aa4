"""The Arm Compute Library's SCons options that change nothing here, or that ask for too much."""

from collections.abc import Mapping

# Switches that may have either value, and why it does not matter.
WITHOUT_EFFECT = {
    "neon": "NEON is built for every Arm target",
    "multi_isa": "every build picks its kernels at run time",
    "asserts": "every build has the checks",
    "exceptions": "errors are statuses",
    "logging": "verbose decides whether the log is built",
    "tracing": "every build can write a profile",
    "embed_kernels": "they always are",
    "compress_kernels": "they always lose their comments and indentation",
    "cppthreads": "each context has as many threads as it is asked for",
    "openmp": "the library has its own threads",
    "reference_openmp": "the tests need no OpenMP",
    "set_soname": "the shared libraries always have one",
    "standalone": "the programs always link the library statically",
    "benchmark_tests": "arm-compute bench times a model",
    "benchmark_examples": "arm-compute bench times a model",
    "validate_examples": "scripts/test checks the examples",
    "gemm_tuner": "the OpenCL tuner is part of the library",
}
# The same, for options whose value is a text.
TEXTS_WITHOUT_EFFECT = {
    "test_filter": "ac_tests takes a filter when it runs",
    "data_type_support": "every type is built",
    "data_layout_support": "every layout is built",
}

# Switches that must be off, and why.
UNSUPPORTED = {
    "gles_compute": "there is no OpenGL ES target; opencl=1 builds the one for GPUs",
    "pmu": "no program reads the processor's counters; perf stat does",
    "mali": "no program reads the GPU's counters",
    "fixed_format_kernels": "the library packs weights itself",
}
# Texts that must be empty, and why.
UNSUPPORTED_TEXTS = {
    "linker_script": "there is no bare-metal build",
    "external_tests_dir": "only the tests in tests/ are built",
}


def refusal(options: Mapping[str, object], arch: str) -> str:
    """Why these options cannot be met when building for `arch`; empty if they can."""
    for name, reason in UNSUPPORTED.items():
        if options[name]:
            return f"{name}=1 is not supported: {reason}"
    for name, reason in UNSUPPORTED_TEXTS.items():
        if options[name]:
            return f"{name} is not supported: {reason}"
    bits = "32" if arch == "armv7a" else "64"
    if options["estate"] not in ("auto", bits):
        return f"estate={options['estate']} does not suit {arch}; only arch=armv7a has 32 bits"
    if options["validation_tests"] and not options["utils"]:
        return "validation_tests=1 needs utils=1"
    return ""

"""Runs the benchmark's vision functions on OpenCL: those whose title has an argument, or all."""

import sys

from benchmarks.library import call
from benchmarks.vision import CASES, Scene

scene = Scene("opencl")
for title, prepare in CASES.items():
    if any(word in title for word in sys.argv[1:] or [""]):
        prepare(scene).ours()
call("ac_context_wait", scene.context)

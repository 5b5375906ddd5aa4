"""Prints a compiler's figures for each kernel that a program launches, such as

PYTHONPATH=scripts python3 -m benchmarks.gpustats arm-compute bench model.onnx --target=CL
"""

import argparse

from benchmarks.common import setup
from benchmarks.gpustats import compiling, mesa
from benchmarks.gpustats.recording import record

GPUS = {"mali": mesa.MALI, "adreno": mesa.ADRENO}

parser = argparse.ArgumentParser("benchmarks.gpustats", description=__doc__)
parser.add_argument("--gpu", choices=GPUS, default="mali")
parser.add_argument("--mode", choices=compiling.MODES, help="default: both")
parser.add_argument("--only", default="", metavar="TEXT", help="kernels whose title has this")
parser.add_argument("--listings", action="store_true", help="name the files with their code")
parser.add_argument("command", nargs=argparse.REMAINDER)
options = parser.parse_args()

setup("install_packages", *compiling.PACKAGES)
gpu = GPUS[options.gpu]
recording = record(options.command, gpu)
kernels = [kernel for kernel in recording.kernels if options.only in str(kernel)]
print(f"{len(recording.programs)} programs, {recording.peak_bytes / 1e6:.1f} MB on the device")
print("mode launches instructions registers spills private | before loop loads multiply-adds")
for mode in [options.mode] if options.mode else compiling.MODES:
    files = compiling.listings(kernels, gpu, mode) if options.listings else []
    for index, each in enumerate(compiling.figures(kernels, gpu, mode)):
        print(
            f"{mode} {recording.launches[kernels[index]]:8} {each.instructions:12} "
            f"{each.registers:9} {each.spills:6} {each.private_bytes:7} | {each.before_loop:6} "
            f"{each.loop_instructions:4} {each.loop_loads:5} {each.loop_products:5}",
            kernels[index],
            *files[index : index + 1],
        )

"""The kernels whose figures are published and guarded, as layers and functions launch them."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import arm_workloads
from benchmarks.arm_workloads import RELU6, Layer, Workload
from benchmarks.common import ROOT
from benchmarks.gpustats.listing import Figures
from benchmarks.gpustats.recording import Kernel, record

TOOL = ROOT / "build/native/bin/arm-compute"

# The most instructions for each multiply-add, and before a pointwise kernel's loop.
PRODUCT_LIMITS = {"F32": 2.0, "F16": 1.0, "int8": 0.65}
DEPTHWISE_LIMIT = 6.5
PROLOGUE_LIMIT = 150
ADRENO_REGISTERS = 64


@dataclass
class Sample:
    title: str
    work: Workload
    kernel: str  # a part of its name
    role: str = ""  # "pointwise", "general" or "depthwise", for a convolution

    @property
    def type(self) -> str:
        return self.work.group

    @property
    def limit(self) -> float:
        return DEPTHWISE_LIMIT if self.role == "depthwise" else PRODUCT_LIMITS[self.type]

    def launched(self, gpu: str) -> Kernel:
        with tempfile.TemporaryDirectory() as folder:
            kernels = record(self.command(Path(folder)), gpu).kernels
        return next(kernel for kernel in kernels if self.kernel in kernel.name)

    def command(self, folder: Path) -> list[str]:
        command = [str(TOOL), "op", self.work.name, *self.work.params.split(), "--target=CL"]
        for index, operand in enumerate(self.work.operands):
            quantization = f"quantization={operand.scale},{operand.zero_point}"
            if operand.role == "out":
                command += [f"--output-{quantization}"] * bool(operand.scale)
            elif operand.role != "none":
                np.save(folder / f"{index}.npy", operand.values)
                command += [f"--{quantization}"] * bool(operand.scale)
                command += [f"--input={folder}/{index}.npy"]
        return command

    def cost(self, kernel: Kernel, figures: Figures) -> float:
        """Instructions for each multiply-add: of a product's loop, or of all of a depthwise 3x3."""
        if self.role == "depthwise":  # whose loop takes a line of taps
            instructions = figures.instructions + 2 * figures.loop_instructions
            return instructions / (3 * figures.loop_products)
        # One dot product in five then only adds up the input.
        useful = 0.8 if "SUMS_ROWS=1" in str(kernel) else 1
        return figures.loop_instructions / (useful * figures.loop_products)


def convolution(title: str, layer: Layer, kind: str) -> Sample:
    work = layer.workload(kind, is_int8=kind == "int8")
    if kind == "F16":
        halves = [replace(each, values=each.values.astype(np.float16)) for each in work.operands]
        work = replace(work, operands=halves)
    role = "depthwise" if layer.is_depthwise else "pointwise" if layer.kernel == 1 else "general"
    product = "quantized_product" if kind == "int8" else "multiply_tile"
    return Sample(f"{title}, {kind}", work, role if layer.is_depthwise else product, role)


def samples() -> list[Sample]:
    layers = {
        "Pointwise": Layer(56, 32, 96, activation=RELU6),
        "3x3 of stride 2": Layer(56, 64, 128, 3, 2, RELU6),
        "Depthwise 3x3": Layer(28, 48, 48, 3, 1, RELU6, is_depthwise=True),
        "Depthwise 3x3 of stride 2": Layer(28, 48, 48, 3, 2, RELU6, is_depthwise=True),
    }
    chosen = [
        convolution(title, layer, kind)
        for title, layer in layers.items()
        for kind in PRODUCT_LIMITS
    ]
    winograd = Layer(56, 64, 64, 3, activation="method=winograd").workload("F32")
    chosen += [Sample(f"Winograd's {end}", winograd, f"_{end}") for end in ("input", "output")]
    filters = ("gaussian3x3", "gaussian5x5", "median3x3", "sobel3x3")
    return chosen + [
        Sample(work.title, work, "") for work in arm_workloads.vision() if work.name in filters
    ]

"""Making quantised models, and seeing what the plan of one leaves in float."""

import logging
import re

import numpy as np
import onnx
import pytest
from onnxruntime import quantization

import tflite_models
from tflite_models import made

EVERYWHERE = [
    ("native", "NEON"),
    pytest.param("native", "CL", marks=pytest.mark.full),
    pytest.param("aarch64", "NEON", marks=pytest.mark.full),
]
ONNX_TYPES = {"u1": quantization.QuantType.QUInt8, "i1": quantization.QuantType.QInt8}


def floats_in_plan(native, path, *flags):
    """The functions that write F32, in order."""
    table = native("arm-compute", "info", path, *flags).stdout
    assert re.search(r" [\d.]+  (QASYMM8|S32)", table)
    return re.findall(r"(\w+) +[\w:]+ +[\d.]+  F32 ", table)


def assert_within_steps(ours, expected, steps=1):
    assert (ours.dtype, ours.shape) == (expected.dtype, expected.shape)
    assert np.abs(ours.astype(int) - expected).max() <= steps


def integers(random, dtype, *shape):
    """A third of them are the type's least or greatest."""
    limits = np.iinfo(dtype)
    values = random.integers(limits.min - 64, limits.max + 65, shape)
    return np.clip(values, limits.min, limits.max).astype(dtype)


def quantized_by_onnxruntime(model, output, folder, activations, weights="i1", **options):
    """The path of what its quantiser makes of an onnx_models.Model, calibrated on its feeds."""

    class Reader(quantization.CalibrationDataReader):
        feeds = iter([{f"input{index}": feed for index, feed in enumerate(model.feeds)}])

        def get_next(self):
            return next(self.feeds, None)

    logging.disable(logging.WARNING)
    proto = model.proto(output)
    proto.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    onnx.save(proto, folder / "float.onnx")
    paths = folder / "float.onnx", folder / "quantized.onnx"
    if activations is None:
        quantization.quantize_dynamic(*paths, weight_type=ONNX_TYPES[weights], **options)
    else:
        types = {"activation_type": ONNX_TYPES[activations], "weight_type": ONNX_TYPES[weights]}
        quantization.quantize_static(*paths, Reader(), **types, **options)
    return paths[1]


class TfliteModel(tflite_models.Model):
    """Its activations have one type of byte. Unsigned models have one scale for their weights."""

    def __init__(self, dtype, seed=0):
        super().__init__(seed)
        self.dtype = np.dtype(dtype)
        self.is_signed = self.dtype == np.int8

    def scaled(self, tensor, scale, zero_point=None, axis=0):
        scales = np.ravel(scale).astype(np.float32).tolist()
        if zero_point is None:
            zero_point = int(integers(self.random, self.dtype))
        self.graph.tensors[tensor].quantization = made(
            "QuantizationParameters",
            scale=scales,
            zeroPoint=[zero_point] * len(scales),
            quantizedDimension=axis,
        )
        return tensor

    def steps(self, tensor):
        own = self.graph.tensors[tensor].quantization
        return np.array(own.scale, np.float32), own.zeroPoint[0]

    def image(self, *shape):
        values = integers(self.random, self.dtype, *shape)
        return self.scaled(self.input(values), self.random.uniform(0.02, 0.06))

    def weights(self, *shape, axis=0):
        """Of a size at which a sum is about as large as an input."""
        values = integers(self.random, self.dtype, *shape)
        scale = 0.01 / np.sqrt(values.size / shape[axis])
        if not self.is_signed:
            return self.scaled(self.operand(values), scale, int(self.random.integers(100, 156)))
        scales = scale * self.random.uniform(0.5, 1.5, shape[axis])
        return self.scaled(self.operand(np.maximum(values, -127)), scales, 0, axis)

    def bias(self, src, weights, count):
        values = self.random.integers(-20000, 20000, count).astype(np.int32)
        return self.scaled(self.operand(values), self.steps(src)[0] * self.steps(weights)[0], 0)

    def layer(self, name, *operands, steps=None, **options):
        output = self(name, *operands, outputs=[self.dtype], **options)
        middle = int(self.random.integers(-40, 40)) + (0 if self.is_signed else 128)
        return self.scaled(output, *(steps or (self.random.uniform(0.04, 0.1), middle)))

"""Writes quantized.onnx and quantized.tflite, in tests/data, for the C tests.

Their input and their outputs are as onnx_sample.py describes them.
"""

from pathlib import Path

import numpy as np
from onnx import TensorProto, helper

import onnx_models
import tflite_models
from quantized_models import TfliteModel, integers
from tflite_models import RELU6, VALID, window

PIXELS = (np.arange(6 * 8 * 3) * 37 % 256).reshape(1, 6, 8, 3).transpose(0, 3, 1, 2)
IMAGE = ((PIXELS - 128) / 64).astype(np.float32)


def build_onnx():
    m = onnx_models.Model(18)
    steps, microsoft = (np.float32(0.03), np.uint8(120)), {"domain": "com.microsoft"}
    scales = np.array([1, 2, 3, 4], "f4") / 3000
    x = m.QuantizeLinear(m.input(IMAGE, [1, 3, "height", 8]), *steps)
    weights = integers(m.random, "i1", 4, 3, 3, 3), scales, np.zeros(4, "i1")
    x = m.QLinearConv(x, *steps, *weights, *steps, np.arange(4, dtype="i4") * 999, pads=[1] * 4)
    x = m.MaxPool(x, kernel_shape=[2, 2], strides=[2, 2])
    weights = m.DequantizeLinear(integers(m.random, "i1", 4, 1, 2, 2), scales * 3, axis=0)
    bias = m.DequantizeLinear(np.arange(4, dtype="i4") * 99, scales * 0.09, axis=0)
    y = m.Conv(m.DequantizeLinear(x, *steps), weights, bias, group=4, pads=[0, 0, 1, 1])
    y = m.QuantizeLinear(m.Relu(y), *steps)
    y = m.QLinearAdd(x, *steps, y, *steps, 0.05, np.uint8(0), **microsoft)
    x = m.Flatten(
        m.QLinearConcat(*steps, x, *steps, y, 0.05, np.uint8(0), axis=1, **microsoft), axis=3
    )
    x = m.QGemm(
        x, *steps, integers(m.random, "i1", 4, 4), scales * 5, np.zeros(4, "i1"), **microsoft
    )
    x, scale, zero_point = m.DynamicQuantizeLinear(x, outputs=3)
    x = m.MatMulInteger(x, integers(m.random, "u1", 4, 2), zero_point, np.uint8(128))
    x = m.Mul(m.Cast(x, to=TensorProto.FLOAT), scale)

    def contents(*outputs):
        proto = m.proto(*outputs)
        proto.opset_import.append(helper.make_opsetid("com.microsoft", 1))
        return proto.SerializeToString()

    return contents(x, m.operand(onnx_models.reference(contents(x))(IMAGE)[0]))


def build_tflite():
    m = TfliteModel("i1")
    x = m.layer("QUANTIZE", m.input(IMAGE, [1, 3, -1, 8]), steps=(1 / 63, 0))
    x = m.layer("TRANSPOSE", x, [0, 2, 3, 1], steps=m.steps(x))
    weights = m.weights(4, 3, 3, 3)
    options = {"options": "Conv2D", **window(VALID, (1, 2), RELU6)}
    x = m.layer("CONV_2D", x, weights, m.bias(x, weights, 4), steps=(6 / 255, -128), **options)
    weights = m.weights(1, 2, 2, 4, axis=3)
    options = {"options": "DepthwiseConv2D", **window()}
    y = m.layer("DEPTHWISE_CONV_2D", x, weights, m.bias(x, weights, 4), **options)
    x = m.layer("ADD", x, m.layer("HARD_SWISH", y), options="Add")
    options = {"options": "Pool2D", "filterHeight": 2, "filterWidth": 2, **window()}
    x = m.layer("AVERAGE_POOL_2D", x, steps=m.steps(x), **options)
    x = m(
        "DEQUANTIZE", m.layer("FULLY_CONNECTED", x, m.weights(5, 4), None, options="FullyConnected")
    )
    return m.bytes(x, m.operand(tflite_models.reference(m.bytes(x), IMAGE)[0]))


if __name__ == "__main__":
    (Path(__file__).parents[1] / "data/onnx/quantized.onnx").write_bytes(build_onnx())
    (Path(__file__).parents[1] / "data/tflite/quantized.tflite").write_bytes(build_tflite())

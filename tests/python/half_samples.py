"""Writes half.onnx and half.tflite, in tests/data, for the C tests.

Their input and their outputs are as onnx_sample.py describes them. Some of their F16 weights are
large enough to be read from the file only when a plan needs them.
"""

from pathlib import Path

import numpy as np
from onnx import TensorProto

import onnx_models
import tflite_models
from quantized_samples import IMAGE
from tflite_models import RELU6, window


def build_onnx():
    m = onnx_models.Model(18)

    def halves(*shape):
        return m.noise(*shape, scale=0.2).astype(np.float16)

    x = m.Cast(m.input(IMAGE, [1, 3, "height", 8]), to=TensorProto.FLOAT16)
    x = m.Relu(m.Conv(x, halves(16, 3, 1, 1), halves(16)))
    y = m.Conv(x, halves(16, 16, 3, 3), pads=[1] * 4)
    y = m.BatchNormalization(y, halves(16), halves(16), halves(16), halves(16) + 1)
    x = m.Flatten(m.GlobalAveragePool(m.Add(x, y)))
    x = m.Cast(m.Softmax(m.Gemm(x, halves(5, 16), transB=1)), to=TensorProto.FLOAT)
    return m.bytes(x, m.operand(onnx_models.reference(m.bytes(x))(IMAGE)[0]))


def build_tflite():
    m = tflite_models.Model()

    def halves(*shape):
        return m("DEQUANTIZE", m.noise(*shape, scale=0.2).astype(np.float16))

    x = m("TRANSPOSE", m.input(IMAGE, [1, 3, -1, 8]), [0, 2, 3, 1])
    options = {"options": "Conv2D", **window(activation=RELU6)}
    x = m("CONV_2D", x, halves(16, 1, 1, 3), halves(16), **options)
    x = m("CONV_2D", x, halves(16, 3, 3, 16), halves(16), **options)
    x = m("MEAN", x, [1, 2], options="Reducer")
    return m.bytes(x, m.operand(tflite_models.reference(m.bytes(x), IMAGE)[0]))


if __name__ == "__main__":
    (Path(__file__).parents[1] / "data/onnx/half.onnx").write_bytes(build_onnx())
    (Path(__file__).parents[1] / "data/tflite/half.tflite").write_bytes(build_tflite())

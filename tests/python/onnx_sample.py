"""Writes tests/data/onnx/sample.onnx, for the C tests: a few kilobytes with most kinds of node.

The input is U8 values, less 128 and over 64, of an RGB image [6,8] that counts up in 37s. The
outputs are the result, and what onnxruntime makes of that input.
"""

from pathlib import Path

import numpy as np
from onnx import TensorProto

from onnx_models import Model, reference


def build():
    m = Model(18)
    pixels = (np.arange(6 * 8 * 3) * 37 % 256).reshape(1, 6, 8, 3).transpose(0, 3, 1, 2)
    x = m.input(((pixels - 128) / 64).astype(np.float32), [1, 3, "height", 8])
    x = m.Conv(m.Pad(x, [0, 0, 1, 1] * 2), m.noise(4, 3, 3, 3, scale=0.2), strides=[1, 1])
    x = m.BatchNormalization(m.Add(x, m.noise(4, 1, 1)), *m.noise(3, 4), m.noise(4) ** 2 + 1)
    x = m.MaxPool(m.Mul(x, m.Sigmoid(x)), kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1)
    x = m.Reshape(m.Transpose(m.Reshape(x, [1, 2, 2, -1, 4]), perm=[0, 2, 1, 3, 4]), m.Shape(x))
    left, right = m.Split(x, axis=1, num_outputs=2, outputs=2)
    left = m.Resize(left, None, [1.0, 1.0, 2.0, 2.0], mode="linear")
    right = m.ConvTranspose(right, m.noise(2, 2, 2, 2), strides=[2, 2])
    x = m.If(
        m.Greater(m.ReduceMax(left, keepdims=0), 0.0),
        then_branch=m.subgraph(lambda: m.Concat(left, right, axis=1)),
        else_branch=m.subgraph(lambda: m.Tile(right, [1, 2, 1, 1])),
    )
    x = m.LayerNormalization(m.MatMul(x, m.noise(8, 3)), m.noise(3))
    x = m.Einsum(m.Softmax(x), m.Slice(x, [-1], [0], [2], [-2]), equation="nchw,ncgw->hg")
    x = m.Add(m.Flatten(x, axis=0), m.Cast(m.Range(0, m.Size(x), 1), to=TensorProto.FLOAT))
    x = m.Gather(m.TopK(x, [9], outputs=2)[0], m.Constant(value_int=0))
    x = m.Gather(x, m.Squeeze(m.NonZero(m.Greater(x, 15.5)), [0]))
    expected = reference(m.bytes(x))(*m.feeds)[0]
    assert 0 < len(expected) < 9
    return m.bytes(x, m.operand(expected))


if __name__ == "__main__":
    (Path(__file__).parents[1] / "data/onnx/sample.onnx").write_bytes(build())

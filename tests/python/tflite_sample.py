"""Writes tests/data/tflite/sample.tflite, for the C tests: a small detector of many kinds of node.

Its input and its outputs are as onnx_sample.py describes them, but the answer is LiteRT's.
"""

from pathlib import Path

import numpy as np

from tflite_models import RELU6, VALID, Model, detection_options, reference, window


def build():
    m = Model()
    pixels = (np.arange(6 * 8 * 3) * 37 % 256).reshape(1, 6, 8, 3).transpose(0, 3, 1, 2)
    x = m.input(((pixels - 128) / 64).astype(np.float32), [1, 3, -1, 8])
    x = m("PAD", m("TRANSPOSE", x, [0, 2, 3, 1]), [[0, 0], [1, 1], [1, 1], [0, 0]])
    weights = m("DEQUANTIZE", m.noise(4, 3, 3, 3, scale=0.2).astype(np.float16))
    x = m("CONV_2D", x, weights, m.noise(4), options="Conv2D", **window(VALID, (2, 2), RELU6))
    filters = m.noise(1, 2, 2, 4, scale=0.5)
    x = m("DEPTHWISE_CONV_2D", x, filters, m.noise(4), options="DepthwiseConv2D", **window())
    left, right = m("SPLIT_V", x, [2, -1], 3, options="SplitV", numSplits=2, outputs=["f4"] * 2)
    left = m("RESIZE_NEAREST_NEIGHBOR", left, [5, 7])
    options = {"options": "TransposeConv", **window(stride=(2, 2))}
    right = m("TRANSPOSE_CONV", [1, 5, 7, 2], m.noise(2, 2, 2, 2, scale=0.5), right, **options)
    x = m("CONCATENATION", left, right, options="Concatenation", axis=-1)
    x = m(
        "MAX_POOL_2D", x, options="Pool2D", filterHeight=2, filterWidth=2, **window(VALID, (2, 2))
    )
    x = m(
        "STRIDED_SLICE", x, [0, 0], [0, 0], [1, -1], options="StridedSlice", beginMask=3, endMask=3
    )
    boxes = m("RESHAPE", x, options="Reshape", newShape=[1, -1, 4])
    scores = m(
        "FULLY_CONNECTED", boxes, m.noise(4, 4), None, options="FullyConnected", keepNumDims=True
    )
    scores = m("SOFTMAX", scores, options="Softmax", beta=0.5)
    anchors = m.random.uniform(0.2, 0.8, (6, 4)).astype(np.float32)
    options = detection_options(max_detections=2, nms_score_threshold=0.1)
    found = m("TFLite_Detection_PostProcess", boxes, scores, anchors, outputs=["f4"] * 4, **options)
    expected, count = reference(m.bytes(found[0], found[3]), *m.feeds)
    assert count == 2
    return m.bytes(found[0], m.operand(expected))


if __name__ == "__main__":
    (Path(__file__).parents[1] / "data/tflite/sample.tflite").write_bytes(build())

"""Every TFLite converter, against LiteRT's reference kernels."""

import itertools

import numpy as np
import pytest

from benchmarks.library import Graph
from onnx_models import assert_close, summarize
from tflite_models import (
    RELU,
    RELU6,
    RELU_N1_TO_1,
    SAME,
    VALID,
    Model,
    detection_options,
    reference,
    window,
)

WINDOWS = list(itertools.product([SAME, VALID], [(1, 1), (2, 2), (3, 2)]))
FLAGS = [False, True]


def check(context, model, *outputs):
    contents = model.bytes(*outputs)
    graph = Graph(context, contents)
    assert_close(graph(*model.feeds), reference(contents, *model.feeds))
    return graph


@pytest.mark.parametrize(("padding", "stride"), WINDOWS)
def test_convolutions(context, padding, stride):
    m = Model()
    x, results = m.image(2, 9, 12, 4), []
    for activation, dilation in enumerate([(1, 1), (2, 1), (1, 3), (1, 1)]):
        options = window(padding, stride, activation)
        options |= {"dilationHFactor": dilation[0], "dilationWFactor": dilation[1]}
        for depth in (4, 2):
            results.append(
                m("CONV_2D", x, m.noise(6, 3, 2, depth), m.noise(6), options="Conv2D", **options)
            )
        for times in (1, 2):
            operands = x, m.noise(1, 4, 3, 4 * times), m.noise(4 * times)
            results.append(
                m(
                    "DEPTHWISE_CONV_2D",
                    *operands,
                    options="DepthwiseConv2D",
                    depthMultiplier=times,
                    **options,
                )
            )
    check(context, m, *results)


@pytest.mark.parametrize(("padding", "stride"), WINDOWS)
def test_transposed_convolution(context, padding, stride):
    m = Model()
    x, results = m.image(2, 4, 5, 3), []
    for size, extra in itertools.product([(1, 1), (2, 2), (3, 4)], [0, 1]):
        sides = [
            (side - 1) * step + (1 if padding == SAME else reach) + extra * (step - 1)
            for side, step, reach in zip((4, 5), stride, size, strict=True)
        ]
        operands = [2, *sides, 6], m.noise(6, *size, 3), x, *[m.noise(6)] * extra
        results.append(
            m(
                "TRANSPOSE_CONV",
                *operands,
                options="TransposeConv",
                **window(padding, stride, extra),
            )
        )
    check(context, m, *results)


@pytest.mark.parametrize(("padding", "stride"), WINDOWS)
def test_pooling(context, padding, stride):
    m = Model()
    x = m.image(2, 9, 12, 5)
    options = {"filterHeight": 4, "filterWidth": 3, **window(padding, stride, RELU_N1_TO_1)}
    kinds = ["AVERAGE", "MAX", "L2"]
    check(context, m, *(m(f"{kind}_POOL_2D", x, options="Pool2D", **options) for kind in kinds))


def test_products_and_normalisations(context):
    m = Model()
    x, dense = m.image(2, 3, 3, 4), {"options": "FullyConnected"}
    results = [
        m("FULLY_CONNECTED", x, m.noise(5, 36), m.noise(5), **dense, fusedActivationFunction=RELU),
        m("FULLY_CONNECTED", x, m.noise(5, 12), None, **dense),
        m("FULLY_CONNECTED", x, m.noise(5, 4), m.noise(5), **dense, keepNumDims=True),
        m("SOFTMAX", x, options="Softmax", beta=0.7),
        m("LOG_SOFTMAX", x),
        m("L2_NORMALIZATION", x, options="L2Norm"),
    ]
    for first, second in itertools.product(FLAGS, FLAGS):
        sides = (3 if first else 4, 5)
        other = m.image(3, *(sides[::-1] if second else sides))
        results.append(m("BATCH_MATMUL", x, other, options="BatchMatMul", adjX=first, adjY=second))
    check(context, m, *results)


def test_functions_of_one_value(context):
    m = Model()
    x = m.input(m.noise(2, 3, 5, 7, scale=4))
    names = "ABS CEIL COS ELU EXP FLOOR HARD_SWISH LOGISTIC NEG RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1"
    results = [m(name, x) for name in [*names.split(), "ROUND", "SIN", "SQUARE", "TANH"]]
    results += [m(name, m("ABS", x)) for name in ("LOG", "RSQRT", "SQRT")]
    results += [m("GELU", m("TANH", x), options="Gelu", approximate=flag) for flag in FLAGS]
    results += [m("LEAKY_RELU", x, options="LeakyRelu", alpha=alpha) for alpha in (0.3, 0.0)]
    check(context, m, *results, m("CAST", x, outputs=["i4"]))


def test_arithmetic_and_logic(context):
    m = Model()
    a, b = m.image(2, 3, 5, 7), m.image(5, 1)
    results = [m(name, a, b) for name in ("MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE", "FLOOR_DIV")]
    results += [m("POW", m("ABS", a), b), m("PRELU", a, m.noise(1, 1, 7))]
    for name, activation in itertools.product(["Add", "Sub", "Mul", "Div"], range(4)):
        results.append(m(name.upper(), a, b, options=name, fusedActivationFunction=activation))
    whole = m.input(np.arange(-7, 8, dtype=np.int32))
    results += [m("FLOOR_DIV", whole, [divisor], outputs=["i4"]) for divisor in (3, -2)]
    names = ["EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"]
    results += [m(name, m("ROUND", a), m("ROUND", b), outputs=["?"]) for name in names]
    p, q = results[-1], results[-3]
    results += [m(name, p, q, outputs=["?"]) for name in ("LOGICAL_AND", "LOGICAL_OR")]
    check(context, m, *results, m("LOGICAL_NOT", p, outputs=["?"]), m("SELECT_V2", p, a, b))


def test_along_axes(context):
    m = Model()
    x = m.image(2, 3, 4, 5)
    names = ["MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"]
    axes = [[1, 2], -1, [3, 0, -1], np.zeros(0, np.int32)]
    results = [
        m(name, x, each, options="Reducer", keepDims=keep)
        for name, each, keep in itertools.product(names, axes, FLAGS)
    ]
    results.append(m("ARG_MAX", x, 3, options="ArgMax", outputType=4, outputs=["i8"]))
    results.append(m("ARG_MIN", x, [-3], options="ArgMin", outputType=2, outputs=["i4"]))
    check(context, m, *results, *m("TOPK_V2", x, 3, outputs=["f4", "i4"]))


@pytest.mark.parametrize(("aligns", "halves"), [(False, False), (True, False), (False, True)])
def test_resizing(context, aligns, halves):
    m = Model()
    x = m.image(2, 6, 14, 3)
    kinds = {
        "RESIZE_BILINEAR": "ResizeBilinear",
        "RESIZE_NEAREST_NEIGHBOR": "ResizeNearestNeighbor",
    }
    sizes = [
        [12, 56],
        [6, 14],
        [1, 1],
        [11, 27],
        [246, 46],
        *m.random.integers(1, 40, (8, 2)).tolist(),
    ]
    results = [
        m(name, x, size, options=options, alignCorners=aligns, halfPixelCenters=halves)
        for (name, options), size in itertools.product(kinds.items(), sizes)
    ]
    check(context, m, *results)


def test_blocks_and_padding(context):
    m = Model()
    x, amounts = m.image(6, 4, 6, 8), [[0, 1], [2, 0], [1, 3], [0, 2]]
    results = [
        m("DEPTH_TO_SPACE", x, options="DepthToSpace", blockSize=2),
        m("SPACE_TO_DEPTH", x, options="SpaceToDepth", blockSize=2),
        m("SPACE_TO_BATCH_ND", x, [2, 3], [[0, 2], [1, 5]]),
        m("BATCH_TO_SPACE_ND", x, [2, 3], [[0, 2], [1, 5]]),
        m("PAD", x, amounts),
        m("PADV2", x, amounts, -1.5),
        *(m("MIRROR_PAD", x, amounts, options="MirrorPad", mode=mode) for mode in (0, 1)),
    ]
    check(context, m, *results)


def test_rearranging(context):
    m = Model()
    x, y = m.image(2, 1, 6, 4), m.image(2, 1, 6, 4)
    results = [
        m("RESHAPE", x, [4, -1]),
        m("RESHAPE", x, options="Reshape", newShape=[-1, 3, 2]),
        m("SQUEEZE", x, options="Squeeze"),
        m("SQUEEZE", x, options="Squeeze", squeezeDims=[-3]),
        m("EXPAND_DIMS", x, -2),
        m("TRANSPOSE", x, [2, 0, 3, 1]),
        m("TILE", x, [1, 3, 1, 2]),
        m("BROADCAST_TO", x, [2, 2, 3, 6, 4]),
        m("FILL", m("SHAPE", x, options="Shape", outType=2, outputs=["i4"]), 2.5),
        m("CONCATENATION", x, y, x, options="Concatenation", axis=-2),
        m("PACK", x, y, options="Pack", valuesCount=2, axis=-2),
        *m("UNPACK", x, options="Unpack", num=4, axis=-1, outputs=["f4"] * 4),
        *m("SPLIT", 2, x, options="Split", numSplits=3, outputs=["f4"] * 3),
        *m("SPLIT_V", x, [1, -1, 2], -2, options="SplitV", numSplits=3, outputs=["f4"] * 3),
        m("SLICE", x, [1, 0, 2, 1], [1, -1, -1, 2]),
        m("GATHER", x, [[5, 0], [2, 2]], options="Gather", axis=2),
        m("GATHER_ND", x, [[1, 0, 5], [0, 0, 2]]),
    ]
    check(context, m, *results)


@pytest.mark.parametrize(
    "index",
    [
        np.s_[1:, :, -3:100, ::2],
        np.s_[::-1, 2:0:-1, -1::-2, :1:-1],
        np.s_[1, :, -2],
        np.s_[..., 1:3],
        np.s_[0, ..., None, -1],
        np.s_[:, None, 1, None],
        np.s_[1, 2, 3, 4],
        np.s_[:, 2:2],
    ],
    ids=str,
)
def test_strided_slice(context, index):
    def mask(test):
        return sum(test(entry) << place for place, entry in enumerate(index))

    m = Model()
    x = m.image(2, 3, 5, 6)
    parts = [
        slice(e, e + 1) if isinstance(e, int) else e if isinstance(e, slice) else slice(0)
        for e in index
    ]
    lists = zip(*((part.start or 0, part.stop or 0, part.step or 1) for part in parts), strict=True)
    result = m(
        "STRIDED_SLICE",
        x,
        *lists,
        options="StridedSlice",
        beginMask=mask(lambda entry: isinstance(entry, slice) and entry.start is None),
        endMask=mask(lambda entry: isinstance(entry, slice) and entry.stop is None),
        ellipsisMask=mask(lambda entry: entry is ...),
        newAxisMask=mask(lambda entry: entry is None),
        shrinkAxisMask=mask(lambda entry: isinstance(entry, int)),
    )
    assert_close(check(context, m, result)(*m.feeds), [np.asarray(m.feeds[0][index])])


@pytest.mark.parametrize("is_regular", FLAGS)
@pytest.mark.parametrize(("boxes", "columns"), [(60, 4), (60, 3), (3, 4)])
def test_detection(context, is_regular, boxes, columns):
    m = Model()
    scores = m.input(m.random.random((1, boxes, columns), np.float32))
    anchors = m.random.uniform(0.2, 0.8, (boxes, 4)).astype(np.float32)
    options = detection_options(use_regular_nms=is_regular, detections_per_class=4)
    operands = m.image(1, boxes, 4), scores, anchors
    contents = m.bytes(*m("TFLite_Detection_PostProcess", *operands, outputs=["f4"] * 4, **options))
    expected = reference(contents, *m.feeds)
    count = int(expected[3][0])
    assert count > 0
    for rows in expected[:3]:
        rows[:, count:] = 0  # LiteRT may leave these unwritten
    assert_close(Graph(context, contents)(*m.feeds), expected)


def test_half_weights_fold_and_layers_fuse(context):
    m = Model()
    x = m.image(1, 6, 6, 4)
    weights, bias = (
        m("DEQUANTIZE", m.noise(*shape).astype(np.float16)) for shape in [(4, 3, 3, 4), (4,)]
    )
    padded = m("PAD", x, [[0, 0], [1, 1], [1, 1], [0, 0]])
    y = m("CONV_2D", padded, weights, bias, options="Conv2D", **window(VALID))
    y = m("ADD", y, x, options="Add", fusedActivationFunction=RELU6)
    assert summarize(check(context, m, y)).functions == 1


def test_free_sizes_and_their_arithmetic(context):
    m = Model()
    x = m.input(m.noise(1, 1, 1, 3), [-1, -1, -1, 3])
    small = m(
        "CONV_2D", x, m.noise(4, 3, 3, 3), m.noise(4), options="Conv2D", **window(SAME, (2, 2))
    )
    shape = m("SHAPE", x, options="Shape", outType=2, outputs=["i4"])
    sides = m("STRIDED_SLICE", shape, [1], [3], [1], options="StridedSlice", outputs=["i4"])
    sides = m("MUL", sides, 2, options="Mul", outputs=["i4"])
    contents = m.bytes(m("RESIZE_BILINEAR", small, sides, options="ResizeBilinear"))
    graph = Graph(context, contents)
    for feed in (m.noise(1, 8, 8, 3), m.noise(2, 13, 6, 3)):
        assert_close(graph(feed), reference(contents, feed))
    assert summarize(graph).functions == 2

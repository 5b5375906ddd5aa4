"""Where LiteRT takes stored integers as they are, whatever the scales and the types say."""

import itertools

import numpy as np
import pytest

from benchmarks.library import Graph, LibraryError
from onnx_models import assert_close
from quantized_models import TfliteModel, assert_within_steps, floats_in_plan
from tflite_models import RELU6, SAME, Model, reference, window

POOL = {"options": "Pool2D", "filterHeight": 2, "filterWidth": 2}
PADS = [[0, 0], [1, 0], [0, 1], [0, 0]]
X, Y, VALUE = "x", "y", "value"  # two images, and a scalar with the output's scale

COPIES = {
    "RESHAPE": ((X, [4, 16]), {}),
    "SQUEEZE": ((X,), {"options": "Squeeze"}),
    "TRANSPOSE": ((X, [0, 2, 1, 3]), {}),
    "TILE": ((X, [1, 2, 1, 1]), {}),
    "BROADCAST_TO": ((X, [2, 4, 4, 4]), {}),
    "SPLIT": ((3, X), {"options": "Split", "numSplits": 2}),
    "SPLIT_V": ((X, [1, 3], 1), {"options": "SplitV", "numSplits": 2}),
    "SLICE": ((X, [0, 1, 1, 0], [1, 2, 2, 4]), {}),
    "STRIDED_SLICE": ((X, [0, 1, 1, 0], [1, 4, 4, 4], [1, 2, 1, 1]), {"options": "StridedSlice"}),
    "GATHER": ((X, [2, 0]), {"options": "Gather", "axis": 1}),
    "GATHER_ND": ((X, [[0, 2]]), {}),
    "PAD": ((X, PADS), {}),
    "PADV2": ((X, PADS, VALUE), {}),
    "MAX_POOL_2D": ((X,), POOL | window()),
    "MAX_POOL_2D with a clamp": ((X,), POOL | window(activation=RELU6)),
    "AVERAGE_POOL_2D": ((X,), POOL | window()),
    "AVERAGE_POOL_2D with a clamp": ((X,), POOL | window(activation=RELU6)),
    "RESIZE_BILINEAR": ((X, [8, 8]), {"options": "ResizeBilinear"}),
    "RESIZE_NEAREST_NEIGHBOR": ((X, [8, 7]), {"options": "ResizeNearestNeighbor"}),
    "SPACE_TO_DEPTH": ((X,), {"options": "SpaceToDepth", "blockSize": 2}),
    "DEPTH_TO_SPACE": ((X,), {"options": "DepthToSpace", "blockSize": 2}),
    "MAXIMUM": ((X, Y), {}),
    "MINIMUM": ((X, Y), {}),
    "SELECT_V2": ((np.array([1, 0, 0, 1], bool), X, Y), {}),
    "TOPK_V2": ((X, 2), {}),
    "CONCATENATION": ((X, Y), {"options": "Concatenation", "axis": 3}),
}

# LiteRT's reference kernels want equal scales for these.
STRICT = {
    "EXPAND_DIMS": ((X, 0), {}),
    "UNPACK": ((X,), {"options": "Unpack", "axis": 0, "num": 1}),
    "MIRROR_PAD": ((X, PADS), {"options": "MirrorPad"}),
    "SPACE_TO_BATCH_ND": ((X, [2, 2], [[1, 1], [0, 2]]), {}),
    "BATCH_TO_SPACE_ND": ((X, [1, 1], [[1, 0], [0, 0]]), {}),
    "REDUCE_MAX": ((X, [1]), {"options": "Reducer"}),
    "REDUCE_MIN": ((X, [1]), {"options": "Reducer"}),
}

# It has no kernel for these, or wants equal scales.
LACKING = {("SPACE_TO_DEPTH", "i2"), ("DEPTH_TO_SPACE", "i2"), ("CONCATENATION", "i1")}


def built(name, dtype, has_one_scale=False):
    m = TfliteModel(dtype)
    has_zero_points = dtype != "i2"
    steps = (0.08, 11 * has_zero_points), (0.05, 3 * has_zero_points), (0.03, 20 * has_zero_points)
    steps = steps[:1] * 3 if has_one_scale else steps
    x, y = (m.scaled(m.image(1, 4, 4, 4), *each) for each in steps[1:])
    known = {X: x, Y: y, VALUE: m.scaled(m.operand(np.array(9, dtype)), *steps[0])}
    operands, options = (COPIES | STRICT)[name]
    operands = [known[each] if isinstance(each, str) else each for each in operands]
    types = [dtype] * options.get("numSplits", 1) + ["i4"] * (name == "TOPK_V2")
    outputs = m(name.split()[0], *operands, outputs=types, **options)
    outputs = outputs if len(types) > 1 else [outputs]
    for output, own in zip(outputs, steps[: types.count(dtype)], strict=False):
        m.scaled(output, *own)
    return m.bytes(*outputs), m.feeds


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        pair
        for pair in itertools.product(COPIES | STRICT, ["u1", "i1", "i2"])
        if pair not in LACKING
    ],
)
def test_bytes_pass_to_another_scale(context, name, dtype):
    contents, feeds = built(name, dtype)
    expected = reference(built(name, dtype, has_one_scale=name in STRICT)[0], *feeds)
    rounds = name.startswith(("AVERAGE", "RESIZE_BILINEAR")) or (name, dtype) == (
        "CONCATENATION",
        "u1",
    )
    for ours, wanted in zip(Graph(context, contents)(*feeds), expected, strict=True):
        assert_within_steps(ours, wanted, int(rounds))


@pytest.mark.parametrize("name", ["RESHAPE", "PAD", "MAX_POOL_2D with a clamp", "RESIZE_BILINEAR"])
def test_another_scale_costs_no_floats(native, tmp_path, name):
    (tmp_path / "model.tflite").write_bytes(built(name, "i1")[0])
    assert floats_in_plan(native, tmp_path / "model.tflite") == []


def test_the_next_layer_reads_the_new_scale(context):
    m = TfliteModel("i1")
    x = m.layer("RESHAPE", m.image(2, 3, 4), [2, 12], steps=(0.2, -7))
    weights = m.weights(5, 12)
    y = m.layer("FULLY_CONNECTED", x, weights, m.bias(x, weights, 5), options="FullyConnected")
    contents = m.bytes(y)
    assert_within_steps(Graph(context, contents)(*m.feeds)[0], reference(contents, *m.feeds)[0])


@pytest.mark.parametrize("unscaled", ["input", "output"])
def test_one_side_may_have_no_scale(context, unscaled):
    m = TfliteModel("i1")
    x = m.image(1, 4, 4, 3)
    y = m.layer("MAX_POOL_2D", x, **POOL, **window())
    (expected,) = reference(m.bytes(y), *m.feeds)
    m.graph.tensors[x if unscaled == "input" else y].quantization = None
    assert_within_steps(Graph(context, m.bytes(y))(*m.feeds)[0], expected, 0)


def test_a_bias_that_cancels_long_sums(context):
    m = TfliteModel("i1")
    x, w = (m.random.integers(100, 128, (rows, 9000)).astype(np.int8) for rows in (1, 6))
    wanted = m.random.integers(-128, 128, (1, 6))
    bias = (wanted - x.astype(int) @ w.T)[0].astype(np.int32)
    operands = m.scaled(m.input(x), 0.5, 0), m.scaled(m.operand(w), 0.25, 0), bias
    y = m.layer("FULLY_CONNECTED", *operands, steps=(0.125, 0), options="FullyConnected")
    assert_within_steps(Graph(context, m.bytes(y))(*m.feeds)[0], wanted.astype(np.int8), 0)


HYBRID = {
    "FULLY_CONNECTED": ((3, 8), {"options": "FullyConnected"}),
    "CONV_2D": ((3, 2, 2, 8), {"options": "Conv2D", **window()}),
    "DEPTHWISE_CONV_2D": (
        (1, 2, 2, 8),
        {"options": "DepthwiseConv2D", "depthMultiplier": 1, **window()},
    ),
    "TRANSPOSE_CONV": ((3, 2, 2, 8), {"options": "TransposeConv", **window(SAME, (2, 2))}),
    "BATCH_MATMUL": ((8, 3), {"options": "BatchMatMul"}),
}


@pytest.mark.parametrize("name", HYBRID)
def test_old_hybrid_weights_are_signed(context, name):
    """LiteRT gets int8 weights, or widened ones where it alone would quantise activations."""
    shape, options = HYBRID[name]
    results = []
    for is_new in (False, True):
        m = TfliteModel("u1")
        stored = m.random.integers(-127, 128, shape).astype(np.int8)
        old = m.scaled(m.operand(stored.view(np.uint8)), 0.01, 0)
        new = stored * np.float32(0.01) if "CONV" in name else m.scaled(m.operand(stored), 0.01, 0)
        x, weights = m.input(m.noise(1, 3, 3, 8)), new if is_new else old
        operands = {"TRANSPOSE_CONV": ([1, 6, 6, 3], weights, x), "BATCH_MATMUL": (x, weights)}
        bias = m.noise(8 if "DEPTHWISE" in name else 3)
        y = m(name, *operands.get(name, (x, weights, bias)), **options)
        contents = m.bytes(y, m("DEQUANTIZE", old))  # to which they are unsigned all the same
        results.append(
            reference(contents, *m.feeds) if is_new else Graph(context, contents)(*m.feeds)
        )
    assert_close(*results)


@pytest.mark.parametrize("name", ["GATHER", "GATHER_ND"])
@pytest.mark.parametrize("index", [-1, 3])
def test_an_index_outside_its_axis_fails(context, name, index):
    m = Model()
    contents = m.bytes(m(name, m.image(3, 2), m.input(np.array([[1], [index]], np.int32))))
    with pytest.raises(RuntimeError, match=name):
        reference(contents, *m.feeds)
    with pytest.raises(LibraryError, match=f"index {index} is outside axis 0, of size 3"):
        Graph(context, contents)(*m.feeds)


@pytest.mark.parametrize("aligns", [False, True])
@pytest.mark.parametrize("halves", [False, True])
def test_nearest_pixels_at_ties(context, aligns, halves):
    m = Model()
    options = {
        "options": "ResizeNearestNeighbor",
        "alignCorners": aligns,
        "halfPixelCenters": halves,
    }
    outputs = []
    for shape in ((20, 14), (7, 28), (3, 26)):
        x = m.image(1, *shape, 1)
        sizes = (6, 2), (19, 8), (1, 28), (4 * shape[0], 2 * shape[1]), (9, 22), (41, 47)
        outputs += [m("RESIZE_NEAREST_NEIGHBOR", x, list(size), **options) for size in sizes]
    contents = m.bytes(*outputs)
    assert_close(Graph(context, contents)(*m.feeds), reference(contents, *m.feeds))

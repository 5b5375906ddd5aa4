"""Integer results beyond 2^24, which F32 cannot hold, against NumPy's 64 bits and onnxruntime."""

import itertools

import numpy as np
import pytest
from onnx import TensorProto

from benchmarks.library import Graph
from onnx_models import Model, reference
from quantized_models import EVERYWHERE
from run_tests import POCL

TYPES = [("u1", "u1"), ("u1", "i1"), ("i1", "i1"), ("i1", "u1")]


def high(m, dtype, *shape):
    return (np.iinfo(dtype).max - m.random.integers(0, 30, shape)).astype(dtype)


def low(m, dtype, *shape):
    return np.asarray(np.iinfo(dtype).min + m.random.integers(0, 30, shape)).astype(dtype)


def centred(values, zero_point):
    return values.astype(np.int64) - zero_point.astype(np.int64)


def convolved(x, w, group=1, pad=0, stride=1, dilation=1):
    if x.ndim == 3:
        x = np.pad(x, [(0, 0), (0, 0), (pad, pad)])
        return convolved(x[:, :, None], w[:, :, None], group, 0, stride, dilation)[:, :, 0]
    x = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    reach = [(size - 1) * dilation + 1 for size in w.shape[2:]]
    windows = np.lib.stride_tricks.sliding_window_view(x, reach, (2, 3))
    windows = windows[:, :, ::stride, ::stride, ::dilation, ::dilation]
    pairs = zip(np.split(windows, group, 1), np.split(w, group), strict=True)
    return np.concatenate([np.einsum("ncyxij,ocij->noyx", *pair) for pair in pairs], 1)


def attributes(axes, group=1, pad=0, stride=1, dilation=1):
    lists = {"pads": [pad] * 2 * axes, "strides": [stride] * axes, "dilations": [dilation] * axes}
    return {"group": group, **lists}


def assert_exact(context, m, output, expected):
    (ours,) = Graph(context, m.bytes(output))(*m.feeds)
    np.testing.assert_array_equal(ours, expected, strict=True)


def fed_or_stored(m, values, bits):
    return [m.input(each) if bits >> i & 1 else each for i, each in enumerate(values)]


CONVOLUTIONS = {
    "padded": ((2, 200, 4, 5), (3, 200, 3, 3), {"pad": 1}),
    "groups": ((1, 400, 6, 5), (6, 200, 3, 2), {"group": 2, "stride": 2, "pad": 1}),
    "depthwise": ((1, 3, 25, 26), (3, 1, 25, 25), {"group": 3, "pad": 1}),
    "pointwise": ((2, 900, 2, 3), (5, 900, 1, 1), {}),
    "unpadded": ((1, 200, 8, 7), (3, 200, 3, 2), {"stride": 2, "dilation": 2}),
    "one axis": ((2, 600, 9), (4, 300, 3), {"group": 2, "dilation": 2, "pad": 2}),
    "longer than a kernel's sum": ((1, 8000, 3, 3), (2, 4000, 3, 3), {"group": 2}),
}


@pytest.mark.parametrize("name", CONVOLUTIONS)
@pytest.mark.parametrize("per_channel", [False, True])
def test_conv_integer(context, name, per_channel):
    image, kernel, window = CONVOLUTIONS[name]
    for bits, types in zip((1, 3, 5, 15, 9, 0), itertools.cycle(TYPES)):
        m = Model(seed=bits)
        x, w = high(m, types[0], *image), high(m, types[1], *kernel)
        zeros = low(m, types[0]), low(m, types[1], *kernel[:per_channel])
        columns = zeros[1].reshape(-1, *[1] * (w.ndim - 1))
        sums = convolved(centred(x, zeros[0]), centred(w, columns), **window)
        assert sums.max() > 2**24
        operands = fed_or_stored(m, (x, w, *zeros), bits)
        output = m.ConvInteger(*operands, **attributes(x.ndim - 2, **window))
        assert_exact(context, m, output, sums.astype(np.int32))


# The shapes of a, b and their zero points.
PRODUCTS = {
    "matrices": ((3, 700), (700, 5), (), ()),
    "columns": ((2, 3, 700), (700, 5), (), (5,)),
    "rows and columns": ((3, 700), (700, 5), (3,), (5,)),
    "batches": ((2, 3, 4, 700), (2, 3, 700, 5), (), ()),
    "broadcast batches": ((2, 1, 4, 700), (3, 700, 5), (2, 1, 4, 1), (3, 1, 5)),
    "one a": ((4, 700), (3, 700, 5), (), (5,)),
    "vector a": ((700,), (2, 700, 5), (), ()),
    "vector b": ((2, 3, 700), (700,), (), ()),
    "vectors": ((700,), (700,), (), ()),
    "longer than a kernel's sum": ((2, 40000), (40000, 3), (), (3,)),
}


def product(m, name, types):
    shapes = PRODUCTS[name]
    a, b = high(m, types[0], *shapes[0]), high(m, types[1], *shapes[1])
    zeros = low(m, types[0], *shapes[2]), low(m, types[1], *shapes[3])
    rows = zeros[0][:, None] if zeros[0].ndim == 1 else zeros[0]
    return (a, b, *zeros), np.asarray(centred(a, rows) @ centred(b, zeros[1]))


@pytest.mark.parametrize("name", PRODUCTS)
def test_mat_mul_integer(context, name):
    for bits, types in zip((1, 3, 5, 15, 9, 0), itertools.cycle(TYPES)):
        m = Model(seed=bits)
        operands, sums = product(m, name, types)
        assert sums.max() > 2**24
        output = m.MatMulInteger(*fed_or_stored(m, operands, bits))
        assert_exact(context, m, output, sums.astype(np.int32))


@pytest.mark.parametrize(("build", "device"), EVERYWHERE)
def test_integer_products_everywhere_and_in_half_precision(request, tmp_path, build, device):
    m = Model()
    operands, sums = product(m, "broadcast batches", ("u1", "i1"))
    x, w, zeros = high(m, "u1", 1, 400, 4, 4), high(m, "u1", 4, 200, 3, 3), low(m, "u1", 4)
    outputs = [m.MatMulInteger(m.input(operands[0]), *operands[1:])]
    outputs.append(m.ConvInteger(m.input(x), w, None, zeros, group=2))
    expected = sums, convolved(x.astype(np.int64), centred(w, zeros.reshape(4, 1, 1, 1)), 2)
    (tmp_path / "model.onnx").write_bytes(m.bytes(*outputs))
    flags = [f"--target={device}", f"--output={tmp_path}", "--type=F16"]
    for index, feed in enumerate(m.feeds):
        np.save(tmp_path / f"in{index}.npy", feed)
        flags.append(f"--input=input{index}={tmp_path}/in{index}.npy")
    request.getfixturevalue(build)("arm-compute", "run", tmp_path / "model.onnx", *flags, env=POCL)
    for index, wanted in enumerate(expected):
        np.testing.assert_array_equal(np.load(tmp_path / f"{index}.npy"), wanted)


@pytest.mark.parametrize("name", ["QLinearConv", "QGemm"])
@pytest.mark.parametrize("form", ["constant", "zero points", "fed weights", "fed scale"])
def test_a_bias_that_cancels_long_sums(context, name, form):
    """One step of the output is one of the sums, so each lost bit shows."""
    m = Model()
    x, w = high(m, "u1", 1, 4000), high(m, "u1", 6, 4000)
    zeros = low(m, "u1"), low(m, "u1", *[6] * (form == "zero points"))
    wanted = m.random.integers(0, 256, (1, 6))
    bias = (wanted - centred(x, zeros[0]) @ centred(w, zeros[1][..., None]).T)[0].astype(np.int32)
    if name == "QLinearConv":
        x, w, wanted = (each[..., None, None] for each in (x, w, wanted))
    scale = np.array(0.5, np.float32)
    first = m.input(x), m.input(scale) if form == "fed scale" else scale, zeros[0]
    second = m.input(w) if form == "fed weights" else w, np.full(6, 0.25, np.float32), zeros[1]
    steps = 0.125, np.uint8(0)
    if name == "QLinearConv":
        output = m.QLinearConv(*first, *second, *steps, bias)
    else:
        output = m.QGemm(*first, *second, bias, *steps, transB=1, domain="com.microsoft")
    assert_exact(context, m, output, wanted.astype(np.uint8))


@pytest.mark.parametrize("batch", [(), (2,)])
def test_a_quantised_product_whose_halves_cancel(context, batch):
    m = Model()
    half = high(m, "i1", *batch, 6000, 4)
    wanted = m.random.integers(0, 128, (*batch, 1, 4))
    b = np.concatenate([half, wanted.astype(np.int8), -half], -2)
    a = np.tile(high(m, "u1", 1, 6000), 2)
    a = np.insert(a, 6000, 1, axis=1)
    operands = m.input(a), 0.5, np.uint8(0), m.input(b), 0.25, np.int8(0), 0.125, np.uint8(0)
    assert_exact(context, m, m.QLinearMatMul(*operands), wanted.astype(np.uint8))


OTHERS = {
    **{
        name: lambda m, a, b, name=name: getattr(m, name)(a, b)
        for name in ("Add", "Sub", "Mul", "Div", "Mod", "Max", "Min", "Equal", "Less")
    },
    **{
        name: lambda m, a, _, name=name: getattr(m, name)(a)
        for name in ("Abs", "Neg", "Sign", "ReduceMax", "ReduceMin", "ArgMax", "ArgMin")
    },
    **{
        name: lambda m, a, _, name=name: getattr(m, name)(a, [1])
        for name in ("ReduceSum", "ReduceMean", "ReduceL1")
    },
    "CumSum": lambda m, a, _: m.CumSum(a, 1),
    "TopK": lambda m, a, _: m.TopK(a, [3], outputs=2)[0],
    "Clip": lambda m, a, b: m.Clip(a, m.ReduceMean(b, keepdims=0)),
    "Where": lambda m, a, b: m.Where(m.Greater(a, b), a, b),
    "Pow": lambda m, a, b: m.Pow(a, m.Div(b, b)),
    "Cast": lambda m, a, _: m.Cast(m.Cast(a, to=TensorProto.UINT32), to=TensorProto.INT64),
    "Range": lambda m, a, b: m.Range(
        m.ReduceMin(a, keepdims=0), m.ReduceMax(a, keepdims=0), m.ReduceMin(m.Div(b, b), keepdims=0)
    ),
    "ScatterND": lambda m, a, b: m.ScatterND(a, [[1], [1]], b, reduction="add"),
}


@pytest.mark.parametrize("dtype", ["i4", "i8"])
@pytest.mark.parametrize("name", OTHERS)
def test_other_integer_arithmetic(context, name, dtype):
    m = Model()
    a, b = (m.input((2**28 + m.random.integers(0, 9, (2, 5))).astype(dtype)) for _ in range(2))
    output = OTHERS[name](m, a, b)
    assert_exact(context, m, output, reference(m.bytes(output))(*m.feeds)[0])

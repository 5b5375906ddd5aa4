"""Dynamically quantised convolutions: onnxruntime's values, from this many functions."""

import pytest
from onnx import TensorProto

from onnx_models import Model, assert_close, reference
from test_onnx_hybrid import check, quantize, scales_of, small_bytes

CHANNELS = 6
FLOAT = {"to": TensorProto.FLOAT}
LAYERS = {
    "dense": ((2, 5, 6, 7), (CHANNELS, 5, 3, 3), {"pads": [1, 2, 0, 1], "strides": [1, 2]}),
    "pointwise": ((1, 8, 4, 5), (CHANNELS, 8, 1, 1), {}),
    "groups": ((1, 4, 7, 7), (CHANNELS, 2, 3, 2), {"group": 2, "dilations": [2, 1]}),
    "depthwise": ((2, 6, 6, 7), (CHANNELS, 1, 5, 5), {"group": 6, "auto_pad": "SAME_UPPER"}),
    "one axis": ((2, 5, 9), (CHANNELS, 5, 3), {"pads": [2, 2], "dilations": [2]}),
    "depthwise on one axis": ((1, 6, 9), (CHANNELS, 1, 3), {"group": 6, "pads": [1, 1]}),
}
ENDS = 1  # the transposition of the output; that of the input is part of its convolution


def along_channels(name):
    return [1, -1, 1, 1][: len(LAYERS[name][0])]


def convolve(m, name, quantized):
    _, kernel, window = LAYERS[name]
    weights, zero_point = small_bytes(m, "u1", *kernel), small_bytes(m, "u1")
    return m.ConvInteger(quantized[0], weights, quantized[2], zero_point, **window)


def scaled(m, sums, quantized, scales):
    return m.Mul(m.Cast(sums, **FLOAT), m.Mul(quantized[1], scales))


def layer(m, name, x, scales=None):
    """As onnxruntime's quantiser writes it."""
    quantized = quantize(m, x)
    scales = scales_of(m) if scales is None else scales
    y = scaled(m, convolve(m, name, quantized), quantized, scales)
    return m.Add(y, m.Reshape(m.noise(CHANNELS), along_channels(name)))


def image(m, name, declared=None):
    return m.input(m.noise(*LAYERS[name][0]) + 1, declared)


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize("per_channel", [False, True])
def test_a_layer_with_its_bias_is_a_quantisation_and_a_convolution(context, name, per_channel):
    m = Model()
    scales = scales_of(m, CHANNELS).reshape(along_channels(name)) if per_channel else None
    check(context, m, layer(m, name, image(m, name), scales), range(2, 3 + ENDS))


@pytest.mark.parametrize("name", ["dense", "depthwise", "one axis"])
def test_a_bias_that_is_added_as_integers(context, name):
    """Older quantisers divide it by the scale in each run, which takes four small functions."""
    m = Model()
    quantized = quantize(m, image(m, name))
    sums, scale = convolve(m, name, quantized), m.Mul(quantized[1], scales_of(m))
    bias = m.Cast(m.Floor(m.Div(m.noise(CHANNELS), scale)), to=TensorProto.INT32)
    sums = m.Add(sums, m.Reshape(bias, along_channels(name)))
    check(context, m, m.Mul(m.Cast(sums, **FLOAT), scale), range(6, 7 + ENDS))


def test_factors_a_normalisation_a_residual_and_an_activation_join_the_layer(context):
    m = Model()
    x = image(m, "depthwise")
    y = m.Add(m.Mul(layer(m, "depthwise", x), 0.7), -0.3)
    y = m.BatchNormalization(y, *[m.noise(CHANNELS) for _ in range(3)], scales_of(m, CHANNELS))
    check(context, m, m.HardSwish(m.Add(y, x)), range(2, 3 + ENDS))


@pytest.mark.parametrize("name", ["dense", "depthwise", "one axis"])
def test_any_size_and_zero_point_after_the_first(context, name):
    m = Model()
    shape = LAYERS[name][0]
    output = layer(m, name, image(m, name, ["n", shape[1], "h", "w"][: len(shape)]))
    graph, expected = check(context, m, output, range(2, 3 + ENDS)), reference(m.bytes(output))
    for side, shift in ((3, -1), (17, 9), (17, 0)):
        x = m.noise(1, shape[1], *[side] * (len(shape) - 2)) + shift
        assert_close(graph(x), expected(x))


def mixed(place):
    """One of the three results is that of another tensor's quantisation."""

    def build(m, name, x):
        quantized = quantize(m, x)
        quantized[place] = quantize(m, m.Exp(x))[place]
        return scaled(m, convolve(m, name, quantized), quantized, scales_of(m))

    return build


def after_sums(step):
    def build(m, name, x):
        quantized = quantize(m, x)
        return step(m, convolve(m, name, quantized), quantized, name)

    return build


def shifted(shape):
    def step(m, sums, quantized, name):
        offsets = m.input(m.random.integers(-9999, 9999, shape[0]).astype("i4"))
        offsets = m.Reshape(offsets, shape[1] or along_channels(name))
        return scaled(m, m.Add(sums, offsets), quantized, scales_of(m))

    return after_sums(step)


def also_cast(m, sums, quantized, _):
    floats = m.Cast(sums, **FLOAT)
    return [m.Mul(floats, m.Mul(quantized[1], scales_of(m))), floats]


def biased_and_plain(m, sums, quantized, name):
    y = scaled(m, sums, quantized, scales_of(m))
    return [m.Add(y, m.noise(CHANNELS).reshape(along_channels(name))), y]


# Both layers have as many columns as channels.
NEAR_MISSES = {
    "other bytes": mixed(0),
    "another scale": mixed(1),
    "another zero point": mixed(2),
    "a scale for each column": lambda m, name, x: layer(m, name, x, scales_of(m, CHANNELS)),
    "fed scales": lambda m, name, x: layer(m, name, x, m.input(scales_of(m, 1))),
    "more axes": lambda m, name, x: layer(m, name, x, scales_of(m, 1, 1, 1, 1, 1)),
    "an offset for each column": shifted((CHANNELS, [-1])),
    "one offset": shifted((1, None)),
    "the sums are an output": after_sums(lambda m, s, q, _: [scaled(m, s, q, scales_of(m)), s]),
    "the cast is an output": after_sums(also_cast),
    "the product is an output": after_sums(biased_and_plain),
    "a bias for each column": after_sums(
        lambda m, s, q, _: m.Add(scaled(m, s, q, scales_of(m)), m.noise(CHANNELS))
    ),
    "a second bias": lambda m, name, x: m.Add(layer(m, name, x), 0.5),
}


@pytest.mark.parametrize("miss", NEAR_MISSES)
@pytest.mark.parametrize("name", ["depthwise", "depthwise on one axis"])
def test_near_misses(context, miss, name):
    m = Model()
    x = m.input(m.noise(*LAYERS[name][0][:-1], CHANNELS))
    check(context, m, NEAR_MISSES[miss](m, name, x), range(2, 12))

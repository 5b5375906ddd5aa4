"""Each pattern gives onnxruntime's values with this many functions, and so does each near miss."""

import pytest

from benchmarks.library import Graph
from onnx_models import Model, assert_close, reference, summarize

SHAPE = [2, 8, 5, 8]
ROOT_2 = 2**0.5


def convolve(m, x, bias=None):
    return m.Conv(x, m.noise(8, 8, 3, 3, scale=0.2), bias)


def erf_gate(m, x, divisor=ROOT_2):
    return m.Add(m.Erf(m.Div(x, divisor)), 1.0)


def shuffle(m, x, split, order, shape):
    return m.Reshape(m.Transpose(m.Reshape(x, split), perm=order), shape)


def normalize(m, x, axes, second_axes=None):
    centred = m.Sub(x, m.ReduceMean(x, axes)) if axes else x
    variance = m.ReduceMean(m.Pow(centred, 2.0), second_axes or axes)
    return m.Div(centred, m.Sqrt(m.Add(variance, 0.01)))


def adaptive_norm(m, x, axes, scale=(1, 8, 1, 1)):
    """The scale and the bias are not constant."""
    scale, bias = m.input(m.noise(*scale)), m.input(m.noise(1, 8, 1, 1))
    return m.Add(m.Mul(scale, normalize(m, x, axes)), bias)


def snake(m, x, wave="Sin", inner=None):
    square = m.Pow(getattr(m, wave)(m.Mul(m.noise(1, 8, 1, 1), inner or x)), 2.0)
    return m.Add(x, m.Mul(m.noise(1, 8, 1, 1), square))


def gated(gate):
    """After a convolution, which takes in the activation if it is recognised."""

    def build(m, x):
        return gate(m, convolve(m, x))

    return build


def pooled(pooling, **attributes):
    """Some windows see only the padding."""

    def build(m, x):
        padded = m.Pad(x, [0, 0, 0, 1, 0, 0, 2, 5])
        return getattr(m, pooling)(padded, kernel_shape=[2, 3], strides=[2, 2], **attributes)

    return build


PATTERNS = {
    "bias": (1, lambda m, x: m.Relu(m.Add(convolve(m, x), m.noise(8, 1, 1)))),
    "second bias": (1, lambda m, x: m.Add(0.5, convolve(m, x, m.noise(8)))),
    "scale": (1, lambda m, x: m.Mul(m.noise(1, 8, 1, 1), convolve(m, x, m.noise(8)))),
    "bias along rows": (2, lambda m, x: m.Add(convolve(m, x), m.noise(6))),
    "bias after relu": (2, lambda m, x: m.Add(m.Relu(convolve(m, x)), m.noise(8, 1, 1))),
    "bias that adds an axis": (2, lambda m, x: m.Add(convolve(m, x), m.noise(1, 1, 8, 1, 1))),
    "dense": (1, lambda m, x: m.Add(x, m.Add(m.noise(8), m.MatMul(x, m.noise(8, 8))))),
    "dense, bias on axis 1": (2, lambda m, x: m.Add(m.MatMul(x, m.noise(8, 8)), m.noise(8, 1, 1))),
    "zero pad": (1, lambda m, x: convolve(m, m.Pad(x, [0, 0, 0, 1, 0, 0, 2, 3]))),
    "pad of ones": (2, lambda m, x: convolve(m, m.Pad(x, [0, 0, 0, 1, 0, 0, 2, 3], 1.0))),
    "pad that crops": (2, lambda m, x: convolve(m, m.Pad(x, [0, 0, 1, -1, 0, 0, 1, 1]))),
    "pad, average": (1, pooled("AveragePool")),
    "pad, average with pads": (1, pooled("AveragePool", pads=[1, 0, 0, 1], count_include_pad=1)),
    "pad, average of pixels alone": (2, pooled("AveragePool", pads=[1, 0, 0, 1])),
    "pad, average that rounds up": (2, pooled("AveragePool", ceil_mode=1)),
    "pad, global average": (2, lambda m, x: m.GlobalAveragePool(m.Pad(x, [0, 0, 1, 1] * 2))),
    "pad, maximum": (2, pooled("MaxPool")),
    "silu": (1, gated(lambda m, x: m.Mul(m.Sigmoid(x), x))),
    "quick gelu": (1, gated(lambda m, x: m.Mul(x, m.Sigmoid(m.Mul(x, 1.702))))),
    "sigmoid of another": (4, gated(lambda m, x: m.Mul(x, m.Sigmoid(m.Neg(x))))),
    "mish": (1, gated(lambda m, x: m.Mul(x, m.Tanh(m.Softplus(x))))),
    "hard swish": (1, gated(lambda m, x: m.Mul(x, m.HardSigmoid(x, alpha=1 / 6)))),
    "another hard sigmoid": (3, gated(lambda m, x: m.Mul(x, m.HardSigmoid(x)))),
    "hard swish by clip": (
        1,
        gated(lambda m, x: m.Div(m.Mul(x, m.Clip(m.Add(x, 3.0), 0.0, 6.0)), 6.0)),
    ),
    "gelu, half last": (1, gated(lambda m, x: m.Mul(m.Mul(x, erf_gate(m, x)), 0.5))),
    "gelu, half first": (1, gated(lambda m, x: m.Mul(m.Mul(x, 0.5), erf_gate(m, x)))),
    "gelu, half inside": (1, gated(lambda m, x: m.Mul(x, m.Mul(0.5, erf_gate(m, x))))),
    "no gelu": (6, gated(lambda m, x: m.Mul(m.Mul(x, 0.5), erf_gate(m, x, 1.5)))),
    "layer norm": (1, lambda m, x: m.Add(m.Mul(m.noise(8), normalize(m, x, [-1])), m.noise(8))),
    "layer norm of planes": (1, lambda m, x: m.Mul(normalize(m, x, [3, 2]), m.noise(5, 8))),
    "layer norm, bias first": (
        2,
        lambda m, x: m.Mul(m.Add(normalize(m, x, [3]), m.noise(8)), m.noise(8)),
    ),
    "layer norm, scale of rows": (2, lambda m, x: m.Mul(normalize(m, x, [3]), m.noise(8, 1, 1))),
    "rms norm": (1, lambda m, x: normalize(m, x, None, [-1])),
    "norm of other axes": (3, lambda m, x: normalize(m, x, [2, 3], [3])),
    "norm of channels": (7, lambda m, x: normalize(m, x, [1])),
    "instance norm": (1, lambda m, x: adaptive_norm(m, x, [2, 3])),
    "instance norm of rows": (3, lambda m, x: adaptive_norm(m, x, [3])),
    "instance norm, scale of images": (3, lambda m, x: adaptive_norm(m, x, [2, 3], (2, 8, 1, 1))),
    "snake": (1, snake),
    "snake of cosines": (5, lambda m, x: snake(m, x, "Cos")),
    "snake of another": (6, lambda m, x: snake(m, x, inner=m.Abs(x))),
    "channel shuffle": (
        3,
        lambda m, x: convolve(
            m, shuffle(m, convolve(m, x), [2, 2, 4, 3, 6], [0, 2, 1, 3, 4], [2, 8, 3, 6])
        ),
    ),
    "pixel shuffle": (
        1,
        lambda m, x: shuffle(m, x, [2, 2, 2, 2, 5, 8], [0, 1, 4, 2, 5, 3], [2, 2, 10, 16]),
    ),
    "shuffle of rows": (1, lambda m, x: shuffle(m, x, [2, 2, 4, 8, 5], [0, 2, 1, 4, 3], SHAPE)),
}


@pytest.mark.parametrize("name", PATTERNS)
def test_patterns(context, name):
    functions, build = PATTERNS[name]
    model = Model()
    last = build(model, model.input(model.noise(*SHAPE)))
    graph = Graph(context, model.bytes(last))
    assert_close(graph(*model.feeds), reference(model.bytes(last))(*model.feeds))
    assert summarize(graph).functions == functions

    for inner in (node.output[0] for node in model.nodes[:-1]):
        contents = model.bytes(last, inner)
        assert_close(Graph(context, contents)(*model.feeds), reference(contents)(*model.feeds))

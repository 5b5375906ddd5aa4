"""Floats times quantised weights: onnxruntime's values, from this many functions."""

import itertools

import numpy as np
import pytest
from onnx import TensorProto

from benchmarks.library import Graph, LibraryError
from onnx_models import Model, assert_close, reference, summarize

MICROSOFT = {"domain": "com.microsoft"}
DEPTH, COLUMNS = 40, 24


def check(context, m, outputs, functions):
    """`functions` is their number, or a range of numbers."""
    contents = m.bytes(*np.atleast_1d(outputs))
    graph = Graph(context, contents)
    assert_close(graph(*m.feeds), reference(contents)(*m.feeds))
    summary = summarize(graph)
    assert summary.functions in np.atleast_1d(functions)
    assert summary.host_functions == 0
    return graph


def scales_of(m, *shape):
    return m.random.uniform(0.01, 0.03, shape).astype("f4")


def small_bytes(m, dtype, *shape):
    """Signed ones have 7 bits, since onnxruntime's sums saturate on AVX2."""
    low, high = (-64, 64) if dtype == "i1" else (0, 256)
    return m.random.integers(low, high, shape).astype(dtype)


def dynamic_product(m, quantized, dtype="i1", each=(COLUMNS,), **changes):
    """As onnxruntime's quantiser writes it."""
    values, scale, zero_point = quantized
    parts = {
        "weights": small_bytes(m, dtype, DEPTH, COLUMNS),
        "zero_points": small_bytes(m, dtype, *each),
        "scales": scales_of(m, *each),
    } | changes
    sums = m.MatMulInteger(values, parts["weights"], zero_point, parts["zero_points"])
    return m.Mul(m.Cast(sums, to=TensorProto.FLOAT), m.Mul(scale, parts["scales"]))


def quantize(m, x):
    return m.DynamicQuantizeLinear(x, outputs=3)


@pytest.mark.parametrize("dtype", ["i1", "u1"])
@pytest.mark.parametrize("each", [(), (1,), (COLUMNS,)])
@pytest.mark.parametrize("changes", [{}, {"zero_points": None}])
def test_dynamic_int8_with_bias_residual_and_activation_is_one_function(
    context, dtype, each, changes
):
    m = Model()
    x, other = m.input(m.noise(2, 5, DEPTH)), m.input(m.noise(2, 5, COLUMNS))
    y = m.Add(m.noise(COLUMNS), dynamic_product(m, quantize(m, x), dtype, each, **changes))
    check(context, m, m.Relu(m.Add(y, other)), 1)


def test_products_share_a_quantisation_at_any_length(context):
    m = Model()
    quantized = quantize(m, m.input(m.noise(3, DEPTH), ["length", DEPTH]))
    outputs = [dynamic_product(m, quantized) for _ in range(3)]
    graph, expected = check(context, m, outputs, 3), reference(m.bytes(*outputs))
    for length in (1, 17):
        x = m.noise(length, DEPTH)
        assert_close(graph(x), expected(x))


def mixed(m, x, place):
    """One of the three results is that of another tensor's quantisation."""
    quantized = quantize(m, x)
    quantized[place] = quantize(m, m.Exp(x))[place]
    return dynamic_product(m, quantized)


def with_its_bytes(m, x):
    quantized = quantize(m, x)
    return [dynamic_product(m, quantized), quantized[0]]


def biased_and_plain(m, x):
    y = dynamic_product(m, quantize(m, x))
    return [m.Add(y, m.noise(COLUMNS)), y]


def changed(**makers):
    def build(m, x):
        return dynamic_product(m, quantize(m, x), **{key: f(m) for key, f in makers.items()})

    return build


def then(step):
    return lambda m, x: step(m, dynamic_product(m, quantize(m, x)))


UNFUSED = range(6, 30)
NEAR_MISSES = {
    "other bytes": (UNFUSED, lambda m, x: mixed(m, x, 0)),
    "another scale": (UNFUSED, lambda m, x: mixed(m, x, 1)),
    "another zero point": (UNFUSED, lambda m, x: mixed(m, x, 2)),
    "a scale for each row": (UNFUSED, changed(scales=lambda m: scales_of(m, COLUMNS, 1))),
    "fed scales": (UNFUSED, changed(scales=lambda m: m.input(scales_of(m, COLUMNS)))),
    "fed weights": (
        UNFUSED,
        changed(weights=lambda m: m.input(small_bytes(m, "i1", DEPTH, COLUMNS))),
    ),
    "fed zero points": (
        UNFUSED,
        changed(zero_points=lambda m: m.input(small_bytes(m, "i1", COLUMNS))),
    ),
    "the bytes are an output": (2, with_its_bytes),
    "the product is an output": (2, biased_and_plain),
    "a bias for each row": (2, then(lambda m, y: m.Add(y, m.noise(COLUMNS, 1)))),
    "a bias after relu": (2, then(lambda m, y: m.Add(m.Relu(y), m.noise(COLUMNS)))),
    "two biases": (2, then(lambda m, y: m.Add(m.Add(y, m.noise(COLUMNS)), m.noise(COLUMNS)))),
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_near_misses_of_dynamic_int8(context, name):
    functions, build = NEAR_MISSES[name]
    m = Model()
    check(context, m, build(m, m.input(m.noise(COLUMNS, DEPTH))), functions)


@pytest.mark.parametrize("dtype", ["i1", "u1"])
@pytest.mark.parametrize("each", [(), (COLUMNS,)])
def test_the_fused_operators_of_dynamic_int8(context, dtype, each):
    for has_options, is_fed in itertools.product([False, True], repeat=2):
        m = Model()
        x, weights = m.input(m.noise(2, 3, DEPTH)), small_bytes(m, dtype, DEPTH, COLUMNS)
        weights, scales = m.input(weights) if is_fed else weights, scales_of(m, *each)
        options = (small_bytes(m, dtype, *each), m.noise(COLUMNS)) if has_options else ()
        values, scale, zero_point = quantize(m, x)
        outputs = [
            m.DynamicQuantizeMatMul(x, weights, scales, *options, **MICROSOFT),
            m.MatMulIntegerToFloat(
                values, weights, scale, scales, zero_point, *options, **MICROSOFT
            ),
        ]
        check(context, m, outputs, range(6, 60) if is_fed else 2)


def n_bits(m, x, depth, bits=4, block_size=32, dtype="f4", options=(), **attributes):
    blocks = -(-depth // block_size)
    weights = small_bytes(m, "u1", COLUMNS, blocks, block_size * bits // 8)
    scales = (m.noise(COLUMNS * blocks) / 2**bits).astype(dtype)
    zero_points = small_bytes(m, "u1", COLUMNS * -(-blocks * bits // 8))
    operands = {"zero_points": zero_points, "g_idx": None, "bias": m.noise(COLUMNS).astype(dtype)}
    operands = [value if name in options else None for name, value in operands.items()]
    sizes = {"K": depth, "N": COLUMNS, "bits": bits, "block_size": block_size}
    return m.MatMulNBits(x, weights, scales, *operands, **sizes | attributes, **MICROSOFT)


@pytest.mark.parametrize("bits", [4, 8])
@pytest.mark.parametrize(("depth", "block_size"), [(96, 32), (16, 16), (77, 16), (200, 128)])
@pytest.mark.parametrize("options", [(), ("zero_points", "bias")])
def test_n_bits_is_one_function(context, bits, depth, block_size, options):
    for shape in ((depth,), (2, 5, depth)):
        m = Model()
        y = n_bits(m, m.input(m.noise(*shape)), depth, bits, block_size, options=options)
        check(context, m, m.Relu(m.Add(y, m.input(m.noise(*shape[:-1], COLUMNS)))), 1)


@pytest.mark.parametrize("level", range(5))
def test_only_an_accuracy_level_of_4_quantises_rows(context, level):
    def run(accuracy_level):
        m = Model()
        contents = m.bytes(n_bits(m, m.input(m.noise(5, 96)), 96, accuracy_level=accuracy_level))
        return Graph(context, contents)(*m.feeds), reference(contents)(*m.feeds)

    (ours, theirs), exact = run(level), run(0)[1]
    assert_close(ours, theirs if level == 4 else exact)
    assert (np.abs(ours[0] - exact[0]).max() > 1e-3) == (level == 4)


def test_n_bits_in_f16(context):
    m = Model()
    x = m.input(m.noise(3, 64).astype("f2"))
    contents = m.bytes(n_bits(m, x, 64, dtype="f2", options=("zero_points", "bias")))
    (ours,), (expected,) = Graph(context, contents)(*m.feeds), reference(contents)(*m.feeds)
    np.testing.assert_allclose(ours, expected, rtol=2**-10, atol=1e-3, strict=True)


@pytest.mark.parametrize(
    ("message", "changes"),
    [
        ("bits=2 is not supported", {"bits": 2}),
        ("block_size=8 is not a multiple of 16", {"block_size": 8}),
        (r"input 1 is U8 \[24,2,16\], but must have 25 x 32 values", {"N": 25}),
        ("K and N must be positive", {"K": 0}),
        (r"rows of 60 floats, not F32 \[3,64\]", {"K": 60}),
    ],
)
def test_n_bits_names_what_is_wrong(context, message, changes):
    m = Model()
    with pytest.raises(LibraryError, match=message):
        Graph(context, m.bytes(n_bits(m, m.input(m.noise(3, 64)), 64, **changes)))


@pytest.mark.parametrize(
    ("message", "more"),
    [("not packed in uint8", [np.ones(2, "f4")]), ("g_idx", [None, np.zeros(16, "i4")])],
)
def test_n_bits_refuses_its_old_inputs(context, message, more):
    m = Model()
    operands = m.input(m.noise(1, 16)), np.zeros((2, 1, 8), "u1"), m.noise(2), *more
    y = m.MatMulNBits(*operands, K=16, N=2, block_size=16, **MICROSOFT)
    with pytest.raises(LibraryError, match=message):
        Graph(context, m.bytes(y))

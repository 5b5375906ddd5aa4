"""Attention, rotary embeddings and RMS normalisation as exporters spell them out, and near misses.

Each gives the values of the format's own runtime, and becomes one function or does not."""

import numpy as np
import pytest

import tflite_models
from benchmarks.library import Graph
from onnx_models import Model, assert_close, reference, summarize

BATCH, HEADS, SIZE = 2, 4, 8
LOWEST = np.finfo(np.float32).min
SWAP = [0, 1, 3, 2]


class Layer:
    """The operands of one layer. Queries, keys and values are [batch, length, heads, size]."""

    def __init__(self, queries, keys, key_heads=HEADS):
        self.m = m = Model()
        self.queries, self.keys = queries, keys
        self.q = m.input(m.noise(BATCH, queries, HEADS, SIZE))
        self.k, self.v = (m.input(m.noise(BATCH, keys, key_heads, SIZE)) for _ in range(2))
        self.seen = m.random.random((BATCH, 1, queries, keys)) < 0.7
        self.seen[0, 0, 0] = False  # a query that sees nothing

    def by_head(self, tensor):
        return self.m.Transpose(tensor, perm=[0, 2, 1, 3])

    def bias(self, hidden=LOWEST):
        return self.m.input(np.where(self.seen, 0, hidden).astype(np.float32))

    def scores(self):
        return self.m.MatMul(self.by_head(self.q), self.m.Transpose(self.k, perm=[0, 2, 3, 1]))

    def mix(self, weights, values=None):
        mixed = self.m.MatMul(weights, values or self.by_head(self.v))
        return self.m.Reshape(self.by_head(mixed), [0, 0, -1])

    def finish(self, scores, values=None):
        return self.mix(self.m.Softmax(scores, axis=-1), values)

    def repeated(self, tensor, axis=2):
        spread = self.m.Expand(self.m.Unsqueeze(self.by_head(tensor), [axis]), [1, 2, 2, 1, 1])
        return self.m.Reshape(spread, [BATCH, HEADS, -1, SIZE])

    def merged_transpose(self, keys):
        merged = self.m.Transpose(self.m.Reshape(keys, [-1, self.keys, SIZE]), perm=[0, 2, 1])
        return self.m.Reshape(merged, [BATCH, HEADS, SIZE, self.keys])


def sdpa(m, x, keys, values=None, replacement=0.0):
    scores = m.MatMul(m.Mul(x.by_head(x.q), 0.6), m.Mul(x.merged_transpose(keys), 0.6))
    weights = m.Softmax(m.Add(scores, x.bias(-np.inf)), axis=-1)
    return x.mix(m.Where(m.IsNaN(weights), replacement, weights), values)


def grouped(m, x, key_axis=2, value_axis=2):
    keys = m.Transpose(x.repeated(x.k, key_axis), perm=SWAP)
    scores = m.Add(m.Mul(m.MatMul(x.by_head(x.q), keys), 0.3), x.bias())
    return x.finish(scores, x.repeated(x.v, value_axis))


def without_heads(m, x, queries):
    keys, values = (m.Reshape(each, [BATCH, x.keys, -1]) for each in (x.k, x.v))
    scores = m.Div(m.MatMul(queries, m.Transpose(keys, perm=[0, 2, 1])), 4.0)
    return m.MatMul(m.Softmax(m.Add(scores, m.input(m.noise(BATCH, 1, x.keys))), axis=2), values)


def read_twice(m, x):
    weights = m.Softmax(x.scores(), axis=-1)
    return m.Add(x.mix(weights), m.ReduceMax(weights, keepdims=0))


FOUND = {
    "ViT": lambda m, x: x.finish(m.Mul(0.3, x.scores())),
    "BERT": lambda m, x: x.finish(m.Add(m.Div(x.scores(), 2.5), x.bias())),
    "FusedMatMul": lambda m, x: x.finish(
        m.FusedMatMul(x.by_head(x.q), x.by_head(x.k), alpha=0.3, transB=1, domain="com.microsoft")
    ),
    "bias first": lambda m, x: x.finish(m.Add(m.noise(HEADS, 1, x.keys), x.scores())),
    "minus infinity": lambda m, x: x.finish(m.Add(x.scores(), x.bias(-np.inf))),
    "masked_fill": lambda m, x: x.finish(m.Where(m.input(~x.seen), LOWEST, x.scores())),
    "GPT-2": lambda m, x: x.finish(
        m.Add(m.Where(m.input(x.seen), x.scores(), -20.0), m.input(m.noise(x.keys)))
    ),
    "softcap": lambda m, x: x.finish(m.Add(m.Mul(m.Tanh(m.Div(x.scores(), 3.0)), 3.0), x.bias())),
    "sdpa": lambda m, x: sdpa(m, x, x.by_head(x.k)),
    "grouped": grouped,
    "grouped sdpa": lambda m, x: sdpa(m, x, x.repeated(x.k), x.repeated(x.v)),
    "no heads": lambda m, x: without_heads(m, x, m.Reshape(x.q, [BATCH, x.queries, -1])),
    "learnt queries": lambda m, x: without_heads(m, x, m.noise(1, x.queries, HEADS * SIZE)),
}
MISSED = {
    "grouped, but tiled": lambda m, x: grouped(m, x, 1, 1),
    "grouped keys and tiled values": lambda m, x: grouped(m, x, 2, 1),
    "softmax of another axis": lambda m, x: x.mix(m.Softmax(x.scores(), axis=2)),
    "log softmax": lambda m, x: x.mix(m.LogSoftmax(x.scores(), axis=-1)),
    "weights that are read twice": read_twice,
    "scale after the bias": lambda m, x: x.finish(m.Mul(m.Add(x.scores(), m.noise(x.keys)), 0.5)),
    "scale of zero": lambda m, x: x.finish(m.Mul(x.scores(), 0.0)),
    "scale for each head": lambda m, x: x.finish(m.Mul(x.scores(), m.noise(HEADS, 1, 1))),
    "scores as the divisor": lambda m, x: x.finish(m.Div(1e-3, x.scores())),
    "masked with zero": lambda m, x: x.finish(m.Where(m.input(x.seen), x.scores(), 0.0)),
    "negative cap": lambda m, x: x.finish(m.Mul(m.Tanh(x.scores()), -2.0)),
    "NaN becomes one": lambda m, x: sdpa(m, x, x.by_head(x.k), replacement=1.0),
    "bias that adds an axis": lambda m, x: m.MatMul(
        m.Softmax(m.Add(x.scores(), m.noise(3, 1, 1, 1, 1)), axis=-1), x.by_head(x.v)
    ),
}


def check(context, m, *outputs):
    contents = m.bytes(*outputs)
    graph = Graph(context, contents)
    for ours, expected in zip(graph(*m.feeds), reference(contents)(*m.feeds), strict=True):
        np.testing.assert_array_equal(np.isnan(ours), np.isnan(expected))
        assert_close([np.nan_to_num(ours)], [np.nan_to_num(expected)])
    return graph


def count_functions(context, m, output):
    """A last function gives the output memory of its own, so that no copy is counted."""
    return summarize(check(context, m, m.Neg(output))).functions - 1


@pytest.mark.parametrize(("queries", "keys"), [(2, 70), (17, 17)])
@pytest.mark.parametrize("name", FOUND | MISSED)
def test_attention(context, name, queries, keys):
    layer = Layer(queries, keys, 2 if "grouped" in name else HEADS)
    output = (FOUND | MISSED)[name](layer.m, layer)
    count = count_functions(context, layer.m, output)
    assert count == 1 if name in FOUND else count >= 3


def test_a_decoder_follows_its_lengths(context):
    m = Model()
    shapes = [[1, HEADS, "new", SIZE], [1, 2, "new", SIZE], [1, 2, "past", SIZE], ["new", "all"]]
    q, new, past, bias = (
        m.input(m.noise(*(1 if isinstance(size, str) else size for size in shape)), shape)
        for shape in shapes
    )
    present = m.Concat(past, new, axis=2)
    spread = m.Reshape(m.Expand(m.Unsqueeze(present, [2]), [1, 1, 2, 1, 1]), [1, HEADS, -1, SIZE])
    weights = m.Softmax(m.Add(m.MatMul(q, m.Transpose(spread, perm=SWAP)), bias), axis=-1)
    contents = m.bytes(m.Transpose(m.MatMul(weights, spread), perm=[0, 2, 1, 3]), present)
    graph, expected = Graph(context, contents), reference(contents)
    for count, before in [(1, 0), (20, 0), (1, 20), (3, 300), (1, 1), (0, 4)]:
        feeds = [m.noise(1, HEADS, count, SIZE), m.noise(1, 2, count, SIZE)]
        feeds += [m.noise(1, 2, before, SIZE), m.noise(count, before + count)]
        assert_close(graph(*feeds), expected(*feeds))
        assert summarize(graph).functions == 2


def test_no_keys_give_zeros(context):
    m = Model()
    q, k, v = (m.input(m.noise(1, HEADS, length, SIZE)) for length in (3, 0, 0))
    weights = m.Softmax(m.MatMul(q, m.Transpose(k, perm=SWAP)), axis=-1)
    (result,) = Graph(context, m.bytes(m.MatMul(weights, v)))(*m.feeds)
    np.testing.assert_array_equal(result, np.zeros((1, HEADS, 3, SIZE)))


@pytest.mark.parametrize("beta", [1.0, 0.5])
def test_attention_of_tflite(context, beta):
    m = tflite_models.Model()
    q, k, v = (m.image(BATCH, HEADS, 15, SIZE) for _ in range(3))
    scores = m("BATCH_MATMUL", m("MUL", q, 0.3, options="Mul"), k, options="BatchMatMul", adjY=True)
    if beta == 1:
        scores = m("ADD", scores, m.image(BATCH, 1, 1, 15), options="Add")
    weights = m("SOFTMAX", scores, options="Softmax", beta=beta)
    contents = m.bytes(m("BATCH_MATMUL", weights, v, options="BatchMatMul"))
    graph = Graph(context, contents)
    assert_close(graph(*m.feeds), tflite_models.reference(contents, *m.feeds))
    assert summarize(graph).functions == 1


def halves(m, x, middle=SIZE // 2, axis=-1):
    return m.Slice(x, [0], [middle], [axis]), m.Slice(x, [middle], [2**62], [axis])


def quarter_turn(m, first, second, axis=-1):
    return m.Concat(m.Neg(second), first, axis=axis)


TURNS = {
    "slices": (True, lambda m, x: quarter_turn(m, *halves(m, x))),
    "slices from the end": (True, lambda m, x: quarter_turn(m, *halves(m, x, -SIZE // 2, 3))),
    "split": (True, lambda m, x: quarter_turn(m, *m.Split(x, axis=3, num_outputs=2, outputs=2))),
    "halves in order": (False, lambda m, x: quarter_turn(m, *halves(m, x)[::-1])),
    "uneven halves": (False, lambda m, x: quarter_turn(m, *halves(m, x, 3))),
    "halves of another axis": (False, lambda m, x: quarter_turn(m, *halves(m, x, axis=2), axis=2)),
    "another tensor's": (False, lambda m, x: quarter_turn(m, *halves(m, m.Relu(x)))),
    "no negation": (False, lambda m, x: m.Concat(m.Abs(halves(m, x)[1]), halves(m, x)[0], axis=3)),
    "every other value": (
        False,
        lambda m, x: quarter_turn(m, m.Slice(x, [0], [SIZE], [3], [2]), halves(m, x)[1]),
    ),
}


@pytest.mark.parametrize("is_swapped", [False, True])
@pytest.mark.parametrize("name", TURNS)
def test_rotary_embedding(context, name, is_swapped):
    m, (is_found, turn) = Model(), TURNS[name]
    x = m.input(m.noise(BATCH, HEADS, SIZE, SIZE))
    cosines, sines = (m.input(m.noise(BATCH, 1, SIZE, SIZE)) for _ in range(2))
    order = slice(None, None, -1 if is_swapped else 1)
    terms = [m.Mul(*[x, cosines][order]), m.Mul(*[turn(m, x), sines][order])]
    assert (count_functions(context, m, m.Add(*terms[order])) == 1) == is_found


FACTORS = {
    "one over the root": (True, lambda m, v: m.Div(1.0, m.Sqrt(v))),
    "reciprocal": (True, lambda m, v: m.Reciprocal(m.Sqrt(v))),
    "two over the root": (False, lambda m, v: m.Div(2.0, m.Sqrt(v))),
    "no root": (False, lambda m, v: m.Reciprocal(v)),
    "the root itself": (False, lambda m, v: m.Sqrt(v)),
}


@pytest.mark.parametrize("name", FACTORS)
def test_rms_normalization(context, name):
    m, (is_found, factor) = Model(), FACTORS[name]
    x = m.input(m.noise(BATCH, 5, SIZE))
    normalized = m.Mul(x, factor(m, m.Add(m.ReduceMean(m.Pow(x, 2.0), [-1]), 0.01)))
    assert (count_functions(context, m, m.Mul(m.noise(SIZE), normalized)) == 1) == is_found


def encoder_layer(x):
    """With the projections that make a graph convert it, and a sequence that is all padding."""
    m, width = x.m, HEADS * SIZE
    x.q, x.k, x.v = (
        m.Reshape(
            m.MatMul(m.Reshape(each, [0, 0, -1]), m.noise(width, width, scale=0.1)),
            [0, 0, HEADS, SIZE],
        )
        for each in (x.q, x.k, x.v)
    )
    x.seen[0] = False
    return m.MatMul(FOUND["BERT"](m, x), m.noise(width, width))


@pytest.mark.parametrize(("precision", "tolerance"), [("F16", 5e-3), ("QASYMM8", 5e-2)])
def test_other_precisions_keep_a_mask_of_the_lowest_float(native, tmp_path, precision, tolerance):
    layer = Layer(17, 17)
    contents = layer.m.bytes(encoder_layer(layer))
    (tmp_path / "model.onnx").write_bytes(contents)
    flags = [f"--type={precision}", f"--output={tmp_path}/out", "--verbose=2"]
    for index, feed in enumerate(layer.m.feeds):
        np.save(tmp_path / f"{index}.npy", feed)
        flags.append(f"--input={tmp_path}/{index}.npy")
    process = native("arm-compute", "run", tmp_path / "model.onnx", *flags)
    (expected,) = reference(contents)(*layer.m.feeds)
    (ours,) = map(np.load, tmp_path.glob("out/*.npy"))
    np.testing.assert_allclose(ours, expected, rtol=0, atol=tolerance * np.abs(expected).max())
    lines = [
        line for line in (process.stdout + process.stderr).splitlines() if ",attention," in line
    ]
    assert lines[-1].startswith("ac_verbose,run")
    assert ("queries F16" in lines[-1]) == (precision == "F16")

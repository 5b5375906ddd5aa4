"""The operators that onnxruntime's transformer optimiser writes, against onnxruntime."""

import itertools

import numpy as np
import pytest
from onnx import helper

from benchmarks.library import Graph, LibraryError
from onnx_models import Model, assert_close, reference

MICROSOFT = {"domain": "com.microsoft"}
BATCH, TOKENS, WIDTH = 2, 5, 19


def serialized(m, *outputs):
    proto = m.proto(*outputs)
    proto.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return proto.SerializeToString()


def check(context, m, *outputs):
    model = serialized(m, *outputs)
    assert_close(Graph(context, model)(*m.feeds), reference(model)(*m.feeds))


@pytest.mark.parametrize(
    ("operator", "has_bias", "attributes"),
    [
        ("Gelu", False, {}),
        ("BiasGelu", True, {}),
        ("FastGelu", False, {}),
        ("FastGelu", True, {}),
        ("QuickGelu", False, {}),
        ("QuickGelu", False, {"alpha": 1.0}),
    ],
)
def test_gelus(context, operator, has_bias, attributes):
    m = Model(17)
    x = m.MatMul(m.input(m.noise(BATCH, TOKENS, 7)), m.noise(7, WIDTH, scale=0.3))
    bias = [m.noise(WIDTH)] * has_bias
    check(context, m, getattr(m, operator)(x, *bias, **attributes, **MICROSOFT))


@pytest.mark.parametrize("skip", [(BATCH, TOKENS, WIDTH), (1, TOKENS, WIDTH), (TOKENS, WIDTH)])
@pytest.mark.parametrize(
    ("operator", "vectors"),
    [
        *(("SkipLayerNormalization", count) for count in (1, 2, 3)),
        *(("SkipSimplifiedLayerNormalization", count) for count in (1, 2)),
    ],
)
def test_skip_normalizations(context, operator, vectors, skip):
    m = Model(17)
    operands = [m.input(m.noise(BATCH, TOKENS, WIDTH)), m.input(m.noise(*skip))]
    operands += [m.noise(WIDTH) for _ in range(vectors)]
    y, _, _, total = getattr(m, operator)(*operands, outputs=4, epsilon=0.1, **MICROSOFT)
    m.nodes[-1].output[1:3] = ["", ""]
    check(context, m, y, total)


@pytest.mark.parametrize("axis", [-1, 1])
def test_simplified_normalization(context, axis):
    m, shape = Model(17), (BATCH, TOKENS, WIDTH)
    x, scale = m.input(m.noise(*shape)), m.noise(*shape[axis:])
    check(context, m, *m.SimplifiedLayerNormalization(x, scale, outputs=2, axis=axis, epsilon=0.1))


def embedding(m, tokens, has_segments=False, has_mask=False, has_positions=False):
    def ids(limit):
        return m.input(m.random.integers(0, limit, (BATCH, tokens), np.int32))

    mask = (np.arange(tokens) < [[tokens], [2]]).astype(np.int32)
    return m.EmbedLayerNormalization(
        ids(30),
        ids(2) if has_segments else None,
        m.noise(30, WIDTH),
        m.noise(8, WIDTH),
        m.noise(2, WIDTH) if has_segments else None,
        m.noise(WIDTH),
        m.noise(WIDTH),
        m.input(mask) if has_mask else None,
        ids(8) if has_positions else None,
        outputs=3,
        **MICROSOFT,
    )


@pytest.mark.parametrize("options", list(itertools.product([False, True], repeat=3)))
def test_embedding(context, options):
    m = Model(17)
    check(context, m, *embedding(m, TOKENS, *options))


def test_more_tokens_than_positions_are_refused(context):
    m = Model(17)
    with pytest.raises(LibraryError, match="9 tokens are more than the 8 positions"):
        Graph(context, serialized(m, *embedding(m, 9)))


@pytest.mark.parametrize("flags", list(itertools.product([0, 1], repeat=4)))
def test_fused_matmul(context, flags):
    def factor(rows, columns, transposes, transposes_batch):
        rows, columns = (columns, rows) if transposes else (rows, columns)
        return m.input(m.noise(*((rows, 2, 3) if transposes_batch else (2, 3, rows)), columns))

    m = Model(17)
    names = dict(zip(("transA", "transBatchA", "transB", "transBatchB"), flags, strict=True))
    a, b = factor(4, 7, *flags[:2]), factor(7, 5, *flags[2:])
    check(context, m, m.FusedMatMul(a, b, alpha=0.5, **names, **MICROSOFT))

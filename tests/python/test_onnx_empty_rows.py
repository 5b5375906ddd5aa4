"""Queries that may see no key, and sequences without a step, against onnxruntime."""

import numpy as np
import pytest

from benchmarks.library import Graph
from onnx_models import Model, assert_close, reference


def check(context, m, outputs):
    contents = m.bytes(*outputs)
    ours = Graph(context, contents)(*m.feeds)
    assert_close(ours, reference(contents)(*m.feeds))
    return ours


@pytest.mark.parametrize("is_boolean", [True, False])
@pytest.mark.parametrize("is_causal", [0, 1])
@pytest.mark.parametrize(("queries", "past"), [(3, 0), (20, 0), (5, 2), (9, 70)])
def test_a_query_that_sees_no_key_gives_zeros(context, is_boolean, is_causal, queries, past):
    m = Model(23)
    visible = m.random.random((2, 1, queries, past + queries)) < 0.7
    visible[0, 0, 1] = False
    visible[1, 0, 0, : past + 1] = False  # all that causality leaves to the first query
    mask = visible if is_boolean else np.where(visible, m.noise(*visible.shape), -np.inf)
    operands = [m.noise(2, 4, queries, 8), m.noise(2, 2, queries, 8), m.noise(2, 2, queries, 8)]
    operands += [mask, *(m.noise(2, 2, past, 8) for _ in range(2 * bool(past)))]
    outputs = m.Attention(*map(m.input, operands), is_causal=is_causal, outputs=3)
    result = check(context, m, outputs if past else outputs[:1])[0]
    assert not result[0, :, 1].any()
    assert not is_causal or not result[1, :, 0].any()


def test_attention_keeps_a_nan(context):
    m = Model(23)
    queries = m.noise(1, 1, 2, 4)
    queries[0, 0, 0, 0] = np.nan
    others = m.noise(1, 1, 3, 4), m.noise(1, 1, 3, 4), np.ones((2, 3), bool)
    contents = m.bytes(m.Attention(m.input(queries), *others))
    (result,) = Graph(context, contents)(*m.feeds)
    np.testing.assert_array_equal(np.isnan(result[0, 0]), [[True] * 4, [False] * 4])


def recurrent(m, name, direction, src, lengths, turn=lambda state: state, **attributes):
    gates, count = {"RNN": 1, "GRU": 3, "LSTM": 4}[name], 1 + (direction == "bidirectional")
    weights = m.noise(count, 5 * gates, 2), m.noise(count, 5 * gates, 5), m.noise(count, 10 * gates)
    states = [turn(m.noise(count, 3, 5)) for _ in range(1 + (name == "LSTM"))]
    operands = m.input(src), *weights, lengths, m.input(states[0]), *states[1:]
    return getattr(m, name)(
        *operands, hidden_size=5, direction=direction, outputs=1 + len(states), **attributes
    )


@pytest.mark.parametrize("name", ["RNN", "GRU", "LSTM"])
@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize("lengths", [[0, 4, 2], [0, 0, 0]])
def test_an_empty_sequence_ends_in_zeros(context, name, direction, lengths):
    src, lengths = Model(seed=1).noise(4, 3, 2), np.array(lengths, np.int32)
    m = Model(14)
    expected = check(context, m, recurrent(m, name, direction, src, m.input(lengths)))

    def turn(values):
        return np.ascontiguousarray(np.moveaxis(values, -2, 0))

    m = Model(14)  # onnxruntime has no layout with the batch first
    contents = m.bytes(*recurrent(m, name, direction, turn(src), lengths, turn, layout=1))
    assert_close(Graph(context, contents)(*m.feeds), map(turn, expected))


@pytest.mark.parametrize("name", ["RNN", "GRU", "LSTM"])
def test_no_steps_at_all_end_in_zeros(context, name):
    m = Model(14)
    contents = m.bytes(*recurrent(m, name, "bidirectional", m.noise(0, 3, 2), None))
    for state in Graph(context, contents)(*m.feeds)[1:]:
        np.testing.assert_array_equal(state, np.zeros((2, 3, 5), np.float32), strict=True)

"""Random operators: their distributions, and what a graph's runs have in common."""

import math

import numpy as np
import pytest
from onnx import TensorProto

from benchmarks.library import Graph, Handle, LibraryError, call
from onnx_models import Model

COUNT = 40_000
# Five standard deviations of the mean of so many values whose own deviation is 1.
SPREAD = 5 / math.sqrt(COUNT)


def greatest_gap(samples, distribution):
    """Kolmogorov's distance, which for true samples is over 2 / sqrt(n) once in 1,500 times."""
    expected = np.vectorize(distribution)(np.sort(samples, axis=None))
    return np.abs(expected - (np.arange(samples.size) + 0.5) / samples.size).max()


def test_noise_has_its_distribution_and_nodes_are_independent(context):
    m = Model(17)
    x = m.input(m.noise(2, 5, 4, COUNT // 40))
    outputs = (
        m.RandomUniform(shape=[COUNT], low=-1.0, high=3.0),
        m.RandomUniformLike(x),
        m.RandomNormal(shape=[COUNT], mean=2.0, scale=0.5),
        m.RandomNormalLike(x),
    )
    graph = Graph(context, m.bytes(*outputs))
    wide, uniform, narrow, normal = first = graph(*m.feeds)
    assert uniform.shape == normal.shape == m.feeds[0].shape
    for samples in ((wide + 1) / 4, uniform):
        assert greatest_gap(samples, float) < 2 / math.sqrt(COUNT)
    for samples in ((narrow - 2) * 2, normal):
        assert greatest_gap(samples, lambda x: math.erfc(-x / 2**0.5) / 2) < 2 / math.sqrt(COUNT)
    correlations = np.corrcoef([each.ravel() for each in first + graph(*m.feeds)])
    assert np.abs(correlations - np.eye(8)).max() < SPREAD


def seeded(seed):
    m = Model(17)
    return m.bytes(m.RandomUniformLike(m.input(m.noise(1), ["n"]), seed=seed))


def test_runs_differ_and_their_sequence_repeats_whatever_the_sizes(context):
    def runs(graph, *sizes):
        return [graph(np.zeros(size, np.float32))[0][:8].tolist() for size in sizes]

    graph = Graph(context, seeded(1.0))
    first = runs(graph, 8, 8, 8, 8)
    assert len({value for run in first for value in run}) == 32
    assert runs(Graph(context, seeded(1.0)), 9, 20, 9, 8) == first
    assert runs(Graph(context, seeded(2.0)), 8) != first[:1]

    clone = Graph.__new__(Graph)
    Handle.__init__(clone, "graph", "ac_graph_clone", graph)
    call("ac_graph_reset_state", graph)
    for expected in first:
        assert runs(graph, 8) == runs(clone, 8) == [expected]


def test_noise_in_a_branch_counts_the_runs_that_skip_it(context):
    m = Model(17)
    condition = m.input(np.array(True))
    taken = m.subgraph(lambda: m.RandomUniform(shape=[8], seed=1.0))
    other = m.subgraph(lambda: m.Identity(np.zeros(8, np.float32)))
    graph = Graph(context, m.bytes(m.If(condition, then_branch=taken, else_branch=other)))
    plain = Graph(context, seeded(1.0))
    for is_taken in (True, False, True):
        expected = plain(np.zeros(8, np.float32))[0] * is_taken
        np.testing.assert_array_equal(graph(np.array(is_taken))[0], expected)


def test_a_scale_of_zero_and_other_types(context):
    m = Model(17)
    still = m.RandomNormal(shape=[3], mean=2.0, scale=0.0)
    half = m.RandomUniformLike(np.zeros((2, 3), np.int64), dtype=TensorProto.FLOAT16)
    still, half, scalar = Graph(context, m.bytes(still, half, m.RandomNormalLike(0.0)))()
    assert still.tolist() == [2, 2, 2]
    assert (half.dtype, half.shape, scalar.shape) == (np.float16, (2, 3), ())


def test_bernoulli(context):
    m, chances = Model(17), np.float32([0, 0.1, 0.7, 1])
    x = m.input(np.tile(chances, (COUNT, 1)))
    (draws,) = Graph(context, m.bytes(m.Bernoulli(x, dtype=TensorProto.BOOL)))(*m.feeds)
    assert draws.dtype == bool
    assert (np.abs(draws.mean(0) - chances) <= SPREAD * np.sqrt(chances * (1 - chances))).all()


def test_multinomial(context):
    m, chances = Model(17), np.float32([[0, 0.2, 0.5, 0.3, 0], [0.6, 0, 0, 0.1, 0.3]])
    with np.errstate(divide="ignore"):
        x = m.input(np.log(chances) + 3)
    (draws,) = Graph(context, m.bytes(m.Multinomial(x, sample_size=COUNT)))(*m.feeds)
    assert (draws.dtype, draws.shape) == (np.int32, (2, COUNT))
    shares = np.array([np.bincount(row, minlength=5) / COUNT for row in draws])
    assert (np.abs(shares - chances) <= SPREAD * np.sqrt(chances * (1 - chances))).all()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda m: m.RandomNormal(), "shape is missing"),
        (lambda m: m.RandomNormalLike(), "it has 0 inputs"),
        (lambda m: m.RandomUniformLike([1, 2]), "dtype is S64"),
        (lambda m: m.RandomUniform(shape=[1 << 20, 1 << 20]), "more than 2"),
        (lambda m: m.Multinomial([1.0, 2.0]), "cannot be drawn"),
    ],
)
def test_bad_parameters_are_named(context, build, message):
    m = Model(17)
    model = m.bytes(build(m))
    with pytest.raises(LibraryError, match=message):
        Graph(context, model)

"""Three ways to run a decoder step by step. A step takes token ids, and gives the last logits."""

import ctypes as c
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.library import Array, Context, Graph, call, read

TEXT = (
    "the old keeper of the light climbed the stairs each night and wrote down the wind and the "
    "ships that passed by the rocks until one morning a small boat came in with a letter from his "
    "daughter who had moved to the city many years ago and now asked him to come and live with her"
)


def token_ids(model: Path, count: int) -> list[int]:
    """Of plain English, by the vocabulary beside the model."""
    vocabulary = model.with_name("vocabulary.txt").read_text().splitlines()
    ids = [vocabulary.index(f"%20{word}") for word in TEXT.split()]
    return [ids[index % len(ids)] for index in range(count)]


class Plain:
    """Passes each step's keys and values to the next, as inputs after ids, mask and positions."""

    def __init__(self, run: Callable[..., list[Array]], empty: list[Array]) -> None:
        self.run, self.past = run, empty

    def truncate(self, length: int) -> None:
        self.past = [tensor[:, :, :length].copy() for tensor in self.past]

    def __call__(self, ids: Sequence[int]) -> Array:
        positions = np.arange(len(ids))[None] + self.past[0].shape[2]
        mask = np.ones((1, positions[0, -1] + 1), np.int64)
        logits, *self.past = self.run(np.array([ids]), mask, positions, *self.past)
        return np.array(logits[0, -1])


def session_function(session: Any) -> Callable[..., list[Array]]:
    names = [end.name for end in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))


def in_onnxruntime(session: Any) -> Plain:
    shapes = [end.shape for end in session.get_inputs()[3:]]
    empty = [np.zeros((1, heads, 0, size), np.float32) for _, heads, _, size in shapes]
    return Plain(session_function(session), empty)


class Stateful:
    """Leaves the keys and values in the graph's caches."""

    def __init__(self, context: Context, model: Path, capacity: int) -> None:
        self.graph = Graph(context, model)
        self.logits = self.graph.ends("output")[0]
        call("ac_decoder_add_caches", self.graph, c.c_int64(capacity))

    def truncate(self, length: int) -> None:
        call("ac_graph_truncate_state", self.graph, c.c_int64(length))

    def __call__(self, ids: Sequence[int]) -> Array:
        call("ac_decoder_feed", self.graph, (c.c_int64 * len(ids))(*ids), c.c_int64(len(ids)))
        self.graph.run()
        return np.array(read(self.logits)[0, -1])


def distance(results: Sequence[Array], exact: Sequence[Array]) -> float:
    """The root mean square of the differences, over the deviation of the exact values.

    Each row's mean is taken off first. It wanders with rounding, and a softmax does not see it.
    """
    ours, wanted = (
        np.concatenate([(x - x.mean(axis=-1, keepdims=True)).ravel() for x in each])
        for each in (results, exact)
    )
    return float(np.sqrt(np.mean((ours - wanted) ** 2)) / wanted.std())

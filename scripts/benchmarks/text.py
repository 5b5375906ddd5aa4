"""Shapes that change at every call, and state, against onnxruntime on one thread."""

import ctypes as c
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import decoders, models, text_models
from benchmarks.common import Options, Report, Target, machine
from benchmarks.decoders import Plain, Stateful, session_function
from benchmarks.engines import onnxruntime_session
from benchmarks.library import Allocator, Array, Context, Graph, LibraryError

SMOL = "SmolLM2-135M-Instruct"
PROMPT, TOKENS = 64, 32
SHORT, LONG = 32, 1024
# Rounding to int8 turns a last bit into a whole step, so two right engines differ by about as much
# as either does from F32. Each is therefore compared with F32, and ours may be this much further.
QUANTIZED_MARGIN = 1.1


class MismatchError(Exception):
    """How our outputs are wrong."""


@dataclass
class Side:
    """Calls that are timed one by one, after a `start` that is not."""

    calls: list[Callable[[], Any]]
    start: Callable[[], object] = lambda: None
    results: list[Any] = field(default_factory=list)
    ms: list[float] = field(default_factory=list)

    def take_turn(self) -> "Side":
        self.start()
        self.results, self.ms = [], self.ms or [math.inf] * len(self.calls)
        for index, call in enumerate(self.calls):
            begin = time.perf_counter()
            self.results.append(call())
            self.ms[index] = min(self.ms[index], (time.perf_counter() - begin) * 1e3)
        return self

    def mean_ms(self, calls: slice = slice(None)) -> float:
        return float(np.mean(self.ms[calls]))


def first_outputs(run: Callable[..., list[Array]], feeds: Sequence[Sequence[Array]]) -> Side:
    return Side([partial(lambda feed: run(*feed)[0], feed) for feed in feeds])


def decoding(decoder: Plain | Stateful, ids: list[int], kept: int = 0) -> Side:
    """The ids after those kept: a prompt if none is, and then one at a time."""
    steps = [[token] for token in ids[kept:]]
    if not kept:
        steps[:PROMPT] = [ids[:PROMPT]]
    return Side([partial(decoder, step) for step in steps], partial(decoder.truncate, kept))


def prefilled(decoder: Plain | Stateful, ids: list[int], length: int) -> Side:
    for start in range(0, length, 2 * PROMPT):
        decoder(ids[start : min(start + 2 * PROMPT, length)])
    return decoding(decoder, ids[: length + TOKENS // 2], length)


def reference(model: Path | bytes) -> Callable[..., list[Array]]:
    return session_function(onnxruntime_session(model, 1))


def reference_decoder(model: Path) -> Plain:
    return decoders.in_onnxruntime(onnxruntime_session(model, 1))


def checked(ours: Side, theirs: Side, exact: Side | None = None) -> str:
    """The error's cell. A quantised model comes with the results of its F32 twin."""
    if exact:
        own, other = (decoders.distance(side.results, exact.results) for side in (ours, theirs))
        if not own <= QUANTIZED_MARGIN * other:
            raise MismatchError(f"it is {own:.3f} from F32, and onnxruntime {other:.3f}")
        return f"{own:.3f} ({other:.3f})"
    error = np.max(list(map(models.error, ours.results, theirs.results)))
    if not error <= models.FLOAT_TOLERANCE:
        raise MismatchError(f"the outputs differ by {error:.1e}")
    return f"{error:.0e}"


def counting_context(count: Callable[[], object]) -> Context:
    libc = c.CDLL(None)
    libc.memalign.restype = c.c_void_p

    def allocate(_user: int, size: int, alignment: int) -> int:
        count()
        return int(libc.memalign(c.c_size_t(alignment), c.c_size_t(size)))

    def release(_user: int, memory: int) -> None:
        libc.free(c.c_void_p(memory))

    return Context(allocator=Allocator(Allocator.ALLOCATE(allocate), Allocator.RELEASE(release)))


@dataclass
class Section:
    options: Options
    report: Report
    notes: list[str] = field(default_factory=list)

    def race(self, *sides: Side, rounds: int = 4) -> None:
        for _ in range(self.options.rounds or rounds):
            for side in sides:
                side.take_turn()

    def row(self, title: str, goal: float, ours: float, theirs: float, error: str) -> None:
        self.report.row(title, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}x", error)
        self.report.speed_target(f"{title}, against onnxruntime", [theirs / ours], goal)

    def limit(self, measure: str, most: float, value: float, form: str) -> None:
        goal = f"{form.format(most)} at most" if most else "0"
        self.report.targets.append(Target(measure, goal, form.format(value), value > most))

    def smol(self, suffix: str = "") -> Path:
        return text_models.exported(self.options, f"{SMOL}/model{suffix}.onnx")

    def minilm(self, title: str, is_int8: bool) -> None:
        random = np.random.default_rng(0)
        texts = [random.integers(2000, 20000, (1, n)) for n in random.permutation(range(8, 129))]
        feeds = [(ids, np.ones_like(ids), np.zeros_like(ids)) for ids in texts]
        model, twin = (text_models.minilm(self.options, each) for each in (is_int8, False))
        ours = first_outputs(Graph(Context(), model), feeds)
        theirs = first_outputs(reference(model), feeds)
        self.race(ours, theirs)
        exact = first_outputs(reference(twin), feeds).take_turn() if is_int8 else None
        error = checked(ours, theirs, exact)
        self.row(title, 1.0 if is_int8 else 1.1, ours.mean_ms(), theirs.mean_ms(), error)

    def decode(self, suffix: str, has_state: bool) -> tuple[Side, Side, str]:
        model = self.smol(suffix)
        ids = decoders.token_ids(model, PROMPT + TOKENS)
        peer = reference_decoder(model)
        own = (
            Stateful(Context(), model, len(ids))
            if has_state
            else Plain(Graph(Context(), model), peer.past)
        )
        ours, theirs = decoding(own, ids), decoding(peer, ids)
        self.race(ours, theirs, rounds=8 if has_state else 4)
        exact = decoding(reference_decoder(self.smol()), ids).take_turn() if suffix else None
        return ours, theirs, checked(ours, theirs, exact)

    def without_state(self, title: str, suffix: str) -> None:
        ours, theirs, error = self.decode(suffix, has_state=False)
        self.row(title, 1.0, ours.mean_ms(np.s_[1:]), theirs.mean_ms(np.s_[1:]), error)

    def with_state(self, title: str) -> None:
        ours, theirs, error = self.decode("_q4", has_state=True)
        self.row(
            f"{title}, a token", 2.0, ours.mean_ms(np.s_[1:]), theirs.mean_ms(np.s_[1:]), error
        )
        self.row(f"{title}, a prompt of {PROMPT}", 1.8, ours.ms[0], theirs.ms[0], error)

    def long_cache(self, title: str) -> None:
        model = self.smol("_q4")
        ids = decoders.token_ids(model, LONG + TOKENS)
        short, long = (
            prefilled(Stateful(Context(), model, len(ids)), ids, n) for n in (SHORT, LONG)
        )
        theirs = prefilled(reference_decoder(model), ids, LONG)
        self.race(short, long, theirs, rounds=8)
        exact = prefilled(reference_decoder(self.smol()), ids, LONG).take_turn()
        error = checked(long, theirs, exact)
        short_ms, long_ms, their_ms = (side.mean_ms() for side in (short, long, theirs))
        self.report.row(
            title, f"{long_ms:.2f}", f"{their_ms:.2f}", f"{their_ms / long_ms:.2f}x", error
        )
        self.limit(f"{title}, over one at {SHORT}", 1.6, long_ms / short_ms, "{:.2f}x")
        self.notes.append(f"At a length of {SHORT}, our 4-bit token takes {short_ms:.2f} ms.")

    def allocations(self, title: str) -> None:
        model, calls = self.smol("_q4"), list[None]()
        ids = decoders.token_ids(model, LONG)
        context = counting_context(lambda: calls.append(None))
        decoder = Stateful(context, model, len(ids))
        decoder(ids[: SHORT - 2])
        for token in ids[SHORT - 2 : SHORT]:
            decoder([token])
        before = len(calls)
        if not before:
            raise MismatchError("the allocator was never called")
        for token in ids[SHORT:LONG]:
            decoder([token])
        count = len(calls) - before
        self.limit(title, 0, count, "{}")
        self.notes.append(f"The steps from there to {LONG:,} allocate {count} times in all.")

    def encoder(self, title: str) -> None:
        model = text_models.exported(self.options, "whisper-tiny/encoder.onnx")
        feeds = [[np.random.default_rng(0).uniform(-1, 1, (1, 80, 3000)).astype(np.float32)]]
        graph = Graph(Context(), model)
        ours, theirs = first_outputs(graph, feeds), first_outputs(reference(model), feeds)
        self.race(ours, theirs, rounds=10)
        self.row(title, 1.3, ours.mean_ms(), theirs.mean_ms(), checked(ours, theirs))
        arena = graph.summary().arena_bytes / 2**20
        self.limit(f"{title}, its arena", 20, arena, "{:.1f} MiB")
        self.notes.append(f"The encoder's arena takes {arena:.1f} MiB.")

    def tail(self, title: str, classes: int, candidates: int) -> None:
        model = self.options.cache / f"tail{classes}.onnx"
        model.write_bytes(text_models.detector_tail(classes).SerializeToString())
        feeds = [text_models.detections(classes, candidates, seed) for seed in range(20)]
        ours = first_outputs(Graph(Context(), model), feeds)
        theirs = first_outputs(reference(model), feeds)
        self.race(ours, theirs, rounds=8)
        self.row(title, 0.8, ours.mean_ms(), theirs.mean_ms(), checked(ours, theirs))


WORK: dict[str, Callable[[Section, str], None]] = {
    "MiniLM F32, a new length at each call": partial(Section.minilm, is_int8=False),
    "MiniLM int8, a new length at each call": partial(Section.minilm, is_int8=True),
    "SmolLM2 F32 without state, a token": partial(Section.without_state, suffix=""),
    "SmolLM2 int8 without state, a token": partial(Section.without_state, suffix="_int8"),
    "SmolLM2 in 4 bits with state": Section.with_state,
    f"SmolLM2 in 4 bits with state, a token at {LONG:,}": Section.long_cache,
    "SmolLM2 in 4 bits with state, allocations of its steps": Section.allocations,
    "Whisper-tiny's encoder": Section.encoder,
    **{
        f"A tail with an NMS for each of {classes} classes, {candidates} candidates each": partial(
            Section.tail, classes=classes, candidates=candidates
        )
        for candidates in (10, 100)
        for classes in (80, 320)
    },
}


def measure(options: Options, report: Report) -> None:
    if not (titles := list(filter(options.wants, WORK))):
        return
    section = Section(options, report)
    report.paragraph(f"{machine()}; onnxruntime {version('onnxruntime')}.")
    report.table("1 thread, ms", "Ours", "onnxruntime", "Speed", "Error")
    for title in titles:
        try:
            WORK[title](section, title)
        except (LibraryError, MismatchError) as failure:
            report.failures.append(f"{title}: {failure}")
    if section.notes:
        report.paragraph(" ".join(section.notes))

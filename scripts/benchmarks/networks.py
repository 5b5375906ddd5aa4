"""Whole networks, against onnxruntime and the other engines."""

import hashlib
import subprocess
import sys
import time
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from benchmarks import chart, engines, models
from benchmarks.common import Options, Report, machine, race, setup
from benchmarks.engines import PEERS, Runner
from benchmarks.library import Array, LibraryError
from benchmarks.models import Model

OURS, REFERENCE = "Ours", "onnxruntime"
PEER_TOLERANCE = 1e-3  # enough to tell F32 from 16 bits
SETTLING_SECONDS = 0.02  # for the workers of the engine before to stop spinning
GOALS = {
    **{"resnet18": 1.6, "resnet50": 1.2, "mobilenet_v2": 1.15},
    **{"mobilenet_v2_int8": 1.15, "resnet50_int8": 1.0},
}

Times = dict[str, float]


class AbsentError(Exception):
    """Why a peer does not take part."""


def install_peer(name: str) -> None:
    # What they ask for besides is telemetry, PyTorch, or other versions of what we pin.
    flags = ("--no-deps", "--ignore-requires-python", "--only-binary=:all:")
    setup("install_python", *flags, *PEERS[name].packages)


def install_peers(options: Options) -> tuple[list[str], list[str]]:
    """Those that installed, and those that did not."""
    known = {name.lower(): name for name in PEERS}
    wanted = list(known) if options.peers is None else [name.lower() for name in options.peers]
    if unknown := set(wanted) - set(known):
        sys.exit(f"benchmark: no peer is called {min(unknown)}; they are {', '.join(PEERS)}")
    installed, failed = [], []
    for name in map(known.__getitem__, wanted):
        try:
            install_peer(name)
            installed.append(name)
        except subprocess.CalledProcessError:
            failed.append(name)
    return installed, failed


def converted(options: Options, name: str, model: Model) -> Path:
    if model.is_int8 and PEERS[name].without_int8:
        raise AbsentError(PEERS[name].without_int8)
    versions = " ".join(map(version, PEERS[name].packages))
    digest = hashlib.sha256(versions.encode() + model.path.read_bytes()).hexdigest()[:8]
    folder = options.cache / name / f"{model.name}-{digest}"
    if not (folder / "converted").exists() and not (folder / "failed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", engines.__name__, name, str(model.path)]
        with (folder / "log").open("w") as log:
            if subprocess.call(command, cwd=folder, stdout=log, stderr=log):
                (folder / "failed").touch()
    if (folder / "failed").exists():
        print(f"{name} failed: see {folder}/log. To retry, delete that folder.", file=sys.stderr)
        raise AbsentError("it fails to convert or to run the model")
    return folder / (folder / "converted").read_text()


def error_of(runner: Runner, expected: Array) -> float:
    runner.run()
    return models.error(runner.result(), expected)


class Contest:
    """Runs the engines on one model after another, and remembers who was absent."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.peers, failed = install_peers(options)
        self.absences: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for name in failed:
            self.absences[name, "it does not install here"]["any network"] = None

    def open_peer(self, name: str, model: Model, threads: int, expected: Array) -> Runner:
        runner = PEERS[name].open(converted(self.options, name, model), threads, model.image())
        error = error_of(runner, expected)
        if not model.agrees(error, PEER_TOLERANCE):
            raise AbsentError(f"its output differs from onnxruntime's by {error:.2g}")
        return runner

    def run(self, model: Model, threads: int) -> tuple[Times, float]:
        """Milliseconds by engine, and how far our output is from onnxruntime's."""
        runners = {
            OURS: engines.ours(model.path, threads, model.image()),
            REFERENCE: engines.onnxruntime(model.path, threads, model.image()),
        }
        runners[REFERENCE].run()
        expected = runners[REFERENCE].result()
        error = error_of(runners[OURS], expected)
        for name in self.peers:
            try:
                runners[name] = self.open_peer(name, model, threads, expected)
            except AbsentError as reason:
                self.absences[name, str(reason)][model.title] = None
        times = race(
            [runner.run for runner in runners.values()],
            self.options.rounds or 15,
            before_turn=lambda: time.sleep(SETTLING_SECONDS * (threads > 1)),
        )
        return dict(zip(runners, times, strict=True)), error


def speeds(times: Times) -> tuple[float, float]:
    """Ours against onnxruntime, and against the fastest peer."""
    fastest = min(value for name, value in times.items() if name != OURS)
    return times[REFERENCE] / times[OURS], fastest / times[OURS]


def add_targets(report: Report, results: list[tuple[Model, int, Times]]) -> None:
    for model, threads, times in results:
        if threads == 1 and model.name in GOALS:
            measure = f"{model.title} against onnxruntime, 1 thread"
            report.speed_target(measure, speeds(times)[:1], GOALS[model.name])
    floats = (speeds(times)[0] for model, _, times in results if not model.is_int8)
    report.speed_target("Float networks against onnxruntime, 1 and 2 threads", floats, 1.3, 1.0)
    every = (speeds(times)[1] for _, _, times in results)
    report.speed_target("All networks against the fastest peer on each", every, 1.0)


def measure(options: Options, report: Report) -> None:
    if not (chosen := models.chosen(options)):
        return
    contest = Contest(options)
    names = [OURS, REFERENCE, *contest.peers]
    versions = [f"{REFERENCE} {version(REFERENCE)}"]
    versions += [f"{name} {version(PEERS[name].packages[0])}" for name in contest.peers]
    report.paragraph(f"{machine()}; {', '.join(versions)}.")
    results = []
    for threads in options.threads or [1, 2]:
        corner = f"{threads} thread{'s' * (threads > 1)}, ms"
        report.table(corner, *names, "Against onnxruntime", "Against the fastest", "Error")
        for model in chosen:
            try:
                times, error = contest.run(model, threads)
            except LibraryError as failure:
                report.failures.append(f"{model.title}: {failure}")
                continue
            if not model.agrees(error):
                report.failures.append(f"{model.title}: the outputs differ by {error:.1e}")
                continue
            cells = [f"{times[name]:.2f}" if name in times else "-" for name in names]
            ratios = [f"{ratio:.2f}x" for ratio in speeds(times)]
            report.row(model.title, *cells, *ratios, f"{error:.0e}")
            results.append((model, threads, times))
    for (name, reason), titles in contest.absences.items():
        report.paragraph(f"{name} has no time for {' or '.join(titles)}: {reason}.")
    add_targets(report, results)
    if single := {model.title: times for model, threads, times in results if threads == 1}:
        report.files["networks.svg"] = chart.draw(single, names, REFERENCE)
        report.lines.append("\n![Each engine's speed against onnxruntime's](networks.svg)")

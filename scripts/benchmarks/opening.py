"""From opening a model to its first result, each time in a fresh process."""

import statistics
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks import models
from benchmarks.common import Options, Report, Target, machine
from benchmarks.library import Array
from benchmarks.models import Model

ENGINES = ("ours", "onnxruntime")


def first_result(engine: str, model: Model, threads: int) -> tuple[list[float], Array]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output.npy")
        arguments = map(str, (engine, model.path, threads, output, *model.shape))
        figures = subprocess.check_output(
            [sys.executable, "-m", "benchmarks.first_result", *arguments]
        )
        return [float(figure) for figure in figures.split()], np.load(output)


def share_target(measure: str, shares: list[float], mean: float, most: float) -> Target:
    measured = statistics.geometric_mean(shares)
    return Target(
        f"{measure}, as a share of onnxruntime's",
        f"mean {mean}, none over {most}",
        f"mean {measured:.2f}, most {max(shares):.2f}",
        measured > mean or max(shares) > most,
    )


def measure(options: Options, report: Report) -> None:
    if not (chosen := models.chosen(options)):  # which also reads each file into the page cache
        return
    report.paragraph(f"{machine()}; onnxruntime {version('onnxruntime')}.")
    shares = []
    for threads in options.threads or [1]:
        columns = ("Ours, ms", "onnxruntime", "Share", "Ours, MiB", "onnxruntime", "Share")
        report.table(f"{threads} thread{'s' * (threads > 1)}", *columns)
        for model in chosen:
            turns = [
                [first_result(engine, model, threads) for engine in ENGINES]
                for _ in range(options.rounds or 5)
            ]
            if not model.agrees(error := models.error(*(output for _, output in turns[0]))):
                report.failures.append(f"{model.title}: the first outputs differ by {error:.1e}")
                continue
            ours, theirs = np.min([[figures for figures, _ in turn] for turn in turns], axis=0)
            shares.append(ours / theirs)
            cells = [
                (f"{a:.1f}", f"{b:.1f}", f"{a / b:.2f}") for a, b in zip(ours, theirs, strict=True)
            ]
            report.row(model.title, *cells[0], *cells[1])
    if shares:
        times, sizes = np.transpose(shares).tolist()
        report.targets.append(
            share_target("Time from opening to the first result", times, 0.5, 0.8)
        )
        report.targets.append(share_target("Growth of peak memory", sizes, 0.7, 1.0))

"""Time and peak memory of text-to-speech models, against onnxruntime on one thread.

As a program, this speaks in one engine and prints the figures: speech.py ENGINE TITLE CACHE ROUNDS
"""

import importlib
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks import decoders, models
from benchmarks.common import Options, Report, Target, machine, race
from benchmarks.first_result import mebibytes
from benchmarks.library import Context, Graph
from benchmarks.opening import ENGINES
from benchmarks.speech_models import KOKORO_F32, PIPER, VOICES, Voice, kokoro_in_steps
from benchmarks.text import MismatchError, reference

PIPER_TOLERANCE = 1e-3
# The spectrum is that of sines of up to 1e5 radians, which floats hold only to a hundredth.
MAGNITUDE_TOLERANCE = 0.05
# Rounding to int8 turns a last bit into a whole step, in each of some eighty layers. This is of
# the root mean square; onnxruntime's own int8 result is 0.86 from its F32 one.
QUANTIZED_TOLERANCE = 0.3


def within(what: str, error: float, tolerance: float) -> str:
    if not error <= tolerance:
        raise MismatchError(f"the {what} differ by {error:.1e}")
    return f"{error:.0e}"


def checked(voice: Voice, context: Context, cache: Path) -> str:
    """The error's cell."""
    path, inputs = voice.path(cache), voice.inputs()
    (spoken,) = Graph(context, path)(*inputs)
    if not np.isfinite(spoken).all():
        raise MismatchError("some samples are not finite")
    if voice == PIPER:
        return within("samples", models.error(spoken, reference(path)(*inputs)[0]), PIPER_TOLERANCE)

    exact, *steps = reference(kokoro_in_steps(KOKORO_F32.path(cache), are_given=False))(*inputs)
    model = kokoro_in_steps(path, are_given=True)
    samples, durations, magnitudes, _ = Graph(context, model)(*inputs, *steps)
    if voice == KOKORO_F32:
        within("durations", models.error(durations, steps[0]), 0)
        within("magnitudes", models.error(magnitudes, steps[1]), MAGNITUDE_TOLERANCE)
        return within("samples", models.error(samples, exact), models.FLOAT_TOLERANCE)

    theirs = reference(model)(*inputs, *steps)
    within("durations, in frames,", float(np.abs(durations - theirs[1]).max()), 1)
    return within("samples", decoders.distance([samples], theirs[:1]), QUANTIZED_TOLERANCE)


def speak(engine: str, title: str, cache: str, rounds: str) -> None:
    """Prints the seconds of sound, the least milliseconds of a run, and the MiB."""
    importlib.import_module("onnxruntime")
    (voice,) = (each for each in VOICES if each.title == title)
    path, inputs = voice.path(Path(cache)), voice.inputs()
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from the present size
    before = mebibytes("VmRSS")
    run = Graph(Context(), path) if engine == "ours" else reference(path)
    seconds = run(*inputs)[0].size / voice.sample_rate
    (ms,) = race([lambda: run(*inputs)], int(rounds), repeats=1)
    print(seconds, ms, mebibytes("VmHWM") - before)


def figures(engine: str, voice: Voice, options: Options) -> list[float]:
    arguments = map(str, (engine, voice.title, options.cache, options.rounds or 5))
    printed = subprocess.check_output([sys.executable, "-m", "benchmarks.speech", *arguments])
    return [float(figure) for figure in printed.split()]


def measure(options: Options, report: Report) -> None:
    if not (chosen := [voice for voice in VOICES if options.wants(voice.title)]):
        return
    report.paragraph(f"{machine()}; onnxruntime {version('onnxruntime')}.")
    times, sizes = ("Ours, ms", "onnxruntime", "Speed"), ("Ours, MiB", "onnxruntime", "Share")
    report.table("Model", "Sound, s", *times, *sizes, "Error")
    shares = []
    for voice in chosen:
        try:
            error = checked(voice, Context(), options.cache)
        except MismatchError as mismatch:
            report.failures.append(f"{voice.title}: {mismatch}")
            continue
        (seconds, ms, size), (their_seconds, their_ms, their_size) = (
            figures(engine, voice, options) for engine in ENGINES
        )
        speed = their_ms / their_seconds / (ms / seconds)  # in int8 the lengths may differ a little
        shares.append(size / their_size)
        cells = f"{seconds:.1f} {ms:.0f} {their_ms:.0f} {speed:.2f}x {size:.0f} {their_size:.0f}"
        report.row(voice.title, *cells.split(), f"{shares[-1]:.2f}", error)
    if shares:
        name, most = "Peak memory of speech, as a share of onnxruntime's", max(shares)
        report.targets.append(Target(name, "none over 1.0", f"most {most:.2f}", most > 1))


if __name__ == "__main__":
    speak(*sys.argv[1:])

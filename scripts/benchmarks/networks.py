"""Time ONNX models against onnxruntime, interleaved in one process, and print a Markdown table."""

import argparse
import statistics
from pathlib import Path

import numpy as np
import onnxruntime
from library import Context, Graph, race

TOLERANCE = 1e-4


def compare(model: Path, threads: int, rounds: int) -> tuple[float, float, float]:
    """Our milliseconds, onnxruntime's, and the relative difference of the outputs."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Its workers spin during a run, as by default, but not on into ours.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(model, options)
    random = np.random.default_rng(0)
    feed = {
        end.name: random.random([n if isinstance(n, int) else 1 for n in end.shape], np.float32)
        for end in session.get_inputs()
    }
    graph = Graph(Context(threads), model)
    pairs = zip(graph(*feed.values()), session.run(None, feed), strict=True)
    error = max(float(np.abs(ours - theirs).max() / np.abs(theirs).max()) for ours, theirs in pairs)
    if not error <= TOLERANCE:
        raise SystemExit(f"{model}: the outputs differ by {error:.1e}")
    ours_ms, theirs_ms = race(graph.run, lambda: session.run(None, feed), rounds=rounds)
    return ours_ms, theirs_ms, error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    peer = f"onnxruntime {onnxruntime.__version__}"
    print(f"| Model | Threads | Ours, ms | {peer}, ms | Speed | Error |")
    print("|---|---|---|---|---|---|")
    ratios = []
    for model in arguments.models:
        for threads in arguments.threads:
            ours, theirs, error = compare(model, threads, arguments.rounds)
            ratios.append(theirs / ours)
            row = f"{ours:.2f} | {theirs:.2f} | {ratios[-1]:.2f}x | {error:.0e}"
            print(f"| {model.stem} | {threads} | {row} |", flush=True)
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()

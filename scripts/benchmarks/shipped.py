"""Models as people ship them, each against the engine of its own format, on one thread."""

from importlib.metadata import version

from benchmarks import models, published
from benchmarks.common import Options, Report, machine, race
from benchmarks.library import Context, Graph, LibraryError

MILLISECONDS_A_MODEL = 1500


def measure(options: Options, report: Report) -> None:
    files = {path.stem: path for path in options.models}
    if not files:
        every = published.shared_models() | published.mediapipe_models(options.cache)
        files = {name: path for name, path in every.items() if options.wants(name)}
    if not files:
        return
    peers = f"LiteRT {version('ai-edge-litert')}, onnxruntime {version('onnxruntime')}"
    report.paragraph(f"{machine()}; {peers}.")
    report.table("1 thread", "Ours, ms", "Peer", "Its ms", "Speed", "Error")
    speeds, refused = [], []
    for name, path in files.items():
        try:
            graph = Graph(Context(threads=1), path)
            peer = published.reference(path)
            outputs = graph(*peer.inputs)
        except LibraryError as failure:
            if not failure.is_unsupported:
                raise
            refused.append(name)
            continue
        pairs = zip(outputs, peer.outputs, strict=True)
        error = max(models.error(ours.astype(float), theirs) for ours, theirs in pairs)
        if not error <= published.tolerance(path):
            report.failures.append(f"{name}: the outputs differ by {error:.1e}")
            continue
        contenders = (graph.run, peer.run)
        first = race(contenders, rounds=1)
        rounds = options.rounds or max(5, round(MILLISECONDS_A_MODEL / (3 * sum(first))))
        ours, theirs = race(contenders, rounds)
        speeds.append(theirs / ours)
        cells = f"{ours:.3f}", peer.name, f"{theirs:.3f}", f"{theirs / ours:.2f}x", f"{error:.0e}"
        report.row(name, *cells)
    if refused:
        report.paragraph(f"These do not load: {', '.join(refused)}.")
    report.speed_target("Published models against LiteRT or onnxruntime", speeds, 1.0, 1.0)

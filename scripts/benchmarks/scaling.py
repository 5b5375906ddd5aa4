"""What ten times the pixels or the batch costs, when the smaller size is out of cache already."""

import ctypes as c
import gc
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import onnx

from benchmarks import models, photo
from benchmarks.common import Options, Report, Target, machine, race
from benchmarks.library import Context, Function, Graph, Tensor

SIZES = ((3060, 5440), (9676, 17204))
BATCHES = (8, 80)
NETWORKS = ("resnet18", "mobilenet_v2")
FACTOR, GOAL = 10, 11

# By title: the function, its parameters, and how many outputs it has.
FUNCTIONS = {
    "Gaussian 3x3": ("gaussian3x3", "", 1),
    "Gaussian 5x5": ("gaussian5x5", "", 1),
    "Box 3x3": ("box3x3", "", 1),
    "Median 3x3": ("median3x3", "", 1),
    "Dilate": ("dilate", "", 1),
    "Sobel 3x3": ("sobel3x3", "", 2),
    "Canny": ("canny_edge", "lower_threshold=50 upper_threshold=150", 1),
    "FAST": ("fast_corners", "threshold=20 suppress=true capacity={corners}", 2),
    "Harris corners": ("harris_corners", "quality=0.01 min_distance=5 capacity={corners}", 2),
    "Half pyramid": ("gaussian_pyramid_half", "", 3),
    "Bilinear scale": ("scale", "height={height} width={width}", 1),
    "Bilinear affine warp": ("warp_affine", "border=constant", 1),
    "HOG descriptor": ("hog_descriptor", "", 1),
    "NV12 to RGB": ("color_convert", "format=RGB888", 1),
    "Integral image": ("integral_image", "", 1),
    "Histogram equalisation": ("equalize_histogram", "", 1),
}

Work = Callable[[], object]
Maker = Callable[[Context], Work]


@cache
def frame(height: int, width: int) -> photo.Image:
    """NV12, whose luma is the grey image."""
    return photo.grey(height * 3 // 2, width)


def vision(title: str, size: tuple[int, int], context: Context) -> Work:
    name, params, outputs = FUNCTIONS[title]
    height, width = size
    if name == "color_convert":
        inputs = [Tensor(context, frame(*size).copy(), "NV12", size)]
    else:
        inputs = [Tensor(context, frame(*size)[:height].copy())]
    if name == "warp_affine":
        matrix = [[0.966, 0.259, -0.05 * width], [-0.259, 0.966, 0.25 * height]]
        inputs.append(Tensor(context, np.array(matrix, np.float32)))
    params = params.format(
        height=height * 2 // 3, width=width * 2 // 3, corners=height * width // 50
    )
    return Function(name, inputs, [Tensor(context) for _ in range(outputs)], params)


def network(model: models.Model, batch: int, context: Context) -> Work:
    definition = onnx.load(model.path)
    for end in (*definition.graph.input, *definition.graph.output):
        end.type.tensor_type.shape.dim[0].dim_value = batch
    graph = Graph(context, definition.SerializeToString())
    graph.write(np.repeat(model.image(), batch, axis=0))
    return graph.run


def resident_mebibytes() -> float:
    gc.collect()
    c.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/status").read_text().split("RssAnon:")[1].split()[0]) / 1024


def compare(small: Maker, large: Maker, copies: int, rounds: int) -> list[list[float]]:
    """The milliseconds of each, and the mebibytes that each holds after a run.

    A turn of the small size is ten runs, over so many copies of the work. The two then go through
    as much memory, and take as long, so neither gains from the cache or from a lucky moment.
    """
    context, works, sizes = Context(1), [], []
    for make in (large, *[small] * copies):
        before = resident_mebibytes()
        works.append(make(context))
        works[-1]()
        sizes.append(resident_mebibytes() - before)
    turn = works[1:] * (FACTOR // copies)
    small_ms, large_ms = race([lambda: [work() for work in turn], works[0]], rounds, repeats=1)
    return [[small_ms / FACTOR, large_ms], [sizes[1], sizes[0]]]


def measure(options: Options, report: Report) -> None:
    cases: dict[str, list[Maker]] = {
        title: [partial(vision, title, size) for size in SIZES]
        for title in FUNCTIONS
        if options.wants(title)
    }
    for size in SIZES if cases else ():
        frame(*size)  # before any memory is measured
    names = [name for name in NETWORKS if options.wants(name, models.TITLES[name])]
    for model in models.provide(options, names):
        cases[model.title] = [partial(network, model, batch) for batch in BATCHES]
    if not cases:
        return
    report.paragraph(f"{machine()}.")
    report.table("One thread", "Small, ms", "Large", "Ratio", "Small, MiB", "Large", "Ratio")
    ratios = []
    for title, (small, large) in cases.items():
        copies = FACTOR if title in FUNCTIONS else 1  # a batch of 8 overflows the cache by itself
        pairs = compare(small, large, copies, options.rounds or 5)
        ratios.append([b / a for a, b in pairs])
        report.row(title, *(f"{n:.1f}" for a, b in pairs for n in (a, b, b / a)))
    time, memory = np.max(ratios, axis=0)
    measured = f"time {time:.1f}x, memory {memory:.1f}x at most"
    goal = f"{GOAL}x at most"
    report.targets.append(
        Target("Ten times the pixels or the batch", goal, measured, max(time, memory) > GOAL)
    )

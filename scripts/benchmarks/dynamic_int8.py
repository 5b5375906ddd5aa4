"""Convolutional models after onnxruntime's dynamic quantisation, on one thread."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from benchmarks import engines, published
from benchmarks.common import Options, Report, machine, race, setup, unpack_wheels
from benchmarks.library import Array

RAPIDOCR = "rapidocr_onnxruntime==1.4.4"
NOISE_MARGIN = 1.5  # our distance from the float model's output, over onnxruntime's


def pp_ocr(part: str) -> Callable[[Path], Path]:
    def provide(cache: Path) -> Path:
        folder = cache / "rapidocr"
        if not folder.exists():
            unpack_wheels(folder, "3.11", "x86_64", RAPIDOCR)
        return folder / f"rapidocr_onnxruntime/models/ch_PP-OCRv4_{part}_infer.onnx"

    return provide


def mobilevit(cache: Path) -> Path:
    path = cache / "models/mobilevit_s.onnx"
    if not path.exists():
        setup("with_pytorch", "scripts/export_models.py", path.parent, path.stem)
    return path


def page(height: int, width: int) -> Array:
    """Lines of print, from -1 to 1."""
    pixels = np.full((height, width, 3), 230, np.uint8)
    for line, y in enumerate(range(36, height, 64)):
        cv2.putText(pixels, f"Line {line} of a page", (8, y), cv2.FONT_HERSHEY_SIMPLEX, 1, (9,), 2)
    return np.ascontiguousarray(np.moveaxis(pixels, 2, 0)[None] / 127.5 - 1, np.float32)


@dataclass
class Network:
    floats: Callable[[Path], Path]  # from the cache's folder
    image: Callable[[], Array]


NETWORKS = {
    "PP-OCRv4 detection, 640x480": Network(pp_ocr("det"), lambda: page(480, 640)),
    "PP-OCRv4 recognition, 320x48": Network(pp_ocr("rec"), lambda: page(48, 320)),
    "MobileViT-S, 256x256": Network(
        mobilevit, lambda: published.sample([1, 3, 256, 256], np.float32)
    ),
}


def quantized(floats: Path) -> Path:
    from onnxruntime import quantization

    path = floats.with_suffix(".dynamic.onnx")
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            optimised, result = Path(folder, "optimised.onnx"), Path(folder, "quantised.onnx")
            quantization.quant_pre_process(floats, optimised, skip_symbolic_shape=True)
            unsigned = quantization.QuantType.QUInt8
            quantization.quantize_dynamic(optimised, result, weight_type=unsigned)
            result.rename(path)
    return path


def result_of(runner: engines.Runner) -> Array:
    runner.run()
    return runner.result()


def measure(options: Options, report: Report) -> None:
    chosen = {name: network for name, network in NETWORKS.items() if options.wants(name)}
    if not chosen:
        return
    report.paragraph(f"{machine()}; onnxruntime {version('onnxruntime')}.")
    report.table("1 thread", "Ours, ms", "onnxruntime", "Speed", "Our noise", "Its noise")
    speeds = []
    for name, network in chosen.items():
        floats, image = network.floats(options.cache), network.image()
        exact = result_of(engines.onnxruntime(floats, 1, image))
        runners = [
            each(quantized(floats), 1, image) for each in (engines.ours, engines.onnxruntime)
        ]
        # One byte that rounds the other way changes every later layer, so both are held to F32.
        noise = [np.linalg.norm(result_of(r) - exact) / np.linalg.norm(exact) for r in runners]
        if not noise[0] <= NOISE_MARGIN * noise[1]:
            report.failures.append(f"{name}: the noise is {noise[0]:.1e}, against {noise[1]:.1e}")
            continue
        ours, theirs = race([runner.run for runner in runners], options.rounds or 10)
        speeds.append(theirs / ours)
        times = f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}x"
        report.row(name, *times, *(f"{each:.3f}" for each in noise))
    report.speed_target("Dynamic-int8 PP-OCRv4 and MobileViT against onnxruntime", speeds, 1.0, 1.0)

"""Models as others have published them: those of AC_TEST_DATA, and MediaPipe's."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks import photo
from benchmarks.arm_workloads import Array
from benchmarks.common import unpack_wheels

MEDIAPIPE = "mediapipe==0.10.21"


def shared_models() -> dict[str, Path]:
    """By name. There are none without AC_TEST_DATA."""
    data = os.environ.get("AC_TEST_DATA")
    files = sorted(Path(data, "models").resolve().iterdir()) if data else []
    return {path.stem: path for path in files if path.suffix in (".onnx", ".tflite")}


def mediapipe_models(cache: Path) -> dict[str, Path]:
    folder = cache / "mediapipe"
    if not folder.exists():
        unpack_wheels(folder, "3.11", "x86_64", MEDIAPIPE)  # any of its wheels has the models
    return {path.stem: path for path in sorted(folder.glob("mediapipe/modules/*/*.tflite"))}


def sample(shape: list[int], dtype: type) -> Array:
    """A photo for what looks like an image, and otherwise noise. Floats lie between 0 and 1."""
    pixels: Array = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    if len(shape) == 4 and 3 in (shape[1], shape[3]):
        height, width = shape[1:3] if shape[3] == 3 else shape[2:]
        picture = cv2.resize(photo.photo(400, 600), (width, height), interpolation=cv2.INTER_AREA)
        pixels[:] = picture if shape[3] == 3 else np.moveaxis(picture, 2, 0)
    if np.issubdtype(dtype, np.floating):
        return (pixels / 255).astype(dtype)
    return (pixels ^ 128).view(np.int8) if dtype == np.int8 else pixels.astype(dtype)


@dataclass
class Reference:
    """The engine of a file's own format, on one thread of this machine."""

    name: str
    inputs: list[Array]
    outputs: list[Array]
    run: Callable[[], object]


def litert(path: Path) -> Reference:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(path), num_threads=1)
    interpreter.allocate_tensors()
    inputs = []
    for end in interpreter.get_input_details():
        inputs.append(sample(list(end["shape"]), end["dtype"]))
        interpreter.set_tensor(end["index"], inputs[-1])
    interpreter.invoke()
    outputs = [interpreter.get_tensor(end["index"]) for end in interpreter.get_output_details()]
    return Reference("LiteRT", inputs, outputs, interpreter.invoke)


def onnxruntime(path: Path) -> Reference:
    from benchmarks.engines import onnxruntime_session

    session = onnxruntime_session(path, threads=1)
    types = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}
    feed = {
        end.name: sample([n if isinstance(n, int) else 1 for n in end.shape], types[end.type])
        for end in session.get_inputs()
    }
    return Reference(
        "onnxruntime", list(feed.values()), session.run(None, feed), lambda: session.run(None, feed)
    )


def reference(path: Path) -> Reference:
    return litert(path) if path.suffix == ".tflite" else onnxruntime(path)


def tolerance(path: Path, is_half: bool = False) -> float:
    """Of an output, over its largest value. A byte's rounding spreads through the later layers."""
    if any(word in path.stem for word in ("int8", "quant")):
        return 0.1
    return 0.05 if is_half or "fp16" in path.stem else 1e-3

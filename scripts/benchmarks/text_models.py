"""The models of the section on text. Each is made once, and kept in the cache."""

import math
import shutil
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from benchmarks.common import Options, setup

MINILM = "Xenova/all-MiniLM-L6-v2"
BOXES = 1000


def from_hub(path: Path, repository: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        download = hf_hub_download(repository, file)
        Path(shutil.copyfile(download, path.with_suffix(".part"))).rename(path)
    return path


def minilm(options: Options, is_int8: bool) -> Path:
    path = options.cache / "text" / f"minilm{'_int8' * is_int8}.onnx"
    return from_hub(path, MINILM, f"onnx/model{'_quantized' * is_int8}.onnx")


def exported(options: Options, file: str) -> Path:
    """A file of the examples' models, such as whisper-tiny/encoder.onnx."""
    folder = options.cache / "text"
    if not (folder / file).exists():
        setup("with_pytorch", "scripts/export_text.py", folder)
    return folder / file


def detector_tail(classes: int) -> onnx.ModelProto:
    """Suppresses each class by itself, and joins what is left, as TensorFlow's detectors do."""
    constants = {
        "most": np.array([100]),
        "overlap": np.array([0.5], np.float32),
        "least_score": np.array([0.5], np.float32),
        "box_column": np.array(2),
        "first": np.array(0),
    }
    nodes = [helper.make_node("Gather", ["boxes", "first"], ["rows"])]
    for c in range(classes):
        constants[f"class{c}"] = np.array([c])
        limits = ["most", "overlap", "least_score"]
        nodes += [
            helper.make_node("Gather", ["scores", f"class{c}"], [f"own{c}"], axis=1),
            helper.make_node("NonMaxSuppression", ["boxes", f"own{c}", *limits], [f"kept{c}"]),
            helper.make_node("Gather", [f"kept{c}", "box_column"], [f"indices{c}"], axis=1),
            helper.make_node("Gather", ["rows", f"indices{c}"], [f"boxes{c}"]),
            helper.make_node("Gather", [f"own{c}", f"indices{c}"], [f"scores{c}"], axis=2),
        ]
    for end, axis in (("boxes", 0), ("scores", 2)):
        parts = [f"{end}{c}" for c in range(classes)]
        nodes.append(helper.make_node("Concat", parts, [f"kept_{end}"], axis=axis))

    def floats(name: str, *shape: int | str) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    graph = helper.make_graph(
        nodes,
        "tail",
        [floats("boxes", 1, BOXES, 4), floats("scores", 1, classes, BOXES)],
        [floats("kept_boxes", "kept", 4), floats("kept_scores", 1, 1, "kept")],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def detections(classes: int, candidates: int, seed: int) -> list[np.typing.NDArray[np.float32]]:
    """Inputs for the tail, with about so many boxes of each class above its threshold."""
    random = np.random.default_rng(seed)
    corners = random.random((1, BOXES, 2), np.float32)
    sizes = random.uniform(0.05, 0.4, corners.shape).astype(np.float32)
    power = math.log(0.5) / math.log(1 - candidates / BOXES)
    scores = random.random((1, classes, BOXES), np.float32) ** power
    return [np.concatenate([corners, corners + sizes], axis=2), scores]

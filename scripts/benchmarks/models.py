"""The networks that are measured. Each is made once, and kept in the cache."""

import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from benchmarks.common import Options, setup
from benchmarks.library import Array

TITLES = {
    "resnet18": "ResNet-18",
    "resnet50": "ResNet-50",
    "mobilenet_v2": "MobileNetV2",
    "mobilenet_v3_small": "MobileNetV3-small",
    "shufflenet_v2": "ShuffleNetV2",
    "efficientnet_b0": "EfficientNet-B0",
    "squeezenet": "SqueezeNet 1.1",
    "googlenet": "GoogLeNet",
    "vit_tiny": "ViT-tiny",
    "mobilenet_v2_int8": "MobileNetV2 int8",
    "resnet50_int8": "ResNet-50 int8",
}
CALIBRATION_IMAGES = 4
FLOAT_TOLERANCE = 1e-4
INT8_TOLERANCE = 0.1  # one step's difference in rounding spreads through the later layers


@dataclass
class Model:
    """A network with one F32 input, of which free sizes count as 1."""

    path: Path

    def __post_init__(self) -> None:
        self.name = self.path.stem
        self.title = TITLES.get(self.name, self.name)
        graph = onnx.load(self.path, load_external_data=False).graph
        constants = {tensor.name for tensor in graph.initializer}
        inputs = [end for end in graph.input if end.name not in constants]
        if [end.type.tensor_type.elem_type for end in inputs] != [onnx.TensorProto.FLOAT]:
            sys.exit(f"benchmark: {self.path} must have one input, of floats")
        self.input_name = inputs[0].name
        self.shape = [size.dim_value or 1 for size in inputs[0].type.tensor_type.shape.dim]
        self.is_int8 = any(node.op_type == "QuantizeLinear" for node in graph.node)

    def image(self, seed: int = CALIBRATION_IMAGES) -> Array:
        return np.random.default_rng(seed).random(self.shape, np.float32)

    def agrees(self, error: float, float_tolerance: float = FLOAT_TOLERANCE) -> bool:
        return error <= (INT8_TOLERANCE if self.is_int8 else float_tolerance)


def error(result: Array, expected: Array) -> float:
    """The largest difference, over the largest expected value."""
    if result.size != expected.size:
        return np.inf
    return float(np.abs(result.ravel() - expected.ravel()).max() / np.abs(expected).max())


def quantize(model: Model, path: Path) -> None:
    """With unsigned activations, on which onnxruntime is more than twice as fast."""
    from onnxruntime import quantization

    feeds = ({model.input_name: model.image(seed)} for seed in range(CALIBRATION_IMAGES))

    class Reader:
        def get_next(self) -> dict[str, Array] | None:
            return next(feeds, None)

    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        optimised, quantised = Path(folder, "optimised.onnx"), Path(folder, "quantised.onnx")
        quantization.quant_pre_process(model.path, optimised, skip_symbolic_shape=True)
        quantization.quantize_static(
            optimised,
            quantised,
            Reader(),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
        )
        quantised.rename(path)


def provide(options: Options, names: list[str]) -> list[Model]:
    folder = options.cache / "models"
    paths = {name: folder / f"{name}.onnx" for name in TITLES}
    missing = [name for name in names if not paths[name].exists()]
    sources = {name.removesuffix("_int8") for name in missing}
    if any(not paths[name].exists() for name in sources):
        floats = [name for name in TITLES if not name.endswith("_int8")]
        setup("with_pytorch", "scripts/export_models.py", folder, *floats)
    for name in missing:
        if name.endswith("_int8"):
            quantize(Model(paths[name.removesuffix("_int8")]), paths[name])
    return [Model(paths[name]) for name in names]


def chosen(options: Options) -> list[Model]:
    for path in options.models:
        if not path.is_file():
            sys.exit(f"benchmark: {path} is not a file")
    if options.models:
        return [Model(path.resolve()) for path in options.models]
    # A whole name means that network alone, and not its int8 twin as well.
    if options.only and set(options.only) <= set(TITLES):
        return provide(options, [name for name in TITLES if name in options.only])
    return provide(options, [name for name, title in TITLES.items() if options.wants(name, title)])

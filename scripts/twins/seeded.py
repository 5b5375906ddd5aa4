"""A twin's seeded input and weights, and its answers to them. Only NumPy is needed to use these."""

import json
import math
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

# Those whose answers are also kept in tests/data/twins, for the ordinary test run.
SMALL = (
    *("googlenet", "lenet", "mnist", "mobilenet", "mobilenet_v2", "resnet12", "resnet18"),
    *("shufflenet", "squeezenet", "squeezenet_v1_1", "srcnn955", "ssd_mobilenet", "vgg_vdsr"),
)
MOST_KEPT_VALUES = 2000


def weight(name: str, shape: list[int], gain: int = 0) -> Array:
    """No value is neutral. `gain` is in quarters of an octave."""
    unit = np.random.default_rng(zlib.crc32(name.encode())).random(shape, np.float32)
    if len(shape) > 1:
        # Filters that let little of the mean through keep deep layers sensitive to the input.
        rows = unit.reshape(shape[0], -1)
        rows -= 0.1 + 0.8 * rows.mean(1, np.float64, keepdims=True).astype(np.float32)
        rows *= 2 ** (gain / 4) * math.sqrt(12 / rows.shape[1])
        return unit
    if name.endswith("running_mean"):
        return 0.4 * unit - 0.2
    # With most units above 0, rounding errors do not grow from layer to layer.
    return unit + (0.2 if "bias" in name else 0.5)


def sample(shape: list[int]) -> NDArray[np.uint8] | Array:
    """A picture of [height,width,channels] with detail at every scale, or else normal values."""
    random = np.random.default_rng(0)
    if len(shape) != 3:
        return random.standard_normal(shape, np.float32)
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    layers = [random.random(shape)[rows // size, columns // size] for size in (1, 3, 11, 37)]
    picture: NDArray[np.uint8] = (255 * np.mean(layers, 0)).astype(np.uint8)
    return picture


def thin(values: Array) -> Array:
    """Few enough values to keep. The step is prime, so that they come from every channel."""
    step = next(step for step in (1, 5, 11, 23, 47) if values.size <= step * MOST_KEPT_VALUES)
    return values.ravel()[::step] if step > 1 else values


@dataclass
class Reference:
    input_shape: list[int]
    weights: dict[str, tuple[list[int], int]]  # each one's shape and gain
    outputs: dict[str, Array]  # by the names of the example's --dump

    def thinned(self) -> "Reference":
        outputs = {name: thin(values) for name, values in self.outputs.items()}
        return Reference(self.input_shape, self.weights, outputs)

    def save(self, path: Path) -> None:
        recipe = json.dumps([self.input_shape, self.weights]).encode()
        np.savez_compressed(path, allow_pickle=False, recipe=recipe, **self.outputs)

    @staticmethod
    def load(path: Path) -> "Reference":
        with np.load(path) as file:
            outputs = dict(file)
        input_shape, weights = json.loads(outputs.pop("recipe").item())
        return Reference(input_shape, weights, outputs)

"""Train the LeNet-5 that graph_lenet embeds, on the 5,000 digits of Debian's opencv-doc.

A fifth of the digits is held out, and used only for the final figure. Needs NumPy and OpenCV;
data/README.md has the commands.
"""

import argparse
import math
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Labels = NDArray[np.intp]

# The sheet has 50 rows of 100 cells, five rows for each digit.
ROWS, COLUMNS, CELL = 50, 100, 20
TRAINING_COLUMNS = 80
SIDE = 28
EPOCHS, BATCH, LEARNING_RATE, MOMENTUM, WEIGHT_DECAY = 40, 32, 0.03, 0.9, 5e-4
SAMPLE_DIGIT = 7


class Convolution:
    """NHWC, stride 1. On a 1x1 image, a 1x1 kernel is a fully connected layer."""

    def __init__(
        self, random: np.random.Generator, inputs: int, outputs: int, size: int, padding: int = 0
    ) -> None:
        deviation = math.sqrt(2 / (inputs * size * size))
        self.weight = random.normal(0, deviation, (outputs, inputs, size, size)).astype(np.float32)
        self.bias = np.zeros(outputs, np.float32)
        self.weight_velocity = np.zeros_like(self.weight)
        self.bias_velocity = np.zeros_like(self.bias)
        self.size, self.padding = size, padding

    def forward(self, x: Floats) -> Floats:
        margin = (self.padding, self.padding)
        padded = np.pad(x, [(0, 0), margin, margin, (0, 0)])
        windows = sliding_window_view(padded, (self.size, self.size), axis=(1, 2))
        self.input_shape = x.shape
        self.patches = windows.reshape(-1, self.weight[0].size)
        y: Floats = self.patches @ self.weight.reshape(len(self.bias), -1).T + self.bias
        return y.reshape(*windows.shape[:3], -1)

    def backward(self, gradient: Floats) -> Floats:
        """Also keeps the gradients of the parameters, for step()."""
        rows = gradient.reshape(-1, len(self.bias))
        self.weight_gradient = (rows.T @ self.patches).reshape(self.weight.shape)
        self.bias_gradient = rows.sum(axis=0)
        count, height, width, channels = self.input_shape
        pad = self.padding
        result = np.zeros((count, height + 2 * pad, width + 2 * pad, channels), np.float32)
        for y, x in np.ndindex(self.size, self.size):
            target = result[:, y : y + gradient.shape[1], x : x + gradient.shape[2]]
            target += (rows @ self.weight[:, :, y, x].copy()).reshape(target.shape)
        return result[:, pad : pad + height, pad : pad + width]

    def step(self, rate: float) -> None:
        self.weight_velocity *= MOMENTUM
        self.weight_velocity += self.weight_gradient + WEIGHT_DECAY * self.weight
        self.weight -= rate * self.weight_velocity
        self.bias_velocity *= MOMENTUM
        self.bias_velocity += self.bias_gradient
        self.bias -= rate * self.bias_velocity


class Relu:
    def forward(self, x: Floats) -> Floats:
        self.active = x > 0
        return np.maximum(x, np.float32(0))

    def backward(self, gradient: Floats) -> Floats:
        return gradient * self.active


class MaxPool:
    """2x2, stride 2."""

    def forward(self, x: Floats) -> Floats:
        rows = np.maximum(x[:, ::2], x[:, 1::2])
        y: Floats = np.maximum(rows[:, :, ::2], rows[:, :, 1::2])
        self.winners = x == y.repeat(2, axis=1).repeat(2, axis=2)
        return y

    def backward(self, gradient: Floats) -> Floats:
        result: Floats = gradient.repeat(2, axis=1).repeat(2, axis=2) * self.winners
        return result


class LeNet:
    def __init__(self, random: np.random.Generator) -> None:
        self.named = {
            "conv1": Convolution(random, 1, 6, 5, padding=2),
            "conv2": Convolution(random, 6, 16, 5),
            "conv3": Convolution(random, 16, 120, 5),
            "fc1": Convolution(random, 120, 84, 1),
            "fc2": Convolution(random, 84, 10, 1),
        }
        conv1, conv2, conv3, fc1, fc2 = self.named.values()
        self.layers: list[Convolution | Relu | MaxPool]
        self.layers = [conv1, Relu(), MaxPool(), conv2, Relu(), MaxPool()]
        self.layers += [conv3, Relu(), fc1, Relu(), fc2]

    def logits(self, images: Floats) -> Floats:
        x = images[..., np.newaxis]
        for layer in self.layers:
            x = layer.forward(x)
        return x[:, 0, 0]

    def learn(self, images: Floats, labels: Labels, rate: float) -> float:
        """One step of gradient descent on the cross-entropy, which it returns."""
        logits = self.logits(images)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances = odds / odds.sum(axis=1, keepdims=True)
        truth = np.eye(10, dtype=np.float32)[labels]
        gradient = ((chances - truth) / len(labels))[:, np.newaxis, np.newaxis]
        for layer in reversed(self.layers):
            gradient = layer.backward(gradient)
        for convolution in self.named.values():
            convolution.step(rate)
        return float(-np.log((chances * truth).sum(axis=1)).mean())

    def save(self, folder: Path) -> None:
        for name, layer in self.named.items():
            weight = layer.weight[:, :, 0, 0] if layer.size == 1 else layer.weight
            np.save(folder / f"{name}.weight.npy", weight)
            np.save(folder / f"{name}.bias.npy", layer.bias)


def enlarge(cells: Floats, random: np.random.Generator | None = None) -> Floats:
    """Cells as network inputs; with a generator, also turned, scaled and shifted a little."""
    images = np.empty((len(cells), SIDE, SIDE), np.float32)
    centre = (CELL - 1) / 2
    for index, cell in enumerate(cells):
        turn, zoom, *shift = random.uniform(-1, 1, 4) if random else np.zeros(4)
        warp = cv2.getRotationMatrix2D((centre, centre), 12 * turn, SIDE / CELL * (1 + 0.12 * zoom))
        warp[:, 2] += (SIDE - CELL) / 2 + 2 * np.array(shift)
        images[index] = cv2.warpAffine(cell, warp, (SIDE, SIDE))
    return images


def labelled(grid: Floats) -> tuple[Floats, Labels]:
    cells = grid.reshape(-1, CELL, CELL)
    return cells, np.arange(10).repeat(len(cells) // 10)


def train(cells: Floats, labels: Labels, random: np.random.Generator) -> LeNet:
    network = LeNet(random)
    for epoch in range(EPOCHS):
        # The first epoch warms up; then the rate falls along half a cosine.
        rate = LEARNING_RATE * (math.cos(math.pi / 2 * epoch / EPOCHS) ** 2 if epoch else 0.2)
        images = enlarge(cells, random)
        batches = random.permutation(len(cells)).reshape(-1, BATCH)
        losses = [network.learn(images[batch], labels[batch], rate) for batch in batches]
        print(f"epoch {epoch + 1} of {EPOCHS}: loss {np.mean(losses):.4f}", flush=True)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("digits", help="the path of digits.png")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "data/lenet")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    sheet = cv2.imread(options.digits, cv2.IMREAD_GRAYSCALE)
    if sheet is None or sheet.shape != (ROWS * CELL, COLUMNS * CELL):
        parser.error(f"{options.digits} is not an image of {COLUMNS * CELL}x{ROWS * CELL} pixels")
    grid = (sheet / 255).astype(np.float32).reshape(ROWS, CELL, COLUMNS, CELL).swapaxes(1, 2)
    options.output.mkdir(parents=True, exist_ok=True)

    network = train(*labelled(grid[:, :TRAINING_COLUMNS]), np.random.default_rng(options.seed))
    cells, labels = labelled(grid[:, TRAINING_COLUMNS:])
    images = enlarge(cells)
    correct = np.count_nonzero(network.logits(images).argmax(axis=1) == labels)
    print(f"held-out accuracy: {correct} of {len(labels)}, {correct / len(labels):.1%}")

    network.save(options.output)
    (options.output / "labels.txt").write_text("".join(f"{digit}\n" for digit in range(10)))
    sample = np.rint(images[labels == SAMPLE_DIGIT][0] * 255).astype(np.uint8)
    (options.output / "digit.pgm").write_bytes(
        b"P5\n%d %d\n255\n" % sample.shape + sample.tobytes()
    )


if __name__ == "__main__":
    main()

"""ResNet-18 as an ONNX model, so that onnxruntime can run the weights that graph_resnet18 runs."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Shape = tuple[int, ...]
# Gives the tensor that has this name in PyTorch's state dictionary, and this shape.
WeightSource = Callable[[str, Shape], NDArray[np.float32]]

STAGE_CHANNELS = (64, 128, 256, 512)
CLASSES = 1000
NORMALIZATION_PARAMETERS = ("weight", "bias", "running_mean", "running_var")


class Builder:
    def __init__(self, source: WeightSource) -> None:
        self.source = source
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.channels = {"input": 3}

    def weight(self, name: str, *shape: int) -> str:
        self.weights.append(numpy_helper.from_array(self.source(name, shape), name))
        return name

    def node(self, operator: str, inputs: list[str], **attributes: int | list[int]) -> str:
        output = f"{operator}_{len(self.nodes)}"
        node = helper.make_node(operator, inputs, [output])
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        self.nodes.append(node)
        self.channels[output] = self.channels[inputs[0]]
        return output

    def convolution(self, x: str, name: str, channels: int, size: int, stride: int) -> str:
        weight = self.weight(f"{name}.weight", channels, self.channels[x], size, size)
        y = self.node("Conv", [x, weight], strides=[stride] * 2, pads=[size // 2] * 4)
        self.channels[y] = channels
        return y

    def normalization(self, x: str, name: str) -> str:
        names = [self.weight(f"{name}.{key}", self.channels[x]) for key in NORMALIZATION_PARAMETERS]
        return self.node("BatchNormalization", [x, *names])  # epsilon is 1e-5, as in PyTorch

    def block(self, x: str, name: str, channels: int) -> str:
        stride = 1 if channels == self.channels[x] else 2
        y = self.convolution(x, f"{name}.conv1", channels, 3, stride)
        y = self.node("Relu", [self.normalization(y, f"{name}.bn1")])
        y = self.convolution(y, f"{name}.conv2", channels, 3, 1)
        y = self.normalization(y, f"{name}.bn2")
        if stride != 1:
            x = self.convolution(x, f"{name}.downsample.0", channels, 1, stride)
            x = self.normalization(x, f"{name}.downsample.1")
        return self.node("Relu", [self.node("Add", [y, x])])


def resnet18(source: WeightSource, height: int, width: int) -> onnx.ModelProto:
    net = Builder(source)
    x = net.convolution("input", "conv1", STAGE_CHANNELS[0], 7, 2)
    x = net.node("Relu", [net.normalization(x, "bn1")])
    x = net.node("MaxPool", [x], kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, channels in enumerate(STAGE_CHANNELS, 1):
        for block in range(2):
            x = net.block(x, f"layer{stage}.{block}", channels)
    x = net.node("Flatten", [net.node("GlobalAveragePool", [x])])
    head = [x, net.weight("fc.weight", CLASSES, net.channels[x]), net.weight("fc.bias", CLASSES)]
    graph = helper.make_graph(
        [*net.nodes, helper.make_node("Gemm", head, ["logits"], transB=1)],
        "resnet18",
        [helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, [1, 3, height, width])],
        [helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, [1, CLASSES])],
        net.weights,
    )
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])


def build_model(folder: Path, height: int = 224, width: int = 224) -> onnx.ModelProto:
    """From a folder of NPY files. "input" is [1,3,height,width] and "logits" is [1,1000]."""

    def load(name: str, shape: Shape) -> NDArray[np.float32]:
        path = folder / f"{name}.npy"
        tensor: NDArray[np.float32] = np.load(path)
        if tensor.dtype != np.float32 or tensor.shape != shape:
            raise ValueError(f"{path} is {tensor.dtype} {tensor.shape}, not float32 {shape}")
        return tensor

    return resnet18(load, height, width)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path, help="a folder from fetch_weights.py")
    parser.add_argument("model", type=Path, help="the ONNX file to write")
    options = parser.parse_args()
    try:
        onnx.save(build_model(options.weights), options.model)
    except (OSError, ValueError) as error:
        parser.exit(1, f"resnet_twin: {error}\n")


if __name__ == "__main__":
    main()

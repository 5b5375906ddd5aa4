"""Seeded models of one to five nodes against onnxruntime."""

import math

import pytest

from benchmarks.library import Graph
from onnx_models import Model, assert_close, reference

MODELS_IN_A_TEST = 50


class RandomModel(Model):
    """Each `add_` method puts one node, or a pattern, after a tensor of a known NCHW shape."""

    def integer(self, low, high):
        return int(self.random.integers(low, high + 1))

    def one_of(self, *choices):
        return choices[self.integer(0, len(choices) - 1)]

    def divisor(self, number):
        return self.one_of(*(each for each in range(1, number + 1) if number % each == 0))

    def window(self, sizes, largest_dilation):
        """Sometimes as large as the padded input, and never larger."""
        kernel, dilations, pads = [], [], [self.one_of(0, 0, 1, 1, 2) for _ in range(4)]
        for axis, size in enumerate(sizes):
            room = size + pads[axis] + pads[2 + axis]
            dilations.append(self.one_of(1, 1, self.integer(1, largest_dilation)))
            largest = (room - 1) // dilations[-1] + 1
            kernel.append(min(self.one_of(1, 2, 3, 3, 3, 5, 7, size, largest), largest))
        strides = [self.one_of(1, 1, 2, 3)] * 2 if self.integer(0, 3) else [1, 2]
        return {"kernel_shape": kernel, "dilations": dilations, "pads": pads, "strides": strides}

    def add_convolution(self, x, shape):
        window, group = self.window(shape[2:], 3), self.one_of(1, shape[1], self.divisor(shape[1]))
        filters = group * (self.integer(1, 40) if group == 1 else self.one_of(1, 1, 2, 5))
        each = (shape[1] // group, *window["kernel_shape"])
        weights = self.noise(filters, *each, scale=math.prod(each) ** -0.5)
        if window["dilations"] == [1, 1] and not self.integer(0, 4):
            window |= {"pads": None, "auto_pad": self.one_of("SAME_UPPER", "SAME_LOWER")}
        return self.Conv(x, weights, self.one_of(None, self.noise(filters)), group=group, **window)

    def add_usual_convolution(self, x, shape):
        size, group = self.one_of(1, 3, 3, 5), self.one_of(1, 1, shape[1])
        filters = shape[1] if group > 1 else self.one_of(shape[1], self.integer(1, 70))
        weights = self.noise(filters, shape[1] // group, size, size, scale=0.2)
        y = self.Conv(x, weights, group=group, pads=[size // 2] * 4)
        return self.Add(x, y) if filters == shape[1] else y

    def add_deconvolution(self, x, shape):
        group, stride, size = self.divisor(shape[1]), self.integer(1, 3), self.integer(2, 4)
        weights = self.noise(shape[1], self.integer(1, 5), size, size + 1, scale=0.3)
        sides = self.one_of(
            {"pads": [self.integer(0, 1), 1, 0, self.integer(0, 1)]},
            {"output_padding": [stride - 1, 0], "dilations": [1, 2]},
            {"auto_pad": self.one_of("SAME_UPPER", "SAME_LOWER")} if size >= stride else {},
        )
        return self.ConvTranspose(x, weights, group=group, strides=[stride] * 2, **sides)

    def add_pooling(self, x, shape):
        window = self.window(shape[2:], 1)
        window["pads"] = [
            min(pad, window["kernel_shape"][i % 2] - 1) for i, pad in enumerate(window["pads"])
        ]
        window["kernel_shape"] = [
            min(size, shape[2 + i] + window["pads"][i] + window["pads"][2 + i])
            for i, size in enumerate(window["kernel_shape"])
        ]
        if self.integer(0, 1):
            return self.MaxPool(x, ceil_mode=self.integer(0, 1), **window)
        return self.AveragePool(x, count_include_pad=self.integer(0, 1), **window)

    def add_batch_normalization(self, x, shape):
        scale, bias, mean, deviation = self.noise(4, shape[1])
        return self.BatchNormalization(x, scale, bias, mean, deviation**2 + 0.5)

    def add_activation(self, x, _):
        name = self.one_of("Relu", "LeakyRelu", "Sigmoid", "HardSwish", "Tanh", "Elu", "Clip")
        return self.Clip(x, -0.5, 1.0) if name == "Clip" else getattr(self, name)(x)

    def add_arithmetic(self, x, shape):
        sizes = self.one_of((), (shape[1], 1, 1), (1, shape[1], 1, 1), shape[3:], shape[1:])
        other = self.one_of(self.noise(*sizes), self.noise(*sizes), x)
        operands = self.one_of((x, other), (other, x))
        return self.one_of(self.Add, self.Mul, self.Max)(*operands)

    def add_pad(self, x, _):
        pads = [0, 0, self.integer(0, 2), self.integer(0, 2), 0, self.one_of(0, 0, 1), 1, 0]
        return self.Pad(x, pads, self.one_of(None, 0.0, 1.5), mode=self.one_of("constant", "edge"))

    def add_slice(self, x, shape):
        axis, step = self.integer(1, 3), self.one_of(1, 1, 2, -1)
        return self.Slice(x, [self.integer(0, shape[axis] - 1)], [step * 999], [axis], [step])

    def add_concatenation(self, x, _):
        return self.Concat(x, self.Neg(x), axis=self.one_of(1, 1, -1, 0))

    def add_transpose(self, x, _):
        return self.Transpose(x, perm=self.one_of([0, 2, 3, 1], [0, 3, 1, 2], [0, 1, 3, 2]))

    def add_shuffle(self, x, shape):
        groups = self.divisor(shape[1])
        split = self.Reshape(x, [shape[0], groups, -1, *shape[2:]])
        return self.Reshape(self.Transpose(split, perm=[0, 2, 1, 3, 4]), list(shape))

    def add_resize(self, x, shape):
        sizes = [*shape[:2], self.integer(1, 20), self.integer(1, 20)]
        mode = self.one_of("half_pixel", "asymmetric", "align_corners")
        return self.Resize(x, None, None, sizes, mode="linear", coordinate_transformation_mode=mode)

    def add_product(self, x, shape):
        columns = self.integer(1, 20)
        return self.Add(self.MatMul(x, self.noise(shape[3], columns)), self.noise(columns))

    def add_reduction(self, x, _):
        axes = self.one_of([2, 3], [1], [-1])
        return self.one_of(self.ReduceMean, self.ReduceMax)(x, axes)

    def add_softmax(self, x, _):
        return self.Softmax(self.Tanh(x), axis=self.integer(1, 3))


def check_random_model(context, seed):
    model = RandomModel(19, seed)
    steps = [step for name, step in vars(RandomModel).items() if name.startswith("add_")]
    steps += [RandomModel.add_convolution] * 8 + [RandomModel.add_usual_convolution] * 3
    channels = model.one_of(1, 3, 8, 16, model.integer(1, 36))
    shape = (model.one_of(1, 1, 2), channels, model.integer(1, 19), model.integer(1, 19))
    tensors = [model.input(model.noise(*shape))]
    for _ in range(model.integer(1, 5)):
        tensors.append(model.one_of(*steps)(model, tensors[-1], shape))
        shape = reference(model.bytes(tensors[-1]))(*model.feeds)[0].shape

    shown = {tensors[-1], model.one_of(tensors[-1], tensors[-1], model.one_of(*tensors[1:]))}
    contents = model.bytes(*sorted(shown))
    assert_close(Graph(context, contents)(*model.feeds), reference(contents)(*model.feeds))


@pytest.mark.parametrize(
    "block", [*range(6), *(pytest.param(i, marks=pytest.mark.full) for i in range(6, 20))]
)
def test_random_models(context, block):
    for seed in range(block * MODELS_IN_A_TEST, (block + 1) * MODELS_IN_A_TEST):
        print("seed", seed)
        check_random_model(context, seed)

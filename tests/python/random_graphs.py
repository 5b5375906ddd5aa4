"""Seeded ONNX models in the shape of a DAG, made to meet every pass of the graph.

A model has one input of free sizes, and is run at several. Each block reads earlier values at
random, and every value inside a block can be read again or be an output, which is what most often
must stop a fusion. A pattern is often written a little wrong, so that it must not be recognised.
"""

import math
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper

from onnx_models import Model, reference

FEWEST_NODES, MOST_NODES = 10, 40
MOST_CHANNELS, MOST_SIDE = 72, 48


@dataclass(frozen=True)
class Value:
    """An NCHW tensor. `sizes` has its batch, height and width in each run."""

    name: str
    channels: int
    sizes: tuple

    def named(self, name, channels=None):
        return Value(name, channels or self.channels, self.sizes)

    def resized(self, name, rule):
        return Value(name, self.channels, tuple((n, rule(h), rule(w)) for n, h, w in self.sizes))

    @property
    def sides(self):
        return [side for size in self.sizes for side in size[1:]]


class RandomGraph(Model):
    """Each `add_` method is a block: it takes a value, and returns its last one."""

    def __init__(self, seed):
        super().__init__(19, seed)
        first = (self.one_of(1, 1, 2), self.integer(6, 24), self.integer(6, 24))
        second = (self.one_of(1, 1, 3), self.integer(3, 20), self.integer(3, 20))
        channels = self.one_of(3, 8, 16, 32, self.integer(1, 36))
        self.runs = [self.noise(n, channels, h, w) for n, h, w in (first, second, first)]
        name = self.input(self.runs[0], ["n", channels, "h", "w"])
        self.values = [Value(name, channels, (first, second))]
        self.inner = []  # names of other shapes, which can only be outputs

        blocks = [block for name, block in vars(RandomGraph).items() if name.startswith("add_")]
        blocks += [RandomGraph.add_layer] * 5 + [RandomGraph.add_chain] * 2
        wanted = self.integer(FEWEST_NODES, MOST_NODES - 4)
        while len(self.nodes) < wanted:
            marks = [
                (each, len(each)) for each in (self.nodes, self.weights, self.values, self.inner)
            ]
            x = self.values[-1] if self.chance(0.6) else self.one_of(*self.values)
            self.keep(self.one_of(*blocks)(self, x))
            if len(self.nodes) > MOST_NODES:
                for each, length in marks:
                    del each[length:]
        self.outputs = self.choose_outputs()

    def integer(self, low, high):
        return int(self.random.integers(low, high + 1))

    def chance(self, probability):
        return self.random.random() < probability

    def one_of(self, *choices):
        return choices[self.integer(0, len(choices) - 1)]

    def divisor(self, number):
        return self.one_of(*(each for each in range(1, number + 1) if number % each == 0))

    def nearly(self, right, *wrong):
        """What a pattern has, or now and then a near miss."""
        return self.one_of(*wrong) if self.chance(0.15) else right

    def keep(self, value):
        if value not in self.values:
            self.values.append(value)
        return value

    def hidden(self, name):
        self.inner.append(name)
        return name

    def like(self, x):
        """Any value of the same shape, which may be x."""
        shape = (x.channels, x.sizes)
        return self.one_of(x, *(y for y in self.values if (y.channels, y.sizes) == shape))

    def choose_outputs(self):
        """Most values that nothing reads, so that a few nodes are dead, and some inner ones."""
        read = {name for node in self.nodes for name in node.input}
        names = [value.name for value in self.values[1:]]
        outputs = [name for name in names if name not in read and self.chance(0.85)]
        share = self.one_of(0, 0.05, 0.2)
        outputs += [name for name in names + self.inner if self.chance(share)]
        return list(dict.fromkeys([*outputs, names[-1]]))

    def convolution_shape(self, x, keeps_channels):
        groups = self.one_of(1, 1, 1, x.channels, self.divisor(x.channels))
        most = max(MOST_CHANNELS // groups, 1)
        each = (
            self.one_of(1, 1, min(2, most)) if groups == x.channels > 1 else self.integer(1, most)
        )
        size = self.one_of(1, 1, 3, 3, 3, 5, 7 if x.channels < 9 else 3)
        filters = x.channels if keeps_channels else groups * each
        return groups, (filters, x.channels // groups, size, size)

    def convolve(self, x, keeps_channels=False, weights_of=lambda values: values):
        groups, shape = self.convolution_shape(x, keeps_channels)
        weights = weights_of(self.noise(*shape, scale=math.prod(shape[1:]) ** -0.5))
        bias = self.one_of(None, self.noise(shape[0], scale=0.5))
        dilation = self.one_of(1, 1, 1, 2)
        stride = 1 if keeps_channels else self.one_of(1, 1, 1, 2)
        reach = shape[2] // 2 * dilation
        padding = reach - (not keeps_channels and reach and min(x.sides) > 3 and self.chance(0.2))
        window = {"pads": [padding] * 4, "dilations": [dilation] * 2, "strides": [stride] * 2}
        name = self.Conv(x.name, weights, bias, group=groups, **window)
        y = x.resized(name, lambda side: (side - 2 * (reach - padding) - 1) // stride + 1)
        return y.named(name, shape[0])

    def add_layer(self, x):
        """A convolution and what may fuse into it, in any order."""
        y = self.keep(self.convolve(x, self.chance(0.4)))
        followers = [self.add_batch_normalization, self.add_activation, self.add_constant]
        for _ in range(self.integer(0, 3)):
            y = self.keep(self.one_of(*followers, self.add_sum)(y))
        return y

    def add_chain(self, x):
        y = x
        for _ in range(self.integer(2, 4)):
            y = self.convolve(y, self.chance(0.4))
            y = self.one_of(self.add_activation, self.add_sum, lambda same: same)(y)
        return self.add_pooling(y) if self.chance(0.3) else y

    def add_batch_normalization(self, x):
        scale, bias, mean, deviation = self.noise(4, x.channels, scale=0.7)
        return x.named(self.BatchNormalization(x.name, scale, bias, mean, deviation**2 + 0.5))

    def add_activation(self, x):
        kind = self.one_of("Relu", "Relu", "Clip", "LeakyRelu", "Sigmoid", "HardSwish", "Tanh")
        bounds = (self.one_of(0.0, -0.5), self.one_of(6.0, 1.0)) if kind == "Clip" else ()
        return x.named(getattr(self, kind)(x.name, *bounds))

    def add_constant(self, x):
        sizes = self.one_of((), (1,), (x.channels, 1, 1), (1, x.channels, 1, 1))
        operands = [x.name, self.noise(*sizes)]
        operator = self.one_of(self.Add, self.Add, self.Mul, self.Mul, self.Sub, self.Max)
        return x.named(operator(*operands[:: self.one_of(1, -1)]))

    def add_sum(self, x):
        operands = [x.name, self.like(x).name]
        operator = self.nearly(self.Add, self.Sub, self.Max, self.Min)
        return x.named(operator(*operands[:: self.one_of(1, -1)]))

    def add_padded_layer(self, x):
        amount, more_channels = self.integer(1, 2), self.nearly(0, 1)
        pads = [0, 0, amount, amount, 0, more_channels, 1, 1]
        name = self.Pad(x.name, pads, self.nearly(None, 1.5), mode=self.nearly("constant", "edge"))
        padded = x.resized(name, lambda side: side + amount + 1)
        return self.convolve(self.keep(padded.named(name, x.channels + more_channels)))

    def add_gate(self, x):
        """SiLU, hard swish, GELU or Mish, as exporters spell them."""

        def step(name):
            return self.keep(x.named(name)).name

        def gated(gate):
            return self.Mul(*[x.name, step(gate)][:: self.one_of(1, -1)])

        same = self.nearly(x, self.like(x)).name
        kind = self.integer(0, 3)
        if kind == 0:
            inner = self.one_of(lambda: same, lambda: step(self.Mul(same, 1.702)))()
            return x.named(gated(self.nearly(self.Sigmoid, self.Tanh)(inner)))
        if kind == 1:
            shifted = step(self.Add(same, self.nearly(3.0, 2.0)))
            product = step(gated(self.Clip(shifted, 0.0, self.nearly(6.0, 4.0))))
            return x.named(self.Div(product, self.nearly(6.0, 5.0)))
        if kind == 2:
            error = step(self.Erf(step(self.Div(same, self.nearly(math.sqrt(2), 1.5)))))
            product = step(gated(self.Add(error, self.nearly(1.0, 2.0))))
            return x.named(self.Mul(product, self.nearly(0.5, 0.6)))
        return x.named(gated(self.Tanh(step(self.nearly(self.Softplus, self.Elu)(same)))))

    def normalize(self, rows, channels):
        def mean(name):
            return self.hidden(self.ReduceMean(name, self.nearly([-1], [-2], [-2, -1])))

        centred = self.hidden(self.Sub(rows, mean(rows))) if self.chance(0.7) else rows
        variance = mean(self.hidden(self.Pow(self.nearly(centred, rows), 2.0)))
        deviation = self.Sqrt(self.hidden(self.Add(variance, self.nearly(0.05, 2.0))))
        scale = self.noise(self.nearly(channels, 1))
        return self.Add(self.Mul(self.hidden(self.Div(centred, deviation)), scale), scale / 2)

    def add_channels_last(self, x):
        """As in ConvNeXt: a normalisation or a matrix product between two transpositions."""
        rows, channels = self.hidden(self.Transpose(x.name, perm=[0, 2, 3, 1])), x.channels
        if self.chance(0.5):
            rows = self.hidden(self.normalize(rows, channels))
        if self.chance(0.6):
            channels = self.one_of(channels, self.integer(1, MOST_CHANNELS))
            weights = self.noise(x.channels, channels, scale=x.channels**-0.5)
            rows = self.Add(self.hidden(self.MatMul(rows, weights)), self.noise(channels))
        return x.named(self.Transpose(rows, perm=[0, 3, 1, 2]), channels)

    def add_shuffle(self, x):
        groups = self.divisor(x.channels)
        sides = self.Shape(x.name, start=2)
        split = self.Reshape(x.name, self.Concat([-1, groups, x.channels // groups], sides, axis=0))
        order = self.nearly([0, 2, 1, 3, 4], [0, 2, 1, 4, 3], [0, 1, 2, 3, 4])
        moved = self.hidden(self.Transpose(self.hidden(split), perm=order))
        return x.named(self.Reshape(moved, self.Shape(x.name)))

    def add_pixel_shuffle(self, x):
        if x.channels % 4 or max(x.sides) * 2 > MOST_SIDE:
            return self.add_view(x)
        sides, channels = self.Shape(x.name, start=2), x.channels // 4
        split = self.Reshape(x.name, self.Concat([-1, channels, 2, 2], sides, axis=0))
        moved = self.Transpose(split, perm=self.nearly([0, 1, 4, 2, 5, 3], [0, 1, 4, 3, 5, 2]))
        shape = self.Concat([-1, channels], self.Mul(sides, 2), axis=0)
        name = self.Reshape(self.hidden(moved), shape)
        return x.resized(name, lambda side: 2 * side).named(name, channels)

    def add_view(self, x):
        kind = self.integer(0, 4)
        if kind == 0:
            return x.named(self.Identity(x.name))
        if kind == 1:
            flat = self.hidden(self.Reshape(x.name, [0, 0, -1]))
            flat = self.one_of(self.Identity, self.Relu, self.Softmax)(flat)
            return x.named(self.Reshape(flat, self.Shape(x.name)))
        if kind == 2:
            name = self.Transpose(x.name, perm=[0, 1, 3, 2])
            return Value(name, x.channels, tuple((n, w, h) for n, h, w in x.sizes))
        if kind == 3:
            name = self.Slice(x.name, [0, 0], [999, 999], [2, 3], [2, 2])
            return x.resized(name, lambda side: (side + 1) // 2)
        begin, step = self.integer(0, x.channels - 1), self.one_of(1, 1, 2, -1)
        name = self.Slice(x.name, [begin], [step * 999], [1], [step])
        return x.named(name, len(range(x.channels)[begin::step]))

    def add_split(self, x):
        if x.channels < 2:
            return self.add_concatenation(x)
        first = self.integer(1, x.channels - 1)
        names = self.Split(x.name, [first, x.channels - first], axis=1, outputs=2)
        kept = self.keep(x.named(names[0], first))
        changed = self.keep(self.convolve(self.keep(x.named(names[1], x.channels - first)), True))
        return x.named(self.Concat(kept.name, changed.name, axis=1))

    def add_concatenation(self, x):
        peers = [y for y in self.values if y.sizes == x.sizes]
        parts = [x, *(self.one_of(x, *peers) for _ in range(self.integer(0, 2)))]
        if self.chance(0.6):
            parts.insert(self.integer(0, len(parts)), self.keep(self.convolve(x, True)))
        channels = sum(part.channels for part in parts)
        if channels > 2 * MOST_CHANNELS:
            return self.convolve(x)
        axis = self.one_of(1, 1, -3)
        return x.named(self.Concat(*(part.name for part in parts), axis=axis), channels)

    def add_pooling(self, x):
        stride = self.one_of(1, 2)
        window = {"kernel_shape": [3, 3], "pads": [1] * 4, "strides": [stride] * 2}
        if self.chance(0.5):
            name = self.MaxPool(x.name, **window)
        else:
            name = self.AveragePool(x.name, count_include_pad=self.integer(0, 1), **window)
        return x.resized(name, lambda side: (side - 1) // stride + 1)

    def add_excitation(self, x):
        pooled = self.keep(x.resized(self.GlobalAveragePool(x.name), lambda _: 1))
        weights = self.keep(self.convolve(pooled, True))
        return x.named(self.Mul(x.name, self.hidden(self.Sigmoid(weights.name))))

    def add_enlargement(self, x):
        if max(x.sides) * 2 > MOST_SIDE:
            return self.add_pooling(x)
        if self.chance(0.5):
            mode = self.one_of("nearest", "linear")
            name = self.Resize(x.name, None, [1.0, 1.0, 2.0, 2.0], mode=mode)
        else:
            groups = self.divisor(x.channels)
            weights = self.noise(x.channels, x.channels // groups, 4, 4, scale=0.2)
            name = self.ConvTranspose(x.name, weights, group=groups, strides=[2, 2], pads=[1] * 4)
        return x.resized(name, lambda side: 2 * side)

    def add_mask(self, _):
        """Grows a sparse mask of the input, where any error in a zero would show."""
        x = self.values[0]
        mask = self.Cast(self.Greater(x.name, 2.9), to=onnx.TensorProto.FLOAT)
        size = self.one_of(3, 3, 7)
        weights = np.abs(self.noise(x.channels, x.channels, size, size)) + 0.1
        counts = self.Conv(mask, self.one_of(weights, np.ones_like(weights)), pads=[size // 2] * 4)
        return x.named(self.Where(self.Greater(self.hidden(counts), 0.0), x.name, -1.0))

    def steps(self):
        zero_point = self.one_of(np.uint8(self.integer(90, 160)), np.int8(self.integer(-30, 30)))
        return np.float32(self.random.uniform(0.02, 0.05)), zero_point

    def rounded(self, x, steps=None):
        steps = steps or self.steps()
        whole = self.hidden(self.QuantizeLinear(x.name, *steps))
        return self.keep(x.named(self.DequantizeLinear(whole, *steps)))

    def rounded_weights(self, values):
        axes = self.one_of((1, 2, 3), None)
        scales = (np.abs(values).max(axes) / 127).astype(np.float32)
        whole = np.round(values / np.reshape(scales, (-1, 1, 1, 1))).astype(np.int8)
        return self.DequantizeLinear(whole, scales, np.zeros_like(scales, np.int8), axis=0)

    def add_quantized(self, x):
        """Layers between quantisations, which may keep their steps or change them."""
        steps = self.steps()
        y = self.rounded(x, steps)
        for _ in range(self.integer(1, 3)):
            if self.chance(0.65):
                y = self.convolve(y, self.chance(0.5), self.rounded_weights)
                y = y.named(self.Relu(y.name)) if self.chance(0.4) else y
            else:
                others = (self.add_sum, self.add_pooling, self.add_view, self.add_activation)
                y = self.one_of(*others, self.add_concatenation)(y)
            y = self.rounded(y, self.one_of(None, None, steps))
        return y

    def contents(self):
        return self.bytes(*self.outputs)


class Oracle:
    """onnxruntime's outputs, and how far from them a right result may lie.

    A value on the edge between two steps may be quantised to either. So the model also runs with
    every such value moved a little up, and down, and what that changes is allowed for.
    """

    NUDGE = 0.05  # of a step

    def __init__(self, graph):
        proto = graph.proto(*graph.outputs)
        nodes = []
        for node in proto.graph.node:
            if node.op_type == "QuantizeLinear":
                amount, moved = (f"{node.output[0]}_{word}" for word in ("amount", "moved"))
                nodes.append(helper.make_node("Mul", ["nudge", node.input[1]], [amount]))
                nodes.append(helper.make_node("Add", [node.input[0], amount], [moved]))
                node.input[0] = moved
            nodes.append(node)
        self.is_quantized = len(nodes) > len(proto.graph.node)
        inputs = [*graph.inputs, helper.make_tensor_value_info("nudge", onnx.TensorProto.FLOAT, [])]
        proto.graph.CopyFrom(
            helper.make_graph(nodes, "nudged", inputs, proto.graph.output, graph.weights)
        )
        self.run, self.names = reference(proto.SerializeToString()), graph.outputs

    def check(self, x, ours):
        nudges = (0, self.NUDGE, -self.NUDGE) if self.is_quantized else (0,)
        results = [self.run(x, np.array(nudge, np.float32)) for nudge in nudges]
        for name, actual, expected, *moved in zip(self.names, ours, *results, strict=True):
            wide = expected.astype(np.float64)
            limit = 2 * max((np.abs(each - wide).max() for each in moved), default=0)
            limit += 1e-4 * np.abs(wide).max() if expected.dtype.kind == "f" else 0
            np.testing.assert_allclose(actual, expected, 0, limit, err_msg=name, strict=True)

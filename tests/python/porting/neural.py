"""The layers of networks, in floats."""

import numpy as np

from porting.ours import op
from porting.twin import LAYOUTS, UNMATCHED, arranged, blank, floats, twin

# fmt: off
ACTIVATIONS = {
    "LOGISTIC": "logistic",
    "RELU": "relu",
    "SOFT_RELU": "soft_relu",
    "ABS": "abs",
    "SQUARE": "square",
    "HARD_SWISH": "hard_swish",
    "IDENTITY": "none",
    "TANH, 2, 0.5f": "tanh a=2 b=0.5",
    "LEAKY_RELU, 0.1f": "leaky_relu a=0.1",
    "ELU, 0.7f": "elu a=0.7",
    "LINEAR, 2, 3": "linear a=2 b=3",
    "BOUNDED_RELU, 6": "clamp a=6",
    "LU_BOUNDED_RELU, 6, 0": "clamp a=6 b=0",
    "LU_BOUNDED_RELU, 1, -2": "clamp a=1 b=-2",
}
WITHOUT_NUMBERS = {
    **dict.fromkeys(("TANH", "LINEAR"), UNMATCHED),
    **dict.fromkeys(("LEAKY_RELU", "ELU"), "kind=relu"),
}


def activation(arguments):
    return f"ActivationLayerInfo(Activation::{arguments})"


for arguments, kind in ACTIVATIONS.items():
    twin("ActivationLayer", f"x, out, {activation(arguments)}", f"activation kind={kind}",
         x=floats(5, 19, low=-8, high=8))
for kind, recipe in WITHOUT_NUMBERS.items():
    twin("ActivationLayer", f"x, out, {activation(kind)}", f"activation kind={kind}", recipe,
         x=floats(5, 19))
twin("ActivationLayer", f"x, out, {activation('SQRT')}", "activation kind=sqrt",
     x=floats(5, 19, low=0))

# Strides of 2 across and 1 down. The padding is 1 left, 0 right, 2 on top and 1 at the bottom.
UNEVEN = "PadStrideInfo(2, 1, 1, 0, 2, 1, DimensionRoundingType::FLOOR)"
UNEVEN_PARAMS = "stride=1,2 padding=2,1,1,0"
SAME = "PadStrideInfo(1, 1, 1, 1)"


def convolution(layout, kernel, size, inputs=4, outputs=6, batch=2):
    return {
        "x": arranged(floats(batch, inputs, 9, 12), layout),
        "w": arranged(floats(outputs, inputs, *kernel), layout),
        "b": floats(outputs),
        "out": arranged(blank("F32", batch, outputs, *size), layout),
    }


def depthwise(weights_for):
    return lambda x, w, b: op(f"convolution groups=4 {UNEVEN_PARAMS}", x, weights_for(w), b)


def deconvolution(line, weights_for):
    return lambda x, w, b: op(f"deconvolution {line}", x, weights_for(w), b)


def swapped(w):
    return w.swapaxes(0, 1 if w.info.layout == "NCHW" else 3)


def fuse_channels_last(w, mean, variance):
    weights, bias = op("fuse_batch_normalization", w.transpose(2, 0, 1), mean, variance, outputs=2)
    return weights.transpose(1, 2, 0), bias


def connect_channels_last(x, w, b):
    return op("fully_connected", x, w.reshape(7, 5, -1).swapaxes(1, 2).reshape(7, -1), b)


for layout in LAYOUTS:
    for name, method in (("ConvolutionLayer", "automatic"), ("GEMMConvolutionLayer", "gemm")):
        twin(name, f"x, w, b, out, {UNEVEN}", f"convolution method={method} {UNEVEN_PARAMS}",
             **convolution(layout, (3, 2), (10, 6)))
    twin("ConvolutionLayer", "x, w, b, out, PadStrideInfo(), WeightsInfo(), Size2D(3, 2)",
         "convolution dilation=2,3", **convolution(layout, (3, 2), (5, 9), outputs=4))
    twin("ConvolutionLayer", "x, w, b, out, PadStrideInfo(2, 2, 1, 1, DimensionRoundingType::CEIL)",
         "convolution stride=2 padding=1", "padding=1,1,2,2", **convolution(layout, (3, 3), (5, 7)))
    for name in ("Direct", "Winograd", "FFT"):
        twin(f"{name}ConvolutionLayer", f"x, w, b, out, {SAME}",
             f"convolution method={name} padding=1",
             **convolution(layout, (3, 3), (9, 12), batch=1))
    for multiplier in (1, 2):
        w = arranged(floats(4 * multiplier, 3, 2), layout)
        twin("DepthwiseConvolutionLayer", f"x, w, b, out, {UNEVEN}, {multiplier}",
             depthwise(lambda w: w[:, None] if w.info.layout == "NCHW" else w.reshape(-1, 3, 2, 1)),
             depthwise(lambda w: w.transpose(2, 0, 1)[..., None]) if layout == "NHWC" else None,
             **convolution(layout, (3, 2), (10, 6), outputs=4 * multiplier) | {"w": w})
    for outputs in (4, 6):
        for arguments, line, kernel, size in (
            ("2, 2, 1, 1", "stride=2 padding=1", (3, 3), (17, 23)),
            ("2, 1, 0, 0", "stride=1,2", (3, 2), (11, 24)),
            ("2, 2, 1, 0, 0, 2, DimensionRoundingType::FLOOR", "stride=2 padding=0,1,2,0",
             (4, 4), (18, 25)),
        ):
            twin("DeconvolutionLayer", f"x, w, b, out, PadStrideInfo({arguments})",
                 deconvolution(line, lambda w: w), deconvolution(line, swapped),
                 **convolution(layout, kernel, size, outputs=outputs))

    x = arranged(floats(2, 5, 9, 12), layout)
    for kind, ours in {"MAX": "max", "AVG": "average", "L2": "l2"}.items():
        start = f"x, out, PoolingLayerInfo(PoolingType::{kind}"
        line, where = f"pooling kind={ours}", f"DataLayout::{layout}"
        recipe = None if kind == "MAX" else "include_padding=true"
        twin("PoolingLayer", f"{start}, {where})", line, x=x)
        twin("PoolingLayer", f"{start}, Size2D(2, 3), {where}, {UNEVEN})",
             f"{line} size=3,2 {UNEVEN_PARAMS}", recipe, x=x)
        twin("PoolingLayer", f"{start}, 3, {where}, {SAME}, true)", f"{line} size=3 padding=1", x=x)
        twin("PoolingLayer",
             f"{start}, 3, {where}, PadStrideInfo(2, 2, 1, 1, DimensionRoundingType::CEIL))",
             f"{line} size=3 stride=2 padding=1 round_up=true", recipe, x=x)
    twin("PoolingLayer",
         f"x, out, PoolingLayerInfo(PoolingType::MAX, 2, {where}, "
         "PadStrideInfo(2, 2, 1, 1, DimensionRoundingType::CEIL))",
         "pooling size=2 stride=2 padding=1 round_up=true", UNMATCHED, x=x)

    statistics = {"mean": floats(5), "variance": floats(5, low=0.001, high=0.1)}
    twin("BatchNormalizationLayer", "x, out, mean, variance, beta, gamma", "batch_normalization",
         "epsilon=0.001", x=x, **statistics, beta=floats(5), gamma=floats(5))
    twin("FuseBatchNormalization", "w, mean, variance, out1, out2, b, beta, gamma",
         "fuse_batch_normalization", "epsilon=0.001", w=arranged(floats(5, 4, 3, 2), layout),
         **statistics, beta=floats(5), gamma=floats(5), b=floats(5))
    twin("FuseBatchNormalization",
         "w, mean, variance, out1, out2, nullptr, nullptr, nullptr, 1e-5f, "
         "FuseBatchNormalizationType::DEPTHWISECONVOLUTION",
         "fuse_batch_normalization", fuse_channels_last if layout == "NHWC" else None,
         w=arranged(floats(5, 5, 5), layout), **statistics)
    twin("InstanceNormalizationLayer", "x, out", "instance_normalization", "epsilon=1e-12",
         x=x / 100)
    twin("InstanceNormalizationLayer", "x, out, 2, 3, 1e-5f",
         lambda x: op("instance_normalization", x, np.full(5, 2, "f4"), np.full(5, 3, "f4")), x=x)
    for kind in ("CROSS_MAP", "IN_MAP_1D", "IN_MAP_2D"):
        twin("NormalizationLayer", f"x, out, NormalizationLayerInfo(NormType::{kind})",
             f"normalization kind={kind}", "size=5 beta=0.5", x=x * 50)
    twin("NormalizationLayer",
         "x, out, NormalizationLayerInfo(NormType::CROSS_MAP, 3, 0.1f, 0.75f, 2, false)",
         "normalization size=3 alpha=0.1 beta=0.75 kappa=2 unscaled=true", x=x)
    twin("PReluLayer", "x, alpha, out", "prelu", x=x, alpha=arranged(floats(1, 5, 1, 1), layout))

    # ACL takes weights to be for NCHW, whatever the input's layout.
    twin("FullyConnectedLayer", "x, w, b, out", "fully_connected",
         connect_channels_last if layout == "NHWC" else None,
         x=x, w=floats(7, 5 * 9 * 12), b=floats(7), out=blank("F32", 2, 7))
    twin("FullyConnectedLayer", f"x, w, b, out, FullyConnectedLayerInfo{{DataLayout::{layout}}}",
         "fully_connected", x=x, w=floats(7, 5 * 9 * 12), b=floats(7), out=blank("F32", 2, 7))

twin("FullyConnectedLayer", "x, w, b, out", "fully_connected",
     x=floats(3, 8), w=floats(8, 8), b=floats(8), out=blank("F32", 3, 8))
twin("FullyConnectedLayer", "x, w, b, out, FullyConnectedLayerInfo{DataLayout::NCHW, false}",
     "fully_connected", lambda x, w, b: op("fully_connected", x, w.T, b),
     x=floats(3, 8), w=floats(8, 8), b=floats(8), out=blank("F32", 3, 8))
twin("LocallyConnectedLayer", "x, w, b, out, PadStrideInfo()", "locally_connected",
     x=floats(1, 3, 5, 6), w=floats(12, 4, 3, 3, 3), b=floats(12, 4), out=blank("F32", 1, 4, 3, 4))
RELU6, CLAMP = activation("BOUNDED_RELU, 6"), "activation=clamp activation_a=6"
twin("FullyConnectedLayer",
     "x, w, b, out, "
     f"FullyConnectedLayerInfo{{DataLayout::NCHW, true, false, false, false, {RELU6}}}",
     f"fully_connected {CLAMP}",
     x=floats(3, 8), w=floats(7, 8), b=floats(7), out=blank("F32", 3, 7))
twin("ConvolutionLayer", f"x, w, b, out, {SAME}, WeightsInfo(), Size2D(1, 1), {RELU6}",
     f"convolution padding=1 {CLAMP}", **convolution("NHWC", (3, 3), (9, 12)))
FACTORS = {"a": floats(5, 7), "b": floats(7, 9), "out": blank("F32", 5, 9)}
twin("GEMM", "a, b, nullptr, out, 0.5f, 0", "gemm alpha=0.5", **FACTORS)
twin("GEMM", "a, b, c, out, 0.5f, 2, GEMMInfo(false, false, false)", "gemm alpha=0.5 beta=2",
     **FACTORS, c=floats(5, 9))
for c in (floats(1, 9), floats(5, 9)):
    twin("GEMM", "a, b, c, out, 0.5f, 2", "gemm alpha=0.5 beta=2",
         lambda a, b, c: op("gemm alpha=0.5 beta=0.5", a, b, c[0]), **FACTORS, c=c)

twin("MeanStdDevNormalizationLayer", "x, out", "mean_std_dev_normalization", x=floats(5, 19) / 1000)
for axis in range(3):
    twin("L2NormalizeLayer", f"x, out, {axis}", f"l2_normalize axis={-1 - axis}",
         x=floats(3, 5, 19))
for name, line in {"SoftmaxLayer": "softmax", "LogSoftmaxLayer": "log_softmax"}.items():
    twin(name, "x, out", line, x=floats(5, 19))
    twin(name, "x, out, 2", f"{line} beta=2", x=floats(5, 19))
    twin(name, "x, out", line, x=floats(2, 3, 5, 19))
    twin(name, "x, out, 1, 1", f"{line} axis=-2",
         lambda x, line=line: op(line, x.reshape(2, 3, -1)).reshape(x.shape), x=floats(2, 3, 5, 19))

"""Elementwise arithmetic, comparisons, reductions and Fourier transforms."""

import numpy as np

from porting.neural import activation
from porting.ours import op
from porting.twin import UNMATCHED, blank, floats, integers, tensor, twin

# fmt: off
SHAPE = (3, 5, 19)

for name in ("Abs", "Exp", "Neg", "Sin", "Round", "Log", "Rsqrt"):
    low = 0.1 if name in ("Log", "Rsqrt") else -4
    twin(f"{name}Layer", "x, out", f"elementwise_unary kind={name}", x=floats(*SHAPE, low=low))
HALVES = tensor(np.arange(-9, 10) / 2)
twin("RoundLayer", "x, out", "elementwise_unary kind=round", x=HALVES)
twin("Floor", "x, out", "elementwise_unary kind=floor", x=HALVES)

for name, line in {
    "ElementwiseMax": "elementwise_max",
    "ElementwiseMin": "elementwise_min",
    "ElementwiseSquaredDiff": "elementwise_squared_diff",
    "ElementwiseDivision": "arithmetic_division",
    "ElementwisePower": "elementwise_power",
}.items():
    twin(name, "a, b, out", line, a=floats(*SHAPE, low=0.1), b=floats(5, 1, low=0.5))
twin("ElementwisePower", "a, b, out", "elementwise_power", UNMATCHED,
     a=floats(*SHAPE), b=tensor([3] * 19))

for name in ("Addition", "Subtraction"):
    line, start = f"arithmetic_{name.lower()}", "a, b, out, ConvertPolicy::"
    operands = {"a": floats(*SHAPE), "b": floats(19), "out": blank("F32", *SHAPE)}
    twin(f"Arithmetic{name}", f"{start}SATURATE", line, **operands)
    twin(f"Arithmetic{name}", f"{start}SATURATE, {activation('RELU')}", f"{line} activation=relu",
         "activation=none", **operands)
    for type in ("U8", "S16"):
        operands = {each: integers(type, *SHAPE) for each in "ab"} | {"out": blank(type, *SHAPE)}
        twin(f"Arithmetic{name}", f"{start}WRAP", line, **operands)
        twin(f"Arithmetic{name}", f"{start}SATURATE", f"{line} saturate=true", **operands)

for factors, scale, rounding in (
    (integers("U8", 2, *SHAPE), 255, "TO_NEAREST_UP"),
    (integers("S16", 2, *SHAPE, low=-600, high=600), 8, "TO_ZERO"),
    (floats(2, *SHAPE), 2, "TO_ZERO"),
):
    twin("PixelWiseMultiplication",
         f"a, b, out, 1.f / {scale}, ConvertPolicy::SATURATE, RoundingPolicy::{rounding}",
         f"pixel_wise_multiplication scale={1 / scale} saturate=true",
         a=factors[0], b=factors[1], out=blank(factors.type, *SHAPE))
twin("ComplexPixelWiseMultiplication", "a, b, out", "complex_pixel_wise_multiplication",
     a=floats(5, 8, 2, channels=2), b=floats(5, 8, 2, channels=2))


def compare(kind):
    return lambda a, b: op(f"comparison kind={kind}", a, b)


def mask(kind):
    def choose(a, b):
        condition = compare(kind)(a, b).view("u1")
        return op("select", condition, tensor([255], "U8"), tensor([0], "U8"))

    return choose


COMPARED = {"a": floats(*SHAPE).round(), "b": floats(*SHAPE).round(), "out": blank("U8", *SHAPE)}
for name in ("Equal", "NotEqual", "Greater", "GreaterEqual", "Less", "LessEqual"):
    kind = name.replace("Equal", "_equal").lstrip("_")
    twin(name, "a, b, out", compare(kind), mask(kind), **COMPARED)
twin("ElementwiseComparison", "a, b, out, ComparisonOperation::Less",
     compare("less"), mask("less"), **COMPARED)

REDUCTIONS = {"MEAN_SUM": "mean", "PROD": "product"}
for axis in (0, 1):
    for kind in ("SUM", "MEAN_SUM", "PROD", "SUM_SQUARE", "MIN", "MAX"):
        twin("ReductionOperation", f"x, out, {axis}, ReductionOperation::{kind}",
             f"reduction_operation kind={REDUCTIONS.get(kind, kind)} axes={-1 - axis}",
             "keep_dims=true", x=floats(*SHAPE))
    for kind, line in {"MAX": "", "MIN": "smallest=true"}.items():
        for x in (floats(*SHAPE), floats(*SHAPE).round()):
            twin("ArgMinMaxLayer", f"x, {axis}, out, ReductionOperation::ARG_IDX_{kind}",
                 f"arg_min_max axis={-1 - axis} {line}", x=x)
for keep in ("true", "false"):
    twin("ReduceMean", f"x, Coordinates(0, 2), {keep}, out",
         f"reduction_operation kind=mean axes=-1,-3 keep_dims={keep}", x=floats(2, *SHAPE))

SIGNALS = {"x": floats(3, 10, 12, 2, channels=2), "out": blank("F32", 3, 10, 12, 2, channels=2)}
for name, axes in {"FFT1D": "0", "FFT2D": "0, 1"}.items():
    twin(name, f"x, out, {name}Info()", name.lower(), **SIGNALS)
    twin(name, f"x, out, {name}Info{{{axes}, FFTDirection::Inverse}}",
         f"{name.lower()} inverse=true", **SIGNALS)

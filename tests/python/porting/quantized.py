"""Quantised tensors and layers."""

import numpy as np

from porting.neural import SAME, activation
from porting.ours import op
from porting.twin import UNMATCHED, blank, floats, integers, tensor, twin

# fmt: off


def bytes_of(*shape, scale=0.02, zero_point=100, **info):
    return integers("QASYMM8", *shape, scale=scale, zero_point=zero_point, **info)


def result(*shape, scale=0.5, zero_point=120, **info):
    return blank("QASYMM8", *shape, scale=scale, zero_point=zero_point, **info)


def sums(*shape):
    return integers("S32", *shape, low=-20000, high=20000)


twin("QuantizationLayer", "x, out", "quantization",
     x=floats(5, 35), out=result(5, 35, scale=0.013))
twin("QuantizationLayer", "x, out", "quantization",
     x=tensor(np.arange(-17, 18) / 4), out=result(35))
twin("DequantizationLayer", "x, out", "dequantization", x=bytes_of(5, 35), out=blank("F32", 5, 35))

MAP = bytes_of(1, 9, 12, 8, layout="NHWC")
twin("ConvolutionLayer", f"x, w, b, out, {SAME}", "convolution padding=1", tolerance=1, x=MAP,
     w=bytes_of(6, 3, 3, 8, layout="NHWC"), b=sums(6), out=result(1, 9, 12, 6, layout="NHWC"))
twin("DepthwiseConvolutionLayer", f"x, w, b, out, {SAME}",
     lambda x, w, b, out: op("convolution groups=8 padding=1",
                             x, w.transpose(2, 0, 1)[..., None], b, outputs=[out]),
     tolerance=1, x=MAP, w=bytes_of(3, 3, 8, layout="NHWC"), b=sums(8),
     out=result(1, 9, 12, 8, layout="NHWC"))
twin("FullyConnectedLayer", "x, w, b, out", "fully_connected", tolerance=1,
     x=bytes_of(3, 20), w=bytes_of(7, 20), b=sums(7), out=result(3, 7))


def pool_with_stored_zeros(x):
    padded = op("pad before=0,1,1,0 after=0,1,1,0 value=-2", x)
    return op("pooling kind=average size=3", tensor(padded, **vars(x.info)))


AVERAGE = f"x, out, PoolingLayerInfo(PoolingType::AVG, 3, DataLayout::NHWC, {SAME}"
twin("PoolingLayer", f"{AVERAGE}, true)", "pooling kind=average size=3 padding=1",
     tolerance=1, x=MAP)
twin("PoolingLayer", f"{AVERAGE})", "pooling kind=average size=3 padding=1 include_padding=true",
     pool_with_stored_zeros, tolerance=1, x=MAP)
twin("LogSoftmaxLayer", "x, out", "log_softmax", UNMATCHED, tolerance=1, x=bytes_of(5, 19))
twin("SoftmaxLayer", "x, out", "softmax", UNMATCHED,
     tolerance=1, x=integers("QASYMM8_SIGNED", 5, 19, scale=0.02))
twin("PixelWiseMultiplication", "a, b, out, 1, ConvertPolicy::SATURATE, RoundingPolicy::TO_ZERO",
     "pixel_wise_multiplication",
     tolerance=1, a=bytes_of(5, 35), b=bytes_of(5, 35), out=result(5, 35, scale=0.04))
twin("SoftmaxLayer", "x, out", "softmax", tolerance=1, x=bytes_of(5, 19))
twin("ActivationLayer", f"x, out, {activation('LOGISTIC')}", "activation kind=logistic",
     tolerance=1, x=bytes_of(5, 35), out=result(5, 35, scale=2**-8, zero_point=0))
twin("ArithmeticAddition", "a, b, out, ConvertPolicy::SATURATE", "arithmetic_addition", tolerance=1,
     a=bytes_of(5, 35), b=bytes_of(5, 35, scale=0.03), out=result(5, 35, scale=0.04))
twin("PadLayer", "x, out, PaddingList{{1, 2}}", "pad before=0,1 after=0,2", "value=-2",
     x=bytes_of(5, 7))


def product(sign):
    def with_zero_point(x):
        return tensor(x, "QASYMM8", scale=1, zero_point=sign * x.info.zero_point)

    return lambda a, b: op("gemm_lowp_matrix_multiply_core", with_zero_point(a), with_zero_point(b))


twin("GEMMLowpMatrixMultiplyCore", "a, b, nullptr, out", product(1), product(-1),
     a=bytes_of(5, 20, zero_point=-100), b=bytes_of(20, 7, zero_point=-3), out=blank("S32", 5, 7))


def product_with_positive_offsets(a, b):
    a, b = (op("cast type=F32", x.view(np.ndarray)) + x.info.zero_point for x in (a, b))
    return op("gemm", a, b)


twin("GEMMLowpMatrixMultiplyCore", "a, b, nullptr, out", product(1), product_with_positive_offsets,
     a=bytes_of(5, 20), b=bytes_of(20, 7, zero_point=3), out=blank("S32", 5, 7))

MULTIPLIER, SHIFT = 1500000000, 7
STAGE = f"gemm_lowp_output_stage scale=1 src_scale={MULTIPLIER / 2 ** (31 + SHIFT)}"
STAGES = {"Uint8": ("QASYMM8", 99), "Int8": ("QASYMM8_SIGNED", -9), "Int16": ("QSYMM16", 0)}
for name, (type, offset) in STAGES.items():
    twin(f"GEMMLowpQuantizeDownInt32To{name}ScaleByFixedPoint",
         f"x, b, out, {MULTIPLIER}, {SHIFT}" + (f", {offset}" if offset else ""),
         lambda x, b, line=f"{STAGE} type={type} zero_point={offset}": op(line, x, b),
         tolerance=1, x=sums(5, 35), b=sums(35))


def stage(kind, offset, multiplier, shift):
    numbers = f"{offset}, {multiplier}, {shift}, 0, 255, {{}}, {{}}, 0, false, DataType::QASYMM8"
    return f"x, b, out, GEMMLowpOutputStageInfo{{GEMMLowpOutputStageType::{kind}, {numbers}}}"


twin("GEMMLowpOutputStage", stage("QUANTIZE_DOWN_FIXEDPOINT", 99, MULTIPLIER, SHIFT),
     f"{STAGE} type=QASYMM8 zero_point=99",
     tolerance=1, x=sums(5, 35), b=sums(35), out=result(5, 35, scale=1, zero_point=99))
WHOLE_STAGE = f"gemm_lowp_output_stage type=QASYMM8 scale=1 src_scale={3 / 2**9}"
twin("GEMMLowpQuantizeDownInt32ToUint8Scale", stage("QUANTIZE_DOWN", 200, 3, 9),
     lambda x, b: op(f"{WHOLE_STAGE} zero_point=200", x, b),
     lambda x, b: op(WHOLE_STAGE, x, b + 200), acl="NEGEMMLowpOutputStage",
     tolerance=1, x=sums(5, 35), b=sums(35), out=result(5, 35))

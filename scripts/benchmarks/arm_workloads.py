"""What is counted on AArch64: each workload's operands, and how two libraries' outputs compare."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks import photo

Array = NDArray[Any]
Check = Callable[[Array, Array], bool]

HEIGHT, WIDTH = 480, 640
TYPE_NAMES = {"|u1": "U8", "<i2": "S16", "<i4": "S32", "<u4": "U32", "<f2": "F16", "<f4": "F32"}
QUANTISED_NAMES = {"|u1": "QASYMM8", "|i1": "QASYMM8_SIGNED"}
RELU, RELU6 = "activation=relu", "activation=clamp activation_a=0 activation_b=6"


@dataclass
class Operand:
    """Quantised if it has a scale. An output's values give only its shape and type."""

    role: str
    values: Array
    scale: float = 0
    zero_point: int = 0
    image_format: str = ""

    def describe(self, file: str) -> str:
        names = QUANTISED_NAMES if self.scale else TYPE_NAMES
        kind = self.image_format or names[self.values.dtype.str]
        shape = (HEIGHT, WIDTH) if self.image_format else self.values.shape
        fields = (self.role, kind, file, self.values.nbytes, self.scale, self.zero_point, *shape)
        return " ".join(map(str, fields))


NONE = Operand("none", np.zeros(0, np.uint8))


@dataclass
class Workload:
    group: str
    title: str
    name: str
    params: str
    operands: list[Operand]
    check: Check  # of the outputs, one after the other
    acl_methods: tuple[str, ...] = ("",)  # ACL's best counts


def output(*shape: int, dtype: type = np.uint8) -> Operand:
    return Operand("out", np.zeros(shape, dtype))


def within(tolerance: float, share: float = 1) -> Check:
    return lambda ours, theirs: bool(np.mean(np.abs(ours - theirs) <= tolerance) >= share)


def close(ours: Array, theirs: Array) -> bool:
    return bool(np.abs(ours - theirs).max() <= 1e-4 * np.abs(theirs).max())


@dataclass
class Layer:
    """A convolution of a square map, padded as in TensorFlow, which ACL is fastest with."""

    size: int
    channels: int
    outputs: int
    kernel: int = 1
    stride: int = 1
    activation: str = ""
    is_depthwise: bool = False

    def workload(self, group: str, is_int8: bool = False) -> Workload:
        size = -(-self.size // self.stride)
        total = max((size - 1) * self.stride + self.kernel - self.size, 0)
        before, after = total // 2, total - total // 2
        groups = self.channels if self.is_depthwise else 1
        params = f"stride={self.stride} padding={before},{before},{after},{after} groups={groups}"
        shapes = (
            (1, self.size, self.size, self.channels),
            (self.outputs, self.kernel, self.kernel, self.channels // groups),
            (1, size, size, self.outputs),
        )
        kind = f"{'Depthwise ' * self.is_depthwise}{self.kernel}x{self.kernel}"
        title = f"{kind}{' stride 2' * (self.stride == 2)}, {self.size}x{self.size}x{self.channels}"
        title += f" to {self.outputs}" * (not self.is_depthwise)
        has_winograd = (self.kernel, self.stride, groups, is_int8) == (3, 1, 1, False)
        return Workload(
            group,
            title,
            "convolution",
            f"{params} {self.activation}",
            self.quantised(*shapes) if is_int8 else floats(*shapes),
            within(1) if is_int8 else close,
            ("method=gemm", "method=winograd") if has_winograd else ("",),
        )

    def quantised(self, *shapes: tuple[int, ...]) -> list[Operand]:
        """One scale for all the weights, as ACL is fastest with that."""
        random = np.random.default_rng(0)
        src, weights = (random.integers(0, 256, shape, np.uint8) for shape in shapes[:2])
        return [
            Operand("in", src, 1 / 64, 120),
            Operand("constant", weights, 1 / 64 / weights[0].size ** 0.5, 128),
            Operand("constant", random.integers(-999, 999, len(weights), np.int32)),
            NONE,
            replace(output(*shapes[2]), scale=6 / 255, zero_point=0 if self.activation else 128),
        ]


def floats(*shapes: tuple[int, ...]) -> list[Operand]:
    random = np.random.default_rng(0)
    src, weights = (random.standard_normal(shape, np.float32) for shape in shapes[:2])
    return [
        Operand("in", src),
        Operand("constant", weights / weights[0].size ** 0.5),
        Operand("constant", random.standard_normal(len(weights), np.float32)),
        NONE,
        output(*shapes[2], dtype=np.float32),
    ]


def mobilenet_v2() -> Iterator[Layer]:
    yield Layer(224, 3, 32, 3, 2, RELU6)
    size, channels = 112, 32
    stages = ((16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1))
    for outputs, blocks, first_stride in stages:
        for stride in [first_stride] + [1] * (blocks - 1):
            wide = channels if outputs == 16 else 6 * channels
            if wide > channels:
                yield Layer(size, channels, wide, activation=RELU6)
            yield Layer(size, wide, wide, 3, stride, RELU6, is_depthwise=True)
            size, channels = size // stride, outputs
            yield Layer(size, wide, outputs)
    yield Layer(size, channels, 1280, activation=RELU6)


def resnet18() -> Iterator[Layer]:
    yield Layer(224, 3, 64, 7, 2, RELU)
    for size, channels in ((56, 64), (28, 128), (14, 256), (7, 512)):
        if channels > 64:
            yield Layer(2 * size, channels // 2, channels, 3, 2, RELU)
            yield Layer(2 * size, channels // 2, channels, 1, 2)
        yield Layer(size, channels, channels, 3, 1, RELU)


def gemm() -> Workload:
    a, b, _, _, dst = floats((256, 256), (256, 256), (256, 256))
    return Workload("Kernels F32", "GEMM 256^3, B packed", "gemm", "", [a, b, dst], close)


def int8_gemm() -> Workload:
    """Signed bytes without zero points, to S32."""
    a, b = np.random.default_rng(0).integers(-128, 128, (2, 256, 256), np.int8)
    operands = [Operand("in", a, 1), Operand("constant", b, 1), NONE]
    operands.append(output(256, 256, dtype=np.int32))
    name = "gemm_lowp_matrix_multiply_core"
    return Workload("Kernels int8", "GEMM 256^3, B packed", name, "", operands, within(0))


def neural() -> Iterator[Workload]:
    yield gemm()
    depthwise = Layer(56, 144, 144, 3, is_depthwise=True)
    for layer in (Layer(56, 64, 64, 3), Layer(56, 24, 144), depthwise):
        yield layer.workload("Kernels F32")
    yield int8_gemm()
    for network, layers in (("MobileNetV2", mobilenet_v2), ("ResNet-18", resnet18)):
        distinct = {repr(layer): layer for layer in layers()}.values()
        for kind in ("F32", "int8"):
            yield from (layer.workload(f"{network} {kind}", kind == "int8") for layer in distinct)


def same_corners(ours: Array, theirs: Array, share: float) -> bool:
    found, expected = ({(x, y) for x, y, _ in rows[:-2].reshape(-1, 3)} for rows in (ours, theirs))
    return len(expected) > 100 and len(found & expected) >= share * len(found | expected)


def same_edges(ours: Array, theirs: Array) -> bool:
    """ACL thins edges by other rules."""
    return bool(np.sum(ours * theirs > 0) >= 0.7 * np.sum(ours + theirs > 0))


def similar_blocks(ours: Array, theirs: Array) -> bool:
    """ACL lists a block's cells row by row, and spares itself the window and shared votes."""
    return bool(np.corrcoef(ours, theirs.reshape(-1, 2, 2, 9).swapaxes(1, 2).ravel())[0, 1] > 0.5)


def vision() -> Iterator[Workload]:
    """Small tolerances are for where ACL truncates and we round."""
    grey = photo.grey(HEIGHT, WIDTH)
    src, dst = Operand("in", grey), output(HEIGHT, WIDTH)
    gradient, sums = (output(HEIGHT, WIDTH, dtype=dtype) for dtype in (np.int16, np.uint32))
    corners = [src, output(4096, 3, dtype=np.float32), output(2, dtype=np.int32)]
    turn = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 15, 1).astype(np.float32)
    frame = Operand("in", photo.nv12(photo.photo(HEIGHT, WIDTH)), image_format="NV12")
    rgb = replace(output(HEIGHT, WIDTH, 3), image_format="RGB888")
    half = output(HEIGHT // 2, WIDTH // 2)
    blocks = output(HEIGHT // 8 - 1, WIDTH // 8 - 1, 36, dtype=np.float32)
    case = partial(Workload, "Vision")
    yield case("Gaussian 3x3", "gaussian3x3", "", [src, dst], within(0))
    yield case("Gaussian 5x5", "gaussian5x5", "", [src, dst], within(0))
    yield case("Box 3x3", "box3x3", "", [src, dst], within(1))
    yield case("Median 3x3", "median3x3", "", [src, dst], within(0))
    yield case("Dilate", "dilate", "", [src, dst], within(0))
    yield case("Sobel 3x3, both outputs", "sobel3x3", "", [src, gradient, gradient], within(0))
    yield case("Integral image", "integral_image", "", [src, sums], within(0))
    yield case("Histogram equalisation", "equalize_histogram", "", [src, dst], within(1))
    yield case("Half pyramid, two levels", "gaussian_pyramid_half", "", [src, dst, half], within(1))
    yield case("Bilinear scale to 426x320", "scale", "", [src, output(320, 426)], within(2))
    warp = [src, Operand("in", turn), dst]
    yield case("Bilinear affine warp", "warp_affine", "border=constant", warp, within(2, 0.99))
    yield case("NV12 to RGB", "color_convert", "", [frame, rgb], within(2))
    thresholds = "lower_threshold=50 upper_threshold=150"
    yield case("Canny", "canny_edge", thresholds, [src, dst], same_edges)
    fast, harris = "threshold=20 suppress=true", "threshold=0.00001 min_distance=5"
    yield case("FAST", "fast_corners", fast, corners, partial(same_corners, share=1))
    yield case("Harris", "harris_corners", harris, corners, partial(same_corners, share=0.8))
    yield case("HOG descriptor", "hog_descriptor", "linear=true", [src, blocks], similar_blocks)

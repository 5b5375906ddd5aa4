"""The vision functions."""

import cv2
import numpy as np

from manual import ROOT
from porting.ours import create, listed, op
from porting.twin import UNMATCHED, blank, floats, integers, tensor, twin

# fmt: off
H, W = 38, 52
REPLICATE, CONSTANT = "BorderMode::REPLICATE", "BorderMode::CONSTANT, 77"
BORDERS = {REPLICATE: "", CONSTANT: "border=constant border_value=77"}
CAMERA = cv2.imread(str(ROOT / "data/camera.png"), cv2.IMREAD_GRAYSCALE)


def noise(type="U8", height=H, width=W, **limits):
    return integers(type, height, width, format=type, **limits)


def photo(height=H, width=W, top=120, left=230):
    return tensor(CAMERA[top : top + height, left : left + width], "U8", format="U8")


def image(type="U8", height=H, width=W):
    return blank(type, height, width, format=type)


def commas(values):
    return ",".join(map(str, np.ravel(values)))


def used(rows):
    return rows[rows.any(axis=1)]


def in_raster_order(rows):
    return rows[np.lexsort((rows[:, 0], rows[:, 1]))]


# Pixel by pixel

for type in ("U8", "S16"):
    twin("AbsoluteDifference", "a, b, out", "absolute_difference",
         a=noise(type), b=noise(type), out=image(type))
twin("Accumulate", "x, out", "accumulate", x=noise(), out=noise("S16"))
twin("AccumulateSquared", "x, 3, out", "accumulate_squared shift=3",
     x=noise(), out=noise("S16", low=0))
twin("AccumulateWeighted", "x, 0.3f, out", "accumulate_weighted alpha=0.3",
     tolerance=1, x=noise(), out=noise())
for kind in ("And", "Or", "Xor"):
    twin(f"Bitwise{kind}", "a, b, out", f"bitwise_{kind.lower()}",
         a=noise(), b=noise(), out=image())
twin("BitwiseNot", "x, out", "bitwise_not", x=noise(), out=image())
twin("TableLookup", "x, lut(table), out", "table_lookup",
     x=noise(), table=integers("U8", 256), out=image())
twin("TableLookup", "x, lut(table), out", "table_lookup",
     x=noise("S16"), table=integers("S16", 65536), out=image("S16"))
twin("Threshold", "x, out, 100", "threshold threshold=100", UNMATCHED, x=noise(), out=image())
twin("Threshold", "x, out, 100, 3, 200", "threshold threshold=100 false_value=3 true_value=200",
     x=noise(), out=image())
twin("Threshold", "x, out, 100, 0, 255, ThresholdType::RANGE, 150",
     "threshold kind=range threshold=100 upper=150 true_value=255", x=noise(), out=image())

# Filters

for border, params in BORDERS.items():
    for name in ("Box3x3", "Gaussian3x3", "Gaussian5x5", "Median3x3", "Dilate", "Erode"):
        twin(name, f"x, out, {border}", f"{name.lower()} {params}", x=noise(), out=image())
    for name in ("Derivative", "Scharr3x3", "Sobel3x3", "Sobel5x5", "Sobel7x7"):
        type = "S32" if name == "Sobel7x7" else "S16"
        twin(name, f"x, outx, outy, {border}", f"{name.lower()} {params}",
             x=noise(), outx=image(type), outy=image(type))


def custom(line):
    return lambda x, k, out, extra: op(f"{line} matrix={commas(k)} {extra}", x, outputs=[out])


for size in (3, 5, 7, 9):
    for type, scale in (("U8", 0), ("S16", 4)):
        twin(f"Convolution{size}x{size}", f"x, out, data<int16_t>(k), {scale}, {REPLICATE}",
             custom(f"custom_convolution height={size} width={size} scale={scale}"),
             tolerance=int(scale == 0), x=noise(), k=integers("S16", size, size, low=-3, high=9),
             out=image(type))
twin("ConvolutionRectangle", f"x, out, data<int16_t>(k), 3, 5, 16, {REPLICATE}",
     custom("custom_convolution height=3 width=5 scale=16"), "height=5 width=3",
     x=noise(), k=integers("S16", 15, low=-3, high=5), out=image())

for kind in ("MEDIAN", "MIN", "MAX"):
    for pattern in ("BOX", "CROSS", "DISK"):
        for size in (3, 5):
            twin("NonLinearFilter",
                 f"x, out, NonLinearFilterFunction::{kind}, {size}, MatrixPattern::{pattern}, "
                 f"data<uint8_t>(k), {REPLICATE}",
                 lambda x, line=f"kind={kind} pattern={pattern} size={size}":
                     op(f"non_linear_filter {line}", x),
                 x=noise(), k=integers("U8", 25, low=255), out=image())
twin("NonLinearFilter",
     "x, out, NonLinearFilterFunction::MEDIAN, 3, MatrixPattern::OTHER, data<uint8_t>(k), "
     + REPLICATE, lambda x, k: op(f"non_linear_filter pattern=custom mask={commas(k)}", x),
     x=noise(), k=tensor([255, 255, 0, 0, 255, 0, 255, 0, 0], "U8"), out=image())
twin("NonMaximaSuppression3x3", "x, out, BorderMode::CONSTANT",
     "non_maxima_suppression3x3 border=constant", x=noise(high=9), out=image())
twin("NonMaximaSuppression3x3", f"x, out, {REPLICATE}", "non_maxima_suppression3x3",
     "border=constant", x=noise(high=9), out=image())

GRADIENTS = {name: noise("S16", low=-1000, high=1000) for name in ("dx", "dy")}
twin("Magnitude", "dx, dy, out", "magnitude", "norm=l2", **GRADIENTS, out=image("S16"))
twin("Magnitude", "dx, dy, out, MagnitudeType::L1NORM", "magnitude", **GRADIENTS, out=image("S16"))
twin("Phase", "dx, dy, out", "phase", tolerance=1, **GRADIENTS, out=image())
twin("Phase", "dx, dy, out, PhaseType::UNSIGNED", "phase range=unsigned",
     tolerance=1, **GRADIENTS, out=image())
for norm in (1, 2):
    twin("CannyEdge", f"x, out, 150, 60, 3, {norm}, {REPLICATE}",
         f"canny_edge upper_threshold=150 lower_threshold=60 norm=l{norm}",
         misses=0.01, x=photo(), out=image())

# Statistics

twin("Histogram", "x, distribution(out, 20, 200)", "histogram offset=20 range=200",
     x=noise(), out=blank("U32", 16))
twin("EqualizeHistogram", "x, out", "equalize_histogram", x=photo(), out=image())
twin("IntegralImage", "x, out", "integral_image", x=noise(), out=image("U32"))
twin("MeanStdDev", "x, result<float>(out1), result<float>(out2)", "mean_std_dev",
     x=noise(), out1=blank("F32", 1), out2=blank("F32", 1))


def extremes(x):
    both, minima, _, maxima, _ = op("min_max_location capacity=64", x, outputs=5)
    return both[:1], both[1:], minima, maxima


twin("MinMaxLocation",
     "x, result<int32_t>(out1), result<int32_t>(out2), places(out3), places(out4)", extremes,
     x=noise(low=9, high=240), out1=blank("S32", 1), out2=blank("S32", 1),
     out3=blank("F32", 64, 2), out4=blank("F32", 64, 2))

# Colour

RGB = tensor(cv2.imread(str(ROOT / "data/chelsea.png"))[100 : 100 + H, 150 : 150 + 64], "U8",
             format="RGB888", channels=3)
PACKED = {"RGB888": 3, "RGBA8888": 4, "YUYV422": 2}


def packed(format):
    return blank("U8", H, 64, PACKED[format], format=format, channels=PACKED[format])


def joined(*planes):
    return np.concatenate([np.ravel(plane) for plane in planes])


def planar(format, *planes):
    return create(tensor(joined(*planes), "U8", format=format), planes[0].shape)


LUMA, U, V = photo(H, 64), noise("U8", H // 2, 32), noise("U8", H // 2, 32)
UV = integers("U8", H // 2, 32, 2, format="UV88", channels=2)
YUYV = integers("U8", H, 64, 2, format="YUYV422", channels=2)
twin("ColorConvert", "x, out", "color_convert", x=RGB, out=packed("RGBA8888"))
twin("ColorConvert", "x, out", "color_convert", tolerance=1, x=RGB, out=image("U8", H, 64))
twin("ColorConvert", "x, out", "color_convert", tolerance=1, x=YUYV, out=packed("RGB888"))
for format in ("NV12", "NV21"):
    twin("ColorConvert", f"planar(Format::{format}, {{y, uv}}), out",
         lambda y, uv, format=format: op("color_convert format=RGB888", planar(format, y, uv)),
         tolerance=1, y=LUMA, uv=UV, out=packed("RGB888"))
twin("ColorConvert", "x, planar(Format::NV12, {out1, out2})",
     lambda x: op("color_convert format=NV12", x),
     tolerance=1, view=joined, x=RGB, out1=image("U8", H, 64), out2=UV)
twin("ColorConvert", "x, planar(Format::IYUV, {out1, out2, out3})",
     lambda x: op("color_convert format=IYUV", x),
     tolerance=1, view=joined, x=YUYV, out1=image("U8", H, 64), out2=U, out3=V)
twin("ChannelExtract", "x, Channel::B, out", "channel_extract channel=b",
     x=RGB, out=image("U8", H, 64))
twin("ChannelExtract", "x, Channel::V, out", "channel_extract channel=v",
     x=YUYV, out=image("U8", H, 32))
twin("ChannelExtract", "planar(Format::NV21, {y, uv}), Channel::U, out",
     lambda y, uv: op("channel_extract channel=u", planar("NV21", y, uv)),
     y=LUMA, uv=UV, out=image("U8", H // 2, 32))
twin("ChannelCombine", "r, g, b, nullptr, out", "channel_combine",
     **{name: noise("U8", H, 64) for name in "rgb"}, out=packed("RGB888"))
twin("ChannelCombine", "y, u, v, planar(Format::NV21, {out1, out2})",
     lambda y, u, v: op("channel_combine format=NV21", y, u, v),
     view=joined, y=LUMA, u=U, v=V, out1=LUMA, out2=UV)

# Geometry

POLICIES = {"NEAREST_NEIGHBOR": "nearest", "BILINEAR": "bilinear"}
for policy, interpolation in POLICIES.items():
    policy, params = f"InterpolationPolicy::{policy}", f"interpolation={interpolation}"
    steps = int(interpolation == "bilinear")
    for size in ((23, 31), (57, 80)):
        twin("Scale", f"x, out, {policy}, {REPLICATE}", f"scale {params}",
             tolerance=steps, x=photo(), out=image("U8", *size))
        twin("Scale", f"x, out, {policy}, {REPLICATE}, PixelValue(), SamplingPolicy::TOP_LEFT",
             f"scale {params} sampling=top_left", x=floats(H, W), out=image("F32", *size))
    params += " border=constant border_value=77"
    twin("Remap", f"x, mx, my, out, {policy}, {CONSTANT}", f"remap {params}",
         tolerance=steps, x=photo(), mx=floats(H, W, low=0, high=W - 1),
         my=floats(H, W, low=0, high=H - 1), out=image())
    for name, values in (
        ("Affine", [[0.875, 0.125], [-0.25, 0.75], [8.3, 1.7]]),
        ("Perspective", [[0.875, 0.125, 2**-10], [-0.25, 0.75, 2**-9], [8.3, 1.7, 1]]),
    ):
        line = f"warp_{name.lower()} {params}"
        twin(f"Warp{name}", f"x, out, matrix(m), {policy}, {CONSTANT}",
             lambda x, m, line=line: op(line, x, m.reshape(-1, 3)),
             lambda x, m, line=line: op(line, x, m.T),
             tolerance=steps, x=photo(), m=tensor(values), out=image())
twin("Scale", f"x, out, InterpolationPolicy::AREA, {REPLICATE}", "scale interpolation=area",
     UNMATCHED, tolerance=1, x=photo(), out=image("U8", H // 2, W // 2))


def levels(type, count=3):
    return {f"out{i}": image(type, 64 >> i, 96 >> i) for i in range(count)}


twin("GaussianPyramidHalf", f"x, pyramid({{out0, out1, out2}}), {REPLICATE}, 0",
     "gaussian_pyramid_half levels=3", x=photo(64, 96), **levels("U8"))
twin("GaussianPyramidOrb", f"x, pyramid({{out0, out1, out2}}, SCALE_PYRAMID_ORB), {REPLICATE}, 0",
     lambda x: op("gaussian_pyramid_orb levels=3", x, outputs=3), x=photo(64, 96), **levels("U8"))
twin("LaplacianPyramid", f"x, pyramid({{out0, out1}}), low, {REPLICATE}, 0",
     lambda x: op("laplacian_pyramid levels=3", x, outputs=3)[:2], UNMATCHED,
     x=photo(64, 96), **levels("S16", 2), low=image("S16", 32, 48))
twin("LaplacianReconstruct", f"pyramid({{a, b}}), low, out, {REPLICATE}, 0",
     lambda a, b, low: op("laplacian_reconstruct", a, b + low), UNMATCHED,
     a=noise("S16", 64, 96, low=-9, high=9), b=noise("S16", 32, 48, low=-9, high=9),
     low=noise("S16", 32, 48, low=50, high=200), out=image("U8", 64, 96))

# Features

for suppress in ("true", "false"):
    twin("FastCorners", f"x, 20, {suppress}, corners(out), BorderMode::UNDEFINED",
         lambda x, suppress=suppress: listed(f"fast_corners threshold=20 suppress={suppress}", x),
         view=used, x=photo(), out=blank("F32", 999, 3))


def with_log_strength(rows):
    return np.column_stack([rows[:, :2], np.log(rows[:, 2])])


for size, least in {3: 1e-5, 5: 0.001, 7: 1}.items():
    line = f"harris_corners threshold={least} min_distance=5 gradient_size={size} block_size={size}"
    twin("HarrisCorners", f"x, {least}, 5, 0.04f, {size}, {size}, corners(out), {REPLICATE}",
         lambda x, line=line: with_log_strength(listed(line, x)),
         view=lambda rows: with_log_strength(used(rows)), out=blank("F32", 999, 3),
         x=tensor(np.pad(photo(), 12, "linear_ramp"), "U8", format="U8"))


def halved(frame):
    half = cv2.pyrDown(np.asarray(frame))
    return frame, tensor(half, "U8", format="U8")


def track(p, a0, a1, b0, b1):
    count = tensor([len(p)] * 2, "S32")
    line = "optical_flow window=9 iterations=20 epsilon=0.01"
    return op(line, p, count, None, a0, a1, b0, b1, outputs=2)[0].round()


twin("OpticalFlow",
     "pyramid({a0, a1}), pyramid({b0, b1}), points(p), points(p), corners(out), "
     f"Termination::TERM_CRITERIA_BOTH, 0.01f, 20, 9, false, {REPLICATE}", track,
     tolerance=1, p=tensor([[30, 30], [45, 25]]), out=blank("F32", 2, 2),
     **dict(zip(("a0", "a1", "b0", "b1"),
                (*halved(photo(64, 96)), *halved(photo(64, 96, 122, 227))), strict=True)))

WINDOW = "window_height=48 window_width=32"
SVM = floats(5 * 3 * 36 + 1)


def inner(magnitude, angle):
    """Without the border, and with angles that neither wrap around nor belong to flat places."""
    slope = np.sin(np.radians(angle.astype(float))) * 57
    return magnitude[1:-1, 1:-1].round(), (slope * (magnitude > 0))[1:-1, 1:-1].round()


def by_columns(svm):
    return np.append(svm[:-1].reshape(5, 3, 36).transpose(1, 0, 2), svm[-1:])


def detect(blocks, svm):
    """Without the last row and column of windows, which ACL misses."""
    return in_raster_order(listed(f"hog_detector {WINDOW}", tensor(blocks[:-1, :-1]), svm))


twin("HOGGradient", f"x, out1, out2, PhaseType::UNSIGNED, {REPLICATE}",
     lambda x, extra: inner(*op(f"hog_gradient {extra}", x, outputs=2)), "linear=true",
     tolerance=1, view=inner, x=photo(), out1=image("S16"), out2=image())
twin("HOGDescriptor", f"x, out, hogs()->model(0), {REPLICATE}",
     lambda x: op("hog_descriptor linear=true", x), UNMATCHED,
     x=photo(64, 48), out=blank("F32", 7, 5, 36, channels=36))
twin("HOGDetector", "blocks, hogs(svm)->model(0), windows(out), Size2D(8, 8)",
     detect, lambda blocks, svm: detect(blocks, by_columns(svm)), view=used,
     blocks=floats(8, 7, 36, channels=36), svm=SVM, out=blank("F32", 99, 5))
twin("HOGMultiDetection", f"x, hogs(svm), windows(out), window_strides({{8, 8}}), {REPLICATE}",
     lambda x, svm: in_raster_order(
         listed(f"hog_multi_detection {WINDOW} linear=true overlap=1 scale_step=9", x,
                by_columns(svm))),
     UNMATCHED, view=used, x=photo(80, 64), svm=abs(SVM), out=blank("F32", 99, 5))

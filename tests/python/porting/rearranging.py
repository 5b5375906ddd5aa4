"""Functions that move, convert or make values."""

import ctypes

import numpy as np

from porting.neural import UNEVEN, UNEVEN_PARAMS
from porting.ours import connect, create, op
from porting.twin import LAYOUTS, arranged, blank, floats, integers, tensor, twin

# fmt: off
X = floats(2, 3, 4, 5)

twin("Copy", "x, out", "copy", x=X)
twin("ReshapeLayer", "x, out", "reshape", x=X, out=blank("F32", 6, 20))
twin("Transpose", "x, out", "transpose", x=floats(5, 7))
for vector in ((2, 0, 1, 3), (3, 0, 2, 1)):
    twin("Permute", f"x, out, PermutationVector{vector}",
         "permute order={},{},{},{}".format(*vector),
         "order={},{},{},{}".format(*(3 - axis for axis in reversed(vector))), x=X)
twin("Reverse", "x, out, axes", lambda x: op("reverse axes=-1,-3", x),
     x=X, axes=tensor([0, 2], "U32"))
twin("Tile", "x, out, Multiples{2, 3}", "tile repeats=1,1,3,2", x=X)
twin("Slice", "x, out, Coordinates(1, 0), Coordinates(4, 3)",
     "slice starts=1,0 ends=4,3 axes=-1,-2", x=X)
twin("Slice", "x, out, Coordinates(1, 0), Coordinates(-1, -2)",
     "slice starts=1,0 ends=-1,-2 axes=-1,-2", "ends=5,4", x=X)
twin("StridedSlice", "x, out, Coordinates(0, 3), Coordinates(-1, 0), BiStrides(2, -1)",
     "slice starts=0,3 ends=-1,0 steps=2,-1 axes=-1,-2", x=X)
twin("StridedSlice", "x, out, Coordinates(1, 2), Coordinates(3, 3), BiStrides(1, 1), 1, 1, 2",
     lambda x: op("reshape shape=2,3,5", op("slice starts=0,2 ends=5,3 axes=-1,-2", x)), x=X)
twin("Gather", "x, i, out", "gather", "axis=-1", x=X, i=tensor([1, 0, 1], "S32"))
twin("Gather", "x, i, out, 2", "gather axis=-3",
     lambda x, i: op("gather axis=-3", x, i.view("i4")), x=X, i=tensor([2, 0], "U32"))
CHOICES = {"a": floats(4, 4), "b": floats(4, 4), "out": blank("F32", 4, 4)}
twin("Select", "c, a, b, out", "select", c=integers("U8", 4, 4, high=1), **CHOICES)
twin("Select", "c, a, b, out", "select", lambda c, a, b: op("select", c[:, None], a, b),
     c=tensor([1, 0, 0, 1], "U8"), **CHOICES)
for axis in range(4):
    twin("ConcatenateLayer", f"{{a, b}}, out, {axis}", f"concatenate axis={-1 - axis}", a=X, b=-X)
    twin("StackLayer", f"{{a, b}}, {axis}, out", f"stack axis={-1 - axis}", a=X[0], b=X[1])
twin("Split", "x, {out1, out2}, 1", "split axis=-2", x=X)
twin("Unstack", "x, {out1, out2, out3}, 2", "unstack axis=-3", x=X)
for mode in ("CONSTANT", "REFLECT", "SYMMETRIC"):
    twin("PadLayer", "x, out, PaddingList{{1, 2}, {3, 0}}, PixelValue(7.f), PaddingMode::" + mode,
         f"pad before=0,0,3,1 after=0,0,0,2 value=7 mode={mode}", x=X)
twin("Fill", "out, PixelValue(2.5f)", "fill value=2.5", out=blank("F32", 3, 5))
twin("Range", "out, 2, 9", "range start=2 end=9", out=blank("F32", 7))
twin("Range", "out, 9, -20, -3", "range start=9 end=-20 step=-3", out=blank("S16", 10))


def with_border(line):
    def fill(x, out):
        library, _ = connect()
        padded, first = create(x, padding=2), ctypes.c_void_p()
        library.Function("fill_border", [], [padded], line)()
        library.call("ac_tensor_map", padded, 1, ctypes.byref(first))
        whole = ctypes.string_at(first.value - out[:2].nbytes - 2 * out.itemsize, out.nbytes)
        library.call("ac_tensor_unmap", padded)
        return np.frombuffer(whole, out.dtype).reshape(out.shape)

    return fill


for mode in ("CONSTANT", "REPLICATE"):
    twin("FillBorder", f"padded(x, out), 2, BorderMode::{mode}", with_border(f"border={mode}"),
         x=floats(3, 5), out=blank("F32", 7, 9))

for source, target in (("S16", "U8"), ("U8", "S16"), ("S32", "F32"), ("F32", "S32"), ("F32", "U8")):
    # Beyond a multiple of 16, ACL rounds the floats that it makes bytes of.
    width = 32 if (source, target) == ("F32", "U8") else 35
    x = floats(5, width, low=-300, high=300) if source == "F32" else integers(source, 5, width)
    for policy, line in {"WRAP": "cast", "SATURATE": "cast saturate=true"}.items():
        twin("Cast", f"x, out, ConvertPolicy::{policy}", line, x=x, out=blank(target, 5, width))
for source, target in (("S16", "U8"), ("U8", "S16")):
    twin("DepthConvertLayer", "x, out, ConvertPolicy::SATURATE, 3", "cast saturate=true shift=3",
         x=integers(source, 5, 35), out=blank(target, 5, 35))

RESIZES = {
    ("BILINEAR", "CENTER"): "mode=linear",
    ("BILINEAR", "TOP_LEFT"): "mode=linear coordinates=asymmetric",
    ("BILINEAR", "TOP_LEFT, true, true"): "mode=linear coordinates=align_corners",
    ("NEAREST_NEIGHBOR", "CENTER"): "rounding=floor coordinates=tf_half_pixel_for_nn",
    ("NEAREST_NEIGHBOR", "TOP_LEFT"): "rounding=floor coordinates=asymmetric",
}


def maps(layout, *shape):
    return arranged(blank("F32", *shape), layout)


for layout in LAYOUTS:
    x = arranged(floats(2, 12, 4, 6), layout)
    twin("FlattenLayer", "x, out", "flatten", x=x)
    twin("ChannelShuffleLayer", "x, out, 3", "channel_shuffle groups=3", x=x)
    twin("DepthToSpaceLayer", "x, out, 2", "depth_to_space block=2",
         x=x, out=maps(layout, 2, 3, 8, 12))
    twin("SpaceToDepthLayer", "x, out, 2", "space_to_depth block=2",
         x=x, out=maps(layout, 2, 48, 2, 3))
    twin("ReorgLayer", "x, out, 2", "space_to_depth block=2 order=dcr", x=x)
    twin("SpaceToBatchLayer", "x, 3, 2, Size2D(1, 2), Size2D(2, 0), out",
         "space_to_batch block=2,3 padding=2,1,0,2", x=x, out=maps(layout, 12, 12, 3, 3))
    twin("BatchToSpaceLayer", "x, 3, 2, out", "batch_to_space block=2,3",
         x=arranged(floats(12, 5, 3, 4), layout), out=maps(layout, 2, 5, 6, 12))
    im2col = f"im2col size=3,2 {UNEVEN_PARAMS}"
    twin("Im2Col", f"x, out, Size2D(2, 3), {UNEVEN}, false", im2col,
         lambda x, line=im2col: op(line, x)[:, None], x=x)
    twin("Im2Col", f"x, out, Size2D(2, 3), {UNEVEN}, true", im2col,
         lambda x, line=im2col: op("pad after=0,0,1 value=1", op(line, x))[:, None], x=x)
    twin("UpsampleLayer", "x, out, Size2D(2, 2), InterpolationPolicy::NEAREST_NEIGHBOR",
         "resize mode=nearest scale=2", x=x)
    for (policy, sampling), line in RESIZES.items():
        twin("Scale",
             f"x, out, InterpolationPolicy::{policy}, BorderMode::REPLICATE, PixelValue(), "
             f"SamplingPolicy::{sampling}", "scale",
             lambda x, line=line: op(f"resize size=7,15 {line}", x),
             x=x, out=maps(layout, 2, 12, 7, 15))
twin("Upsample", "x, out, PadStrideInfo(2, 3, 1, 2)", "upsample stride=3,2 padding=2,1,2,1",
     acl="CPPUpsample", x=X, out=blank("F32", 2, 3, 14, 11))
twin("Col2Im", "x, out, Size2D(4, 3)", "col2im size=3,4",
     lambda x: op("col2im size=3,4", x[:, 0]), x=floats(2, 1, 12, 5))


def slice_and_resize(line):
    def crop(image, box):
        top, left, bottom, right = np.floor(box * np.tile(np.array(image.shape[:2]) - 1, 2) + 0.5)
        part = image[None, int(top) : int(bottom) + 1, int(left) : int(right) + 1]
        return op(f"resize size=3,4 coordinates=asymmetric {line}", part)[0]

    return lambda x, boxes, images: np.stack(list(map(crop, x[images], boxes)))


for method, line in {"": "mode=linear", ", InterpolationPolicy::NEAREST_NEIGHBOR": ""}.items():
    twin("CropResize", f"x, boxes, images, out, Coordinates2D{{4, 3}}{method}",
         f"crop_resize size=3,4 {line}", slice_and_resize(line or "rounding=floor"),
         x=floats(2, 9, 13, 3, layout="NHWC"), boxes=tensor([[0, 0, 1, 1], [0.3, 0.1, 0.9, 0.6]]),
         images=tensor([1, 0], "S32"), out=blank("F32", 2, 3, 4, 3, layout="NHWC"))

"""Runs a port on this library."""

import ctypes as c
import functools
import inspect

import numpy as np

from porting.twin import Operand

TYPE_NAMES = "? U8 S8 ? QASYMM8 QASYMM8_SIGNED ? U16 S16 QSYMM16 ? U32 S32 ? ? ? F32"
FORMAT_NAMES = "UNKNOWN U8 S16 ? S32 U32 ? F32 UV88 RGB888 RGBA8888 YUV444 YUYV422 NV12 NV21 IYUV"


class Info(c.Structure):
    _fields_ = (
        ("rank", c.c_int),
        ("shape", c.c_int64 * 8),
        *((name, c.c_int) for name in ("channels", "type", "format", "layout")),
        ("scale", c.c_float),
        ("zero_point", c.c_int),
        ("scales", c.c_int64 * 2),
        ("padding", c.c_int * 4),
        ("rest", c.c_char * 512),  # zeros, which are defaults
    )


@functools.cache
def connect():
    """Not on import, as it loads the native build."""
    from benchmarks import library

    return library, library.Context()


def create(values, size=None, padding=0):
    """`size` is that of a YUV image, whose planes are then one array."""
    library, context = connect()
    if values is None:
        return library.Tensor(context)
    operand = values if isinstance(values, Operand) else values.view(Operand)
    given, sizes = operand.info, size or operand.sizes
    numbers = TYPE_NAMES.split().index(operand.type), FORMAT_NAMES.split().index(given.format)
    is_nchw = given.layout == "NCHW" and len(sizes) >= 4
    info = Info(len(sizes), sizes, given.channels, *numbers, is_nchw, given.scale, given.zero_point)
    info.padding = (padding,) * 4
    handle = library.Handle("tensor", "ac_tensor_create", context, c.byref(info))
    library.call("ac_tensor_write", handle, operand.tobytes(), c.c_size_t(operand.nbytes))
    return handle


def op(line, *inputs, outputs=1):
    """An input is an array, None, or what create() gave. `outputs` are blanks, or a number."""
    library, _ = connect()
    name, _, params = line.partition(" ")
    sources = [create(each) if isinstance(each, np.ndarray) else each for each in inputs]
    results = [create(each) for each in ([None] * outputs if isinstance(outputs, int) else outputs)]
    last_of_each_key = {word.split("=")[0]: word for word in params.split()}
    library.Function(name, sources, results, " ".join(last_of_each_key.values()))()
    arrays = [library.read(each) for each in results]
    return arrays if len(arrays) > 1 else arrays[0]


def listed(line, *inputs):
    """The stored rows of a function that gives a list."""
    rows, count = op(line, *inputs, outputs=2)
    return rows[: count[0]]


def run(twin, recipe=None):
    """Gives the outputs of the port, or of the recipe."""
    code = recipe if callable(recipe) else twin.port
    if callable(code):
        names = inspect.signature(code).parameters
        known = twin.operands | {"extra": recipe if isinstance(recipe, str) else ""}
        return code(**{name: known[name] for name in names if name in known})
    inputs = [
        operand
        for name, operand in twin.operands.items()
        if name not in twin.outputs or (operand is not None and not operand.is_blank)
    ]
    outputs = [twin.operands[name] for name in twin.outputs]
    return op(f"{code} {recipe or ''}", *inputs, outputs=outputs)

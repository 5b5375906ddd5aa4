"""What a comparison consists of."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

TYPES = {"U8": "u1", "S8": "i1", "U16": "u2", "S16": "i2", "U32": "u4", "S32": "i4", "F32": "f4"}
QUANTIZED_TYPES = {"QASYMM8": "u1", "QASYMM8_SIGNED": "i1", "QSYMM16": "i2"}
DTYPES = TYPES | QUANTIZED_TYPES
UNMATCHED = "No recipe gives ACL's numbers."
LAYOUTS = ("NCHW", "NHWC")

SEED = np.random.PCG64(2008)
generator = np.random.default_rng(2008)


@dataclass(frozen=True)
class Info:
    type: str = ""  # by default, that of the array
    layout: str = "NCHW"
    format: str = "UNKNOWN"
    channels: int = 1  # if more than one, the array's last axis
    scale: float = 0
    zero_point: int = 0


class Operand(np.ndarray):
    """Values in C's order, with an info that transposing and the like keep."""

    is_blank = False

    def __array_finalize__(self, source):
        self.info = getattr(source, "info", Info())

    @property
    def type(self):
        return self.info.type or next(name for name in TYPES if self.dtype == TYPES[name])

    @property
    def sizes(self):
        return self.shape[:-1] if self.info.channels > 1 else self.shape


def tensor(values, type="F32", **info):
    operand = np.array(values, DTYPES[type]).view(Operand)
    operand.info = Info(type if type in QUANTIZED_TYPES else "", **info)
    return operand


def floats(*shape, low=-2, high=2, **info):
    return tensor(generator.uniform(low, high, shape), **info)


def integers(type, *shape, low=None, high=None, **info):
    limits = np.iinfo(DTYPES[type])
    low, high = limits.min if low is None else low, limits.max if high is None else high
    return tensor(generator.integers(low, high, shape, endpoint=True), type, **info)


def blank(type, *shape, **info):
    """An output that both libraries get with its info."""
    operand = tensor(np.zeros(shape), type, **info)
    operand.is_blank = True
    return operand


def arranged(operand, layout):
    """An [N,C,H,W] tensor in either layout."""
    values = operand if layout == "NCHW" else np.moveaxis(operand, -3, -1)
    result = tensor(values, **vars(operand.info) | {"type": operand.type, "layout": layout})
    result.is_blank = operand.is_blank
    return result


@dataclass
class Twin:
    name: str
    acl_class: str
    arguments: str
    port: str | Callable
    recipe: str | Callable | None
    operands: dict
    tolerance: float | None
    misses: float
    view: Callable | None

    @property
    def outputs(self):
        return [name for name in self.operands if name.startswith("out")]


TWINS = []


def twin(
    name, arguments, port, recipe=None, *, tolerance=None, misses=0, view=None, acl="", **operands
):
    """Adds a comparison.

    name       As in docs/functions.md. ACL's class is NE and that, unless `acl` names another.
    arguments  Of ACL's configure(), in C++ with the adapters of driver.cpp.
    port       What one would write without the guide's table: a line of `arm-compute op`, which
               gets the inputs in their order here, or a function that names the operands it
               needs. As `extra`, it can have the recipe's parameters.
    recipe     What the table says instead: parameters to set, another function, or UNMATCHED.
    tolerance  The largest difference. By default none for integers, and 1e-4 of the largest value
               for floats.
    misses     The share of the values that may be further off.
    view       Takes ACL's outputs, and gives what the port must equal.
    operands   Those named out... are results. One that is not listed is left to configure.
    """
    for output in re.findall(r"\bout\w?\b", arguments):
        operands.setdefault(output, None)
    generator.bit_generator.state = SEED.state  # so that one twin's values change no other's
    acl_class = acl or f"NE{name}"
    TWINS.append(Twin(name, acl_class, arguments, port, recipe, operands, tolerance, misses, view))

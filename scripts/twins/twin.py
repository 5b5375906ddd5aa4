"""What a twin is, and the layers that several of those written here share."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor, nn

Outputs = dict[str, Tensor]


@dataclass
class Twin:
    network: nn.Module  # its state dict has the names that the example loads
    input_shape: list[int]
    run: Callable[[Tensor], Outputs]  # a photo comes as [1,C,H,W], from 0 to 1


def named(**modules: nn.Module) -> nn.Module:
    return nn.Sequential(OrderedDict(modules))


def same(inputs: int, outputs: int, size: int, **options: int) -> nn.Module:
    return nn.Conv2d(inputs, outputs, size, padding=size // 2, **options)

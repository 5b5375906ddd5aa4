"""Run a PyTorch twin of each graph example on seeded weights, and save what the tests compare with.

It needs torch, torchvision and timm; scripts/test --full installs them and runs it.
"""

import argparse
import math
import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from twins import classifiers, detectors, signals
from twins.seeded import SMALL, Reference, sample, weight
from twins.twin import Twin

TWINS = classifiers.TWINS | detectors.TWINS | signals.TWINS
# Ten times the tolerance of the tests.
LEAST_INFLUENCE = 1e-3


def level(gains: dict[str, int], name: str, layer: nn.Module, inputs: tuple[Tensor]) -> None:
    """Gives a layer that is about to run the gain that spreads its results by 1."""
    shape = list(layer.weight.shape)
    spread = (layer.forward(*inputs) - layer.forward(torch.zeros_like(*inputs))).std()
    gains[name] = round(-4 * math.log2(spread))
    layer.weight.copy_(torch.from_numpy(weight(name, shape, gains[name])))


def condition(twin: Twin, x: Tensor) -> dict[str, tuple[list[int], int]]:
    state = twin.network.eval().state_dict()
    shapes = {name: list(value.shape) for name, value in state.items() if value.is_floating_point()}
    for name, shape in shapes.items():
        state[name].copy_(torch.from_numpy(weight(name, shape)))

    gains: dict[str, int] = {}
    hooks = [
        layer.register_forward_pre_hook(partial(level, gains, f"{name}.weight"))
        for name, layer in twin.network.named_modules()
        if isinstance(layer, nn.Conv2d | nn.Linear)
    ]
    with torch.no_grad():
        twin.run(x)
    for hook in hooks:
        hook.remove()
    return {name: (shape, gains.get(name, 0)) for name, shape in shapes.items()}


def least_influence(network: nn.Module, outputs: list[Tensor]) -> tuple[float, str]:
    """How far, relative to its largest value, an output would move if a tensor were wrong."""
    torch.manual_seed(0)
    probes = [torch.randn_like(y) / y.detach().abs().max() / y.numel() ** 0.5 for y in outputs]
    torch.autograd.backward(outputs, probes)
    return min(
        (float((value.grad * value.detach()).norm()), name)
        for name, value in network.named_parameters()
    )


def make_reference(name: str) -> Reference:
    twin = TWINS[name]()
    x = torch.from_numpy(sample(twin.input_shape))
    if x.dtype == torch.uint8:
        x = x.permute(2, 0, 1)[None] / 255
    weights = condition(twin, x)
    outputs = twin.run(x)
    influence, weakest = least_influence(
        twin.network, [y for y in outputs.values() if y.requires_grad]
    )
    print(f"{name}: {weakest} has the least influence, {influence:.1e}", flush=True)
    if not influence > LEAST_INFLUENCE:
        sys.exit("export_twins: the tests would not notice a mistake there")
    arrays = {key: np.ascontiguousarray(y.detach()) for key, y in outputs.items()}
    return Reference(twin.input_shape, weights, arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("networks", nargs="*", help="default: all")
    parser.add_argument("--small", action="store_true", help="what tests/data/twins keeps")
    options = parser.parse_args()
    if unknown := set(options.networks) - set(TWINS):
        parser.error(f"there is no twin of {', '.join(unknown)}")
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.networks or (SMALL if options.small else TWINS):
        reference = make_reference(name)
        (reference.thinned() if options.small else reference).save(options.folder / f"{name}.npz")


if __name__ == "__main__":
    main()

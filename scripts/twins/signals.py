"""The networks that turn one signal into another: pictures into pictures, and speech into text."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from twins.twin import Outputs, Twin, named, same

PHOTO = [23, 34, 3]
# BT.601, from RGB between 0 and 1 to Y, Cb and Cr less their offsets, in 255ths.
TO_YCBCR = [[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]]


def rectified_chain(widths: list[int], sizes: list[int]) -> nn.Module:
    layers = {}
    for index, size in enumerate(sizes):
        if index > 0:
            layers[f"relu{index}"] = nn.ReLU()
        layers[f"conv{index + 1}"] = same(widths[index], widths[index + 1], size)
    return named(**layers)


def super_resolution(network: nn.Module, is_residual: bool) -> Twin:
    def run(photo: Tensor) -> Outputs:
        large = nn.functional.interpolate(photo, scale_factor=2, mode="bicubic", antialias=True)
        matrix = torch.tensor(TO_YCBCR) / 255
        planes = torch.einsum("oc,nchw->nohw", matrix, large)
        luma = planes[:, :1] + 16 / 255
        sharp = network(luma) + (luma if is_residual else 0)
        planes = torch.cat([sharp - 16 / 255, planes[:, 1:]], 1)
        return {"picture": 255 * torch.einsum("oc,nchw->nhwo", matrix.inverse(), planes)}

    return Twin(network, PHOTO, run)


class EnhancingBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = same(64, 64, 3), nn.BatchNorm2d(64)
        self.conv2, self.bn2 = same(64, 64, 3), nn.BatchNorm2d(64)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())).relu()


def resnet12() -> Twin:
    network = named(
        conv1=same(3, 64, 9),
        relu1=nn.ReLU(),
        blocks=nn.Sequential(*(EnhancingBlock() for _ in range(4))),
        conv2=same(64, 64, 3),
        relu2=nn.ReLU(),
        conv3=same(64, 64, 3),
        relu3=nn.ReLU(),
        conv4=same(64, 3, 9),
    )

    def run(photo: Tensor) -> Outputs:
        return {"picture": 255 * (0.58 * network(photo).tanh() + 0.5).permute(0, 2, 3, 1)}

    return Twin(network, PHOTO, run)


class DeepSpeech(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fc1 = nn.Linear(19 * 26, 2048)
        self.fc2, self.fc3, self.fc5 = (nn.Linear(2048, 2048) for _ in range(3))
        self.lstm = nn.LSTM(2048, 2048)
        self.fc6 = nn.Linear(2048, 29)

    def forward(self, frames: Tensor) -> Outputs:
        padded = nn.functional.pad(frames, (0, 0, 9, 9))
        x = torch.stack([padded[first : first + 19].flatten() for first in range(len(frames))])
        for layer in (self.fc1, self.fc2, self.fc3):
            x = layer(x).clamp(0, 20)
        return {"logits": self.fc6(self.fc5(self.lstm(x)[0]).clamp(0, 20))}


def deepspeech() -> Twin:
    network = DeepSpeech()
    return Twin(network, [21, 26], network)


TWINS: dict[str, Callable[[], Twin]] = {
    "deepspeech_v0_4_1": deepspeech,
    "resnet12": resnet12,
    "srcnn955": lambda: super_resolution(rectified_chain([1, 64, 32, 1], [9, 5, 5]), False),
    "vgg_vdsr": lambda: super_resolution(rectified_chain([1, *[64] * 19, 1], [3] * 20), True),
}

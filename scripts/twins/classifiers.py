"""timm's and torchvision's classifiers, and those that neither has."""

from collections.abc import Callable, Sequence
from functools import partial

import timm
import torch
from torch import Tensor, nn
from torchvision import models
from torchvision.transforms.functional import center_crop, normalize

from fetch_weights import REPOSITORIES
from twins.twin import Outputs, Twin, named, same

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
HALVES = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)


def classifier(
    network: nn.Module, size: int, crop: float, mean: Sequence[float], deviation: Sequence[float]
) -> Twin:
    """The photo is as high as the example would scale it to be, so it needs only cutting."""

    def run(photo: Tensor) -> Outputs:
        return {"logits": network(normalize(center_crop(photo, size), mean, deviation))}

    height = round(size / crop)
    return Twin(network, [height, height + 6, len(mean)], run)


def from_timm(repository: str) -> Twin:
    network = timm.create_model(repository.removeprefix("timm/"))
    trained = network.pretrained_cfg
    size = trained["input_size"][-1]
    return classifier(network, size, trained["crop_pct"], trained["mean"], trained["std"])


def for_imagenet(build: Callable[[], nn.Module]) -> Twin:
    return classifier(build(), 224, 224 / 256, *IMAGENET)


def lenet() -> Twin:
    network = named(
        conv1=same(1, 6, 5),
        pool1=nn.Sequential(nn.ReLU(), nn.MaxPool2d(2)),
        conv2=nn.Conv2d(6, 16, 5),
        pool2=nn.Sequential(nn.ReLU(), nn.MaxPool2d(2)),
        conv3=nn.Conv2d(16, 120, 5),
        flatten=nn.Sequential(nn.ReLU(), nn.Flatten()),
        fc1=nn.Linear(120, 84),
        relu=nn.ReLU(),
        fc2=nn.Linear(84, 10),
    )
    return classifier(network, 28, 1, [0], [1])


def mnist() -> Twin:
    network = named(
        conv1=nn.Conv2d(1, 32, 3),
        relu1=nn.ReLU(),
        conv2=nn.Conv2d(32, 64, 3),
        flatten=nn.Sequential(nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()),
        fc1=nn.Linear(9216, 128),
        relu2=nn.ReLU(),
        fc2=nn.Linear(128, 10),
    )
    return classifier(network, 28, 1, [0.1307], [0.3081])


def pool_and_flatten() -> nn.Module:
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())


class ShuffleUnit(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.halves = inputs != outputs
        width, added = outputs // 4, outputs - inputs * self.halves
        self.conv1 = same(inputs, width, 1, groups=1 if inputs == 24 else 4, bias=False)
        self.bn1 = nn.BatchNorm2d(width)
        self.conv2 = same(width, width, 3, stride=1 + self.halves, groups=width, bias=False)
        self.bn2 = nn.BatchNorm2d(width)
        self.conv3 = same(width, added, 1, groups=4, bias=False)
        self.bn3 = nn.BatchNorm2d(added)

    def forward(self, x: Tensor) -> Tensor:
        y = self.bn1(self.conv1(x)).relu().unflatten(1, (4, -1)).transpose(1, 2).flatten(1, 2)
        y = self.bn3(self.conv3(self.bn2(self.conv2(y))))
        if self.halves:
            return torch.cat([nn.functional.avg_pool2d(x, 3, 2, 1), y], 1).relu()
        return (x + y).relu()


def shufflenet() -> nn.Module:
    def stage(inputs: int, outputs: int, repeats: int) -> nn.Module:
        return nn.Sequential(*(ShuffleUnit(n, outputs) for n in [inputs] + [outputs] * repeats))

    return named(
        conv1=same(3, 24, 3, stride=2, bias=False),
        bn1=nn.BatchNorm2d(24),
        pool=nn.Sequential(nn.ReLU(), nn.MaxPool2d(3, 2, 1)),
        stage2=stage(24, 272, 3),
        stage3=stage(272, 544, 7),
        stage4=stage(544, 1088, 3),
        flatten=pool_and_flatten(),
        fc=nn.Linear(1088, 1000),
    )


# Filters, rows, columns and, for a convolution without padding, its stride.
Step = tuple[int, ...]


def chain(inputs: int, *steps: Step) -> nn.Module:
    units = []
    for filters, rows, columns, *valid in steps:
        geometry = {"stride": valid[0]} if valid else {"padding": "same"}
        conv = nn.Conv2d(inputs, filters, (rows, columns), bias=False, **geometry)
        units.append(named(conv=conv, bn=nn.BatchNorm2d(filters, 1e-3), relu=nn.ReLU()))
        inputs = filters
    return nn.Sequential(*units) if len(units) > 1 else units[0]


class Mixed(nn.Module):
    """With a scale it is a residual module, and without one a reduction."""

    def __init__(self, inputs: int, scale: float | None, *branches: list[Step]) -> None:
        super().__init__()
        self.scale = scale
        self.branches = [chain(inputs, *steps) for steps in branches]
        for index, branch in enumerate(self.branches):
            self.add_module(f"branch{index}", branch)
        if scale:
            self.conv2d = nn.Conv2d(sum(steps[-1][0] for steps in branches), inputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        parts = [branch(x) for branch in self.branches]
        if self.scale:
            return (x + self.scale * self.conv2d(torch.cat(parts, 1))).relu()
        return torch.cat([*parts, nn.functional.max_pool2d(x, 3, 2)], 1)


def inception_resnet_v1() -> Twin:
    def repeat(count: int, inputs: int, scale: float, *branches: list[Step]) -> nn.Module:
        return nn.Sequential(*(Mixed(inputs, scale, *branches) for _ in range(count)))

    point, square = (32, 1, 1), (32, 3, 3)
    network = named(
        conv2d_1a=chain(3, (32, 3, 3, 2)),
        conv2d_2a=chain(32, (32, 3, 3, 1)),
        conv2d_2b=chain(32, (64, 3, 3)),
        pool=nn.MaxPool2d(3, 2),
        conv2d_3b=chain(64, (80, 1, 1)),
        conv2d_4a=chain(80, (192, 3, 3, 1)),
        conv2d_4b=chain(192, (256, 3, 3, 2)),
        repeat=repeat(5, 256, 0.17, [point], [point, square], [point, square, square]),
        mixed_6a=Mixed(256, None, [(384, 3, 3, 2)], [(192, 1, 1), (192, 3, 3), (256, 3, 3, 2)]),
        repeat_1=repeat(10, 896, 0.1, [(128, 1, 1)], [(128, 1, 1), (128, 1, 7), (128, 7, 1)]),
        mixed_7a=Mixed(
            896,
            None,
            [(256, 1, 1), (384, 3, 3, 2)],
            [(256, 1, 1), (256, 3, 3, 2)],
            [(256, 1, 1), (256, 3, 3), (256, 3, 3, 2)],
        ),
        repeat_2=repeat(5, 1792, 0.2, [(192, 1, 1)], [(192, 1, 1), (192, 1, 3), (192, 3, 1)]),
        flatten=pool_and_flatten(),
        classif=nn.Linear(1792, 1000),
    )
    return classifier(network, 299, 0.875, *HALVES)


def googlenet() -> nn.Module:
    return models.googlenet(aux_logits=False, transform_input=True, init_weights=False)


TWINS: dict[str, Callable[[], Twin]] = {
    **{name: partial(from_timm, repository) for name, repository in REPOSITORIES.items()},
    "alexnet": partial(for_imagenet, models.alexnet),
    "googlenet": partial(for_imagenet, googlenet),
    "squeezenet": partial(for_imagenet, models.squeezenet1_0),
    "squeezenet_v1_1": partial(for_imagenet, models.squeezenet1_1),
    "shufflenet": partial(for_imagenet, shufflenet),
    "inception_resnet_v1": inception_resnet_v1,
    "lenet": lenet,
    "mnist": mnist,
}

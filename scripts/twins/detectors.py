"""SSD on timm's MobileNet, and YOLOv3. Each decodes its boxes by its own paper's formulas."""

import math
from collections.abc import Callable

import timm
import torch
from torch import Tensor, nn
from torchvision.ops import batched_nms, box_convert

from twins.twin import Outputs, Twin, named, same


def rows(x: Tensor, values: int) -> Tensor:
    return x.permute(0, 2, 3, 1).reshape(-1, values)


def cells(grid: int, repeats: int) -> Tensor:
    """The x and y of each row's cell."""
    return torch.cartesian_prod(*[torch.arange(grid)] * 2).flip(1).repeat_interleave(repeats, 0)


def detect(boxes: Tensor, scores: Tensor, threshold: float, first_class: int) -> Tensor:
    box, label = torch.nonzero(scores[:, first_class:] > threshold, as_tuple=True)
    label = label + first_class
    corners, score = box_convert(boxes[box], "cxcywh", "xyxy"), scores[box, label]
    kept = batched_nms(corners.double(), score.double(), label, 0.45)[:100]
    return torch.column_stack([torch.zeros_like(score), label, score, corners])[kept].detach()


class Ssd(nn.Module):
    SIZES = (60, 105, 150, 195, 240, 285, 300)

    def __init__(self) -> None:
        super().__init__()
        body = timm.create_model("mobilenetv1_100")
        self.conv_stem, self.bn1, self.blocks = body.conv_stem, body.bn1, body.blocks
        widths = [512, 1024, 512, 256, 256, 128]
        self.extras = nn.ModuleList(map(self.extra, widths[1:], widths[2:]))
        self.heads = nn.ModuleList(
            named(locations=same(width, 4 * count, 1), scores=same(width, 21 * count, 1))
            for width, count in zip(widths, [3, 6, 6, 6, 6, 6], strict=True)
        )

    @staticmethod
    def extra(inputs: int, outputs: int) -> nn.Module:
        return named(
            conv1=same(inputs, outputs // 2, 1, bias=False),
            bn1=nn.BatchNorm2d(outputs // 2),
            relu1=nn.ReLU6(),
            conv2=same(outputs // 2, outputs, 3, stride=2, bias=False),
            bn2=nn.BatchNorm2d(outputs),
            relu2=nn.ReLU6(),
        )

    def priors(self, index: int, grid: int) -> Tensor:
        size, larger = self.SIZES[index : index + 2]
        sides: list[tuple[float, float]] = [(size, 1), (size, 2), (size, 1 / 2)]
        if index > 0:
            sides = [sides[0], (math.sqrt(size * larger), 1), *sides[1:], (size, 3), (size, 1 / 3)]
        shapes = torch.tensor([[side * ratio**0.5, side / ratio**0.5] for side, ratio in sides])
        centres = (cells(grid, len(sides)) + 0.5) / grid
        return torch.cat([centres, shapes.repeat(grid * grid, 1) / 300], 1)

    def forward(self, photo: Tensor) -> Outputs:
        maps = [self.blocks[:4](self.bn1(self.conv_stem(2 * photo - 1)))]
        for stage in [self.blocks[4], *self.extras]:
            maps.append(stage(maps[-1]))
        pairs = list(zip(self.heads, maps, strict=True))
        locations = torch.cat([rows(head.locations(x), 4) for head, x in pairs])
        scores = torch.cat([rows(head.scores(x), 21) for head, x in pairs]).softmax(1)
        priors = torch.cat([self.priors(index, x.shape[-1]) for index, x in enumerate(maps)])
        centres = priors[:, :2] + 0.1 * locations[:, :2] * priors[:, 2:]
        boxes = torch.cat([centres, priors[:, 2:] * (0.2 * locations[:, 2:]).exp()], 1)
        detections = detect(boxes, scores, 0.25, 1)
        return {"locations": locations, "scores": scores, "detections": detections}


def leaky(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
    conv = same(inputs, outputs, size, stride=stride, bias=False)
    return named(conv=conv, bn=nn.BatchNorm2d(outputs), leaky=nn.LeakyReLU(0.1))


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class Yolo(nn.Module):
    ANCHORS = (10, 13, 16, 30, 33, 23, 30, 61, 62, 45, 59, 119, 116, 90, 156, 198, 373, 326)

    def __init__(self) -> None:
        super().__init__()
        self.stem = leaky(3, 32, 3)
        self.stages = nn.ModuleList(map(self.stage, (32, 64, 128, 256, 512), (1, 2, 8, 8, 4)))
        self.heads = nn.ModuleList(map(self.head, (1024, 768, 384), (512, 256, 128)))

    @staticmethod
    def stage(n: int, count: int) -> nn.Module:
        blocks = (Residual(leaky(2 * n, n, 1), leaky(n, 2 * n, 3)) for _ in range(count))
        return named(down=leaky(n, 2 * n, 3, 2), blocks=nn.Sequential(*blocks))

    @staticmethod
    def head(inputs: int, n: int) -> nn.Module:
        pairs = [unit for _ in range(2) for unit in (leaky(n, 2 * n, 3), leaky(2 * n, n, 1))]
        return named(
            narrow=leaky(2 * n, n, 1) if n < 512 else nn.Identity(),
            mix=nn.Sequential(leaky(inputs, n, 1), *pairs),
            widen=leaky(n, 2 * n, 3),
            predict=same(2 * n, 255, 1),
        )

    def forward(self, photo: Tensor) -> Outputs:
        maps = [self.stem(photo)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        anchors = torch.tensor(self.ANCHORS).reshape(3, 3, 2).flip(0) / 416
        x, locations, scores, boxes = maps.pop(), [], [], []
        for index, head in enumerate(self.heads):
            if index > 0:
                x = nn.functional.interpolate(head.narrow(x), scale_factor=2)
                x = torch.cat([x, maps.pop()], 1)
            x = head.mix(x)
            grid, raw = x.shape[-1], rows(head.predict(head.widen(x)), 85)
            offsets, growths = raw[:, :2].sigmoid(), raw[:, 2:4]
            sizes = anchors[index].repeat(grid * grid, 1) * growths.exp()
            locations.append(torch.cat([offsets, growths], 1))
            scores.append(raw[:, 4:5].sigmoid() * raw[:, 5:].sigmoid())
            boxes.append(torch.cat([(cells(grid, 3) + offsets) / grid, sizes], 1))
        return {
            "locations": torch.cat(locations),
            "scores": torch.cat(scores),
            "detections": detect(torch.cat(boxes), torch.cat(scores), 0.5, 0),
        }


def detector(network: nn.Module, size: int) -> Twin:
    return Twin(network, [size, size, 3], network)


TWINS: dict[str, Callable[[], Twin]] = {
    "ssd_mobilenet": lambda: detector(Ssd(), 300),
    "yolov3": lambda: detector(Yolo(), 416),
}

"""A small detector with HardSigmoid, Resize and NMS, whose head is laid out as Ultralytics' is."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import nms

STRIDE = 16


def layer(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.Hardswish())


class GatedBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = layer(channels, channels)
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(channels, channels, 1), nn.Hardsigmoid())

    def forward(self, features: Tensor) -> Tensor:
        change = self.body(features)
        return features + change * self.gate(change)


def cell_centres(height: int, width: int) -> Tensor:
    """[2, cells], in strides."""
    y, x = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
    return torch.stack([x, y]).flatten(1) + 0.5


class Network(nn.Module):
    def __init__(self, side: int) -> None:
        super().__init__()
        self.centres = cell_centres(side // STRIDE, side // STRIDE)
        self.fine = nn.Sequential(
            layer(3, 8, stride=2), layer(8, 16, stride=2), layer(16, 32, stride=2), layer(32, 32),
            layer(32, 48, stride=2), GatedBlock(48),
        )
        self.coarse = nn.Sequential(layer(48, 64, stride=2), GatedBlock(64), GatedBlock(64))
        self.neck = nn.Sequential(layer(48 + 64, 48, side=1), layer(48, 48))
        self.distances, self.logits = nn.Conv2d(48, 4, 1), nn.Conv2d(48, 1, 1)
        nn.init.constant_(self.distances.bias, 0.6)
        nn.init.constant_(self.logits.bias, -4)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Boxes in pixels, [batch, 4, cells], and logits, [batch, 1, cells]."""
        fine = self.fine(images)
        features = self.neck(torch.cat([fine, functional.interpolate(self.coarse(fine), scale_factor=2)], 1))
        # The factor lets small weights reach across the image.
        before, after = (4 * self.distances(features).flatten(2)).split(2, 1)
        boxes = torch.cat([self.centres - before, self.centres + after], 1) * STRIDE
        return boxes, self.logits(features).flatten(2)


class WithNms(nn.Module):
    """Gives [1, detections, 6]: a box, a score and the class id."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> Tensor:
        boxes, logits = self.network(image)
        rows = torch.cat([boxes, logits.sigmoid()], 1)[0].T
        rows = rows[rows[:, 4] > 0.5]
        rows = rows[nms(rows[:, :4], rows[:, 4], 0.3)]
        return torch.cat([rows, rows[:, 4:] * 0], 1)[None]

"""The pose network. Each cell of a 12x12 map votes for every joint, as an offset from its own surface."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.depth.crop import CROP_SHAPE
from edge.depth.pose import Kind
from edge.skeleton import JOINTS

CELL_PX = 4


def _block(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class PoseNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_block(CROP_SHAPE[0], 16, 2), _block(16, 32, 2), _block(32, 32))
        self.middle = nn.Sequential(_block(32, 64, 2), _block(64, 64))
        self.whole = nn.Sequential(
            _block(64, 96, 2), nn.Flatten(), nn.Linear(96 * 9, 256), nn.BatchNorm1d(256), nn.ReLU()
        )
        self.context = nn.Linear(256, 64)
        self.mix = _block(64, 64)
        self.narrow = nn.Conv2d(64, 32, 1)
        self.votes = nn.Sequential(_block(32, 48), nn.Conv2d(48, 4 * JOINTS, 1))
        self.shift = nn.Linear(256, 3 * JOINTS)
        self.kind = nn.Linear(256, len(Kind))

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        """Joints in the body frame, and a logit for each kind."""
        fine = self.fine(picture)
        middle = self.middle(fine)
        whole = self.whole(middle)
        middle = self.mix(middle + self.context(whole)[..., None, None])
        fine = fine + functional.interpolate(self.narrow(middle), scale_factor=2.0)
        votes = self.votes(fine).float().flatten(2)
        shift, logits = self.shift(whole).float(), self.kind(whole).float()
        with torch.autocast("cpu", enabled=False):
            cells = functional.avg_pool2d(picture, CELL_PX).flatten(2)
            surface = cells[:, :3] / (cells[:, 3:4] + 1e-4)
            # An empty cell has no surface, and votes only when nothing better can.
            weights = (votes[:, :JOINTS] + 3 * torch.clamp(8 * cells[:, 3:4], max=1.0)).softmax(2)
            offsets = (votes[:, JOINTS:].unflatten(1, (JOINTS, 3)) * weights[:, :, None]).sum(3)
            joints = weights @ surface.transpose(1, 2) + 0.3 * offsets + 0.1 * shift.unflatten(1, (JOINTS, 3))
        return joints, logits


class Shipped(nn.Module):
    """The network as the hub runs it, with chances in place of logits."""

    def __init__(self, net: PoseNet) -> None:
        super().__init__()
        self.net = net

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        joints, logits = self.net(picture)
        return joints, logits.softmax(1)

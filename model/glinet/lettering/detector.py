"""The text detector."""

from pathlib import Path
from typing import cast

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from glinet.stills import Picture

WEIGHTS = Path(__file__).parents[1] / "weights" / "lettering.safetensors"
STRIDE = 4
_SURE = {1080: 0.85, 600: 0.85, 340: 0.97, 180: 0.995}
"""By the picture's height: the network knows glyphs of 7 to 26 pixels, so it looks at several sizes. At the small
ones, reflections pass for letters and a mistake hides more, so it must be surer."""
_LIKELY = 0.3


def _layer(inputs: int, outputs: int, stride: int = 1, reach: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, 3, stride, padding=(1, reach), dilation=(1, reach), bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class LetteringNetwork(nn.Module):
    """It sees further sideways than up, as lines of text run."""

    def __init__(self) -> None:
        super().__init__()
        self.strokes = nn.Sequential(_layer(3, 16, stride=2), _layer(16, 16), _layer(16, 32, stride=2), _layer(32, 32))
        self.words = nn.Sequential(_layer(32, 48, stride=2), _layer(48, 48, reach=2), _layer(48, 32, reach=3))
        self.lines = nn.Sequential(_layer(32, 16), nn.Conv2d(16, 1, 1))

    def forward(self, pictures: Tensor) -> Tensor:  # (B, H, W, 3) uint8 -> (B, H/4, W/4) logits
        strokes = self.strokes(pictures.permute(0, 3, 1, 2).float().div_(64).sub_(2))
        return self.lines(strokes + nn.functional.interpolate(self.words(strokes), strokes.shape[2:]))[:, 0]


class TextDetector:
    def __init__(self) -> None:
        self._network = LetteringNetwork().eval()
        self._network.load_state_dict(load_file(WEIGHTS))
        for layer in list(self._network.modules()):
            if isinstance(layer, nn.Sequential) and isinstance(layer[1], nn.BatchNorm2d):
                layer[0], layer[1] = fuse_conv_bn_eval(cast(nn.Conv2d, layer[0]), layer[1]), nn.Identity()
        self._network.to(memory_format=torch.channels_last)

    def __call__(self, picture: Picture) -> NDArray[np.uint8]:
        """A mask of the picture's size that covers each line of text, with a margin."""
        height, width = picture.shape[:2]
        mask = np.zeros((height, width), np.uint8)
        for scaled_height in (size for size in _SURE if size <= max(1.6 * height, 600)):
            scaled_width = min(max(round(width * scaled_height / height), 16), 4 * scaled_height)
            way = cv2.INTER_AREA if scaled_height < height else cv2.INTER_CUBIC
            lines = self._further_lines(cv2.resize(picture, (scaled_width, scaled_height), interpolation=way), mask)
            mask |= cv2.resize(lines, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
        return mask

    @torch.no_grad()
    def _further_lines(self, picture: Picture, found: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """What is likely text, wherever some of it surely is and a finer look has not found it already."""
        chances = self._network(torch.from_numpy(picture)[None])[0].sigmoid().numpy()
        if chances.max() <= _SURE[len(picture)]:
            return np.zeros(chances.shape, np.uint8)
        _, parts = cv2.connectedComponents(cv2.dilate((chances > _LIKELY).astype(np.uint8), np.ones((3, 5))))
        missed = cv2.resize(found, chances.shape[::-1], interpolation=cv2.INTER_AREA) < 128
        return np.isin(parts, parts[(chances > _SURE[len(picture)]) & missed]).astype(np.uint8) * 255

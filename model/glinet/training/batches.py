"""Feature maps and targets for each training step."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.utils.data import default_collate

from glinet.files import replacing
from glinet.network.backbone import Backbone
from glinet.network.loss import Targets
from glinet.training.dataset import Draws


class Batches:
    """Fresh pictures through the backbone at every step."""

    def __init__(self, draws: Draws, backbone: Backbone, size: int) -> None:
        self.draws, self.backbone, self.size = draws, backbone, size
        self.per_epoch = -(-len(draws.samples) // size)

    def __getitem__(self, step: int) -> tuple[list[Tensor], Targets]:
        squares, targets = default_collate([self.draws[step * self.size + i] for i in range(self.size)])
        device = self.backbone.mean.device
        return self.backbone(squares.to(device)), Targets(*(part.to(device) for part in targets))


class CachedBatches(Batches):
    """For a frozen backbone: the first epochs' features are kept on disk, and later epochs replay them."""

    def __init__(self, draws: Draws, backbone: Backbone, size: int, epochs: int, folder: Path) -> None:
        super().__init__(draws, backbone, size)
        self.count, self.folder = epochs * self.per_epoch, folder

    def __getitem__(self, step: int) -> tuple[list[Tensor], Targets]:
        lap, place = divmod(step, self.count)
        number = int(np.random.default_rng(lap).permutation(self.count)[place])
        path = self.folder / f"{number}.safetensors"
        if not path.exists():
            maps, targets = super().__getitem__(number)
            tensors = {str(i): m.permute(0, 2, 3, 1).to(torch.bfloat16).contiguous() for i, m in enumerate(maps)}
            with replacing(path) as scratch:
                save_file(tensors | targets._asdict(), scratch)
        tensors = {name: tensor.to(self.backbone.mean.device) for name, tensor in load_file(path).items()}
        targets = Targets(*(tensors.pop(name) for name in Targets._fields))
        return [tensors[name].permute(0, 3, 1, 2).float() for name in sorted(tensors)], targets

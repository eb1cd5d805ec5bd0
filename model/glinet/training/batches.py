"""Feature maps and targets for each training step."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.utils.data import default_collate

from glinet.devices import mixed_precision
from glinet.files import replacing
from glinet.network.backbone import Backbone
from glinet.network.loss import Targets
from glinet.training.dataset import Draws

if TYPE_CHECKING:
    from glinet.training.teacher import Teacher

_MOST_REPEATS = 60  # epochs; a handful of pictures has no more to teach


class Batches:
    """Fresh pictures through the backbone at every step."""

    def __init__(self, draws: Draws, backbone: Backbone, teacher: "Teacher | None" = None) -> None:
        recipe = draws.recipe
        self.draws, self.backbone, self.size, self._teacher = draws, backbone, recipe.batch_size, teacher
        self.per_epoch = -(-len(draws.samples) // self.size)
        self.least = min(recipe.least_steps, _MOST_REPEATS * self.per_epoch)
        self.total = self.distinct = max(recipe.epochs * self.per_epoch, self.least)

    def __getitem__(self, step: int) -> tuple[list[Tensor], Targets]:
        recipe = self.draws.recipe
        turn, since = divmod(step, recipe.taught_every)
        return self.numbered(step if since else turn % recipe.taught_batches * recipe.taught_every)

    def numbered(self, number: int) -> tuple[list[Tensor], Targets]:
        with ThreadPoolExecutor() as pool:
            drawn = list(pool.map(self.draws.__getitem__, range(number * self.size, (number + 1) * self.size)))
        (squares, targets), device = default_collate(drawn), self.backbone.mean.device
        targets = Targets(*(part.to(device) for part in targets))
        if self._teacher and not number % self.draws.recipe.taught_every:
            targets = self._teacher(number, targets)
        with mixed_precision(device):
            return self.backbone(squares.to(device)), targets

    def effort(self, count: int) -> int:
        """Of the first so many batches, in any unit."""
        return count


class CachedBatches(Batches):
    """For a frozen backbone: the first batches' features are kept on disk, and later steps replay them."""

    def __init__(self, draws: Draws, backbone: Backbone, folder: Path, teacher: "Teacher | None" = None) -> None:
        super().__init__(draws, backbone, teacher)
        self.folder, recipe = folder, draws.recipe
        self.distinct = min(max(recipe.cached_epochs * self.per_epoch, self.least // 4), self.total)

    def __getitem__(self, step: int) -> tuple[list[Tensor], Targets]:
        lap, place = divmod(step, self.distinct)
        return self.numbered(int(np.random.default_rng(lap).permutation(self.distinct)[place]))

    def numbered(self, number: int) -> tuple[list[Tensor], Targets]:
        path = self.folder / f"{number}.safetensors"
        if not path.exists():
            maps, targets = super().numbered(number)
            tensors = {str(i): m.permute(0, 2, 3, 1).to(torch.bfloat16).contiguous() for i, m in enumerate(maps)}
            with replacing(path) as scratch:
                save_file(tensors | targets._asdict(), scratch)
        tensors = {name: tensor.to(self.backbone.mean.device) for name, tensor in load_file(path).items()}
        targets = Targets(*(tensors.pop(name) for name in Targets._fields))
        return [tensors[name].permute(0, 3, 1, 2).float() for name in sorted(tensors)], targets

    def effort(self, count: int) -> int:
        return count + 3 * min(count, self.distinct)  # features take about three times as long as learning from them

"""The training pictures of each epoch. A draw depends only on the seed and its number, so runs can resume."""

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import Dataset

from glinet.field import Field
from glinet.modelfile import ModelCard
from glinet.network.loss import Targets
from glinet.training import augmentation, grafts
from glinet.training.labels import Sample
from glinet.training.recipe import Recipe
from glinet.training.truth import Annotated, read_sample

_HEADROOM = 9 / 7  # pictures are varied at a larger size, so that zooming in does not blur them


class Draws(Dataset[tuple[Tensor, Targets]]):
    """An endless sequence of varied pictures with their targets, in which rare classes come up more often."""

    def __init__(self, samples: Sequence[tuple[Sample, Field]], card: ModelCard, recipe: Recipe) -> None:
        self.samples, self.card, self.recipe = samples, card, recipe
        self.donors = [i for i, (sample, _) in enumerate(samples) if sample.mask and sample.label in card.lesions]
        counts = Counter(sample.label for sample, _ in samples)
        weights = np.array([counts[sample.label] ** -recipe.balance for sample, _ in samples])
        self.bounds = np.cumsum(weights) / weights.sum()

    def __getitem__(self, draw: int) -> tuple[Tensor, Targets]:
        rng = np.random.default_rng([self.recipe.seed, draw])
        index = min(int(np.searchsorted(self.bounds, rng.random())), len(self.samples) - 1)
        source, label = self._relabelled(self._square(index), self.samples[index][0].label, rng)
        placed = source.mask is not None or label not in self.card.outlined  # else a graft or zoom may lose it
        if placed and self.donors and rng.random() < 0.6:
            source = augmentation.add_decoy(source, lambda: self._square(rng.choice(self.donors)), rng)
        size = self.card.architecture.size
        picture, mask = augmentation.vary(source, size, rng, may_zoom=placed, normal=label in self.card.normal)
        side = self.recipe.architecture.size  # a half-size phase varies pictures as the full one does, then shrinks
        return torch.from_numpy(cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)), Targets(
            classes=torch.tensor([float(name == label) for name in self.card.classes]),
            masks=torch.zeros(size, size) if mask is None else torch.from_numpy(mask / np.float32(255)),
            masked=torch.tensor(mask is not None),
        )

    def _relabelled(self, source: Annotated, label: str, rng: Generator) -> tuple[Annotated, str]:
        """Now and then take the lesion out of a picture, or put one in."""
        removes = label in self.card.lesions and source.mask is not None and rng.random() < self.recipe.removed_share
        if removes and (removed := augmentation.remove_lesion(source, rng)):
            source, label = removed, self.card.normal[0]
        if label in self.card.normal and self.donors and rng.random() < self.recipe.transplanted_share:
            index = rng.choice(self.donors)
            picture, mask = self._square(index)
            if mask is not None and (graft := grafts.transplant(source.picture, picture, mask, rng)):
                return Annotated(*graft), self.samples[index][0].label
        return source, label

    def _square(self, index: int) -> Annotated:
        sample, field = self.samples[index]
        side = 4 * round(self.card.architecture.size * _HEADROOM / 4)
        picture, mask = read_sample(sample)
        if sample.label in self.card.normal:
            mask = np.zeros((side, side), np.uint8)
        elif mask is not None:
            mask = (field.cut(mask, side) > 127).astype(np.uint8) * 255 if mask.any() else None
        return augmentation.black_out_panels(Annotated(field.cut(picture, side), mask))

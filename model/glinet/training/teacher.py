"""Distillation: the trained model's answers, as targets for its screening network."""

import torch
from torch.nn.functional import interpolate

from glinet.network.glinet import Glinet
from glinet.network.head import Logits
from glinet.network.loss import Targets
from glinet.training.batches import Batches


class Teacher:
    def __init__(self, network: Glinet, batches: Batches) -> None:
        """`batches` holds the pupil's pictures, at this network's size."""
        self._head, self._batches = network.eval().head, batches
        self._answers: dict[int, Logits] = {}

    @torch.no_grad()
    def __call__(self, number: int, targets: Targets) -> Targets:
        """Label and answer count the same, so that what either calls a lesion becomes a candidate. The teacher's map
        stands in for a missing mask."""
        if number not in self._answers:
            self._answers[number] = self._head([feature.float() for feature in self._batches.numbered(number)[0]])
        logits, attention = self._answers[number]
        classes = (targets.classes + logits.softmax(dim=1)) / 2
        if attention is None:
            return targets._replace(classes=classes)
        maps = (interpolate(attention[:, None], targets.masks.shape[1:], mode="bilinear")[:, 0] > 0).float()
        masks = torch.where(targets.masked[:, None, None], targets.masks, maps)
        return Targets(classes, masks, targets.masked | maps.any(dim=(1, 2)))

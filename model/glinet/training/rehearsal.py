"""Keeping the base model's classes while fine-tuning on data that lacks them."""

from copy import deepcopy

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from glinet.network.glinet import Glinet
from glinet.network.loss import Targets
from glinet.network.memory import summarise_maps, with_summaries


class Rehearsal:
    """Turns a share of each batch into remembered classes, by shifting their features. On those, the new model is
    to answer as the base does.

    Half as many again are shifted to other pictures of the batch, so that being shifted says nothing.
    """

    def __init__(self, base: Glinet, share: float) -> None:
        """`base` has the new model's classes already, and is about to be trained."""
        self._memory, self._teacher, self._share = base.memory, deepcopy(base.head).eval(), share
        self._known, self._is_new = torch.tensor(base.memory.known()), ~base.memory.centres.any(dim=1)

    def __call__(self, maps: list[Tensor], targets: Targets, seed: int) -> tuple[list[Tensor], Targets]:
        generator, count = torch.Generator().manual_seed(seed), round(self._share * len(targets.classes))
        if not (count and len(self._known)):
            return maps, targets
        order = torch.randperm(len(targets.classes), generator=generator)
        changed = order[: count + count // 2]
        models = order.flip(0)[: len(changed) - count]
        recalled = self._known[torch.randint(len(self._known), (count,), generator=generator)]
        swapped = summarise_maps([feature[models].detach() for feature in maps], targets.masks[models])
        summaries = torch.cat([self._memory.recall(recalled, generator), swapped])
        own = targets.masks[changed]
        regions = torch.where(own.any(dim=(1, 2), keepdim=True), own, _ellipses(own, generator))
        shifted = with_summaries([feature[changed] for feature in maps], regions, summaries)

        taught = self._answers([feature[:count] for feature in shifted], own.shape[1])
        placed = regions[count:] * targets.masks[models].any(dim=(1, 2), keepdim=True)
        new = map(torch.cat, zip(taught, (targets.classes[models], placed, targets.masked[models]), strict=True))

        def replaced(old: Tensor, part: Tensor) -> Tensor:
            return old.index_copy(0, changed.to(old.device), part.to(old))

        return list(map(replaced, maps, shifted)), Targets(*map(replaced, targets, new))

    @torch.no_grad()
    def _answers(self, maps: list[Tensor], side: int) -> Targets:
        logits, attention = self._teacher(maps)
        attention = logits.new_zeros(len(logits), 1, 1) if attention is None else (attention > 0).float()
        masks = interpolate(attention[:, None], (side, side))[:, 0]
        return Targets(
            logits.masked_fill(self._is_new, -torch.inf).softmax(dim=1),
            masks,
            logits.new_ones(len(logits), dtype=torch.bool),
        )


def _ellipses(like: Tensor, generator: torch.Generator) -> Tensor:
    """Somewhere for a lesion to be, in pictures that have none."""
    x, y, across, down = torch.rand(4, len(like), 1, 1, generator=generator)
    line = torch.linspace(0, 1, like.shape[1])
    far = ((line - 0.25 - x / 2) / (0.06 + across / 5)) ** 2 + ((line[:, None] - 0.25 - y / 2) / (0.06 + down / 5)) ** 2
    return (far < 1).to(like)

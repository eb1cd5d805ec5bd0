"""The optimisation loop, with a checkpoint after each epoch."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch

from glinet.devices import mixed_precision
from glinet.files import replacing
from glinet.network.glinet import Glinet
from glinet.network.loss import joint_loss
from glinet.training.batches import Batches
from glinet.training.recipe import Recipe


class Progress(NamedTuple):
    stage: str
    done: int
    total: int
    loss: float | None = None


def fit(network: Glinet, batches: Batches, recipe: Recipe, checkpoint: Path) -> Iterator[Progress]:
    """Train in place, going on from the checkpoint if there is one."""
    device = network.backbone.mean.device
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW([p for p in trained if p.ndim > 1], eps=1e-6, weight_decay=recipe.weight_decay)
    optimiser.add_param_group({"params": [p for p in trained if p.ndim <= 1], "weight_decay": 0.0})
    start, steps = 0, recipe.epochs * batches.per_epoch
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        start = saved["step"]

    network.train()
    for step in range(start, steps):
        for group in optimiser.param_groups:
            group["lr"] = recipe.learning_rate * _schedule((step + 1) / steps)
        with mixed_precision(device):
            maps, targets = batches[step]
            logits = network.head(maps)
        loss = joint_loss(logits, targets, recipe.class_weight, recipe.detection_weight, recipe.label_smoothing)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 2.0)
        optimiser.step()
        if (step + 1) % batches.per_epoch == 0:
            with replacing(checkpoint) as scratch:
                state = {"network": network.own_state(), "optimiser": optimiser.state_dict(), "step": step + 1}
                torch.save(state, scratch)
        yield Progress("Training", step + 1, steps, loss.item())


def _schedule(done: float) -> float:
    """A short warm-up, then the paper's cosine, down to a fiftieth."""
    return min(done / 0.03, 1) * (0.02 + 0.98 * (1 + math.cos(math.pi * done)) / 2)

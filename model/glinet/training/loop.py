"""The optimisation loop. It saves a checkpoint every half minute, and no step depends on when."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn

from glinet.devices import mixed_precision, needs_loss_scaling
from glinet.files import replacing
from glinet.network.adapters import is_adapter
from glinet.network.glinet import Glinet
from glinet.network.loss import joint_loss
from glinet.training.batches import Batches
from glinet.training.messages import Progress
from glinet.training.recipe import Recipe
from glinet.training.rehearsal import Rehearsal
from glinet.training.team import Team

CHECKPOINT_SECONDS = 30.0


class Lesson(nn.Module):
    """From a batch's number to its loss. With a rehearsal, the base's batch statistics stay as they are."""

    def __init__(self, network: Glinet, batches: Batches, rehearsal: Rehearsal | None = None) -> None:
        super().__init__()
        self.network, self.batches, self.rehearsal = network.train(rehearsal is None), batches, rehearsal

    def forward(self, number: int) -> tuple[Tensor, Tensor]:
        recipe, (maps, targets) = self.batches.draws.recipe, self.batches[number]
        if self.rehearsal:
            maps, targets = self.rehearsal(maps, targets, seed=recipe.seed << 32 | number)
        with mixed_precision(maps[0].device):
            logits = self.network.head(maps)
        loss = joint_loss(logits, targets, recipe.class_weight, recipe.detection_weight, recipe.label_smoothing)
        return loss, (logits.classes.argmax(dim=1) == targets.classes.argmax(dim=1)).float().mean()


def fit(lesson: Lesson, checkpoint: Path, team: Team, stage: str) -> Iterator[Progress]:
    """Train in place, going on from the checkpoint if there is one. Each process takes one batch a step."""
    network, recipe = lesson.network, lesson.batches.draws.recipe
    optimiser = _optimiser(network, recipe)
    scaler = torch.GradScaler(enabled=needs_loss_scaling(team.device))
    start, steps, saved_at = 0, -(-lesson.batches.total // team.size), time.monotonic()
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=team.device, weights_only=True)
        network.load_state_dict(saved["network"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        scaler.load_state_dict(saved["scaler"])
        start = saved["step"]

    shared, began = team.share(lesson), time.monotonic()
    for step in range(start, steps):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * _schedule((step + 1) / steps, recipe)
        loss, accuracy = shared(step * team.size + team.rank)
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        scaler.step(optimiser)
        scaler.update()
        if not team.rank and (step + 1 == steps or time.monotonic() - saved_at >= CHECKPOINT_SECONDS):
            state = {"optimiser": optimiser.state_dict(), "scaler": scaler.state_dict(), "step": step + 1}
            with replacing(checkpoint) as scratch:
                torch.save(state | {"network": network.own_state()}, scratch)
            saved_at = time.monotonic()
        before, now, whole = (lesson.batches.effort(team.size * done) for done in (start, step + 1, steps))
        left = (time.monotonic() - began) * (whole - now) / (now - before)
        yield Progress(stage, step + 1, steps, loss.item(), accuracy.item(), left)


def _optimiser(network: Glinet, recipe: Recipe) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, parameter in network.named_parameters():
        is_pretrained = name.startswith("backbone.") and not is_adapter(name)
        rate = recipe.backbone_learning_rate if is_pretrained else recipe.learning_rate
        if parameter.requires_grad:
            groups.setdefault((rate, recipe.weight_decay * (parameter.ndim > 1)), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": params, "peak": rate, "weight_decay": decay} for (rate, decay), params in groups.items()], eps=1e-6
    )


def _schedule(done: float, recipe: Recipe) -> float:
    """A warm-up, then the paper's cosine."""
    warmth = min(done / recipe.warm_up_share, 1) if recipe.warm_up_share else 1
    return warmth * (recipe.final_rate_share + (1 - recipe.final_rate_share) * (1 + math.cos(math.pi * done)) / 2)

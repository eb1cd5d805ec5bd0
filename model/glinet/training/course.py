"""One network's way through a recipe: from where it starts to its trained weights."""

import hashlib
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from glinet.files import check_room
from glinet.hub import fetch_backbone
from glinet.modelfile import ModelCard
from glinet.network.glinet import Glinet
from glinet.network.memory import summarise_maps
from glinet.training.batches import Batches, CachedBatches
from glinet.training.classes import lineage
from glinet.training.dataset import Draws
from glinet.training.loop import Lesson, fit
from glinet.training.messages import Progress
from glinet.training.recipe import Recipe
from glinet.training.rehearsal import Rehearsal
from glinet.training.survey import Surveyed
from glinet.training.teacher import Teacher
from glinet.training.team import Team

_REVIEWED = 1500  # varied pictures, at most, from which the model learns what is familiar and what to remember
_RECALLED = 300  # the weight of an inherited class's old memory, in pictures


class Base(NamedTuple):
    card: ModelCard
    load: Callable[[], Glinet]


class Cost(NamedTuple):
    seconds: float
    cache_bytes: int
    looking: float
    """The seconds that one picture's features take."""


@dataclass(frozen=True)
class Course:
    """Checkpoints and cached features go into `work`. The same pictures, recipe and base go on from them."""

    pictures: Sequence[Surveyed]
    card: ModelCard
    recipe: Recipe
    base: Base | None
    """Without one, it starts from ImageNet."""
    work: Path
    team: Team
    teacher: "tuple[Course, Glinet] | None" = None

    def cost(self) -> Cost:
        """From a few steps on this computer. A teacher's time is left out."""
        seconds = looking = cache = 0.0
        for phase in self.recipe.phases:
            lesson = self._lesson(phase, {})
            batches, (looking, learning) = lesson.batches, _timed(lesson)
            seconds += batches.size * (batches.distinct * looking + batches.total * learning) / self.team.size
            cache += _cache_bytes(batches)
        return Cost(seconds + looking * (0 if cache else self._reviewed), int(cache), looking)

    def run(self, stage: str) -> Generator[Progress, None, Lesson]:
        learnt: dict[str, Tensor] = {}
        for phase in self.recipe.phases:
            lesson = self._lesson(phase, learnt)
            if isinstance(lesson.batches, CachedBatches) and not lesson.batches.folder.exists():
                check_room(self.work, _cache_bytes(lesson.batches))
            name = self._digest(replace(phase, name=""), self.team.size)
            yield from fit(lesson, self.work / f"{name}.checkpoint", self.team, stage)
            learnt = lesson.network.own_state()
        return lesson

    def review(self, lesson: Lesson) -> Generator[Progress, None, Tensor]:
        """Fill the trained network's memory of each class. Return the embeddings of the pictures."""
        network, batches = lesson.network.eval(), lesson.batches
        count = min(-(-self._reviewed // batches.size), batches.distinct)
        recalled = torch.tensor(network.memory.known(), dtype=torch.long).repeat(_RECALLED).to(self.team.device)
        summaries, classes, embeddings = [network.memory.recall(recalled, torch.Generator())], [recalled], []
        for number in range(count):
            with torch.no_grad():
                maps, targets = batches[number]
            summaries.append(summarise_maps(maps, targets.masks))
            classes.append(targets.classes.argmax(dim=1))
            embeddings.append(network.familiarity.embed(maps))
            yield Progress("Calibrating", number + 1, count + 1)
        network.memory.fit(torch.cat(summaries), torch.cat(classes))
        return torch.cat(embeddings)

    @property
    def _reviewed(self) -> int:
        return min(_REVIEWED, 4 * len(self.pictures))

    def _lesson(self, phase: Recipe, learnt: dict[str, Tensor]) -> Lesson:
        card, weights = self.card, None if self.base else fetch_backbone(phase.architecture.backbone)
        torch.manual_seed(phase.seed)
        network = Glinet(phase.architecture, len(card.classes), weights)
        if self.base:
            names = lineage(card.classes, card.normal, self.base.card)
            rows = {card.classes.index(now): self.base.card.classes.index(was) for now, was in names.items()}
            network.inherit(self.base.load(), rows)
        network.load_state_dict(learnt, strict=False)
        network.to(self.team.device).backbone.train_to(phase.depth)
        rehearsal = Rehearsal(network, phase.rehearsed_share) if self.base else None
        return Lesson(network, self._batches(network, phase), rehearsal)

    def _batches(self, network: Glinet, phase: Recipe) -> Batches:
        draws, teacher = Draws([entry[:2] for entry in self.pictures], self.card, phase), None
        if self.teacher:
            course, taught = self.teacher
            depth = course.recipe.depth if phase.depth == "modules" else "everything"  # cached only if ours are
            same_pictures = replace(phase, architecture=course.recipe.architecture, depth=depth)
            teacher = Teacher(taught, course._batches(taught, same_pictures))
        if phase.depth != "modules":
            return Batches(draws, network.backbone, teacher)
        cache = self.work / self._digest(self.card.normal, phase.architecture, phase.drawing)
        return CachedBatches(draws, network.backbone, cache, teacher)

    def _digest(self, *settings: object) -> str:
        """Names what was computed from these pictures, so that changed data never resumes an old run."""
        rows = [(entry.sample.label, entry.sample.boxes, entry.checksum) for entry in self.pictures]
        origin = self.base and self.base.card, self.teacher and replace(self.teacher[0].recipe, name="")
        return hashlib.sha256(repr((self.card.classes, settings, rows, origin)).encode()).hexdigest()[:16]


def _timed(lesson: Lesson) -> tuple[float, float]:
    """For one picture: the seconds that its features take, and those that learning from them takes."""
    network, draws = lesson.network, lesson.batches.draws
    count = 4 if network.backbone.mean.is_cpu else draws.recipe.batch_size
    trial = Batches(draws, network.backbone)
    trial.size = count
    for _ in range(2):  # the first is slower
        start = time.perf_counter()
        maps, _ = trial[0]
        maps[0].sum().item()
        middle = time.perf_counter()
        outputs = network.head([feature.float() for feature in maps])
        (total := torch.stack([output.mean() for output in outputs if output is not None]).sum()).backward()
        total.item()
    return (middle - start) / count, (time.perf_counter() - middle) / count


def _cache_bytes(batches: Batches) -> int:
    side, channels = batches.draws.recipe.architecture.size, batches.backbone.channels
    each = 4 * side**2 + 2 * sum(c * (side >> scale) ** 2 for scale, c in enumerate(channels, 2))
    return batches.distinct * batches.size * each * isinstance(batches, CachedBatches)

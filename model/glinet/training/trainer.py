"""A whole training run: from surveyed pictures to a model file."""

import hashlib
import time
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from glinet.errors import GlinetError
from glinet.files import check_room, sha256
from glinet.hub import OnDownload, fetch_backbone
from glinet.modelfile import ModelCard, read_card, write_model
from glinet.network.glinet import Glinet
from glinet.network.memory import summarise_maps
from glinet.predictor import Predictor, load_network
from glinet.stills import read_still
from glinet.training.batches import Batches, CachedBatches
from glinet.training.calibration import calibrated, calibrated_like, run_all
from glinet.training.classes import lineage, new_card, normal_labels
from glinet.training.dataset import Draws
from glinet.training.evaluation import score_samples, summarise
from glinet.training.labels import SPLITS
from glinet.training.loop import Lesson, fit
from glinet.training.messages import Plan, Progress
from glinet.training.recipe import Recipe
from glinet.training.rehearsal import Rehearsal
from glinet.training.survey import Surveyed
from glinet.training.team import Team

_REVIEWED = 1500  # varied pictures, at most, from which the model learns what is familiar and what to remember
_RECALLED = 300  # the weight of an inherited class's old memory, in pictures
_FAMILIAR_MARGIN = 1.2


class Training:
    """Trains on the train split and calibrates on val; the test split has no say.

    Checkpoints and cached features go into `work`. The same data, recipe and base go on from them.
    """

    def __init__(
        self,
        surveyed: Sequence[Surveyed],
        recipe: Recipe,
        base: Path | None,
        work: Path,
        team: Team,
        on_download: OnDownload | None = None,
    ) -> None:
        self._surveyed, self._work, self._team, self._on_download = surveyed, work, team, on_download
        self._base = (base, read_card(base)) if base else None
        self._base_card = self._base[1] if self._base else None
        self._recipe = recipe.on(self._base_card.architecture if self._base_card else recipe.architecture)
        self._training = [entry for entry in surveyed if entry.sample.split == "train"]
        labels = {entry.sample.label for entry in self._training}
        self._validation = [entry for entry in surveyed if entry.sample.split == "val" and entry.sample.label in labels]

    def plan(self) -> Plan:
        """The time is from a few steps on this computer."""
        found = Counter((entry.sample.label, entry.sample.split) for entry in self._surveyed)
        labels = sorted({label for label, _ in found})
        counts = {
            label: (found[label, SPLITS[0]], found[label, SPLITS[1]], found[label, SPLITS[2]]) for label in labels
        }
        normal = tuple(normal_labels(labels, self._recipe, self._base_card))
        try:
            card = self._card()
        except GlinetError as error:
            return Plan(counts, normal, (), refusal=str(error))
        seconds = cache = looking = 0.0
        for phase in self._recipe.phases:
            lesson = self._lesson(card, phase, {})
            batches, (looking, learning) = lesson.batches, _costs(lesson)
            seconds += batches.size * (batches.distinct * looking + batches.total * learning) / self._team.size
            cache += batches.distinct * batches.size * _bytes_each(lesson.network, phase) * (phase.depth == "modules")
        held_out = len(self._validation) + 2 * sum(test for *_, test in counts.values())
        seconds += looking * (held_out + (0 if cache else min(_REVIEWED, 4 * len(self._training))))
        kept = tuple(name for name in card.classes if name not in counts and self._base)
        return Plan(counts, normal, kept, "", seconds, int(cache), self._team.name)

    def run(self, out: Path) -> Iterator[Progress]:
        """Only the first process writes the model."""
        card = self._card()
        learnt: dict[str, torch.Tensor] = {}
        for phase in self._recipe.phases:
            lesson = self._lesson(card, phase, learnt)
            if isinstance(batches := lesson.batches, CachedBatches) and not batches.folder.exists():
                check_room(self._work, batches.distinct * batches.size * _bytes_each(lesson.network, phase))
            name = self._digest(card.classes, replace(phase, name=""), self._team.size)
            yield from fit(lesson, self._work / f"{name}.checkpoint", self._team)
            learnt = lesson.network.own_state()
        if not self._team.rank:
            card = yield from self._finish(lesson, card)
            samples = [entry.sample for entry in self._validation]
            figures = summarise(list(score_samples(Predictor(card, lesson.network), samples, lambda _: None)), card)
            card = replace(card, figures={name: value for name, value in figures.items() if name != "intervals"})
            state = {name: t.half() if t.ndim > 1 else t for name, t in lesson.network.own_state().items()}
            if not all(tensor.isfinite().all() for tensor in state.values()):
                raise GlinetError("The training ran out of bounds, so no model was written. Lower the learning rate.")
            write_model(out, card, {name: tensor.cpu().contiguous().numpy() for name, tensor in state.items()})

    def _card(self) -> ModelCard:
        card = new_card([entry.sample for entry in self._training], self._recipe, self._recipe.name, self._base_card)
        if not (self._base or self._validation):
            raise GlinetError("There are no validation pictures: set the split of some rows to 'val'.")
        checksum = self._base_card.backbone_sha256 if self._base_card else None
        weights = fetch_backbone(card.architecture.backbone, checksum, self._on_download)
        return replace(card, backbone_sha256=sha256(weights))

    def _lesson(self, card: ModelCard, phase: Recipe, learnt: dict[str, torch.Tensor]) -> Lesson:
        weights = fetch_backbone(card.architecture.backbone, card.backbone_sha256)
        torch.manual_seed(phase.seed)
        network = Glinet(phase.architecture, len(card.classes), weights)
        if self._base:
            path, base = self._base
            names = lineage(card.classes, card.normal, base)
            rows = {card.classes.index(now): base.classes.index(was) for now, was in names.items()}
            network.inherit(load_network(path, base), rows)
        network.load_state_dict(learnt, strict=False)
        network.to(self._team.device).backbone.train_to(phase.depth)
        draws = Draws([entry[:2] for entry in self._training], card, phase)
        cache = self._work / self._digest(card.classes, card.normal, phase.architecture, phase.drawing)
        is_frozen = phase.depth == "modules"
        batches = CachedBatches(draws, network.backbone, cache) if is_frozen else Batches(draws, network.backbone)
        return Lesson(network, batches, Rehearsal(network, phase.rehearsed_share) if self._base else None)

    def _finish(self, lesson: Lesson, card: ModelCard) -> Generator[Progress, None, ModelCard]:
        network, batches, predictor = lesson.network, lesson.batches, Predictor(card, lesson.network)
        count = min(-(-min(_REVIEWED, 4 * len(self._training)) // batches.size), batches.distinct)
        recalled = torch.tensor(network.memory.known(), dtype=torch.long).repeat(_RECALLED).to(self._team.device)
        summaries, classes, embeddings = [network.memory.recall(recalled, torch.Generator())], [recalled], []
        for number in range(count):
            with torch.no_grad():
                maps, targets = batches[number]
            summaries.append(summarise_maps(maps, targets.masks))
            classes.append(targets.classes)
            embeddings.append(network.familiarity.embed(maps))
            yield Progress("Calibrating", number + 1, count + 1)
        network.memory.fit(torch.cat(summaries), torch.cat(classes))
        if base := self._base_card:
            network.familiarity.admit(torch.cat(embeddings))
            return calibrated_like(base, card)
        squares = (predictor.cut(read_still(entry.sample.image), entry.field).square for entry in self._validation)
        logits, held_out = run_all(predictor, squares)
        network.familiarity.fit(torch.cat(embeddings), held_out, _FAMILIAR_MARGIN)
        truth = torch.tensor([card.classes.index(entry.sample.label) for entry in self._validation])
        return calibrated(card, logits, truth, self._recipe)

    def _digest(self, *settings: object) -> str:
        """Names what was computed from these pictures, so that changed data never resumes an old run."""
        rows = [(entry.sample.label, entry.sample.boxes, entry.checksum) for entry in self._training]
        return hashlib.sha256(repr((settings, rows, self._base_card)).encode()).hexdigest()[:16]


def _costs(lesson: Lesson) -> tuple[float, float]:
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


def _bytes_each(network: Glinet, recipe: Recipe) -> int:
    side = recipe.architecture.size
    return 4 * side**2 + 2 * sum(c * (side >> scale) ** 2 for scale, c in enumerate(network.backbone.channels, 2))

"""A whole training run: from surveyed pictures to a model file with both its networks."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from glinet.errors import GlinetError
from glinet.files import sha256
from glinet.hub import OnDownload, fetch_backbone
from glinet.loading import load_network, load_screener
from glinet.modelfile import SCREENER, SHIPPED_MODEL, ModelCard, Screener, read_card, write_model
from glinet.network.glinet import Glinet
from glinet.predictor import Predictor
from glinet.stills import read_still
from glinet.training.calibration import calibrated, calibrated_like, choose_candidate_threshold
from glinet.training.classes import new_card, normal_labels
from glinet.training.course import Base, Course
from glinet.training.evaluation import Outcome, score_samples, summarise
from glinet.training.labels import SPLITS
from glinet.training.loop import Lesson
from glinet.training.messages import Plan, Progress
from glinet.training.recipe import Recipe
from glinet.training.survey import Surveyed
from glinet.training.team import Team

_FAMILIAR_MARGIN, _SCREENING_MARGIN = 1.2, 0.95  # the full network has the last word, so the other may doubt sooner


class Training:
    """Trains on the train split and calibrates on val; the test split has no say."""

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
        self._base_path, self._base = base, read_card(base) if base else None
        self._recipe = recipe.on(self._base.architecture if self._base else recipe.architecture)
        self._training = [entry for entry in surveyed if entry.sample.split == "train"]
        labels = {entry.sample.label for entry in self._training}
        self._validation = [entry for entry in surveyed if entry.sample.split == "val" and entry.sample.label in labels]

    def plan(self) -> Plan:
        found = Counter((entry.sample.label, entry.sample.split) for entry in self._surveyed)
        labels = sorted({label for label, _ in found})
        counts = {
            label: (found[label, SPLITS[0]], found[label, SPLITS[1]], found[label, SPLITS[2]]) for label in labels
        }
        normal = tuple(normal_labels(labels, self._recipe, self._base))
        try:
            course = self._course()
        except GlinetError as error:
            return Plan(counts, normal, (), refusal=str(error))
        own, small = course.cost(), self._screening_course(course).cost()
        held_out = len(self._validation) + 2 * sum(test for *_, test in counts.values())
        seconds = own.seconds + small.seconds + own.looking * held_out
        kept = tuple(name for name in course.card.classes if name not in counts and self._base)
        return Plan(counts, normal, kept, "", seconds, own.cache_bytes + small.cache_bytes, self._team.name)

    def run(self, out: Path) -> Iterator[Progress]:
        """Only the first process writes the model."""
        course = self._course()
        lesson = yield from course.run("Training")
        screening = replace(self._screening_course(course), teacher=(course, lesson.network))
        distilled = yield from screening.run("Distilling the screening network")
        if self._team.rank:
            return
        logits = yield from self._finish(course, lesson)
        card = calibrated_like(self._base, course.card) if self._base else self._calibrated(course.card, logits)
        outcomes = self._validate(card, lesson.network)
        yield from self._finish(screening, distilled)
        screener = self._screener(card, outcomes, screening, distilled.network)
        figures = {name: value for name, value in summarise(outcomes, card).items() if name != "intervals"}
        _write(out, replace(card, figures=figures, screener=screener), lesson.network, distilled.network)

    def _course(self) -> Course:
        card = new_card([entry.sample for entry in self._training], self._recipe, self._recipe.name, self._base)
        if not (self._validation or (self._base and not self._recipe.screener)):
            raise GlinetError("There are no validation pictures: set the split of some rows to 'val'.")
        if self._base and self._base_path:
            base = Base(self._base, partial(load_network, self._base_path, self._base, self._on_download))
            card = replace(card, backbone_sha256=self._base.backbone_sha256)
        else:
            weights = fetch_backbone(card.architecture.backbone, None, self._on_download)
            base, card = None, replace(card, backbone_sha256=sha256(weights))
        return Course(self._training, card, self._recipe, base, self._work, self._team)

    def _screening_course(self, course: Course) -> Course:
        """Unless the recipe says how to make one, it goes on from the base's screening network, or the packaged one."""
        if recipe := self._recipe.screener:
            return replace(course, recipe=recipe.on(recipe.architecture), base=None)
        path = self._base_path or SHIPPED_MODEL
        card = read_card(path)
        base = Base(card.of_screener(), partial(load_screener, path, card))
        return replace(course, recipe=self._recipe.adapting(base.card.architecture), base=base)

    def _finish(self, course: Course, lesson: Lesson) -> Generator[Progress, None, Tensor]:
        """Let the network learn what is familiar. One that started from ImageNet gives its validation logits."""
        embeddings = yield from course.review(lesson)
        if course.base:
            lesson.network.familiarity.admit(embeddings)
            return torch.empty(0)
        predictor = Predictor(replace(course.card, architecture=course.recipe.architecture), lesson.network)
        size = predictor.card.architecture.size
        held_out = predictor.run([entry.field.cut(read_still(entry.sample.image), size) for entry in self._validation])
        margin = _SCREENING_MARGIN if course.teacher else _FAMILIAR_MARGIN
        lesson.network.familiarity.fit(embeddings, held_out.embeddings.to(self._team.device), margin)
        return held_out.classes

    def _calibrated(self, card: ModelCard, logits: Tensor) -> ModelCard:
        truth = torch.tensor([card.classes.index(entry.sample.label) for entry in self._validation])
        return calibrated(card, logits, truth, self._recipe)

    def _validate(self, card: ModelCard, network: Glinet) -> list[Outcome]:
        samples = [entry.sample for entry in self._validation]
        return list(score_samples(Predictor(card, network), samples, lambda _: None))

    def _screener(self, card: ModelCard, outcomes: list[Outcome], course: Course, network: Glinet) -> Screener:
        """An inherited threshold can only fall: the data may hold no picture of the inherited classes."""
        screener = Screener(course.recipe.architecture, course.base.card.threshold if course.base else 0.5)
        flagged = {outcome.sample.image for outcome in outcomes if outcome.judgement.is_flagged(card.threshold)}
        screened = self._validate(replace(card, screener=screener).of_screener(), network)
        suspicions = [outcome.judgement.suspicion for outcome in screened if outcome.sample.image in flagged]
        return replace(screener, threshold=choose_candidate_threshold(suspicions, screener.threshold))


def _write(out: Path, card: ModelCard, network: Glinet, screener: Glinet) -> None:
    state = network.own_state() | {SCREENER + name: tensor for name, tensor in screener.own_state().items()}
    state = {name: tensor.half() if tensor.ndim > 1 else tensor for name, tensor in state.items()}
    if not all(tensor.isfinite().all() for tensor in state.values()):
        raise GlinetError("The training ran out of bounds, so no model was written. Lower the learning rate.")
    write_model(out, card, {name: tensor.cpu().contiguous().numpy() for name, tensor in state.items()})

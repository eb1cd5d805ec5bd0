"""Measuring a model on labelled pictures."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from glinet.errors import FileError
from glinet.modelfile import ModelCard
from glinet.prediction import Judgement, Prediction, View
from glinet.predictor import Predictor
from glinet.training.labels import OnProblem, Sample
from glinet.training.truth import Annotated, read_sample


@dataclass(frozen=True)
class Outcome:
    sample: Sample
    judgement: Judgement
    dice: float | None
    """Of A at 0.5 against the mask, over the whole picture."""
    pointing: bool | None
    """Whether the peak of A lies in the mask or, without one, in a box."""


def score_samples(predictor: Predictor, samples: Sequence[Sample], on_problem: OnProblem) -> Iterator[Outcome]:
    for start in range(0, len(samples), predictor.batch_size):
        batch = []
        for sample in samples[start : start + predictor.batch_size]:
            try:
                batch.append((sample, read_sample(sample)))
            except FileError as error:
                on_problem(error)
        predictions = predictor.predict([predictor.cut(truth.picture) for _, truth in batch]) if batch else []
        for (sample, truth), prediction in zip(batch, predictions, strict=True):
            yield _outcome(sample, truth, prediction, predictor.card)


def _outcome(sample: Sample, truth: Annotated, prediction: Prediction, card: ModelCard) -> Outcome:
    dice = pointing = None
    if truth.mask is not None and truth.mask.any() and card.architecture.has_map:
        x, y = prediction.attention.peak
        if sample.mask:
            found, lesion = prediction.attention.on_picture(truth.mask.shape) > 127, truth.mask > 0
            dice, pointing = float(2 * (found & lesion).sum() / (found.sum() + lesion.sum())), bool(lesion[y, x])
        else:
            pointing = any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in sample.boxes)
    return Outcome(sample, prediction.judgement, dice, pointing)


def summarise(outcomes: Sequence[Outcome], card: ModelCard) -> dict[str, Any]:
    """The figures that these pictures allow. Those of classes that the model lacks count for all but accuracy."""
    known = [outcome for outcome in outcomes if outcome.sample.label in card.classes]
    measures: dict[str, Callable[[Outcome], float | None]] = {
        "accuracy": lambda o: (
            o.judgement.label(card.threshold) == o.sample.label if o.sample.label in card.classes else None
        ),
        "flagged": lambda o: o.judgement.is_flagged(card.threshold),
        "dice": lambda o: o.dice,
        "pointing": lambda o: o.pointing,
        "poor": lambda o: o.judgement.view is View.POOR,
        "not_endoscopy": lambda o: o.judgement.view is View.NOT_ENDOSCOPY,
    }
    figures: dict[str, Any] = {"pictures": len(outcomes), "intervals": {}}
    for name, measure in measures.items():
        if values := [(o.sample.group, value) for o in outcomes if (value := measure(o)) is not None]:
            figures[name], figures["intervals"][name] = mean_with_interval(values)
    if known:
        figures |= macro_figures([o.sample.label for o in known], [o.judgement.label(card.threshold) for o in known])
    return figures


def macro_figures(labels: Sequence[str], answers: Sequence[str]) -> dict[str, float]:
    macro = precision_recall_fscore_support(
        labels, answers, labels=sorted(set(labels)), average="macro", zero_division=0
    )
    return {name: round(float(value), 4) for name, value in zip(("precision", "recall", "f1"), macro, strict=False)}


def summarise_by(column: str, outcomes: Sequence[Outcome], card: ModelCard) -> dict[str, dict[str, Any]]:
    parts = defaultdict(list)
    for outcome in outcomes:
        sample = outcome.sample
        parts[sample.label if column == "label" else sample.cells.get(column, "")].append(outcome)
    return {value: summarise(parts[value], card) for value in sorted(parts)}


def mean_with_interval(values: Iterable[tuple[str, float]]) -> tuple[float, tuple[float, float]]:
    """The mean and its 95% interval, from resampling whole groups: one patient's pictures are not independent."""
    groups = defaultdict(list)
    for group, value in values:
        groups[group].append(float(value))
    sums, counts = np.array([(sum(members), len(members)) for members in groups.values()]).T
    mean = sums.sum() / counts.sum()
    if mean in (0, 1):  # resampling would claim certainty; this is the exact binomial bound
        bound = 0.025 ** (1 / len(groups))
        low, high = (bound, 1) if mean else (0, 1 - bound)
    else:
        rng = np.random.default_rng(0)
        draws = (rng.integers(len(groups), size=len(groups)) for _ in range(2000))
        low, high = np.quantile([sums[draw].sum() / counts[draw].sum() for draw in draws], (0.025, 0.975))
    return round(float(mean), 4), (round(float(low), 4), round(float(high), 4))

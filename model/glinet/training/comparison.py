"""The old model against the new one, on pictures that the training did not see."""

from collections import Counter
from collections.abc import Generator, Sequence

from glinet.modelfile import ModelCard
from glinet.predictor import Predictor
from glinet.training.classes import lineage
from glinet.training.evaluation import Outcome, macro_figures, score_samples
from glinet.training.labels import OnProblem, Sample
from glinet.training.messages import Comparison, Mistake, Progress, Showing

_LOST = 0.1  # of a class's pictures, and at least two
_MISTAKES = 12


def compare(
    old: Predictor, new: Predictor, samples: Sequence[Sample], on_problem: OnProblem
) -> Generator[Progress, None, Comparison]:
    """A picture of a class that a model lacks counts as its mistake."""
    renamed = {was: now for now, was in lineage(new.card.classes, new.card.normal, old.card).items()}
    old_names = [renamed.get(name, name) for name in old.card.classes]
    outcomes: list[Outcome] = []
    showings: list[Showing] = []
    for predictor, names in ((old, old_names), (new, new.card.classes)):
        outcomes, spelt = [], dict(zip(predictor.card.classes, names, strict=True))
        for outcome in score_samples(predictor, samples, on_problem):
            outcomes.append(outcome)
            yield Progress("Comparing", len(showings) * len(samples) + len(outcomes), 2 * len(samples))
        answers = [spelt[outcome.judgement.label(predictor.card.threshold)] for outcome in outcomes]
        showings.append(_showing(outcomes, answers, predictor.card, new.card.normal))

    before, after = (showing.confusion for showing in showings)
    lost = [name for name in old_names if name not in new.card.classes]
    for name in (name for name in old_names if name in before and name in after):
        fewer = before[name].get(name, 0) - after[name].get(name, 0)
        lost += [name] * (fewer >= max(_LOST * sum(before[name].values()), 2))
    unchecked = tuple(name for name in old_names if name not in lost and name not in after)
    return Comparison(len(outcomes), showings[0], showings[1], tuple(lost), unchecked, _mistakes(outcomes, new.card))


def _showing(outcomes: Sequence[Outcome], answers: list[str], card: ModelCard, normal: Sequence[str]) -> Showing:
    labels = [outcome.sample.label for outcome in outcomes]
    flags = [(o.sample.label in normal, o.judgement.is_flagged(card.threshold)) for o in outcomes]
    measured: dict[str, Sequence[float]] = {
        "accuracy": [label == answer for label, answer in zip(labels, answers, strict=True)],
        "dice": [outcome.dice for outcome in outcomes if outcome.dice is not None],
        "lesions_flagged": [flag for is_normal, flag in flags if not is_normal],
        "normal_flagged": [flag for is_normal, flag in flags if is_normal],
    }
    figures = {name: round(sum(values) / len(values), 4) for name, values in measured.items() if values}
    confusion: dict[str, dict[str, int]] = {}
    for (label, answer), count in sorted(Counter(zip(labels, answers, strict=True)).items()):
        confusion.setdefault(label, {})[answer] = count
    return Showing(card.name, figures | (macro_figures(labels, answers) if labels else {}), confusion)


def _mistakes(outcomes: Sequence[Outcome], card: ModelCard) -> tuple[Mistake, ...]:
    answers = ((outcome, outcome.judgement.label(card.threshold)) for outcome in outcomes)
    wrong = [
        Mistake(str(outcome.sample.image), outcome.sample.label, answer, outcome.judgement.scores[answer])
        for outcome, answer in answers
        if answer != outcome.sample.label
    ]
    return tuple(sorted(wrong, key=lambda mistake: -mistake.score)[:_MISTAKES])

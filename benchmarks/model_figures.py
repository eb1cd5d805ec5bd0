"""The model card's figures, as Markdown: python benchmarks/model_figures.py DATA [MODEL]"""

import sys
from pathlib import Path

import numpy as np

from glinet.prediction import View
from glinet.predictor import Predictor
from glinet.stills import read_still
from glinet.training import furniture
from glinet.training.evaluation import mean_with_interval, score_samples, summarise
from glinet.training.labels import read_labels
from glinet_desktop.analysis.events import find_events
from glinet_desktop.analysis.pipeline import Analysis
from glinet_desktop.analysis.scores import Scores
from glinet_desktop.media.discovery import examine

TESTED = ("hyperkvasir", "cvc-clinicdb", "polypgen", "gastric-polyps")
ADDITIONS = {
    "a green inset": lambda field, rng: furniture.add_inset(field, furniture.GUIDE_GREEN, rng),
    "a black inset": lambda field, rng: furniture.add_inset(field, furniture.BLACK, rng),
    "a text panel": furniture.add_text,
}


def with_interval(name, value, interval):
    low, high = interval
    return f"{value:.3f} ({low:.3f}–{high:.3f})" if name == "dice" else f"{value:.1%} ({low:.1%}–{high:.1%})"


def row(title, outcomes, card, names=("flagged", "accuracy", "dice", "pointing")):
    figures = summarise(outcomes, card)
    cells = [
        with_interval(name, figures[name], figures["intervals"][name]) if name in figures else "" for name in names
    ]
    print(f"| {title} | {len(outcomes)} | {' | '.join(cells)} |", flush=True)


def stills(predictor, data):
    def scored(name, *splits):
        samples = [sample for sample in read_labels(data / name, print) if sample.split in splits]
        return list(score_samples(predictor, samples, print))

    def of(outcomes, label):
        return [outcome for outcome in outcomes if outcome.sample.label == label]

    card, tested = predictor.card, {name: scored(name, "test") for name in TESTED}
    own, samples, edd = tested["hyperkvasir"], scored("kvasir-samples", "val", "test"), scored("edd2020", "test")
    severe = [o for o in own if o.sample.cells["official_class"].partition("grade-")[2] in ("2", "2-3", "3")]
    print("| Pictures | Count | Flagged | Accuracy | Dice | Pointing |")
    row("HyperKvasir", own, card)
    row("– polyps", of(own, "polyp"), card)
    row("– colitis", of(own, "colitis"), card)
    row("– colitis, Mayo 2–3", severe, card)
    for name in TESTED[1:]:
        row(name, of(tested[name], "polyp"), card)
    for split in ("val", "test"):
        row(f"normal, {split}", [o for o in of(samples, "no-lesion") if o.sample.split == split], card)
    print("\n| Not taught | Count | Flagged |")
    for name, outcomes, label in [
        *(("edd2020", edd, label) for label in ("neoplasia", "barretts")),
        *(("kvasir-samples", samples, label) for label in ("esophagitis", "barretts")),
    ]:
        row(f"{name}: {label}", of(outcomes, label), card, ["flagged"])
    lesions = [o for outcomes in (*tested.values(), edd) for o in outcomes if o.sample.label != "no-lesion"]
    print("\n| Lesion pictures | Count | Judged poor | Judged not endoscopy |")
    row("all test sets", lesions, card, ["poor", "not_endoscopy"])
    return tested


def shortcuts(predictor, outcomes):
    """Draw into the field, as processors do. An inset may hide the lesion; that still counts as a change."""
    threshold = predictor.card.threshold
    print("\n| Added | Count | Label changes | Flag changes |")
    for name, add in ADDITIONS.items():
        rng, labels, flags = np.random.default_rng(0), [], []
        for outcome in outcomes:
            picture = read_still(outcome.sample.image).copy()
            field = predictor.cut(picture).field.slices
            inside = picture[field].copy()
            add(inside, rng)
            picture[field] = inside
            before, after = outcome.judgement, predictor.predict([predictor.cut(picture)])[0].judgement
            labels.append((outcome.sample.group, before.label(threshold) != after.label(threshold)))
            flags.append((outcome.sample.group, (before.suspicion >= threshold) != (after.suspicion >= threshold)))
        cells = (with_interval("", *mean_with_interval(changes)) for changes in (labels, flags))
        print(f"| {name} | {len(outcomes)} | {' | '.join(cells)} |", flush=True)


def clips(predictor, folder):
    print("\n| Clip | Frames | Flagged | Poor | Not endoscopy | Events (frames) | Covered | Minor events |")
    for path in sorted(folder.iterdir()):
        analysis = Analysis(examine(path), predictor, every_frame=True)
        scores = [result.score for batch in analysis for result in batch]
        columns = Scores.of(scores)
        events = find_events(columns, columns.flags(predictor.card.threshold), analysis.coverage.frame_seconds)
        main = [event for event in events if not event.minor]
        shares = [np.mean([score.judgement.suspicion >= predictor.card.threshold for score in scores])]
        shares += [
            np.mean([score.judgement.view is view for score in scores]) for view in (View.POOR, View.NOT_ENDOSCOPY)
        ]
        spans = ", ".join(f"{event.label} {event.first}–{event.last}" for event in main)
        covered = sum(event.last - event.first + 1 for event in main) / len(scores)
        cells = (
            path.name,
            len(scores),
            *(f"{share:.1%}" for share in shares),
            spans,
            f"{covered:.1%}",
            len(events) - len(main),
        )
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    data, *model = map(Path, sys.argv[1:])
    predictor = Predictor.load(*model)
    print(f"{predictor.card.name} {predictor.card.sha256[:12]}, threshold {predictor.card.threshold}\n")
    shortcuts(predictor, stills(predictor, data)["hyperkvasir"])
    clips(predictor, data / "video")

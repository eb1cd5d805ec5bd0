"""How much was analysed, was unreadable and was looked at. Without that, "nothing flagged" means nothing."""

from collections.abc import Sequence

import numpy as np

from glinet.prediction import View
from glinet_desktop.analysis.scores import INTERVAL, Scores
from glinet_desktop.study.agenda import Item
from glinet_desktop.study.study import Study
from glinet_desktop.study.vocabulary import Procedure
from glinet_desktop.study.wording import counted, looks_for, not_looked_for, nothing_suggested, share


def describe_coverage(study: Study, items: list[Item], procedure: Procedure | None, *, name_files: bool) -> list[str]:
    sources = study.sources
    scored = sum(source.scores.covered for source in sources)
    counts = [max(source.coverage.frame_count, source.is_still) for source in sources]
    frames, viewed = sum(counts), sum(len(source.viewed) for source in sources)
    unit = "picture" if all(source.is_still for source in sources) else "frame"
    lines = []
    if all(count or source.coverage.status == "failed" for count, source in zip(counts, sources, strict=True)):
        lines.append(
            f"Of {counted(frames, unit)} in {counted(len(sources), 'file')}, the model analysed {scored:,} "
            f"({share(scored, frames)}). Shown on screen: {viewed:,} ({share(viewed, frames)})."
        )
    else:
        lines.append(
            f"Not every file was read to its end. The model analysed {counted(scored, unit)}. "
            f"Shown on screen: {viewed:,}."
        )
    lines += filter(None, [sampling([source.scores for source in sources])])
    if waiting := sum(len(study.unconfirmed(source)) for source in sources):
        lines.append(f"At this sensitivity, {counted(waiting, 'candidate frame')} had not been checked yet.")
    if unclear := sum(_unclear(source.scores) for source in sources):
        lines.append(f"The view was poor, or did not look like endoscopy, in {counted(unclear, unit)}.")
    if study.model and scored:
        events = [item for item in items if item.event]
        undecided = [item for item in events if item.is_undecided]
        minor = sum(item.is_minor for item in undecided)
        confirmed = sum(item.finding is not None for item in events)
        lines.append(
            f"{counted(len(events), 'suggestion')}: {confirmed} confirmed, {len(events) - confirmed - len(undecided)} "
            f"dismissed, {len(undecided)} undecided"
            + (f" ({minor} of these brief or in a poor view)." if minor else ".")
            if events
            else f"{nothing_suggested(study.model)} in what was analysed."
        )
        lines.append(
            f"The model looks only for {looks_for(study.model)}, and flagged scores from {study.threshold:.2f}. "
            + (f"{not_looked_for(study.model, procedure.terms)} " if procedure else "")
            + f"An unflagged {unit} is no evidence of a normal examination."
        )
    unread = [f"{source.coverage.message}." for source in sources if source.coverage.message]
    return lines + (
        unread if name_files or not unread else [f"{counted(len(unread), 'file')} could not be read in full."]
    )


def sampling(all_scores: Sequence[Scores]) -> str:
    """Empty if the full network scored every frame that was analysed."""
    sampled = [scores for scores in all_scores if scores.screened.any() or scores.covered > len(scores)]
    if not sampled:
        return ""
    scored, full = sum(map(len, sampled)), sum(int((~scores.screened).sum()) for scores in sampled)
    return (
        f"Video was sampled at least every {INTERVAL} s: {counted(scored, 'frame')} scored, {full:,} of them by the "
        "full network and the rest by the screening network. Every suggestion is the full network's."
    )


def _unclear(scores: Scores) -> int:
    places = scores.places(np.arange(scores.end))
    return int((scores.view[places[places >= 0]] != View.USABLE.value).sum())

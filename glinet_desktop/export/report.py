"""The report as one document: what it says, in words and pictures, whatever format prints it."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from glinet.errors import FileError
from glinet.prediction import View
from glinet.stills import Picture
from glinet_desktop import APP_NAME, __version__
from glinet_desktop.analysis.overlay import outlines
from glinet_desktop.study.agenda import Item, agenda
from glinet_desktop.study.pictures import read_frame
from glinet_desktop.study.study import Study
from glinet_desktop.study.vocabulary import clock, counted, looks_for, nothing_suggested, share, title

MAX_PICTURED_SUGGESTIONS = 200


@dataclass(frozen=True)
class Entry:
    """A finding or a suggestion."""

    heading: str
    place: str
    origin: str
    note: str
    picture: Picture | None
    outlines: list[NDArray[np.float64]]


@dataclass
class Report:
    patient: str
    """In one line, for every page."""
    details: list[tuple[str, str]]
    footer: str
    findings: list[Entry] = field(default_factory=list)
    suggestions: list[Entry] = field(default_factory=list)
    """Undecided ones. They are the model's, and stand apart from the findings."""
    coverage: list[str] = field(default_factory=list)
    problems: list[FileError] = field(default_factory=list)
    """Pictures that could not be read."""


def build_report(study: Study) -> Report:
    identity, model = study.details.identity, study.model
    made_by = f"{model.name} ({model.sha256[:12]})" if model else "no model was run"
    report = Report(
        patient=" · ".join(filter(None, [identity.name, identity.patient_id, identity.birth_date]))
        or "Patient not recorded",
        details=[
            ("Patient", identity.name),
            ("Patient ID", identity.patient_id),
            ("Born", identity.birth_date),
            ("Sex", identity.sex),
            ("Procedure", identity.procedure),
            ("Date", identity.date),
            ("Endoscopist", study.details.endoscopist),
            ("Printed", f"{datetime.now():%Y-%m-%d %H:%M}"),
        ],
        footer=f"Research use only. {APP_NAME} {__version__} · {made_by}",
    )
    items = agenda(study)
    for item in sorted((item for item in items if item.finding), key=lambda item: (item.source.id, item.frame)):
        report.findings.append(_entry(study, item, report.problems))
    for place, item in enumerate(item for item in items if item.is_undecided and not item.is_minor):
        report.suggestions.append(_entry(study, item, report.problems, pictured=place < MAX_PICTURED_SUGGESTIONS))
    report.coverage = _coverage(study, items)
    return report


def _entry(study: Study, item: Item, problems: list[FileError], *, pictured: bool = True) -> Entry:
    source, event, finding = item.source, item.event, item.finding
    picture, lines = None, []
    try:
        if pictured:
            picture = read_frame(source.file, item.frame, study.store.picture(source.id, item.frame))
    except FileError as error:
        problems.append(error)
    model = study.models[item.decision.model] if item.decision else study.model
    if event and model and event.label in model.outlined:
        attention = study.store.attention(model.sha256, source.id, item.frame)
        lines = outlines(attention) if attention else []

    place = source.file.name
    if not source.is_still:
        score = study.score(source, item.frame)
        time = finding.time if finding else score.time if score else 0
        place += f"\nAt {clock(time, tenths=True)}, frame {item.frame}"
    if event is None:
        origin = "Flagged by the reviewer."
    else:
        span = "" if source.is_still else f" from {clock(event.start)} to {clock(event.end)}"
        origin = f"The model suggested {event.label}{span}, with a score of {event.suspicion:.2f}."
    heading = title(finding.term) if finding else f"{title(event.label if event else '')} suggested"
    return Entry(heading, place, origin, finding.note if finding else "", picture, lines)


def _coverage(study: Study, items: list[Item]) -> list[str]:
    """How much was analysed, was unreadable and was looked at: without it, "nothing flagged" means nothing."""
    sources = study.sources
    scores = [score for source in sources for score in source.scores]
    counts = [max(source.coverage.frame_count, source.is_still) for source in sources]
    frames, viewed = sum(counts), sum(len(source.viewed) for source in sources)
    unit = "picture" if all(source.is_still for source in sources) else "frame"
    lines = []
    if all(count or source.coverage.status == "failed" for count, source in zip(counts, sources, strict=True)):
        lines.append(
            f"Of {counted(frames, unit)} in {counted(len(sources), 'file')}, the model analysed {len(scores):,} "
            f"({share(len(scores), frames)}). Shown on screen: {viewed:,} ({share(viewed, frames)})."
        )
    else:
        lines.append(
            f"Not every file was read to its end. The model analysed {counted(len(scores), unit)}. "
            f"Shown on screen: {viewed:,}."
        )
    if unclear := sum(score.judgement.view is not View.USABLE for score in scores):
        lines.append(f"The view was poor, or did not look like endoscopy, in {counted(unclear, unit)}.")
    if study.model and scores:
        events = [item for item in items if item.event]
        undecided = [item for item in events if item.is_undecided]
        minor = sum(item.is_minor for item in undecided)
        confirmed = sum(item.finding is not None for item in events)
        lines.append(
            f"{counted(len(events), 'suggestion')}: {confirmed} confirmed, {len(events) - confirmed - len(undecided)} "
            f"dismissed, {len(undecided)} undecided"
            + (f" ({minor} of these brief or in a poor view, and not pictured)." if minor else ".")
            if events
            else f"{nothing_suggested(study.model)} in what was analysed."
        )
        lines.append(
            f"The model looks only for {looks_for(study.model)}. "
            f"An unflagged {unit} is no evidence of a normal examination."
        )
    return lines + [f"{source.coverage.message}." for source in sources if source.coverage.message]

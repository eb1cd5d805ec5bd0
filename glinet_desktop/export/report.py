"""The report as one document: what it says, in words and pictures, whatever format prints it."""

from contextlib import closing
from dataclasses import dataclass
from datetime import datetime

import cv2
import numpy as np
from numpy.typing import NDArray

from glinet.errors import FileError
from glinet.prediction import View
from glinet.stills import Picture
from glinet_desktop import APP_NAME, __version__
from glinet_desktop.analysis.overlay import outlines
from glinet_desktop.export.anonymise import Anonymiser
from glinet_desktop.export.coverage import describe_coverage
from glinet_desktop.media.identity import Identity
from glinet_desktop.media.reader import Reader
from glinet_desktop.study.agenda import Item, agenda
from glinet_desktop.study.pictures import from_png
from glinet_desktop.study.records import Details
from glinet_desktop.study.study import Study
from glinet_desktop.study.vocabulary import clock, title

MAX_PICTURED_SUGGESTIONS = 300
_SUGGESTION_SIDE = 720  # pixels; findings keep their full size


@dataclass(frozen=True)
class Entry:
    """A finding or a suggestion."""

    heading: str
    place: str
    origin: str
    note: str
    picture: Picture | None
    outlines: list[NDArray[np.float64]]


@dataclass(frozen=True)
class Report:
    patient: str
    """In one line, for every page."""
    details: list[tuple[str, str]]
    findings: list[Entry]
    suggestions: list[Entry]
    """Undecided ones. They are the model's, and stand apart from the findings."""
    coverage: list[str]
    footer: str
    is_anonymous: bool
    problems: list[FileError]
    """Why pictures are missing."""


def build_report(study: Study, *, anonymous: bool = False) -> Report:
    """An anonymous report has no identifiers, dates, file names or typed text, and its pictures no lettering."""
    details = Details(Identity(name="Anonymous")) if anonymous else study.details
    identity, model, items = details.identity, study.model, agenda(study)
    facts = [
        ("Patient", identity.name),
        ("Patient ID", identity.patient_id),
        ("Born", identity.birth_date),
        ("Sex", identity.sex),
        ("Procedure", identity.procedure),
        ("Date", identity.date),
        ("Endoscopist", details.endoscopist),
        ("Printed", f"{datetime.now():%Y-%m-%d %H:%M}"),
    ]
    findings = sorted((item for item in items if item.finding), key=lambda item: (item.source.id, item.frame))
    undecided = [item for item in items if item.is_undecided and not item.is_minor]
    made_by = f"{model.name} ({model.sha256[:12]})" if model else "no model was run"
    with closing(_Entries(study, anonymous)) as entries:
        return Report(
            patient=" · ".join(filter(None, [identity.name, identity.patient_id, identity.birth_date]))
            or "Patient not recorded",
            details=facts[:1] if anonymous else facts,
            findings=[entries.of(item) for item in findings],
            suggestions=[entries.of(item, pictured=n < MAX_PICTURED_SUGGESTIONS) for n, item in enumerate(undecided)],
            coverage=describe_coverage(study, items, name_files=not anonymous),
            footer=f"Research use only. {APP_NAME} {__version__} · {made_by}",
            is_anonymous=anonymous,
            problems=entries.problems,
        )


class _Entries:
    def __init__(self, study: Study, anonymous: bool) -> None:
        self._study, self._reader = study, Reader()
        self._anonymiser = Anonymiser() if anonymous else None
        self.problems: list[FileError] = []

    def of(self, item: Item, *, pictured: bool = True) -> Entry:
        source, event, finding = item.source, item.event, item.finding
        picture, lines = self._picture(item) if pictured else None, self._outlines(item)
        if picture is not None and not finding and (scale := _SUGGESTION_SIDE / max(picture.shape)) < 1:
            size = [max(round(side * scale), 1) for side in picture.shape[1::-1]]
            picture, lines = cv2.resize(picture, size, interpolation=cv2.INTER_AREA), [scale * line for line in lines]

        place = f"Source {source.id + 1}" if self._anonymiser else source.file.name
        if not source.is_still and (moment := finding or self._study.score(source, item.frame)):
            place += f"\nAt {clock(moment.time, tenths=True)}, frame {item.frame}"
        origin = "Flagged by the reviewer."
        if event:
            span = "" if source.is_still else f" from {clock(event.start)} to {clock(event.end)}"
            origin = f"The model suggested {event.label}{span}, with a score of {event.suspicion:.2f}."
        heading = title(finding.term) if finding else f"{title(event.label if event else '')} suggested"
        return Entry(heading, place, origin, finding.note if finding and not self._anonymiser else "", picture, lines)

    def close(self) -> None:
        self._reader.close()

    def _picture(self, item: Item) -> Picture | None:
        score = self._study.score(item.source, item.frame)
        if self._anonymiser and (not score or score.judgement.view is View.NOT_ENDOSCOPY):
            return None  # it may show a face or a document
        try:
            copy = self._study.store.picture(item.source.id, item.frame)
            picture = from_png(copy) if copy else self._reader.source(item.source.file).frame(item.frame).picture
        except FileError as error:
            self.problems.append(error)
            return None
        return self._anonymiser(picture) if self._anonymiser else picture

    def _outlines(self, item: Item) -> list[NDArray[np.float64]]:
        model = self._study.models[item.decision.model] if item.decision else self._study.model
        if not (item.event and model and item.event.label in model.outlined):
            return []
        attention = self._study.store.attention(model.sha256, item.source.id, item.frame)
        return outlines(attention) if attention else []

"""What there is to review: the model's events, the doctor's answers to them, and flagged frames."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glinet_desktop.analysis.events import Event, find_events
from glinet_desktop.study.records import Decision, Finding, Moment, StudySource, sighting_id
from glinet_desktop.study.study import Study


class Item(NamedTuple):
    """An undecided event, a decided one, or a frame that the doctor flagged without an event."""

    source: StudySource
    frames: range
    event: Event | None = None
    decision: Decision | None = None
    finding: Finding | None = None

    @property
    def frame(self) -> int:
        """The one to show."""
        if self.decision:
            return self.decision.at.frame
        assert self.event
        return self.event.best

    @property
    def at(self) -> Moment:
        if self.decision:
            return self.decision.at
        scores = self.source.scores
        return Moment(self.source.id, self.frame, float(scores.time[np.searchsorted(scores.number, self.frame)]))

    @property
    def key(self) -> str:
        return sighting_id(self.source.id, self.frames.start, self.event)

    @property
    def is_undecided(self) -> bool:
        return self.decision is None

    @property
    def is_minor(self) -> bool:
        return self.event is not None and self.event.minor and self.finding is None

    @property
    def is_repeat(self) -> bool:
        """A further sighting of a finding whose picture is elsewhere."""
        return self.finding is not None and self.finding.at != self.at


def agenda(study: Study, *, by_score: bool = False) -> list[Item]:
    """In order of time or of score, with the minor events last."""
    findings = {finding.id: finding for finding in study.all(Finding)}
    items = []
    decided: dict[int, list[Event]] = defaultdict(list)
    for decision in study.all(Decision):
        source, finding = study.source(decision.at.source), findings.get(decision.finding or "")
        items.append(Item(source, decision.frames, decision.event, decision, finding))
        decided[source.id] += [decision.event] if decision.event else []
    threshold = study.threshold
    for source in study.sources:
        events = _undecided(source, decided.get(source.id, ()), threshold)
        items += [Item(source, range(event.first, event.last + 1), event) for event in events]
    items.sort(key=lambda item: (item.source.place, item.frames.start, item.event.label if item.event else ""))
    return sorted(items, key=lambda i: (i.is_minor, -(i.event.suspicion if i.event else 1) if by_score else 0))


def _undecided(source: StudySource, decided: Sequence[Event], threshold: float) -> list[Event]:
    """A decision covers the frames that its event had then. Whatever was flagged later is a new event."""
    scores = source.scores
    waiting = scores.flags(threshold)
    for event in decided:
        span = slice(*np.searchsorted(scores.number, (event.first, event.last + 1)))
        waiting[span] &= scores.lesion[span] != event.label
    return find_events(scores, waiting, source.coverage.frame_seconds)

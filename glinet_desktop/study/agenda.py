"""What there is to review: the model's events, the doctor's answers to them, and flagged frames."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from glinet_desktop.analysis.events import Event, find_events
from glinet_desktop.study.records import Decision, Finding, StudySource
from glinet_desktop.study.study import Study


@dataclass(frozen=True)
class Item:
    """An undecided event, a decided one, or a finding that the doctor made without an event."""

    source: StudySource
    event: Event | None = None
    decision: Decision | None = None
    finding: Finding | None = None

    @property
    def frames(self) -> range:
        return range(self.event.first, self.event.last + 1) if self.event else range(self.frame, self.frame + 1)

    @property
    def frame(self) -> int:
        """The one to show."""
        if self.finding:
            return self.finding.frame
        assert self.event
        return self.event.best

    @property
    def key(self) -> tuple[object, ...]:
        """Stays the same while the event grows and when it is decided."""
        return self.source.id, self.frames.start, self.event.label if self.event else self.finding and self.finding.id

    @property
    def is_undecided(self) -> bool:
        return self.decision is None and self.finding is None

    @property
    def is_minor(self) -> bool:
        return self.event is not None and self.event.minor and self.finding is None


def agenda(study: Study) -> list[Item]:
    """In order of time, with the minor events last."""
    findings = {finding.id: finding for finding in study.findings}
    items, decided = [], defaultdict(list)
    for decision in study.decisions:
        finding = findings.pop(decision.finding or "", None)
        items.append(Item(study.sources[decision.source], decision.event, decision, finding))
        decided[decision.source].append(decision.event)
    items += [Item(study.sources[finding.source], finding=finding) for finding in findings.values()]
    if study.model:
        for source in study.sources:
            items += [Item(source, event) for event in _undecided(source, decided[source.id], study.model.threshold)]
    return sorted(items, key=lambda item: (item.is_minor, item.source.id, item.frames.start, str(item.key)))


def _undecided(source: StudySource, decided: Sequence[Event], threshold: float) -> Iterable[Event]:
    """A decision covers the frames that its event had then. Whatever was flagged later is a new event."""
    flagged = [
        score
        for score in source.scores
        if score.judgement.suspicion >= threshold
        and not any(e.first <= score.number <= e.last and e.label == score.judgement.lesion for e in decided)
    ]
    return find_events(flagged, threshold, source.coverage.frame_seconds) if flagged else ()

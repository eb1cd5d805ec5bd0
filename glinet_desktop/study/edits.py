"""What the doctor can do to a study. Each edit names the records before and after it, so each can be undone."""

from dataclasses import dataclass, replace

from glinet_desktop.analysis.events import Event
from glinet_desktop.analysis.results import FrameScore
from glinet_desktop.study.records import Decision, Details, Finding, Record


@dataclass(frozen=True)
class Edit:
    name: str
    before: tuple[Record, ...]
    after: tuple[Record, ...]

    def inverse(self) -> "Edit":
        return Edit(self.name, self.after, self.before)


def confirm(source: int, event: Event, model: str, shown: FrameScore, earlier: Decision | None) -> Edit:
    finding = Finding(source, shown.number, shown.time, event.label)
    return Edit("confirm", _present(earlier), (finding, Decision(source, event, model, finding.id)))


def dismiss(source: int, event: Event, model: str, earlier: Decision | None, finding: Finding | None) -> Edit:
    return Edit("not a lesion", _present(earlier, finding), (Decision(source, event, model, None),))


def flag(source: int, frame: int, time: float) -> Edit:
    return Edit("flag", (), (Finding(source, frame, time),))


def remove(finding: Finding, decision: Decision | None) -> Edit:
    """The event that it came from is undecided again."""
    return Edit("remove finding", _present(finding, decision), ())


def relabel(finding: Finding, term: str) -> Edit:
    return Edit("relabel", (finding,), (replace(finding, term=term),))


def write_note(finding: Finding, note: str) -> Edit:
    return Edit("note", (finding,), (replace(finding, note=note),))


def describe(before: Details, after: Details) -> Edit:
    return Edit("details", (before,), (after,))


def _present(*records: Record | None) -> tuple[Record, ...]:
    return tuple(record for record in records if record)

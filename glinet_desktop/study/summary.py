"""What the worklist and the library need of a study. Its file keeps this ready, so that thousands list quickly."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.study.records import StudySource, source_id


class Summary(NamedTuple):
    name: str
    patient_id: str = ""
    date: str = ""
    procedure: str = ""
    state: Literal["new", "in review", "signed", "unreadable"] = "new"
    findings: int = 0
    analysed: float = 0.0
    awaits_analysis: bool = False
    changed: str = ""


class Contents(NamedTuple):
    sources: frozenset[int] = frozenset()
    examinations: frozenset[tuple[str, ...]] = frozenset()
    """DICOM's patient and study, where they are known."""

    @classmethod
    def of(cls, files: Sequence[SourceFile]) -> "Contents":
        known = (file.identity for file in files if file.identity.is_known and file.identity.study_uid)
        return cls(frozenset(map(source_id, files)), frozenset((*who.patient, who.study_uid) for who in known))

    def is_same_examination(self, other: "Contents") -> bool:
        """By DICOM identity, or by content. A logo or test card in two patients' folders must not join them."""
        shared = len(self.sources & other.sources)
        return bool(self.examinations & other.examinations) or 2 * shared > min(len(self.sources), len(other.sources))


def analysed_share(sources: Sequence[StudySource]) -> float:
    """The mean of the sources' shares."""
    shares = [s.scores.end / max(s.coverage.frame_count, 1) if s.coverage.status != "ok" else 1 for s in sources]
    return sum(shares) / max(len(shares), 1)

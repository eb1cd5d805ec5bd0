"""An open study. Memory changes only after the file has, so what is shown is what is saved."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from glinet.errors import FileError, printable
from glinet.modelfile import ModelCard
from glinet.prediction import Attention
from glinet_desktop.analysis.results import Coverage, FrameResult, FrameScore
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.identity import Identity
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.records import Decision, Details, Finding, StudySource
from glinet_desktop.study.store import Store


class Study:
    def __init__(self, path: Path, *, with_scores: bool = True) -> None:
        self.path, self.store = path, Store(path)
        self._records = {record.id: record for record in self.store.records()}
        self.sources = self.store.sources()
        self.models = {card.sha256: card for card in self.store.models()}
        self.model = next(reversed(self.models.values()), None)
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        self._unsaved: dict[StudySource, dict[int, FrameResult]] = defaultdict(dict)
        if with_scores:
            self._load_scores()

    @property
    def details(self) -> Details:
        details = self._records.get(Details.id)
        return details if isinstance(details, Details) else Details()

    @property
    def findings(self) -> list[Finding]:
        findings = (record for record in self._records.values() if isinstance(record, Finding))
        return sorted(findings, key=lambda finding: (finding.source, finding.frame, finding.id))

    @property
    def decisions(self) -> list[Decision]:
        return [record for record in self._records.values() if isinstance(record, Decision)]

    @property
    def name(self) -> str:
        identity = self.details.identity
        if identity.name or identity.patient_id or not self.sources:
            return identity.name or identity.patient_id
        file = self.sources[0].file
        return (
            file.name if len(self.sources) == 1 else f"{printable(file.path.parent.name)} ({len(self.sources):,} files)"
        )

    def add_files(self, files: Iterable[SourceFile]) -> list[FileError]:
        """Add new files and note where known ones now lie. Returns those refused as another patient's."""
        known = {source.file.fingerprints: source for source in self.sources}
        details, refused = self.details, []
        # A typed name may be spelt otherwise than in the files, so only the files' names are compared.
        patients = {replace(details.identity, name=""), *(source.file.identity for source in self.sources)}
        with self.store.transaction():
            for file in files:
                if source := known.get(file.fingerprints):
                    source.file = file
                    if source.coverage.status == "failed":
                        source.coverage = Coverage("waiting")
                elif any(file.identity.contradicts(patient) for patient in patients):
                    refused.append(
                        FileError(file.path, "belongs to another patient, so it was not added to this study")
                    )
                    continue
                else:
                    source = known[file.fingerprints] = StudySource(len(known), file)
                    if file.identity not in patients:
                        patients.add(file.identity)
                        details = replace(details, identity=_filled(details.identity, file.identity))
                self.store.put_source(source)
            self.store.put_record(details)
        self.sources, self._records[details.id] = list(known.values()), details
        return refused

    def apply(self, edit: Edit) -> None:
        self._commit(edit)
        if self.done and edit.name == self.done[-1].name == "note" and edit.before == self.done[-1].after:
            edit = replace(edit, before=self.done.pop().before)  # a spell of typing is undone as one
        self.done.append(edit)
        self.undone.clear()

    def undo(self) -> None:
        self._commit(self.done[-1].inverse())
        self.undone.append(self.done.pop())

    def redo(self) -> None:
        self._commit(self.undone[-1])
        self.done.append(self.undone.pop())

    def use_model(self, card: ModelCard) -> None:
        """Show and record this model's scores from now on. Findings, and other models' scores, stay."""
        if self.model and self.model.sha256 == card.sha256:
            return
        self.save_progress()
        with self.store.transaction():
            self.store.put_model(card)
        self.model = self.models[card.sha256] = card
        self._load_scores()

    def unanalysed(self) -> list[StudySource]:
        """Failed sources are tried again: a disc may be back in its drive."""
        return [source for source in self.sources if source.coverage.status in ("waiting", "failed")]

    def record(self, source: StudySource, results: Sequence[FrameResult], coverage: Coverage) -> None:
        """Take in results. Like `mark_viewed`, this reaches the file with the next `save_progress`."""
        if coverage.frame_count:
            source.coverage = coverage
        else:
            source.coverage = source.coverage._replace(status=coverage.status, message=coverage.message)
        scored = source.scores[-1].number if source.scores else -1
        results = [result for result in results if result.score.number > scored]
        source.scores += [result.score for result in results]
        self._unsaved[source] |= {result.score.number: result for result in results}

    def mark_viewed(self, source: StudySource, frames: Iterable[int]) -> None:
        if new := set(frames) - source.viewed:
            source.viewed |= new
            self._unsaved.setdefault(source, {})

    def save_progress(self) -> None:
        with self.store.transaction():
            for source, results in self._unsaved.items():
                self.store.put_source(source)
                if self.model:
                    self.store.put_results(self.model.sha256, source.id, results.values())
        self._unsaved.clear()

    def score(self, source: StudySource, frame: int) -> FrameScore | None:
        place = bisect.bisect_left(source.scores, frame, key=lambda score: score.number)
        return next((score for score in source.scores[place : place + 1] if score.number == frame), None)

    def attention(self, source: StudySource, frame: int) -> Attention | None:
        if result := self._unsaved.get(source, {}).get(frame):
            return result.attention
        return self.store.attention(self.model.sha256, source.id, frame) if self.model else None

    def close(self) -> None:
        try:
            self.save_progress()
        finally:
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _commit(self, edit: Edit) -> None:
        self.save_progress()  # a finding must not outlive the scores and the map that it was made from
        with self.store.transaction():
            for record in edit.before:
                self.store.delete_record(record)
            for record in edit.after:
                self.store.put_record(record)
        for record in edit.before:
            self._records.pop(record.id, None)
        self._records |= {record.id: record for record in edit.after}

    def _load_scores(self) -> None:
        for source in self.sources:
            source.scores = []
        for key, score in self.store.scores(self.model.sha256) if self.model else ():
            self.sources[key].scores.append(score)
        for source in self.sources:
            if source.coverage.status != "failed" and len(source.scores) < source.coverage.frame_count:
                source.coverage = source.coverage._replace(status="waiting")


def _filled(identity: Identity, other: Identity) -> Identity:
    """Fill in what is blank."""
    return replace(other, **{name: value for name, value in vars(identity).items() if value})

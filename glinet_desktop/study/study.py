"""An open study. What it shows is what its file holds: a write that fails is taken back."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

from glinet.errors import FileError, printable
from glinet.modelfile import ModelCard
from glinet.prediction import Attention
from glinet_desktop.analysis.confirmation import unconfirmed
from glinet_desktop.analysis.results import Coverage, FrameResult
from glinet_desktop.analysis.scores import NO_SCORES, Scores
from glinet_desktop.study import audit
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.records import (
    AuditEntry,
    Details,
    Finding,
    Moment,
    Record,
    Seal,
    Sensitivity,
    StudySource,
)
from glinet_desktop.study.store import Store
from glinet_desktop.study.summary import Summary, analysed_share
from glinet_desktop.study.wording import clock

R = TypeVar("R", bound=Record)


class RefusedError(FileError):
    """The study is sound and saved, but does not take this change."""


class Study:
    def __init__(self, path: Path, reviewer: str = "") -> None:
        self.path, self.store = path, Store(path)
        self.reviewer = reviewer or audit.login_name()
        self.is_read_only = not all(os.access(part, os.W_OK) for part in (path, path.resolve().parent))
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        self.outside_changes = 0
        """How often another window's changes were taken in."""
        self.model: ModelCard | None = None
        self._by_id: dict[int, StudySource] = {}
        self._unsaved: dict[StudySource, dict[int, FrameResult]] = defaultdict(dict)
        self._unsaved_maps: dict[tuple[str, int, int], Attention] = {}
        self._audited: tuple[int, Edit] | None = None
        self._revision = 0
        self._load()

    def all(self, kind: type[R]) -> list[R]:
        return [record for record in self.records.values() if isinstance(record, kind)]

    @property
    def details(self) -> Details:
        return self._one(Details)

    @property
    def sensitivity(self) -> Sensitivity:
        return self._one(Sensitivity)

    @property
    def findings(self) -> list[Finding]:
        return sorted(self.all(Finding), key=lambda finding: (*self.order(finding.at), finding.id))

    @property
    def is_signed(self) -> bool:
        return bool(self.seals) and self.seals[-1].kind == "signature"

    @property
    def is_frozen(self) -> bool:
        return self.is_signed or self.is_read_only

    @property
    def threshold(self) -> float:
        return self.sensitivity.threshold(self.model.threshold) if self.model else 1.0

    @property
    def revision(self) -> int:
        return self._revision

    @property
    def name(self) -> str:
        identity = self.details.identity
        if identity.name or identity.patient_id or not self.sources:
            return identity.name or identity.patient_id
        file, count = self.sources[0].file, len(self.sources)
        return file.name if count == 1 else f"{printable(file.path.parent.name)} ({count:,} files)"

    def source(self, key: int) -> StudySource:
        return self._by_id[key]

    def order(self, moment: Moment) -> tuple[int, int]:
        return self.source(moment.source).place, moment.frame

    def where(self, moment: Moment) -> str:
        source = self.source(moment.source)
        parts = [f"at {clock(moment.time, tenths=True)}"] * (not source.is_still)
        return " ".join(parts + [f"in {source.file.name}"] * (source.is_still or len(self.sources) > 1))

    def result(self, source: StudySource, frame: int, model: str = "") -> FrameResult | None:
        """By the model with this checksum; by default the present one."""
        if not self.model:
            return None
        if model in ("", self.model.sha256) and (result := self._unsaved.get(source, {}).get(frame)):
            return result
        return self.store.result(model or self.model.sha256, source.id, frame)

    def held_result(self, source: StudySource, frame: int) -> FrameResult | None:
        """For moving pictures: the frame's own, or that of the scored frame just before it."""
        place = source.scores.place(frame)
        return None if place is None else self.result(source, int(source.scores.number[place]))

    def keep_map(self, source: StudySource, frame: int, attention: Attention) -> None:
        """Of a frame that analysis passed over and the doctor may choose as a finding's picture. It is no score."""
        if not self.is_frozen and self.model:
            self._unsaved_maps[self.model.sha256, source.id, frame] = attention

    def unconfirmed(self, source: StudySource, sensitivity: Sensitivity | None = None) -> list[int]:
        """The candidates that still await the full network; by default at the study's own sensitivity."""
        if not self.model or source.is_still:
            return []
        return unconfirmed(source.scores, self.model, (sensitivity or self.sensitivity).threshold(self.model.threshold))

    def unanalysed(self) -> list[StudySource]:
        """Failed sources are tried again: a disc may be back in its drive."""
        return [] if self.is_frozen else [s for s in self.sources if s.coverage.status in ("waiting", "failed")]

    def apply(self, edit: Edit) -> None:
        with self.changing():
            self.write(edit)
            self._audit_edit(edit)
        if self.done and edit.continues(self.done[-1]):
            edit = replace(edit, before=self.done.pop().before)
        self.done.append(edit)
        self.undone.clear()

    def undo(self) -> None:
        self._replay("Undo", self.done[-1].inverse())
        self.undone.append(self.done.pop())

    def redo(self) -> None:
        self._replay("Redo", self.undone[-1])
        self.done.append(self.undone.pop())

    def use_model(self, card: ModelCard) -> None:
        """Show and record this model's scores from now on. Findings, and other models' scores, stay."""
        if self.is_frozen or (self.model and self.model.sha256 == card.sha256):
            return
        self.save_progress()
        with self.changing():
            self.store.put_model(card)
            self.model = self.models[card.sha256] = card
            self.log("Analysis began")
            self._load_scores(self.sources)

    def record(self, source: StudySource, results: Sequence[FrameResult], coverage: Coverage) -> None:
        """Take in results. Like `mark_viewed`, this reaches the file with the next write or `save_progress`."""
        if self.is_frozen or self._by_id.get(source.id) is not source:
            return
        if coverage.frame_count:
            source.coverage = coverage
        else:
            source.coverage = source.coverage._replace(status=coverage.status, message=coverage.message)
        end = source.scores.end
        results = [r for r in results if r.score.number >= end or source.scores.is_improved_by(r.score)]
        source.scores |= Scores.of(result.score for result in results)
        self._unsaved[source] |= {result.score.number: result for result in results}

    def mark_viewed(self, source: StudySource, frames: Iterable[int]) -> None:
        if not self.is_frozen and source.id in self._by_id and (new := set(frames) - source.viewed):
            source.viewed |= new
            self._unsaved.setdefault(source, {})

    def save_progress(self) -> None:
        """Afterwards file and memory agree."""
        self.refresh()
        if self._unsaved:
            with self.writing():
                pass

    def refresh(self) -> None:
        """Take in what another window has changed."""
        if self.store.revision() != self._revision:
            self._load()
            self.outside_changes += 1

    def check_changeable(self) -> None:
        if self.is_read_only:
            raise RefusedError(self.path, "the study or its folder is read-only, so nothing can be saved")
        if self.is_signed:
            raise RefusedError(self.path, "the study is signed; amend it to make a change")

    @contextmanager
    def changing(self) -> Iterator[None]:
        """As `writing`, for what a frozen study refuses."""
        self.refresh()
        self.check_changeable()
        with self.writing():
            self.check_changeable()  # now nobody else can sign it
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction on the file's present state. A finding must not outlive its scores, so they go with it."""
        try:
            with self.store.transaction():
                self.refresh()
                for source, results in self._unsaved.items():
                    source.viewed |= self.store.viewed(source.id)
                    self.store.put_source(source)
                    if self.model:
                        self.store.put_results(self.model.sha256, source.id, results.values())
                for key, attention in self._unsaved_maps.items():
                    self.store.put_map(*key, attention)
                yield
                self.store.put_fact("summary", self._summary())
            self._unsaved.clear()
            self._unsaved_maps.clear()
        except FileError:
            with suppress(FileError):
                self._load()
            raise

    def write(self, edit: Edit) -> None:
        """Inside `writing`. It never replaces a record that the edit does not know of."""
        expected = dict.fromkeys(record.id for record in edit.after) | {record.id: record for record in edit.before}
        if any(self.records.get(key) != record for key, record in expected.items()):
            raise RefusedError(self.path, "that was changed in another window meanwhile, so your change was not made")
        for record in edit.before:
            self.store.delete_record(record)
            del self.records[record.id]
        for record in edit.after:
            self.store.put_record(record)
            self.records[record.id] = record
        self.seals = sorted(self.all(Seal), key=lambda seal: seal.number)

    def log(self, action: str, *, replaces_last: bool = False) -> None:
        """Inside `writing`: add to the audit trail."""
        entry = AuditEntry(audit.now(), self.reviewer, action, self.model.signature if self.model else "")
        self.store.put_audit(entry, self._revision if replaces_last else None)
        self._revision = self.store.revision()

    def load_sources(self) -> None:
        """List the file's sources. Those known already keep what has not been saved yet."""
        known, self.sources = self._by_id, []
        for place, stored in enumerate(self.store.sources()):
            source = known.get(stored.id, stored)
            if self.is_frozen or source not in self._unsaved:
                source.coverage, source.viewed = stored.coverage, stored.viewed
            source.file, source.place = stored.file, place
            self.sources.append(source)
        self._by_id = {source.id: source for source in self.sources}
        for source in [source for source in self._unsaved if self.is_frozen or source.id not in self._by_id]:
            del self._unsaved[source]
        self.models = {card.sha256: card for card in self.store.models()}
        if not self.model or self.is_frozen or self.model.sha256 not in self.models:
            self.model = next(reversed(self.models.values()), None)
        self._load_scores([source for source in self.sources if source not in self._unsaved])

    def close(self) -> None:
        try:
            self.save_progress()
        finally:
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _one(self, kind: type[R]) -> R:
        record = self.records[str(kind.id)]
        assert isinstance(record, kind)
        return record

    def _replay(self, name: str, edit: Edit) -> None:
        with self.changing():
            self.write(edit)
            self.log(f"{name}. {audit.describe(edit, self.where)}")

    def _audit_edit(self, edit: Edit) -> None:
        spell = self._audited and self._audited[0] == self._revision and edit.continues(self._audited[1])
        if self._audited and spell:
            edit = replace(edit, before=self._audited[1].before)
        self.log(audit.describe(edit, self.where), replaces_last=bool(spell))
        self._audited = self._revision, edit

    def _load(self) -> None:
        self._revision = self.store.revision()
        self.records: dict[str, Record] = {r.id: r for r in (Details(), Sensitivity(), *self.store.records())}
        self.seals = sorted(self.all(Seal), key=lambda seal: seal.number)
        self.load_sources()

    def _load_scores(self, sources: Iterable[StudySource]) -> None:
        for source in sources:
            source.scores = self.store.scores(self.model.sha256, source.id) if self.model else NO_SCORES
            is_whole = source.scores.end >= source.coverage.frame_count
            if not (is_whole or self.is_frozen or source.coverage.status == "failed"):
                source.coverage = source.coverage._replace(status="waiting")

    def _summary(self) -> Summary:
        identity, is_begun = self.details.identity, len(self.records) > 2 or self.details.values
        return Summary(
            self.name,
            identity.patient_id,
            identity.date,
            identity.procedure,
            state="signed" if self.is_signed else "in review" if is_begun else "new",
            findings=len(self.all(Finding)),
            analysed=analysed_share(self.sources),
            awaits_analysis=any(source.coverage.status == "waiting" for source in self.unanalysed()),
            changed=audit.now(),
        )

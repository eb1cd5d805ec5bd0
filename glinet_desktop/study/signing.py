"""Signing freezes a study. A later change is an amendment, which is signed in its turn."""

from collections.abc import Sequence
from typing import Literal

from glinet_desktop.study import audit
from glinet_desktop.study.agenda import Item
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.quality import photo_slots
from glinet_desktop.study.records import Seal
from glinet_desktop.study.study import RefusedError, Study
from glinet_desktop.study.vocabulary import Vocabulary, complaints
from glinet_desktop.study.wording import counted, title


def obstacles(study: Study, vocabulary: Vocabulary) -> list[str]:
    """What must be mended before signing."""
    details, procedure = study.details, vocabulary.procedure(study.details.identity.procedure)
    found = [] if details.identity.name or details.identity.is_known else ["The patient's name or ID is missing."]
    found += complaints(vocabulary.fields_of_procedure(procedure, details.values), details.values)
    for finding in study.findings:
        faults = complaints(vocabulary.fields_of_finding(procedure, finding.term, finding.values), finding.values)
        faults += [] if finding.term or finding.note.strip() else ["It has neither a term nor a note."]
        found += [f"{title(finding.term)} {study.where(finding.at)}: {fault}" for fault in faults]
    return found


def open_points(study: Study, items: Sequence[Item], vocabulary: Vocabulary) -> list[str]:
    """What the signer should know, and may accept."""
    points = []
    if undecided := sum(item.is_undecided for item in items):
        points.append(f"{counted(undecided, 'suggestion')} not decided")
    for source in study.sources:
        coverage, scored = source.coverage, source.scores.end
        if coverage.message:
            points.append(coverage.message)
        elif coverage.status == "waiting":
            rest = f" after the first {scored:,} of {counted(coverage.frame_count, 'frame')}" if scored else ""
            points.append(f"{source.file.name}: not analysed{rest}")
    if waiting := sum(len(study.unconfirmed(source)) for source in study.sources):
        points.append(f"{counted(waiting, 'frame')} still to be checked at this sensitivity")
    slots = photo_slots(study, vocabulary.procedure(study.details.identity.procedure))
    if gaps := [landmark for landmark, photo in slots if not photo]:
        points.append(f"No photo of: {', '.join(gaps)}")
    return points


def sign(study: Study, vocabulary: Vocabulary) -> None:
    with study.changing():
        if found := obstacles(study, vocabulary):
            raise RefusedError(study.path, f"cannot be signed. {found[0]}")
        if study.model:
            study.store.put_model(study.model)  # another window may have used another since
        _seal(study, "signature")
    study.done.clear()
    study.undone.clear()


def amend(study: Study, reason: str) -> None:
    with study.writing():
        if not (study.is_signed and reason.strip()):
            raise RefusedError(study.path, "only a signed study can be amended, and only with a reason")
        _seal(study, "amendment", reason.strip())
        study.load_sources()


def _seal(study: Study, kind: Literal["signature", "amendment"], reason: str = "") -> None:
    edit = Edit(after=(Seal(len(study.seals), kind, study.reviewer, audit.now(), reason),))
    study.write(edit)
    study.log(audit.describe(edit, study.where))

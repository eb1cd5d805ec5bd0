"""Which files belong to a study, and where they lie."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from glinet.errors import FileError
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.identity import Identity
from glinet_desktop.study import edits
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.records import Decision, Details, Placed, StudySource, source_id
from glinet_desktop.study.study import RefusedError, Study
from glinet_desktop.study.summary import Contents
from glinet_desktop.study.wording import counted


def add_files(study: Study, files: Sequence[SourceFile]) -> list[FileError]:
    """Add new files, and note where known ones now lie. Returns why any were refused."""
    relink(study, files)
    known = {source.id for source in study.sources}
    new = {source_id(file): file for file in files if source_id(file) not in known}
    if not new:
        return []
    try:
        with study.changing():
            refused = _admit(study, new.values())
            for file in new.values():
                if file not in refused:
                    study.store.put_source(StudySource(file))
            _list_anew(study, f"Added {counted(len(new) - len(refused), 'file')}, refused {len(refused)}")
    except RefusedError as error:
        return [FileError(file.path, f"was not added: {error.cause}") for file in new.values()]
    return [FileError(file.path, "belongs to another patient, so it was not added to this study") for file in refused]


def relink(study: Study, found: Iterable[SourceFile]) -> int:
    """Point sources at the files among these that have their content, and count them. Signing does not forbid it."""
    places = {key: path.absolute() for file in found for key, path in zip(file.fingerprints, file.paths, strict=True)}
    moved = {}
    for source in study.sources:
        file = source.file
        paths = tuple(places.get(key, path) for key, path in zip(file.fingerprints, file.paths, strict=True))
        if paths != file.paths:
            moved[source] = replace(file, paths=paths)
    if not moved or study.is_read_only:
        return 0
    with study.writing():
        for source, file in moved.items():
            source.file = file
            if source.coverage.status == "failed" and not study.is_signed:
                source.coverage = source.coverage._replace(status="waiting", message=None)
            study.store.put_source(source)
        study.log(f"Found {counted(len(moved), 'moved file')}")
    return len(moved)


def move_sources(origin: Study, sources: Sequence[StudySource], target: Study) -> None:
    """With all that was recorded on them. The target is written first, so an interruption loses nothing."""
    origin.refresh()
    origin.check_changeable()
    origin.save_progress()
    keys = {source.id for source in sources}
    moving = [record for record in origin.records.values() if isinstance(record, Placed) and record.at.source in keys]
    left = {d.finding for d in origin.all(Decision) if d.at.source not in keys}
    if any(isinstance(record, Decision) and record.finding and record.finding in left for record in moving):
        raise RefusedError(origin.path, "a merged finding has sightings in files that stay; move those too")
    if any(target.records.get(record.id, record) != record for record in moving):
        raise RefusedError(target.path, "both studies have the same mark, photo or event; remove one of each first")
    with target.changing():
        if refused := _admit(target, [source.file for source in sources]):
            raise RefusedError(next(iter(refused)).path, "belongs to another patient than that study")
        for source in sources:
            target.store.copy_source(source, origin.store)
        target.write(Edit(after=tuple(record for record in moving if record.id not in target.records)))
        _list_anew(target, f"Took {counted(len(sources), 'file')} over from another study")
    with origin.changing():
        origin.write(Edit(before=tuple(moving)))
        for source in sources:
            origin.store.delete_source(source)
        _list_anew(origin, f"Moved {counted(len(sources), 'file')} to another study")
    origin.done.clear()
    origin.undone.clear()


def absorb(target: Study, other: Study) -> None:
    """Move everything over, which leaves the other study empty."""
    ours, theirs = target.details, other.details
    if ours.identity.contradicts(theirs.identity):
        raise RefusedError(other.path, f"'{other.name}' and '{target.name}' are different patients")
    if other.seals:
        raise RefusedError(other.path, f"'{other.name}' has been signed, so it cannot become part of another study")
    if clashes := [name for name, value in theirs.values.items() if ours.values.get(name, value) != value]:
        raise RefusedError(other.path, f"the studies differ in '{clashes[0]}'; make them agree first")
    move_sources(other, other.sources, target)
    with target.changing():
        identity = _filled(target.details.identity, theirs.identity)
        joined = Details(identity, ours.endoscopist or theirs.endoscopist, ours.values | theirs.values)
        target.write(Edit((target.details,), (joined,)))
        for entry in other.store.audit():
            target.store.put_audit(entry._replace(action=f"In the joined study: {entry.action}"))
        target.log("Joined another study to this one")


def _admit(study: Study, files: Iterable[SourceFile]) -> dict[SourceFile, None]:
    """Fill in the study's blank details from the files. Returns those of another patient."""
    identity, refused = study.details.identity, dict[SourceFile, None]()
    # A typed name may be spelt otherwise than in the files, so only the files' names are compared.
    patients = {replace(identity, name=""), *(source.file.identity for source in study.sources)}
    for file in files:
        if any(file.identity.contradicts(patient) for patient in patients):
            refused[file] = None
        elif file.identity not in patients:
            patients.add(file.identity)
            identity = _filled(identity, file.identity)
    study.write(edits.change(study.details, identity=identity))
    return refused


def _list_anew(study: Study, action: str) -> None:
    study.load_sources()
    study.store.put_fact("contents", Contents.of([source.file for source in study.sources]))
    study.log(action)


def _filled(identity: Identity, other: Identity) -> Identity:
    """Fill in what is blank."""
    return replace(other, **{name: value for name, value in vars(identity).items() if value})

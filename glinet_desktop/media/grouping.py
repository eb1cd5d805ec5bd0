"""One study is one patient: which files may share a study without anyone saying so."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import timedelta

from glinet_desktop.media.discovery import SourceFile

PROCEDURE_GAP = timedelta(minutes=10)
"""A longer pause between two stills may be a change of patient."""


def group_into_studies(files: Iterable[SourceFile]) -> list[list[SourceFile]]:
    """Only DICOM identity joins files across folders. Otherwise a video stands alone, and stills go by folder."""
    buckets: dict[Hashable, list[SourceFile]] = defaultdict(list)
    for file in files:
        identity = file.identity
        examination = (identity.patient, identity.study_uid or identity.date)
        if identity.is_known:
            buckets[examination].append(file)
        else:
            buckets[file.fingerprints if file.is_video else (file.path.parent, examination)].append(file)
    studies = [study for bucket in buckets.values() for study in _split_at_gaps(bucket)]
    return sorted(studies, key=lambda study: not study[0].identity.is_known)  # the patient before a disc's logos


def _split_at_gaps(files: list[SourceFile]) -> list[list[SourceFile]]:
    """Put files in capture order. Undated ones join the rest only if there is no doubt which study is theirs."""
    files = sorted(files, key=lambda file: file.place)
    dated = sorted(((file.captured, file) for file in files if file.captured), key=lambda pair: pair[0])
    undated = [file for file in files if not file.captured]
    runs: list[list[SourceFile]] = []
    for place, (captured, file) in enumerate(dated):
        if not place or (not file.identity.is_known and captured - dated[place - 1][0] > PROCEDURE_GAP):
            runs.append([])
        runs[-1].append(file)
    if not undated:
        return runs
    return [files] if len(runs) <= 1 else [*runs, undated]

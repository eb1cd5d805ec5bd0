"""Findings and per-frame scores as CSV and JSON, for one study or many."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from glinet.errors import FileError
from glinet_desktop.export.options import Options
from glinet_desktop.export.report import Report, build_report
from glinet_desktop.study.study import Study
from glinet_desktop.study.wording import network

Row = dict[str, Any]
_FINDING = "study", "patient", "patient_id", "date", "procedure", "state", "finding", "term", "note"
_FINDING_PLACE = "source", "frame", "time", "suggested", "model_score"
_SCORE = "study", "source", "frame", "time", "view", "suspicion", "flagged", "model", "network"
_FORMULA = "=", "+", "-", "@", "＝", "＋", "－", "＠"


def table_files(paths: Sequence[Path], options: Options, problems: list[FileError]) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. A study is known by its number in `paths`, from 1; one that fails is left out."""
    findings: list[Row] = []
    scores: list[Row] = []
    for number, path in enumerate(paths, 1):
        options.on_progress("Reading studies", number - 1, len(paths))
        try:
            with Study(path) as study:
                found = list(_findings(number, study, build_report(study, options, None)))
                scores += list(_scores(number, study, options.is_anonymous))
                findings += found
        except FileError as error:
            problems.append(error)
    for name, rows, columns in (("findings", findings, _FINDING + _FINDING_PLACE), ("scores", scores, _SCORE)):
        yield f"{name}.csv", _csv(rows, columns)
        yield f"{name}.json", json.dumps(rows).encode()


def _findings(number: int, study: Study, report: Report) -> Iterator[Row]:
    details = dict(report.details)
    who = [details.get(name, "") for name in ("Patient", "Patient ID", "Date")]
    about = number, *who, details.get("Procedure", report.procedure), "signed" if report.is_signed else "draft"
    for count, entry in enumerate(report.findings, 1):
        source, event = entry.item.source, entry.item.event
        name = source.place + 1 if report.is_anonymous else source.file.name
        place = name, *entry.item.at[1:], event and event.label, event and event.suspicion
        cells = *about, count, entry.term, entry.note, *place
        yield dict(zip(_FINDING + _FINDING_PLACE, cells, strict=True)) | {"fields": dict(entry.values)}


def _scores(number: int, study: Study, anonymous: bool) -> Iterator[Row]:
    if not study.model:
        return
    threshold, model = study.threshold, study.model.signature
    for source in study.sources:
        name = source.place + 1 if anonymous else source.file.name
        for frame, time, judgement in study.store.frame_scores(study.model.sha256, source.id):
            cells = number, name, frame, time, judgement.view.value, judgement.suspicion
            row = zip(_SCORE, (*cells, judgement.is_flagged(threshold), model, network(judgement)), strict=True)
            yield dict(row) | {"scores": judgement.scores}


def _csv(rows: Sequence[Row], columns: Sequence[str]) -> bytes:
    """A nested table gives a column for each of its names. The byte-order mark tells Excel that it is UTF-8."""
    nested = {(key, name): None for row in rows for key in row if key not in columns for name in row[key]}
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*columns, *(_inert(f"score {name}" if key == "scores" else name) for key, name in nested)])
    for row in rows:
        writer.writerow(map(_inert, [*(row[name] for name in columns), *(row[k].get(name) for k, name in nested)]))
    return text.getvalue().encode("utf-8-sig", "replace")


def _inert(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA) else cell

"""Findings and per-frame scores as CSV and JSON, for one study or many."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from glinet.errors import FileError
from glinet_desktop.export.options import Options
from glinet_desktop.export.report import Report, build_report
from glinet_desktop.study.study import Study
from glinet_desktop.study.wording import network

Row = tuple[Any, ...]
"""A cell for each column. The last is a table of further cells, by name."""
_FINDING: tuple[str, ...] = "study", "patient", "patient_id", "date", "procedure", "state", "finding", "term", "note"
_FINDING += "source", "frame", "time", "suggested", "model_score", "fields"
_SCORE = "study", "source", "frame", "time", "view", "suspicion", "flagged", "model", "network", "scores"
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
    yield "findings.csv", _csv(findings, _FINDING)
    yield "findings.json", json.dumps(_named(findings, _FINDING)).encode()  # it takes any text that was typed
    yield "scores.csv", _csv(scores, _SCORE, "score ")
    yield "scores.json", msgspec.json.encode(_named(scores, _SCORE))  # ten times as fast


def _named(rows: Sequence[Row], columns: Sequence[str]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _findings(number: int, study: Study, report: Report) -> Iterator[Row]:
    details = dict(report.details)
    who = [details.get(name, "") for name in ("Patient", "Patient ID", "Date")]
    about = number, *who, details.get("Procedure", report.procedure), "signed" if report.is_signed else "draft"
    for count, entry in enumerate(report.findings, 1):
        source, event = entry.item.source, entry.item.event
        name = source.place + 1 if report.is_anonymous else source.file.name
        place = name, *entry.item.at[1:], event and event.label, event and event.suspicion
        yield *about, count, entry.term, entry.note, *place, dict(entry.values)


def _scores(number: int, study: Study, anonymous: bool) -> Iterator[Row]:
    if not study.model:
        return
    threshold, model = study.threshold, study.model.signature
    for source in study.sources:
        name = source.place + 1 if anonymous else source.file.name
        for frame, time, judgement in study.store.frame_scores(study.model.sha256, source.id):
            view, flagged = judgement.view.value, judgement.is_flagged(threshold)
            yield (
                number,
                name,
                frame,
                time,
                view,
                judgement.suspicion,
                flagged,
                model,
                network(judgement),
                judgement.scores,
            )


def _csv(rows: Sequence[Row], columns: Sequence[str], prefix: str = "") -> bytes:
    """The nested table gives a column for each of its names. The byte-order mark tells Excel that it is UTF-8."""
    names = list(dict.fromkeys(name for row in rows for name in row[-1]))
    text, inert = io.StringIO(), cache(_inert)
    writer = csv.writer(text)
    writer.writerow([*columns[:-1], *(_inert(prefix + name) for name in names)])
    lines = ((*row[:-1], *map(row[-1].get, names)) for row in rows)
    writer.writerows([inert(cell) if type(cell) is str else cell for cell in line] for line in lines)
    return text.getvalue().encode("utf-8-sig", "replace")


def _inert(cell: str) -> str:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA) else cell

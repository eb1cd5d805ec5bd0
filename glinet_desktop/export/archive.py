"""Studies to and from the PACS."""

import hashlib
from pathlib import Path

from glinet.errors import FileError
from glinet_desktop.export.dicom import dicom_objects
from glinet_desktop.export.options import OnProgress, Options
from glinet_desktop.export.outputs import reporting
from glinet_desktop.export.pacs import Pacs, Transfer
from glinet_desktop.export.pdf import render_pdf
from glinet_desktop.export.unit import read_unit
from glinet_desktop.study.intake import take_in
from glinet_desktop.study.library import Library


def send_report(path: Path, options: Options, *, even_a_draft: bool = False) -> Transfer:
    pacs = Pacs(read_unit().pacs, options.on_progress)
    with reporting(path, options) as (study, report, figures):
        if not (study.is_signed or even_a_draft):
            raise FileError(path, "the study is not signed, and drafts are not sent unless you ask for it")
        if not study.details.identity.is_known:
            raise FileError(path, "the patient's ID is missing, so the PACS could not file the report")
        if figures.problems:  # its UIDs would be taken by a report without that picture
            raise figures.problems[0]
        return pacs.send(list(dicom_objects(study, report, render_pdf(report), options)))


def retrieve_study(study_uid: str, library: Library, on_progress: OnProgress) -> tuple[list[Path], Transfer]:
    """Into the worklist, with whatever arrived. Returns the studies."""
    folder = library.retrieved / hashlib.sha256(study_uid.encode()).hexdigest()[:24]
    transfer = Pacs(read_unit().pacs, on_progress).retrieve(study_uid, folder)
    if not transfer.arrived:
        return [], transfer
    intake = take_in([folder])
    studies, refused = library.file(intake.groups)
    transfer.failed += map(str, (*intake.failed, *refused))
    return studies, transfer

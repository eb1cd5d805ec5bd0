"""Writing a study's report in the formats asked for. The window and the command line both come here."""

from pathlib import Path

from glinet.errors import FileError
from glinet.files import replacing
from glinet_desktop.export.dicom import filing_of, write_dicom
from glinet_desktop.export.pdf import render_pdf
from glinet_desktop.export.report import build_report
from glinet_desktop.study.store import is_study
from glinet_desktop.study.study import Study


def export_report(
    path: Path, pdf: Path | None, dicom: Path | None = None, *, anonymous: bool = False
) -> list[FileError]:
    """Returns why pictures are missing from the report, if any are."""
    with Study(path) as study:
        sources = {part.resolve() for source in study.sources for part in source.file.paths}
        if pdf and (is_study(pdf) or pdf.resolve() in sources):
            raise FileError(pdf, "is a study or one of its sources, and is not replaced by a report")
        filing = filing_of(study, anonymous=anonymous) if dicom else None
        report = build_report(study, anonymous=anonymous)
    document = render_pdf(report)
    if pdf:
        with replacing(pdf) as scratch:
            scratch.write_bytes(document)
    if dicom and filing:
        write_dicom(report, document, filing, dicom)
    return report.problems

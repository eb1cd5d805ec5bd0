"""The report and its key frames as DICOM objects, filed under the source's patient and study."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from datetime import datetime

from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

from glinet.errors import FileError
from glinet_desktop import APP_NAME, __version__
from glinet_desktop.export.options import Options
from glinet_desktop.export.report import Report
from glinet_desktop.export.text import render_text
from glinet_desktop.media.dicom_header import FILING
from glinet_desktop.study.study import Study

_NO_DATE = datetime(1970, 1, 1)  # where the standard demands one of an anonymous object


def dataset_of(values: Mapping[str, str]) -> Dataset:
    dataset = Dataset()
    for keyword, value in values.items():
        setattr(dataset, keyword, value)
    return dataset


def filing_of(study: Study, *, anonymous: bool) -> Dataset:
    """The patient and study attributes. An anonymous or non-DICOM study gets identifiers of its own."""
    filing = dataset_of({"SpecificCharacterSet": "ISO_IR 192"} | dict.fromkeys(FILING, ""))
    if anonymous:
        filing.StudyInstanceUID = uid.generate_uid(None)
        filing.PatientName, filing.PatientID = "Anonymous^", filing.StudyInstanceUID[-16:]
        return filing
    identity = study.details.identity
    origin = next((source.file for source in study.sources if source.file.identity.is_known), None)
    if origin and origin.identity.patient != identity.patient:
        raise FileError(origin.path, "names another patient than the study's details, so no DICOM was written")
    if origin:
        filing.update(dataset_of(dict(origin.filing)))
    else:
        filing.PatientName, filing.PatientID = person_name(identity.name), short_text(identity.patient_id)
        filing.PatientSex = identity.sex.upper() if identity.sex.upper() in ("F", "M", "O") else ""
        filing.PatientBirthDate, filing.StudyDate = (
            day.replace("-", "") for day in (identity.birth_date, identity.date)
        )
    if not filing.StudyInstanceUID:
        filing.StudyInstanceUID = _uid(*study.sources[0].file.fingerprints, *identity.patient)
    filing.PatientID = filing.PatientID or filing.StudyInstanceUID[-16:]  # an archive would pool all blank IDs
    return filing


def long_text(text: str) -> str:
    """With no control characters but DICOM's line ends."""
    return "\r\n".join(filter(None, (re.sub(r"[\x00-\x1f\x7f]", " ", line).strip() for line in text.splitlines())))


def short_text(text: str) -> str:
    """As one value of at most 64 bytes."""
    return " ".join(long_text(text).replace("\\", "/").split()).encode(errors="replace")[:64].decode(errors="ignore")


def person_name(name: str) -> str:
    family, _, given = name.translate(str.maketrans("^=", "  ")).partition(",")
    return short_text(f"{family.strip()}^{given.strip()}") if name else ""


def dicom_objects(study: Study, report: Report, pdf: bytes, options: Options) -> Iterator[Dataset]:
    """An Encapsulated PDF, a Secondary Capture of each finding and photo, and a Structured Report of the findings.

    The same report always gets the same UIDs, so sending it again makes no duplicates.
    """
    filing = filing_of(study, anonymous=report.is_anonymous)
    last = (study.seals if report.is_signed else study.store.audit())[-1].time
    version = filing.StudyInstanceUID, last, render_text(report), options.overlay, [f.at for f in report.figures]
    moment = _NO_DATE if report.is_anonymous else datetime.fromisoformat(last).replace(tzinfo=None)
    is_cleared = options.redaction is not None and options.redaction.approved is not None

    def new(kind: uid.UID, modality: str, series: int, number: int) -> Dataset:
        dataset = Dataset()
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
        dataset.update(filing)
        dataset.SOPClassUID, dataset.SOPInstanceUID = kind, _uid(*version, series, number)
        dataset.Modality, dataset.SeriesInstanceUID = modality, _uid(*version, series)
        dataset.SeriesNumber, dataset.InstanceNumber = series, number
        dataset.ContentDate, dataset.ContentTime = f"{moment:%Y%m%d}", f"{moment:%H%M%S}"
        dataset.Manufacturer, dataset.SoftwareVersions = APP_NAME, __version__
        if is_cleared:
            dataset.PatientIdentityRemoved = "YES"
            dataset.DeidentificationMethod = "Rebuilt from an allow-list; pictures approved by eye"
        if modality != "SR":
            dataset.ConversionType, dataset.BurnedInAnnotation = "WSD", "NO" if is_cleared else "YES"
        return dataset

    document = new(uid.EncapsulatedPDFStorage, "DOC", 901, 1)
    document.DocumentTitle = report.title + ("" if report.is_signed else " (draft)")
    document.VerificationFlag = "VERIFIED" if report.is_signed else "UNVERIFIED"
    document.AcquisitionDateTime, document.ConceptNameCodeSequence = "", []
    document.MIMETypeOfEncapsulatedDocument = "application/pdf"
    document.EncapsulatedDocument, document.EncapsulatedDocumentLength = pdf + b"\0" * (len(pdf) % 2), len(pdf)
    yield document

    captures: dict[int, Dataset] = {}
    findings = [(f"{number}. {entry.sentence}", entry.figure) for number, entry in enumerate(report.findings, 1)]
    for number, (comment, figure) in enumerate([*findings, *report.photos], 1):
        if figure:
            capture = captures[number] = new(uid.SecondaryCaptureImageStorage, "ES", 902, number)
            capture.PatientOrientation, capture.BodyPartExamined = "", "ABDOMEN"
            capture.ImageComments = long_text(comment)[:2000]
            capture.set_pixel_data(figure.picture, "RGB", 8, generate_instance_uid=False)
            yield capture

    if report.findings:  # the template needs at least one
        from glinet_desktop.export.structured_report import structured_report  # highdicom is slow to import

        signer = person_name(study.seals[-1].reviewer) if report.is_signed and not report.is_anonymous else ""
        yield structured_report(report, new(uid.ComprehensiveSRStorage, "SR", 903, 1), document, captures, signer)


def _uid(*sources: object) -> uid.UID:
    return uid.UID(f"2.25.{int.from_bytes(hashlib.sha256(ascii(sources).encode()).digest()[:16])}")

"""The report and its key frames as DICOM objects, filed under the source's patient and study."""

from datetime import datetime
from pathlib import Path

from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

from glinet.errors import FileError
from glinet.files import replacing
from glinet_desktop import APP_NAME, __version__
from glinet_desktop.export.report import Report
from glinet_desktop.media.dicom_header import FILING
from glinet_desktop.study.study import Study


def filing_of(study: Study, *, anonymous: bool) -> Dataset:
    """The patient and study attributes. An anonymous or non-DICOM study gets identifiers of its own."""
    filing = Dataset()
    _set(filing, **dict.fromkeys(FILING, ""))
    if anonymous:  # PatientIdentityRemoved is not claimed: nobody has looked at the pixels
        filing.StudyInstanceUID = uid.generate_uid(None)
        filing.PatientName, filing.PatientID = "Anonymous", filing.StudyInstanceUID[-16:]
        return filing
    identity = study.details.identity
    origin = next((source.file for source in study.sources if source.file.identity.is_known), None)
    if origin and origin.identity.patient != identity.patient:
        raise FileError(origin.path, "names another patient than the study's details, so no DICOM was written")
    if origin:
        _set(filing, **dict(origin.filing))
    else:
        plain = str.maketrans({"\\": " ", "^": " ", "=": " "})  # these would split the value
        filing.PatientName = "^".join(part.strip() for part in identity.name.translate(plain).split(",", 1))[:64]
        filing.PatientID = identity.patient_id.replace("\\", " ")[:64]
        filing.PatientSex = identity.sex.upper() if identity.sex.upper() in ("F", "M", "O") else ""
        filing.PatientBirthDate, filing.StudyDate = (
            day.replace("-", "") for day in (identity.birth_date, identity.date)
        )
    if not filing.StudyInstanceUID:  # the same at each export
        filing.StudyInstanceUID = uid.generate_uid(
            entropy_srcs=[*study.sources[0].file.fingerprints, *identity.patient]
        )
    filing.PatientID = filing.PatientID or filing.StudyInstanceUID[-16:]  # an archive would pool all blank IDs
    return filing


def write_dicom(report: Report, pdf: bytes, filing: Dataset, folder: Path) -> None:
    """An Encapsulated PDF, and a Secondary Capture of each finding. Files are named by UID, so none is replaced."""
    now = None if report.is_anonymous else datetime.now()
    document = _object(filing, uid.EncapsulatedPDFStorage, "DOC", uid.generate_uid(), 1, now)
    _set(document, DocumentTitle="Endoscopy report (draft)", VerificationFlag="UNVERIFIED", SeriesNumber=901)
    _set(document, AcquisitionDateTime="", ConceptNameCodeSequence=[])
    document.MIMETypeOfEncapsulatedDocument = "application/pdf"
    document.EncapsulatedDocument, document.EncapsulatedDocumentLength = pdf + b"\0" * (len(pdf) % 2), len(pdf)
    objects, series = [document], uid.generate_uid()
    for number, finding in enumerate(report.findings, 1):
        if finding.picture is not None:
            capture = _object(filing, uid.SecondaryCaptureImageStorage, "ES", series, number, now)
            _set(capture, PatientOrientation="", BodyPartExamined="ABDOMEN", SeriesNumber=902)
            capture.ImageComments = f"{number}. {finding.heading}"
            capture.set_pixel_data(finding.picture, "RGB", 8, generate_instance_uid=False)
            objects.append(capture)
    for dataset in objects:
        with replacing(folder / f"{dataset.SOPInstanceUID}.dcm") as scratch:
            dataset.save_as(scratch, enforce_file_format=True)


def _object(filing: Dataset, kind: uid.UID, modality: str, series: str, number: int, now: datetime | None) -> Dataset:
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.SpecificCharacterSet = "ISO_IR 192"
    dataset.update(filing)
    dataset.SOPClassUID, dataset.SOPInstanceUID = kind, uid.generate_uid()
    dataset.Modality, dataset.SeriesInstanceUID, dataset.InstanceNumber = modality, series, number
    dataset.ContentDate, dataset.ContentTime = (f"{now:%Y%m%d}", f"{now:%H%M%S}") if now else ("", "")
    dataset.Manufacturer, dataset.SoftwareVersions, dataset.ConversionType = APP_NAME, __version__, "WSD"
    dataset.BurnedInAnnotation = "YES"
    return dataset


def _set(dataset: Dataset, **attributes: object) -> None:
    for keyword, value in attributes.items():
        setattr(dataset, keyword, value)

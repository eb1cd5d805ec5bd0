"""What a DICOM file says of itself. Read tolerantly: a malformed value counts as absent."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pydicom
from pydicom import Dataset, uid
from pydicom.valuerep import PersonName

from glinet.errors import FileError
from glinet_desktop.media.identity import Identity

# pydicom's complaints quote the values, and so the patient.
warnings.filterwarnings("ignore", module=r"pydicom\.")
logging.getLogger("pydicom").propagate = False

FILING = (
    *("PatientName", "PatientID", "PatientBirthDate", "PatientSex", "ReferringPhysicianName"),
    *("StudyInstanceUID", "StudyDate", "StudyTime", "StudyID", "AccessionNumber"),
)
"""What a new object must repeat, to the letter, to be filed with its source."""


class Header(NamedTuple):
    dataset: Dataset
    pixels_at: int
    """Where the PixelData element starts in the file."""

    @property
    def syntax(self) -> uid.UID:
        return self.dataset.file_meta.TransferSyntaxUID

    @property
    def is_video(self) -> bool:
        return self.syntax in uid.MPEGTransferSyntaxes

    @property
    def is_picture(self) -> bool:
        """False for reports, directories and the like; true for a picture, even one cut off before its size."""
        kind = self.dataset.file_meta.get("MediaStorageSOPClassUID") or self.dataset.get("SOPClassUID")
        return "Rows" in self.dataset or not kind or "Image Storage" in uid.UID(str(kind)).name


@contextmanager
def reading_dicom(path: Path) -> Iterator[None]:
    """Damaged files make pydicom and its decoders raise nearly anything."""
    try:
        yield
    except FileError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or "is a damaged DICOM file"
        raise FileError(path, cause) from error


def read_header(path: Path) -> Header:
    with reading_dicom(path), path.open("rb") as file:
        dataset = pydicom.dcmread(file, stop_before_pixels=True, force=True)
        if not dataset.file_meta.get("TransferSyntaxUID"):  # no preamble: pydicom has worked out the encoding
            implicit, little = dataset.original_encoding
            explicit = uid.ExplicitVRLittleEndian if little else uid.ExplicitVRBigEndian
            dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else explicit
        return Header(dataset, file.tell())


def identity_of(dataset: Dataset) -> Identity:
    return Identity(
        name=_name(PersonName(_text(dataset, "PatientName"))),
        patient_id=_text(dataset, "PatientID"),
        birth_date=_date(dataset, "PatientBirthDate"),
        sex=_text(dataset, "PatientSex"),
        date=_date(dataset, "StudyDate") or _date(dataset, "ContentDate"),
        procedure=_text(dataset, "StudyDescription") or _text(dataset, "RequestedProcedureDescription"),
        study_uid=_text(dataset, "StudyInstanceUID"),
    )


def filing_of(dataset: Dataset) -> tuple[tuple[str, str], ...]:
    return tuple((keyword, text) for keyword in (*FILING, "IssuerOfPatientID") if (text := _text(dataset, keyword)))


def capture_time(dataset: Dataset) -> datetime | None:
    for kind in ("Acquisition", "Content"):
        try:
            return datetime.fromisoformat(f"{_date(dataset, f'{kind}Date')}T{_text(dataset, f'{kind}Time')}")
        except ValueError:
            continue
    return None


def place_in_study(dataset: Dataset) -> tuple[int, ...]:
    numbers = (_text(dataset, keyword) for keyword in ("SeriesNumber", "InstanceNumber"))
    return tuple(int(number) if number.isdecimal() else 0 for number in numbers)


def _text(dataset: Dataset, keyword: str) -> str:
    try:
        value = dataset.get(keyword)
    except (ValueError, NotImplementedError, pydicom.errors.BytesLengthException):
        return ""
    return "" if value is None else str(value).strip("\0 ")


def _date(dataset: Dataset, keyword: str) -> str:
    try:
        return datetime.strptime("".join(filter(str.isdecimal, _text(dataset, keyword))), "%Y%m%d").date().isoformat()
    except ValueError:
        return ""


def _name(name: PersonName) -> str:
    """'Yamada^Tarou=山田^太郎' becomes 'Yamada, Tarou (山田, 太郎)'."""
    spellings = []
    for group in name.components:
        family, *others = (part.strip() for part in group.split("^")[:3])
        if spelling := ", ".join(filter(None, [family, " ".join(filter(None, others))])):
            spellings.append(spelling)
    return "".join(spellings[:1]) + "".join(f" ({other})" for other in spellings[1:])

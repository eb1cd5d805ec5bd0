"""The findings as a Comprehensive SR on TID 1500, one group each."""

import hashlib
import re
from collections.abc import Mapping

from highdicom import sr
from pydicom import Dataset, uid
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from glinet_desktop import APP_NAME
from glinet_desktop.export.dicom import long_text, short_text
from glinet_desktop.export.report import Entry, Report
from glinet_desktop.study.vocabulary import SITE

_SCHEME = "99GLINET"
_SIZE = "Size (mm)"
_DATED = "InstanceCreationDate", "InstanceCreationTime", "SeriesDate", "SeriesTime", "ContributingEquipmentSequence"
"""highdicom puts the time of the export into these."""
_SNOMED = {  # names in pydicom's dictionary; other words get codes of our own scheme
    "ulcer": "Ulcer",
    "bleeding": "Hemorrhage",
    "erythema": "Erythema",
    "stenosis": "Stenosis",
    "mass": "Mass",
    "diverticula": "Diverticulum",
    "caecum": "Cecum",
    "ascending colon": "AscendingColon",
    "rectum": "Rectum",
    "hepatic flexure": "HepaticFlexureOfColon",
    "transverse colon": "TransverseColon",
    "splenic flexure": "SplenicFlexureOfColon",
    "descending colon": "DescendingColon",
    "sigmoid colon": "SigmoidColon",
}


def structured_report(
    report: Report, header: Dataset, document: Dataset, captures: Mapping[int, Dataset], signer: str
) -> Dataset:
    """`header` has its identifiers and dates, `captures` the findings' pictures by their numbers."""
    observer = sr.DeviceObserverIdentifyingAttributes(uid.generate_uid(entropy_srcs=[APP_NAME]), name=APP_NAME)
    context = sr.ObserverContext(codes.DCM.Device, observer)
    content = sr.MeasurementReport(
        sr.ObservationContext(observer_device_context=context),
        procedure_reported=_code(report.procedure or "Endoscopy"),
        imaging_measurements=[
            _group(report, number, entry, header, captures.get(number))
            for number, entry in enumerate(report.findings, 1)
        ],
        title=codes.DCM.ImagingMeasurementReport,
    )
    made: Dataset = sr.ComprehensiveSR(
        [document, *captures.values()],
        content[0],
        header.SeriesInstanceUID,
        header.SeriesNumber,
        header.SOPInstanceUID,
        header.InstanceNumber,
        is_complete=report.is_signed,
        is_final=report.is_signed,
        is_verified=bool(signer),
        verifying_observer_name=signer or None,
        verifying_organization=(short_text(report.unit.name) or "Not recorded") if signer else None,
    )
    for keyword in _DATED:
        made.pop(keyword, None)
    made.update(header)
    for verifier in made.get("VerifyingObserverSequence", ()):
        verifier.VerificationDateTime = header.ContentDate + header.ContentTime
    scheme = Dataset()
    scheme.CodingSchemeDesignator, scheme.CodingSchemeName = _SCHEME, f"{APP_NAME} vocabulary"
    made.CodingSchemeIdentificationSequence = [scheme]
    return made


def _group(
    report: Report, number: int, entry: Entry, header: Dataset, capture: Dataset | None
) -> sr.MeasurementsAndQualitativeEvaluations:
    values = dict(entry.values)
    site, size = values.pop(SITE, ""), values.get(_SIZE, "").replace(",", ".")
    measurements = []
    if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{0,3})?", size):
        name = codes.SCT.PolypSizeLargestDimension if entry.term == "polyp" else codes.SCT.Diameter
        measurements.append(sr.Measurement(name, float(size), codes.UCUM.Millimeter))
        del values[_SIZE]
    in_colon = (entry.term, report.procedure) == ("polyp", "Colonoscopy") and site != "terminal ileum"
    tracking = uid.generate_uid(entropy_srcs=[header.SOPInstanceUID, str(number)])
    group = sr.MeasurementsAndQualitativeEvaluations(
        sr.TrackingIdentifier(tracking, f"Finding {number}"),
        finding_type=codes.SCT.PolypOfColon if in_colon else _code(entry.term or "flagged frame"),
        finding_sites=[sr.FindingSite(_code(site))] if site else None,
        measurements=measurements or None,
        source_images=[sr.SourceImageForMeasurementGroup.from_source_image(capture)] if capture else None,
    )
    texts = [*((_code(name), value) for name, value in values.items()), (codes.DCM.Comment, entry.note)]
    for name, text in texts:
        if text := long_text(text):
            group[0].ContentSequence.append(sr.TextContentItem(name, text, sr.RelationshipTypeValues.CONTAINS))
    return group


def _code(word: str) -> Code:
    if word in _SNOMED:
        return getattr(codes.SCT, _SNOMED[word])
    return Code(hashlib.sha256(word.encode()).hexdigest()[:12].upper(), _SCHEME, short_text(word))

"""The report as PDF/A. The template gets data only, so no text is ever read as markup."""

import base64
import io
import json
import re
from pathlib import Path

import typst
from PIL import Image

from glinet.errors import GlinetError
from glinet_desktop.analysis.overlay import OUTLINE_COLOUR
from glinet_desktop.export.report import Entry, Report

_TEMPLATE = Path(__file__).with_name("report.typ")
_LONGEST_SIDE = 1100  # pixels: over 400 to the inch in print
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def render_pdf(report: Report) -> bytes:
    document = {
        "patient": report.patient,
        "details": report.details,
        "footer": report.footer,
        "findings": [_entry(entry) for entry in report.findings],
        "suggestions": [_entry(entry) for entry in report.suggestions],
        "coverage": report.coverage,
    }
    try:
        return typst.compile(
            _TEMPLATE.read_bytes(),
            sys_inputs={"report": json.dumps(_printable(document))},
            pdf_standards="a-2b",
            timestamp=0 if report.is_anonymous else None,  # PDF/A must have a date
        )
    except typst.TypstError as error:
        advice = "install a font that has this script, such as Noto Sans, or change the text"
        raise GlinetError(f"The report was not written: {error.message}; {advice}.") from error


def _entry(entry: Entry) -> dict[str, object]:
    text = {"heading": entry.heading, "place": entry.place, "origin": entry.origin, "note": entry.note}
    if entry.picture is None:
        return text | {"picture": None, "outlined": ""}
    image, jpeg = Image.fromarray(entry.picture), io.BytesIO()
    width, height = image.size
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(jpeg, "JPEG", quality=92, subsampling=0)
    frame = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{{}}</svg>'
    original = (
        f'<image width="{width}" height="{height}" preserveAspectRatio="none" '
        f'href="data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"/>'
    )
    lines = "".join(
        f'<polygon points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in line)}" fill="none" stroke="{OUTLINE_COLOUR}" '
        f'stroke-width="{max(width, height) / 220:.2f}" stroke-linejoin="round"/>'
        for line in entry.outlines
    )
    return text | {"picture": frame.format(original), "outlined": lines and frame.format(original + lines)}


def _printable(value: object) -> object:
    """PDF/A refuses control characters."""
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return _UNPRINTABLE.sub(" ", value) if isinstance(value, str) else value

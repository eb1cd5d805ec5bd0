"""The report as PDF/A, or as pictures of its pages. The template gets data only, so no text is ever read as markup."""

import base64
import io
import json
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import typst
from PIL import Image

from glinet.errors import GlinetError
from glinet.stills import Picture
from glinet_desktop.export.diagram import diagram
from glinet_desktop.export.figures import Figure
from glinet_desktop.export.report import Entry, Report

_TEMPLATE = Path(__file__).with_name("report.typ")
_LONGEST_SIDE = 900  # pixels: over 400 to the inch in print
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def render_pdf(report: Report) -> bytes:
    return _compile(report, pdf_standards="a-2b", timestamp=0 if report.is_anonymous else None)  # PDF/A needs a date


def render_pages(report: Report, ppi: int) -> list[bytes]:
    """As PNG files. Unlike the PDF, they show a box for a character that no font has."""
    pages = _compile(report, format="png", ppi=ppi)
    return pages if isinstance(pages, list) else [pages]


def _compile(report: Report, **settings: Any) -> Any:
    plain = (
        "title patient details examination specimens conclusions missing_photos coverage signatures footer is_signed"
    )
    with ThreadPoolExecutor() as pool:
        document = {name: getattr(report, name) for name in plain.split()} | {
            "unit": report.unit.name,
            "paper": "a4" if report.unit.paper == "A4" else "us-letter",
            "logo": None if report.logo is None else _svg(report.logo)[0],
            "diagram": diagram(report),
            "findings": list(pool.map(_entry, report.findings)),
            "suggestions": list(pool.map(_entry, report.suggestions)),
            "photos": list(pool.map(lambda photo: (photo[0], _pictures(photo[1])[0]), report.photos)),
        }
    try:
        return typst.compile(
            _TEMPLATE.read_bytes(), sys_inputs={"report": json.dumps(_printable(document))}, **settings
        )
    except typst.TypstError as error:
        raise GlinetError(f"The report was not written: {error.message}. {_font_advice(error.message)}") from error


def _entry(entry: Entry) -> dict[str, object]:
    original, marked = _pictures(entry.figure)
    text = {"sentence": entry.sentence, "place": entry.place, "origin": entry.origin, "note": entry.note}
    return text | {"picture": original, "marked": marked}


def _pictures(figure: Figure | None) -> tuple[str | None, str | None]:
    """The original and, if there are lines, the same with them on top."""
    if not figure:
        return None, None
    figure = figure.shrunk(_LONGEST_SIDE)
    original, side = _svg(figure.picture)
    lines = "".join(
        f'<polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in line)}" fill="none" stroke="{colour}" '
        f'stroke-width="{side / 200:.2f}" stroke-linejoin="round" stroke-linecap="round"/>'
        for colour, line in figure.lines
    )
    return original, original.replace("</svg>", f"{lines}</svg>") if lines else None


def _svg(picture: Picture) -> tuple[str, int]:
    """A JPEG inside SVG is the quickest way to hand typst a picture as text. Also returns its longer side."""
    (height, width), jpeg = picture.shape[:2], io.BytesIO()
    Image.fromarray(picture).save(jpeg, "JPEG", quality=92, subsampling=0)
    size, data = f'width="{width}" height="{height}"', base64.b64encode(jpeg.getvalue()).decode()
    image = f'<image {size} href="data:image/jpeg;base64,{data}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{image}</svg>', max(width, height)


def _font_advice(message: str) -> str:
    """Noto has a family for each script, named as Unicode names its letters."""
    letters = (unicodedata.name(c, "").partition(" ")[0] for c in message if not c.isascii() and c.isalpha())
    script = next(letters, "").title()
    family = "Noto Sans CJK" if script in ("Cjk", "Hiragana", "Katakana", "Hangul") else f"Noto Sans {script}"
    return f"Install the font {family if script else 'Noto Sans Symbols or Noto Emoji'}, or change the text."


def _printable(value: object) -> object:
    """PDF/A refuses control characters."""
    if isinstance(value, dict):
        return {key: item if key in ("picture", "marked") else _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return _UNPRINTABLE.sub(" ", value) if isinstance(value, str) else value

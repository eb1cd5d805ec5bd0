"""The report as plain text, to paste into the hospital's record."""

from glinet_desktop.export.report import Facts, Report


def render_text(report: Report) -> str:
    findings = [
        "\n   ".join([f"{number}. {entry.sentence}", *entry.note.splitlines()])
        for number, entry in enumerate(report.findings, 1)
    ]
    photos = [
        *([f"Taken: {', '.join(name for name, _ in report.photos)}."] if report.photos else []),
        *([f"No photo of: {', '.join(report.missing_photos)}."] if report.missing_photos else []),
    ]
    sections = {
        report.title + ("" if report.is_signed else " (draft, not signed)"): [
            report.unit.name,
            *_lines(report.details),
        ],
        "Examination": _lines(report.examination),
        "Findings": findings or ["No findings have been recorded."],
        "Specimens": _lines(report.specimens),
        "Conclusion": _lines(report.conclusions),
        "Landmark photos": photos,
        "Undecided suggestions of the model (not findings)": [f"{e.sentence}: {e.place}" for e in report.suggestions],
        "What was analysed and viewed": report.coverage,
        "Signature": report.signatures,
    }
    blocks = ["\n".join([heading.upper(), *filter(None, lines)]) for heading, lines in sections.items() if lines]
    return "\n\n".join([*blocks, report.footer]) + "\n"


def _lines(facts: Facts) -> list[str]:
    return [f"{name}: {value or 'not recorded'}" for name, value in facts]

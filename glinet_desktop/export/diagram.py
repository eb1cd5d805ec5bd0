"""The drawing of the colon or the upper tract, and where on it each finding's number goes."""

from collections import defaultdict
from pathlib import Path

from glinet_desktop.export.report import Report
from glinet_desktop.study.vocabulary import SITE

_PLACES = {  # in hundredths of the drawing's side
    "Colonoscopy": {
        "terminal ileum": (38, 58),
        "caecum": (18, 66),
        "ascending colon": (16, 42),
        "hepatic flexure": (20, 19),
        "transverse colon": (50, 25),
        "splenic flexure": (81, 13),
        "descending colon": (85, 42),
        "sigmoid colon": (70, 71),
        "rectum": (50, 80),
        "anal canal": (50, 94),
    },
    "Gastroscopy": {
        "upper oesophagus": (48, 5),
        "middle oesophagus": (48, 15),
        "lower oesophagus": (49, 25),
        "Z-line": (50, 34),
        "cardia": (60, 42),
        "fundus": (77, 35),
        "body": (78, 58),
        "incisura": (62, 66),
        "antrum": (53, 80),
        "pylorus": (37, 73),
        "duodenal bulb": (25, 64),
        "second part of duodenum": (12, 80),
    },
}
_MOST = 3  # numbers in one label; the legend has them all


def diagram(report: Report) -> dict[str, object] | None:
    if not (places := _PLACES.get(report.procedure)):
        return None
    numbers = defaultdict(list)
    for number, entry in enumerate(report.findings, 1):
        numbers[entry.values.get(SITE, "site not recorded")].append(str(number))
    labels = {site: ", ".join(all_) if len(all_) <= _MOST else f"{all_[0]} …" for site, all_ in numbers.items()}
    return {
        "svg": Path(__file__).with_name(f"{report.procedure.lower()}.svg").read_text(encoding="utf-8"),
        "marks": [(*places[site], label) for site, label in labels.items() if site in places],
        "legend": [
            f"{site}: {', '.join(all_)}" for site, all_ in numbers.items() if site not in places or len(all_) > _MOST
        ],
    }

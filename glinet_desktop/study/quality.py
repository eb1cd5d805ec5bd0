"""The procedure's measures: bowel preparation, its timed part, and landmark photos."""

from typing import NamedTuple

from glinet_desktop.study.records import TREATMENT, TREATMENT_STARTS, Mark, Photo
from glinet_desktop.study.study import Study
from glinet_desktop.study.vocabulary import Procedure, Timing, Values
from glinet_desktop.study.wording import clock

BOSTON = "Boston right", "Boston transverse", "Boston left"


class Duration(NamedTuple):
    seconds: float | None
    text: str
    """The time, or why there is none."""


def boston(values: Values) -> str:
    """Blank if no segment is scored. A total needs all three."""
    texts = [values.get(name, "not recorded") for name in BOSTON]
    segments = ", ".join(f"{name.split()[1]} {text}" for name, text in zip(BOSTON, texts, strict=True))
    if not all(text.isdecimal() for text in texts):
        return segments if any(name in values for name in BOSTON) else ""
    scores = list(map(int, texts))
    return f"{sum(scores)} of 9 ({segments}): {'adequate' if min(scores) >= 2 else 'inadequate'}"


def timed_marks(study: Study, timing: Timing) -> tuple[Mark | None, Mark | None]:
    marks = {mark.name: mark for mark in study.all(Mark)}
    return marks.get(timing.start), marks.get(timing.end)


def duration(study: Study, timing: Timing) -> Duration:
    """No time is better than a wrong one, so marks that do not fit give none."""
    start, end = timed_marks(study, timing)
    if not (start and end):
        return Duration(None, f"“{timing.end if start else timing.start}” is not marked")
    if start.at.source != end.at.source:
        return Duration(None, "the marks are in different recordings")
    if end.at.time <= start.at.time:
        return Duration(None, f"“{timing.end}” is not after “{timing.start}”")
    whole, treated = end.at.time - start.at.time, 0.0
    marks = sorted((m.at.time, m.name) for m in study.all(Mark) if m.name in TREATMENT and m.at.source == end.at.source)
    if timing.less_treatment:
        if [name for _, name in marks] != list(TREATMENT) * (len(marks) // 2):
            return Duration(None, "a treatment lacks its start or its end")
        for time, name in marks:
            treated += min(max(time, start.at.time), end.at.time) * (-1 if name == TREATMENT_STARTS else 1)
    less = f" ({clock(whole)} less {clock(treated)} of treatment)" if treated > 0 else ""
    return Duration(whole - treated, clock(whole - treated) + less)


def photo_slots(study: Study, procedure: Procedure | None) -> list[tuple[str, Photo | None]]:
    """Each expected landmark with its photo or its gap, then the other photos in order."""
    photos = sorted(study.all(Photo), key=lambda photo: study.order(photo.at))
    expected, taken = procedure.photos if procedure else (), {photo.landmark: photo for photo in photos}
    others = [(photo.landmark, photo) for photo in photos if photo.landmark not in expected]
    return [*((landmark, taken.get(landmark)) for landmark in expected), *others]

"""Grouping flagged frames into events, the unit of review."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from glinet.prediction import View
from glinet_desktop.analysis.results import FrameScore

GAP = 2.0
"""Seconds without a flag that end an event."""
SUSTAINED = 0.25
"""Seconds of unbroken flags that make an event more than a flicker: seven frames at 25 a second."""


@dataclass(frozen=True)
class Event:
    label: str
    first: int
    last: int
    best: int
    """The frame to show: the most suspicious, of those with a usable view if there are any."""
    start: float
    end: float
    suspicion: float
    minor: bool
    """Brief, or seen only in poor views. Such events rank lower, but are never dropped. Stills are never minor."""


def find_events(scores: Sequence[FrameScore], threshold: float, frame_seconds: float) -> list[Event]:
    """Group one source's frames, which are in order. A gap or a change of class starts a new event.

    A flicker of another class is an event of its own, and does not cut the longer one in two.
    """
    runs = _runs(score for score in scores if score.judgement.suspicion >= threshold)
    groups: list[list[list[FrameScore]]] = []
    current: dict[str, list[list[FrameScore]]] = {}
    for run in runs:
        label = run[0].judgement.lesion
        if label not in current or run[0].time - current[label][-1][-1].time >= GAP:
            groups.append([])
            current[label] = groups[-1]
        current[label].append(run)
        if _is_sustained(run, frame_seconds):
            current = {label: current[label]}
    return [_event(group, frame_seconds) for group in groups]


def _runs(flagged: Iterable[FrameScore]) -> list[list[FrameScore]]:
    """Stretches of consecutive frames with one label."""
    runs: list[list[FrameScore]] = []
    for score in flagged:
        before = runs[-1][-1] if runs else None
        if (
            before is None
            or score.number != before.number + 1
            or score.judgement.lesion != before.judgement.lesion
            or score.time - before.time >= GAP
        ):
            runs.append([])
        runs[-1].append(score)
    return runs


def _is_sustained(run: list[FrameScore], frame_seconds: float) -> bool:
    return run[-1].time - run[0].time + frame_seconds >= SUSTAINED


def _event(runs: list[list[FrameScore]], frame_seconds: float) -> Event:
    frames = [score for run in runs for score in run]
    clear = [
        run for run in runs if _is_sustained(run, frame_seconds) and any(s.judgement.view is View.USABLE for s in run)
    ]
    candidates = [score for run in clear for score in run] or frames
    best = max(candidates, key=lambda score: (score.judgement.view is View.USABLE, score.judgement.suspicion))
    return Event(
        label=best.judgement.lesion,
        first=frames[0].number,
        last=frames[-1].number,
        best=best.number,
        start=frames[0].time,
        end=frames[-1].time,
        suspicion=best.judgement.suspicion,
        minor=not clear and frame_seconds < SUSTAINED,
    )

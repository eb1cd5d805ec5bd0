"""Grouping flagged frames into events, the unit of review."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glinet.prediction import View
from glinet_desktop.analysis.scores import INTERVAL, Scores

GAP = 2.0
"""Seconds without a flag that end an event."""
SUSTAINED = 0.25
"""Seconds of unbroken flags that make an event more than a flicker: seven frames at 25 a second."""
_AS_GOOD = 0.03  # a score this near to an event's highest shows the lesion as well


@dataclass(frozen=True)
class Event:
    label: str
    first: int
    last: int
    best: int
    """The frame to show: the sharpest of the most suspicious, with a usable view if there is one."""
    start: float
    end: float
    suspicion: float
    minor: bool
    """Brief, or seen only in poor views. Such events rank lower, but are never dropped. Stills are never minor."""


def find_events(scores: Scores, flags: np.ndarray, frame_seconds: float) -> list[Event]:
    """Group those of one source's scores that `flags` marks. A gap or a change of class starts a new event."""
    if not len(places := np.flatnonzero(flags)):
        return []
    flagged = scores[places]
    number, time, usable = flagged.number, flagged.time, flagged.view == View.USABLE.value
    is_next = (np.diff(places) == 1) & (np.diff(time) < np.where(np.diff(number) == 1, GAP, INTERVAL))
    breaks = ~is_next | (flagged.lesion[1:] != flagged.lesion[:-1])
    starts = np.flatnonzero(np.append(True, breaks))  # of runs: unbroken flags with one label
    lengths = np.diff(starts, append=len(flagged))
    began, ended = time[starts], time[starts + lengths - 1]
    sustained = ended - began + frame_seconds >= SUSTAINED
    owner = np.repeat(_join_runs(flagged.lesion[starts], began, ended, sustained), lengths)
    clear = np.repeat(sustained & np.logical_or.reduceat(usable, starts), lengths)

    order = np.arange(len(flagged))
    merit = 4 * clear + 2 * usable + flagged.suspicion
    top = _highest(merit, owner)
    sharpness = np.where(merit >= top[owner] - _AS_GOOD, flagged.sharpness + merit * 1e-9, -1)
    best = _highest(np.where(sharpness == _highest(sharpness, owner)[owner], order, -1), owner)
    first, last = -_highest(-order, owner), _highest(order, owner)
    columns = (
        *(flagged.lesion[best], number[first], number[last], number[best], time[first], time[last]),
        *(flagged.suspicion[best], ~clear[best] & (frame_seconds < SUSTAINED)),
    )
    return list(map(Event, *(column.tolist() for column in columns)))


def _join_runs(*runs: NDArray[np.generic]) -> list[int]:
    """Each run's event. A flicker of another class is an event of its own, and does not cut the longer one in two."""
    owners, count = [], 0
    latest: dict[str, tuple[int, float]] = {}
    for label, began, ended, sustained in zip(*(column.tolist() for column in runs), strict=True):
        owner, until = latest.get(label, (0, -np.inf))
        if began - until >= GAP:
            owner, count = count, count + 1
        if sustained:
            latest.clear()
        latest[label] = owner, ended
        owners.append(owner)
    return owners


def _highest(values: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """For each event, among its frames."""
    highest = np.full(owner.max() + 1, values.min())
    np.maximum.at(highest, owner, values)
    return highest

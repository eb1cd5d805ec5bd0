"""Which frames playback shows, when the doctor asks for less than all."""

from collections.abc import Iterable

import numpy as np

from glinet.prediction import View
from glinet_desktop.study.agenda import Item
from glinet_desktop.study.records import StudySource

_LEAD = 0.5  # seconds shown before and after an event


def around(item: Item) -> range:
    """The item's frames, with a little before and after."""
    coverage = item.source.coverage
    lead = int(_LEAD / max(coverage.frame_seconds, 1e-3))
    return range(max(item.frames.start - lead, 0), min(item.frames.stop + lead, max(coverage.frame_count, 1)))


def route(
    source: StudySource, items: Iterable[Item], *, flagged_only: bool, skip_poor: bool, within: range | None
) -> list[range]:
    """The stretches to play, in order. No filter skips an event, or what has not been analysed, inside `within`."""
    scores = source.scores
    plays = np.ones(max(source.coverage.frame_count, scores.end), bool)
    places = scores.places(np.arange(len(plays)))
    if flagged_only:
        plays[places >= 0] = False
    elif skip_poor:
        plays[np.isin(places, np.flatnonzero(scores.view == View.POOR.value))] = False
    for item in items:
        if item.source is source:
            frames = around(item)
            plays[frames.start : frames.stop] = True
    if within is not None:
        plays[: within.start] = plays[within.stop :] = False
    edges = np.flatnonzero(np.diff(plays, prepend=False, append=False)).tolist()
    return list(map(range, edges[::2], edges[1::2]))

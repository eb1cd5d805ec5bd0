"""A study's frames as they may leave it: anonymised if need be, and with the lines to draw on them."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from glinet.errors import FileError
from glinet.prediction import View
from glinet.stills import Picture
from glinet_desktop.analysis.overlay import DRAWN_COLOUR, OUTLINE_COLOUR, outlines
from glinet_desktop.export.anonymise import SAMPLES, Anonymiser
from glinet_desktop.export.options import Options
from glinet_desktop.media.reader import Reader
from glinet_desktop.study.agenda import Item
from glinet_desktop.study.pictures import read_frame
from glinet_desktop.study.records import Moment, StudySource
from glinet_desktop.study.study import Study

Lines = list[tuple[str, np.ndarray]]
"""Each with its colour, as (x, y) on the picture."""
Memory = dict[Moment, tuple[Picture, int]]
"""Shrunk frames, each with its true width."""

_PREVIEW_SIDE = 600  # pixels: sharp at 200%
_NEAR_OUTSIDE = 0.5  # seconds: a frame this near to one from outside the body may show the room too


@dataclass(frozen=True, eq=False)
class Figure:
    at: Moment
    picture: Picture
    lines: Lines = field(default_factory=list)

    def shrunk(self, side: int) -> "Figure":
        if (scale := side / max(self.picture.shape)) >= 1:
            return self
        size = [max(round(length * scale), 1) for length in self.picture.shape[1::-1]]
        picture = cv2.resize(self.picture, size, interpolation=cv2.INTER_AREA)
        return replace(self, picture=picture, lines=[(colour, scale * line) for colour, line in self.lines])

    def marked(self) -> Picture:
        """With the lines drawn into it."""
        picture, width = self.picture.copy(), max(round(max(self.picture.shape) / 320), 1)
        for colour, line in self.lines:
            points = np.round((line - 0.5) * 16).astype(np.int32)
            cv2.polylines(picture, [points], False, tuple(bytes.fromhex(colour[1:])), width, cv2.LINE_AA, shift=4)
        return picture


class Figures:
    """A preview, which is laid out again and again, passes the same `memory` each time. Its figures are smaller."""

    def __init__(self, study: Study, options: Options, memory: Memory | None = None) -> None:
        self._study, self._options, self.reader = study, options, Reader()
        self._memory = memory
        self._anonymisers: dict[StudySource | None, Anonymiser] = {}
        self.problems: list[FileError] = []

    def at(self, at: Moment, item: Item | None = None) -> Figure | None:
        """None if the frame cannot be read, or must not be in an anonymous export."""
        source, redaction = self._study.source(at.source), self._options.redaction
        is_unseen = redaction and redaction.approved is not None and at not in redaction.approved
        if is_unseen or not self.may_show(source, at):
            return None
        try:
            if self._memory is None:
                return self.of(read_frame(self._study.path, source, at.frame, self.reader), at, item)
            if at not in self._memory:
                picture = read_frame(self._study.path, source, at.frame, self.reader)
                self._memory[at] = Figure(at, picture).shrunk(_PREVIEW_SIDE).picture, picture.shape[1]
        except FileError as error:
            self.problems.append(error)
            return None
        small, width = self._memory[at]
        figure = self.of(small, at, item)
        return replace(figure, lines=[(colour, small.shape[1] / width * line) for colour, line in figure.lines])

    def may_show(self, source: StudySource, at: Moment) -> bool:
        """Anonymously, only what the model has seen and judged to be inside the body."""
        if not (redaction := self._options.redaction):
            return True
        scores = source.scores
        near = scores[slice(*np.searchsorted(scores.time, (at.time - _NEAR_OUTSIDE, at.time + _NEAR_OUTSIDE)))]
        is_covered = scores.place(at.frame) is not None
        return is_covered and View.NOT_ENDOSCOPY.value not in near.view and at not in redaction.dropped

    def of(self, picture: Picture, at: Moment, item: Item | None, *, moving: bool = False) -> Figure:
        if redaction := self._options.redaction:
            picture = redaction(self._anonymiser(self._study.source(at.source))(picture))
        return Figure(at, picture, self._lines(at, item, moving=moving) if item and self._options.overlay else [])

    def close(self) -> None:
        self.reader.close()

    def _anonymiser(self, source: StudySource) -> Anonymiser:
        key = source if source.file.is_video else None
        if key not in self._anonymisers:
            samples = []
            with suppress(FileError), source.file.open() as opened:  # a copy can be cleaned without its recording
                samples = opened.samples(SAMPLES) if key else []
            self._anonymisers[key] = Anonymiser(samples)
        return self._anonymisers[key]

    def _lines(self, at: Moment, item: Item, *, moving: bool) -> Lines:
        """In a clip, an outline is held until the next scored frame, as in playback."""
        shapes = (shape for shape in item.finding.shapes if shape.at[:2] == at[:2]) if item.finding else ()
        lines: Lines = [(DRAWN_COLOUR, np.array(line)) for shape in shapes for line in shape.lines()]
        model = self._study.models.get(item.decision.model) if item.decision else self._study.model
        outlined = model and item.event and item.event.label in model.outlined and at.frame in item.frames
        scores = item.source.scores
        frame = int(scores.number[place]) if moving and (place := scores.place(at.frame)) is not None else at.frame
        if model and outlined and (attention := self._study.store.attention(model.sha256, at.source, frame)):
            lines += [(OUTLINE_COLOUR, np.concatenate([line, line[:1]])) for line in outlines(attention)]
        return lines

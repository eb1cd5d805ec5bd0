"""Marking landmarks in time, and capturing their photos."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from glinet_desktop.study import edits
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.records import TREATMENT, TREATMENT_ENDS, Mark, Moment, Photo
from glinet_desktop.study.vocabulary import Procedure
from glinet_desktop.study.wording import title
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.dialogs import Choice, offer
from glinet_desktop.ui.review import Review


class Marker(QObject):
    def __init__(self, review: Review, over: QWidget, actions: Actions) -> None:
        super().__init__(review)
        self._review, self._screen, self._over = review, review.screen, over
        actions["photo"].triggered.connect(lambda: self._offer(photo=True))
        actions["mark"].triggered.connect(lambda: self._offer(photo=False))

    def put(self, record: Mark | Photo) -> None:
        """In place of the one that it rules out."""
        if study := self._review.study:
            self._review.apply(Edit.of([study.records.get(record.id)], [record]))

    def set_procedure(self, name: str) -> None:
        if study := self._review.study:
            self._review.apply(edits.change(study.details, identity=replace(study.details.identity, procedure=name)))

    def _offer(self, *, photo: bool) -> None:
        """The likely choice is under the cursor, so Enter takes it. A still has no time, so it can only be a photo."""
        self._screen.player.pause()
        at, source, procedure = self._screen.moment, self._screen.source, self._review.procedure
        if not (at and source):
            return
        if not procedure:
            names = (procedure.name for procedure in self._review.vocabulary.procedures)
            offer(self._over, [(f"This is a {name.lower()}", partial(self._begin, name, photo)) for name in names])
        elif photo or source.is_still:
            self._offer_photos(procedure, at)
        else:
            self._offer_marks(procedure, at)

    def _begin(self, procedure: str, photo: bool) -> None:
        self.set_procedure(procedure)
        if self._review.procedure:
            self._offer(photo=photo)

    def _offer_photos(self, procedure: Procedure, at: Moment) -> None:
        assert self._review.study
        photos = self._review.study.all(Photo)
        taken = {photo.landmark for photo in photos}
        latest = next((photo.landmark for photo in reversed(photos) if photo.landmark in procedure.photos), None)
        onward = procedure.photos[procedure.photos.index(latest) :] if latest else ()
        gap = next((landmark for landmark in (*onward, *procedure.photos) if landmark not in taken), None)
        choices: list[Choice | None] = [
            (title(landmark) + "  (replace)" * (landmark in taken), partial(self._capture, Photo(at, landmark)))
            for landmark in (*procedure.photos, *procedure.optional_photos)
        ]
        choices += [None, ("Other photo", partial(self._capture, Photo(at))), *self._removals(photos, at)]
        offer(self._over, choices, title(gap) if gap else "Other photo")

    def _capture(self, photo: Photo) -> None:
        self.put(photo)
        if self._screen.source and self._screen.source.is_still:
            self._screen.step(1)

    def _offer_marks(self, procedure: Procedure, at: Moment) -> None:
        assert self._review.study
        marks, timing = self._review.study.all(Mark), procedure.timing
        made = [mark.name for mark in marks]
        names = timing.start, timing.end, *(TREATMENT if timing.less_treatment else ())
        choices: list[Choice | None] = [(name, partial(self.put, Mark(at, name))) for name in names]
        is_treating = made.count(TREATMENT[0]) > made.count(TREATMENT_ENDS)
        likely = TREATMENT_ENDS if is_treating else timing.end if timing.start in made else timing.start
        offer(self._over, [*choices, None, *self._removals(marks, at)], likely)

    def _removals(self, records: list[Mark] | list[Photo], at: Moment) -> Iterator[Choice]:
        for record in records:
            if record.at == at:
                name = record.name if isinstance(record, Mark) else record.landmark or "this photo"
                yield f"Remove “{name}”", partial(self._review.apply, Edit(before=(record,)))

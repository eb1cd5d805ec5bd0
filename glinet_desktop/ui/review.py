"""The open study: what there is to decide, which of it is on screen, and each change as it is saved."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from glinet.errors import FileError
from glinet_desktop.study.agenda import Item, agenda
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.records import Moment, Shape, StudySource
from glinet_desktop.study.routes import around
from glinet_desktop.study.study import RefusedError, Study
from glinet_desktop.study.vocabulary import PACKAGED, Procedure, read_vocabulary
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.copies import Copies
from glinet_desktop.ui.screen import Screen


class Review(QObject):
    opened = Signal()
    """Another study is open, or none."""
    study_changed = Signal()
    """That, or this one has other sources, or another window has changed it."""
    changed = Signal()
    """The records, the results or the agenda."""
    current_changed = Signal()
    viewed = Signal()
    """More frames may have been."""
    arrived = Signal()
    """The doctor has gone to an item."""
    problem = Signal(str)

    def __init__(self, parent: QObject, screen: Screen, reviewer: str) -> None:
        super().__init__(parent)
        self.screen, self.reviewer = screen, reviewer
        self.vocabulary = read_vocabulary(PACKAGED)
        self.items: list[Item] = []
        self.current: Item | None = None
        """The item whose frames are on screen. Keys act on it alone, so nothing is decided unseen."""
        self.selected: list[StudySource] = []
        """The pictures selected in the grid, if there are several. Keys act on these instead."""
        self.is_saved = True
        self._chosen: str | None = None
        self._stale = self._by_score = False
        self._outside_changes = 0
        self._copies = Copies(self)
        self._copies.problem.connect(self.problem)
        self._timer = QTimer(self, interval=500)
        self._timer.timeout.connect(self._catch_up)
        screen.changed.connect(self._find_current)
        screen.player.ended.connect(self._offer_first_event)
        screen.player.state_changed.connect(self._find_current)
        screen.analyser.recorded.connect(self._mark_stale)
        screen.analyser.state_changed.connect(self._on_analyser_state)

    @property
    def study(self) -> Study | None:
        return self.screen.study

    @property
    def procedure(self) -> Procedure | None:
        return self.vocabulary.procedure(self.study.details.identity.procedure) if self.study else None

    def shapes(self) -> list[Shape]:
        """Those drawn on the frame on screen."""
        at, finding = self.screen.moment, self.current and self.current.finding
        return [shape for shape in finding.shapes if shape.at[:2] == at[:2]] if at and finding else []

    def open(self, path: Path) -> None:
        if self.study and not self.save(self.study.save_progress):
            return
        try:
            study = Study(path, self.reviewer)
        except FileError as error:
            self.problem.emit(str(error))
            return
        if not study.sources:
            study.close()
            self.problem.emit(f"{path}: the study holds no pictures")
            return
        self._switch_to(study)
        if study.is_read_only:
            self.save(study.check_changeable)
        self.read_vocabulary()

    def close_study(self) -> None:
        """When this returns, the window has let go of the file."""
        self._switch_to(None)
        self._copies.finish()

    def close(self) -> None:
        self._copies.close()
        self._switch_to(None)

    def read_vocabulary(self) -> None:
        try:
            self.vocabulary = read_vocabulary()
        except FileError as error:
            self.problem.emit(str(error))
        self.changed.emit()
        self.current_changed.emit()

    def set_reviewer(self, name: str) -> None:
        self.reviewer = name
        if self.study:
            self.study.reviewer = name
        self.changed.emit()

    def sort_by_score(self, by_score: bool) -> None:
        self._by_score = by_score
        self.refresh()

    def sources_changed(self) -> None:
        study, screen = self.study, self.screen
        if not (study and study.sources):
            self._switch_to(None)
            return
        self.items = []
        source, screen.decoded = screen.source, None  # it may lie elsewhere now
        if source and source in study.sources:
            screen.show(source, screen.player.index)
        else:
            screen.show(study.sources[0])
        self.study_changed.emit()
        self.refresh()
        screen.analyser.start()

    def save(self, write: Callable[[], object]) -> bool:
        """Run a write to the study, and say so at once if it fails."""
        was_saved, is_done = self.is_saved, False
        try:
            write()
            self.is_saved = is_done = True
        except FileError as error:
            self.is_saved = was_saved and isinstance(error, RefusedError)
            self.problem.emit(str(error))
        if self.study and self.study.outside_changes != self._outside_changes:
            self._outside_changes = self.study.outside_changes
            self.sources_changed()
        if was_saved != self.is_saved:
            self.changed.emit()
        return is_done

    def apply(self, edit: Edit) -> bool:
        is_done = self.study is not None and (edit.before == edit.after or self.save(partial(self.study.apply, edit)))
        self.refresh()
        return is_done

    def undo(self) -> None:
        if self.study and self.study.done:
            self._revisit(self.study.undo)

    def redo(self) -> None:
        if self.study and self.study.undone:
            self._revisit(self.study.redo)

    def go_to(self, item: Item) -> None:
        self._chosen = item.key
        self.screen.show(item.source, item.frame)
        self._find_current()
        self.arrived.emit()

    def show_moment(self, at: Moment) -> None:
        if self.study:
            self.screen.show(self.study.source(at.source), at.frame)

    def go_by(self, step: int) -> None:
        """To the neighbour in the list; from between events, to the next or the last one in time."""
        place = self.screen.source.place if self.screen.source else 0, self.screen.player.index
        keys = [item.key for item in self.items if (item.source.place, item.frame) == place or item is self.current]
        if keys:
            key = self._chosen if self._chosen in keys else keys[0]
            neighbour = [item.key for item in self.items].index(key) + step
            candidates = [self.items[min(max(neighbour, 0), len(self.items) - 1)]]
        elif self._by_score:
            candidates = [item for item in self.items if item.is_undecided] or self.items
        else:
            ahead = [item for item in self.items[::step] if ((item.source.place, item.frame) > place) == (step > 0)]
            candidates = sorted(ahead or self.items[::step], key=lambda item: item.is_minor)
        if candidates:
            self.go_to(candidates[0])

    def refresh(self) -> None:
        self._stale = False
        self.items = agenda(self.study, by_score=self._by_score) if self.study else []
        self._find_current(announce=False)
        self.changed.emit()
        self.current_changed.emit()
        if self.study:
            self._copies.complete(self.study, self.screen.decoded)

    def _switch_to(self, study: Study | None) -> None:
        self._timer.stop()
        left, self.items, self.selected, self.current, self._chosen = self.study, [], [], None, None
        self._outside_changes = 0
        self.screen.set_study(study)
        if left:
            self.save(left.close)
        self.opened.emit()
        self.study_changed.emit()
        self.refresh()
        if study:
            self._timer.start()

    def _revisit(self, change: Callable[[], None]) -> None:
        """Undo or redo, and show the item whose decision or finding that changed."""
        self.refresh()
        before = {item.key: (item.decision, item.finding) for item in self.items}
        self.save(change)
        self.refresh()
        if changed := [i for i in self.items if before.get(i.key, (None, None)) != (i.decision, i.finding)]:
            self.go_to(changed[0])

    def _mark_stale(self) -> None:
        self._stale = True

    def _catch_up(self) -> None:
        if self.study and self.is_saved:
            self.save(self.study.save_progress)
        if self._stale:
            self.refresh()
        elif self.screen.player.is_playing:
            self.viewed.emit()

    def _on_analyser_state(self) -> None:
        if self.study and self.screen.analyser.state in (State.FINISHED, State.CANCELLED):
            self._catch_up()
            self._offer_first_event()

    def _offer_first_event(self) -> None:
        """Once the video has played out and the analysis is done, reviewing starts at the first event."""
        player = self.screen.player
        waiting = [item for item in self.items if item.is_undecided and item.source is self.screen.source]
        played_out = player.at_end and not player.is_playing and len(player.times) > 1
        if waiting and played_out and self._chosen is None and self.screen.analyser.state is State.FINISHED:
            self.go_to(waiting[0])

    def _find_current(self, *, announce: bool = True) -> None:
        screen, before, index = self.screen, self.current, self.screen.player.index
        own = [item for item in self.items if item.source is screen.source]
        here = [item for item in own if index in item.frames]
        if screen.player.loops or not here:  # the event that the doctor went to includes the lead of its loop
            here = [item for item in own if item.event and item.key == self._chosen and index in around(item)]
        chosen = [item for item in here if item.key == self._chosen]
        self.current = (chosen or here)[0] if here and (screen.player.has_arrived or screen.error) else None
        if announce and self.current is not before:
            self.current_changed.emit()

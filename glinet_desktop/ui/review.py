"""The doctor's work on the open study: what there is to decide, and each decision as it is made."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from glinet.errors import FileError
from glinet_desktop.analysis.results import FrameScore
from glinet_desktop.study import edits
from glinet_desktop.study.agenda import Item, agenda
from glinet_desktop.study.study import Study
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.copies import Copies
from glinet_desktop.ui.screen import Screen


class Review(QObject):
    study_changed = Signal()
    """Another study is open, or this one has other sources."""
    changed = Signal()
    """The records, the results or the agenda."""
    current_changed = Signal()
    problem = Signal(str)

    def __init__(self, parent: QObject, screen: Screen) -> None:
        super().__init__(parent)
        self.screen = screen
        self.items: list[Item] = []
        self.current: Item | None = None
        """The item whose frames are on screen. Keys act on it alone, so nothing is decided unseen."""
        self.is_saved = True
        self._chosen: tuple[object, ...] | None = None
        self._stale = False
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

    def open(self, path: Path) -> None:
        if self.study and not self.save(self.study.save_progress):
            return
        try:
            study = Study(path)
        except FileError as error:
            self.problem.emit(str(error))
            return
        if not study.sources:
            study.close()
            self.problem.emit(f"{path}: the study holds no pictures")
            return
        if self.study:
            self.save(self.study.close)
        self.items, self._chosen = [], None
        self.screen.set_study(study)
        self.study_changed.emit()
        self._refresh()
        self._timer.start()

    def sources_changed(self) -> None:
        self.study_changed.emit()
        self._refresh()
        self.screen.analyser.start()

    def close(self) -> None:
        self._timer.stop()
        self._copies.close()
        if study := self.study:
            self.screen.set_study(None)
            self.save(study.close)

    def save(self, write: Callable[[], object]) -> bool:
        """Run a write to the study, and say so at once if it fails."""
        was_saved = self.is_saved
        try:
            write()
            self.is_saved = True
        except FileError as error:
            self.is_saved = False
            self.problem.emit(str(error))
        if was_saved != self.is_saved:
            self.changed.emit()
        return self.is_saved

    def apply(self, edit: edits.Edit) -> bool:
        done = self.study is not None and self.save(partial(self.study.apply, edit))
        self._refresh()
        return done

    def undo(self) -> None:
        if self.study and self.study.done:
            self._revisit(self.study.done[-1], self.study.undo)

    def redo(self) -> None:
        if self.study and self.study.undone:
            self._revisit(self.study.undone[-1], self.study.redo)

    def go_to(self, item: Item) -> None:
        self._chosen = item.key
        self.screen.show(item.source, item.frame)
        self._find_current()

    def go_by(self, step: int) -> None:
        """To the neighbour in the list; from between events, to the next or the last one in time."""
        place = self.screen.source.id if self.screen.source else 0, self.screen.player.index
        keys = [item.key for item in self.items if (item.source.id, item.frame) == place or item is self.current]
        if keys:
            key = self._chosen if self._chosen in keys else keys[0]
            neighbour = [item.key for item in self.items].index(key) + step
            candidates = [self.items[min(max(neighbour, 0), len(self.items) - 1)]]
        else:
            ahead = [item for item in self.items[::step] if ((item.source.id, item.frame) > place) == (step > 0)]
            candidates = sorted(ahead or self.items[::step], key=lambda item: item.is_minor)
        if candidates:
            self.go_to(candidates[0])

    def confirm(self) -> None:
        item = self.current
        if item and item.event and not item.finding and (shown := self._frame_to_keep(item)):
            self._decide(item, edits.confirm(item.source.id, item.event, self._model_of(item), shown, item.decision))

    def dismiss(self) -> None:
        if (item := self.current) and item.event:
            self._decide(
                item, edits.dismiss(item.source.id, item.event, self._model_of(item), item.decision, item.finding)
            )

    def flag(self) -> None:
        self.screen.player.pause()
        source, decoded = self.screen.source, self.screen.decoded
        if not source or not decoded:
            return
        place = source, decoded.frame.index
        if not any(item.finding and (item.source, item.frame) == place for item in self.items):
            self.apply(edits.flag(source.id, decoded.frame.index, decoded.frame.time))
        for item in self.items:
            if item.finding and (item.source, item.frame) == place:
                self.go_to(item)

    def remove(self) -> None:
        if self.current and self.current.finding:
            self.apply(edits.remove(self.current.finding, self.current.decision))

    def _frame_to_keep(self, item: Item) -> FrameScore | None:
        """The flagged frame at which the doctor has stopped, else the event's best."""
        assert self.study
        assert item.event
        stopped = self.screen.is_flagged and not self.screen.player.is_playing
        shown = self.study.score(item.source, self.screen.player.index) if stopped else None
        return shown or self.study.score(item.source, item.event.best)

    def _model_of(self, item: Item) -> str:
        assert self.study
        assert self.study.model
        return item.decision.model if item.decision else self.study.model.sha256

    def _decide(self, item: Item, edit: edits.Edit) -> None:
        self._chosen = item.key
        if not self.apply(edit):
            return
        here = item.source.id, item.frames.start
        waiting = [other for other in self.items if other.is_undecided and other.is_minor == item.is_minor]
        later = [other for other in waiting if (other.source.id, other.frames.start) >= here]
        self.go_to((later or waiting or [other for other in self.items if other.key == item.key])[0])

    def _revisit(self, edit: edits.Edit, change: Callable[[], None]) -> None:
        """Undo or redo, and show what that changed."""
        self._refresh()
        before = set(self.items)
        self.save(change)
        self._refresh()
        if changed := [item for item in self.items if item not in before and edit.name != "details"]:
            self.go_to(changed[0])

    def _mark_stale(self) -> None:
        self._stale = True

    def _catch_up(self) -> None:
        if self.study and self.is_saved:
            self.save(self.study.save_progress)
        if self._stale:
            self._refresh()

    def _on_analyser_state(self) -> None:
        if self.screen.analyser.state in (State.FINISHED, State.CANCELLED):
            self._catch_up()
            self._offer_first_event()

    def _offer_first_event(self) -> None:
        """Once the video has played out and the analysis is done, reviewing starts at the first event."""
        player = self.screen.player
        waiting = [item for item in self.items if item.is_undecided and item.source is self.screen.source]
        played_out = player.at_end and not player.is_playing and len(player.times) > 1
        if waiting and played_out and self._chosen is None and self.screen.analyser.state is State.FINISHED:
            self.go_to(waiting[0])

    def _refresh(self) -> None:
        self._stale = False
        self.items = agenda(self.study) if self.study else []
        self._find_current(announce=False)
        self.changed.emit()
        self.current_changed.emit()
        if self.study:
            self._copies.complete(self.study, self.screen.decoded)

    def _find_current(self, *, announce: bool = True) -> None:
        screen, before = self.screen, self.current
        settled = screen.player.has_arrived or bool(screen.error)
        here = [item for item in self.items if item.source is screen.source and screen.player.index in item.frames]
        chosen = [item for item in here if item.key == self._chosen]
        self.current = (chosen or here)[0] if here and settled else None
        if announce and self.current is not before:
            self.current_changed.emit()

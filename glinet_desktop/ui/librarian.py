"""Whole studies: deleting and joining them, and moving files between them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from glinet.errors import GlinetError
from glinet_desktop.study.library import Library, Listing
from glinet_desktop.study.wording import counted
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.backlog import Backlog
from glinet_desktop.ui.dialogs import ask, offer
from glinet_desktop.ui.errands import Errands
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.worklist import Worklist

_NAMED, _OFFERED = 8, 20  # studies, at most, in a question and in a menu


class Librarian(QObject):
    taking = Signal(list)
    """The studies that are about to be deleted, joined or divided."""

    def __init__(
        self, library: Library, worklist: Worklist, review: Review, backlog: Backlog, errands: Errands, actions: Actions
    ) -> None:
        super().__init__(worklist)
        self._library, self._worklist, self._review = library, worklist, review
        self._backlog, self._errands = backlog, errands
        self._held: set[Path] = set()
        actions["delete"].triggered.connect(self._delete)
        actions["join_studies"].triggered.connect(self._join)
        actions["move"].triggered.connect(self._offer_studies)
        worklist.listed.connect(self._queue)

    @property
    def _window(self) -> QWidget:
        return self._worklist.window()

    def _queue(self) -> None:
        """The longest waiting first."""
        listings = sorted(self._worklist.listings, key=lambda listing: listing.summary.changed)
        self._backlog.set_queue(e.path for e in listings if e.summary.awaits_analysis and e.path not in self._held)

    def _delete(self) -> None:
        chosen = self._worklist.table.chosen
        paths = [listing.path for listing in chosen]
        question = (
            f"Delete, for good?\n\n{_named(chosen)}\n\nFindings, pictures, signatures and the audit trail go, "
            "with any files fetched from a PACS and any unfinished training on them. "
            "Your own recordings and pictures stay where they are."
        )
        delete = partial(self._change, "Deleting", paths, lambda: list(map(self._library.delete, paths)))
        ask(self._window, question, "Delete", delete)

    def _join(self) -> None:
        chosen = self._worklist.table.chosen
        paths = [listing.path for listing in chosen]
        join = partial(self._change, "Joining", paths, partial(self._library.join, paths))
        ask(self._window, f"Are these all one examination of one patient?\n\n{_named(chosen)}", "Join", join)

    def _offer_studies(self) -> None:
        review, study = self._review, self._review.study
        if not (study and review.screen.source):
            return
        keys = [source.id for source in review.selected or [review.screen.source]]

        def move(target: Path | None) -> None:
            work = partial(self._library.move, study.path, keys, target)
            self._change("Moving", [study.path, *filter(None, [target])], work, reopen=study.path)

        others = [
            e for e in self._worklist.listings if e.path != study.path and e.summary.state in ("new", "in review")
        ]
        others.sort(key=lambda listing: listing.summary.changed, reverse=True)
        first = f"Move {counted(len(keys), 'file')} to a new study", partial(move, None)
        offer(self._window, [first, None, *((f"To {_named([e])}", partial(move, e.path)) for e in others[:_OFFERED])])

    def _change(self, activity: str, paths: list[Path], work: Callable[[], object], reopen: Path | None = None) -> None:
        """The window and the background analysis let go of the studies first."""

        def done(outcome: object) -> None:
            self._held.difference_update(paths)
            self._worklist.refresh()
            if reopen and reopen.exists():
                self._review.open(reopen)
            if isinstance(outcome, GlinetError):
                self._errands.say(outcome)

        self.taking.emit(paths)
        self._held.update(paths)
        self._queue()
        if self._review.study and self._review.study.path in paths:
            self._review.close_study()
        self._errands.run(activity, work, done, done)


def _named(listings: list[Listing]) -> str:
    summaries = (listing.summary for listing in listings[:_NAMED])
    lines = [" · ".join(filter(None, [s.name[:60], s.patient_id, s.date, s.state])) for s in summaries]
    return "\n".join(lines + [f"and {len(listings) - _NAMED:,} more"] * (len(listings) > _NAMED))

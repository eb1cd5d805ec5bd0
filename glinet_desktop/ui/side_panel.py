"""The right-hand panel: events, the decisions on them, and this frame's scores."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from glinet_desktop.study.study import Study
from glinet_desktop.study.vocabulary import counted, nothing_suggested
from glinet_desktop.ui.actions import Actions, key_name
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.event_list import EventList
from glinet_desktop.ui.finding_editor import FindingEditor
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.score_panel import ScorePanel
from glinet_desktop.ui.thumbnails import Thumbnails
from glinet_desktop.ui.widgets import STRETCH, button, column, label, row


class SidePanel(QFrame):
    def __init__(self, review: Review, thumbnails: Thumbnails, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("side")
        self._review, self._actions = review, actions
        self.events = EventList(review, thumbnails)
        self.editor = FindingEditor(review, actions)
        self.scores = ScorePanel(review.screen)
        self.tally, self.empty = label(style="soft"), label(style="soft", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        confirm, dismiss, flag = buttons = [
            button(actions[name], style)
            for name, style in (("confirm", "primary"), ("dismiss", "framed"), ("flag", "framed"))
        ]
        for made in buttons:
            action = made.defaultAction()
            action.setIconText(f"{action.text()} ({key_name(action)})")
            made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        steps = button(actions["previous_event"]), button(actions["next_event"])
        top = row(label("Events", "heading"), self.tally, STRETCH, *steps, spacing=6)
        parts = top, self.events, self.empty, self.editor, self.scores, row(confirm, dismiss), flag
        self.setLayout(column(*parts, margins=(10, 8), spacing=8))
        self.setFixedWidth(320)

        actions["confirm"].triggered.connect(review.confirm)
        actions["dismiss"].triggered.connect(review.dismiss)
        actions["next_event"].triggered.connect(lambda: review.go_by(1))
        actions["previous_event"].triggered.connect(lambda: review.go_by(-1))
        actions["undo"].triggered.connect(review.undo)
        actions["redo"].triggered.connect(review.redo)
        for signal in (review.current_changed, review.screen.analyser.state_changed, review.screen.source_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, items, current = self._review.study, self._review.items, self._review.current
        event = current.event if current and self._review.screen.decoded else None
        enabled = {
            "confirm": event and current and not current.finding,
            "dismiss": event and current and (current.finding or not current.decision),
            "flag": study,
            "next_event": items,
            "previous_event": items,
            "undo": study and study.done,
            "redo": study and study.undone,
        }
        for name, condition in enabled.items():
            self._actions[name].setEnabled(bool(condition))
        waiting, findings = sum(item.is_undecided for item in items), sum(bool(item.finding) for item in items)
        self.tally.setText(f"{waiting:,} to review · {counted(findings, 'finding')}" if items else "")
        self.events.setVisible(bool(items))
        self.empty.setVisible(not items)
        if study and not items:
            self.empty.setText(self._why_empty(study))

    def _why_empty(self, study: Study) -> str:
        if self._review.screen.analyser.state in (State.IDLE, State.LOADING, State.DOWNLOADING, State.RUNNING):
            return "Suggestions will appear here as the analysis finds them."
        analysed = sum(len(source.scores) for source in study.sources)
        if not study.model or not analysed:
            return "Nothing has been analysed."
        frames = sum(source.coverage.frame_count for source in study.sources)
        unread = sum(source.coverage.message is not None for source in study.sources)
        return (
            f"{nothing_suggested(study.model)} in the {analysed:,} of {counted(frames, 'frame')} analysed"
            + (f"; {counted(unread, 'file')} could not be read in full" if unread else "")
            + ".\n\nThat is no evidence of a normal examination."
        )

"""Events, the decisions on them, and this frame's scores."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from glinet_desktop.study import edits
from glinet_desktop.study.records import Sensitivity
from glinet_desktop.study.study import Study
from glinet_desktop.study.wording import counted, not_looked_for, nothing_suggested
from glinet_desktop.ui.actions import Actions, with_key
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.event_list import EventList
from glinet_desktop.ui.finding_editor import FindingEditor
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.score_panel import ScorePanel
from glinet_desktop.ui.thumbnails import Thumbnails
from glinet_desktop.ui.widgets import button, column, label, row

_DECISIONS = {"confirm": "Confirm", "dismiss": "Not a lesion", "same": "Same", "relabel": "Label", "flag": "Flag"}


class EventPanel(QWidget):
    def __init__(self, review: Review, thumbnails: Thumbnails, actions: Actions) -> None:
        super().__init__()
        self._review, self._actions = review, actions
        self.events = EventList(review, thumbnails)
        self.editor = FindingEditor(review, actions)
        self.scores = ScorePanel(review.screen)
        self.tally, self.empty = label(style="soft", elide=True), label(style="soft", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.sensitivity = QSlider(Qt.Orientation.Horizontal)
        self.sensitivity.setPageStep(1)
        self.sensitivity.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.sensitivity.setRange(Sensitivity.LOWEST, Sensitivity.HIGHEST)
        self.sensitivity.setAccessibleName("Sensitivity")
        self.sensitivity.setToolTip("Further right, frames are flagged from a lower score. Your decisions stay.")
        self._threshold = label(style="caption")
        self._threshold.setMinimumWidth(100)
        self._gastroscopy = label(style="caption", wrap=True)
        actions["by_score"].setIconText("By score")
        top = row(self.tally, *(button(actions[n]) for n in ("by_score", "previous_event", "next_event")), spacing=0)
        top.setStretch(0, 1)
        slider = row(label("Sensitivity", "caption"), self.sensitivity, self._threshold, spacing=8)
        styles = {name: "primary" if name == "confirm" else "framed" for name in _DECISIONS}
        buttons = [button(actions[name], style, wide=True) for name, style in styles.items()]
        parts = top, slider, self._gastroscopy, self.events, self.empty, self.editor, self.scores
        self.setLayout(column(*parts, row(*buttons[:2]), row(*buttons[2:]), margins=(10, 6)))
        self.events.setMinimumHeight(70)

        self.sensitivity.valueChanged.connect(self._set_sensitivity)
        actions["more_sensitive"].triggered.connect(lambda: self.sensitivity.setValue(self.sensitivity.value() + 1))
        actions["less_sensitive"].triggered.connect(lambda: self.sensitivity.setValue(self.sensitivity.value() - 1))
        actions["by_score"].toggled.connect(review.sort_by_score)
        for signal in (review.changed, review.screen.analyser.state_changed):
            signal.connect(self._refresh)
        review.current_changed.connect(self._show_current)
        self._refresh()
        self._show_current()

    def _set_sensitivity(self, stop: int) -> None:
        if study := self._review.study:
            self._review.apply(edits.change(study.sensitivity, stop=stop))
            self._review.screen.analyser.reorder()
            self._review.screen.changed.emit()  # the frame on screen may be flagged now

    def _show_current(self) -> None:
        current, count = self._review.current, len(self._review.selected)
        self.scores.setVisible(not (current and current.finding))
        for name, text in _DECISIONS.items():
            several = f" {count}" if count and name in ("confirm", "dismiss") else ""
            self._actions[name].setIconText(with_key(self._actions[name], text + several))

    def _refresh(self) -> None:
        study, items, procedure = self._review.study, self._review.items, self._review.procedure
        if not study:
            return
        waiting = sum(item.is_undecided for item in items)
        self.tally.setText(f"{waiting:,} to review · {counted(len(study.findings), 'finding')}")
        with QSignalBlocker(self.sensitivity):
            self.sensitivity.setValue(study.sensitivity.stop)
        self.sensitivity.setEnabled(not study.is_frozen)
        default = "" if study.sensitivity.stop else " (default)"
        self._threshold.setText(f"from {study.threshold:.2f}{default}" if study.model else "")
        is_upper = study.model and procedure and procedure.name == "Gastroscopy"
        self._gastroscopy.setVisible(bool(is_upper))
        if is_upper and study.model and procedure:
            self._gastroscopy.setText(not_looked_for(study.model, procedure.terms))
        self.events.setVisible(bool(items))
        self.empty.setVisible(not items)
        if not items:
            self.empty.setText(self._why_empty(study))

    def _why_empty(self, study: Study) -> str:
        if self._review.screen.analyser.state in (State.IDLE, State.LOADING, State.DOWNLOADING, State.RUNNING):
            return "Suggestions will appear here as the analysis finds them."
        analysed = sum(source.scores.covered for source in study.sources)
        if not study.model or not analysed:
            return "Nothing has been analysed."
        frames = sum(source.coverage.frame_count for source in study.sources)
        unread = sum(source.coverage.message is not None for source in study.sources)
        return (
            f"{nothing_suggested(study.model)} in the {analysed:,} of {counted(frames, 'frame')} analysed"
            + (f"; {counted(unread, 'file')} could not be read in full" if unread else "")
            + ".\n\nThat is no evidence of a normal examination."
        )

"""The bottom line: how the analysis and other slow work stand, the device, the reviewer, and whether all is saved."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from glinet_desktop.study.wording import counted
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.backlog import Backlog
from glinet_desktop.ui.errands import Errands
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.widgets import STRETCH, button, label, menu_text, row


class StatusBar(QStatusBar):
    def __init__(self, review: Review, backlog: Backlog, errands: list[Errands], actions: Actions) -> None:
        super().__init__(sizeGripEnabled=False)
        self._review, self._backlog, self._analyser, self._actions = review, backlog, review.screen.analyser, actions
        self._errands = errands
        self.activity, self.task = label(style="soft"), label()
        self.device, self.saved, self.unsaved = label(style="soft"), label("Saved", "soft"), label("Not saved", "alarm")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(120)
        self._bar.setAccessibleName("Analysis")
        self._cancel, self._resume = button(actions["cancel"]), button(actions["resume"])
        self.stop_task = button(QAction("Stop", self))
        self.stop_task.hide()
        line, reviewer = QWidget(), button(actions["reviewer"], "plain")
        left = self.activity, self._bar, self._cancel, self._resume, self.task, self.stop_task
        line.setLayout(
            row(*left, STRETCH, self.device, reviewer, self.saved, self.unsaved, margins=(10, 0), spacing=12)
        )
        line.setFixedHeight(26)
        self.addPermanentWidget(line, 1)
        actions["cancel"].triggered.connect(self._analyser.cancel)
        actions["resume"].triggered.connect(self._analyser.start)
        for runner in errands:
            runner.busy.connect(self._show_task)
            self.stop_task.clicked.connect(runner.cancel)
        for signal in (self._analyser.state_changed, review.changed, backlog.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _show_task(self, text: str) -> None:
        is_busy = any(runner.waiting for runner in self._errands)
        self.task.setText((text or self.task.text()) if is_busy else "")
        self.stop_task.setVisible(is_busy)

    def _refresh(self) -> None:
        analyser, study, state = self._analyser, self._review.study, self._analyser.state
        percent = int(100 * (analyser.downloaded if state is State.DOWNLOADING else analyser.progress))
        statuses = {source.coverage.status for source in study.sources} if study else set()
        finished = "Analysis complete" if statuses == {"ok"} else "Analysis finished, but not all could be read"
        own = {
            State.IDLE: "",
            State.LOADING: "Loading the model…",
            State.DOWNLOADING: f"Downloading the model's backbone, once: {percent}%",
            State.UNAVAILABLE: "The model is not available",
            State.RUNNING: f"Analysing {percent}% · {analyser.frames_per_second:.0f} frames a second",
            State.CANCELLED: f"Analysis stopped at {percent}%" if study else "Analysis stopped",
            State.FINISHED: f"{percent}% analysed" if "waiting" in statuses else finished if study else "",
        }[state]
        count, is_working = len(self._backlog.waiting), self._backlog.is_working
        others = f"{count:,} {'study' if count == 1 else 'studies'} {'in the background' if is_working else 'waiting'}"
        faint = (left := analyser.fainter_candidates) and f"{counted(left, 'fainter candidate')} to check"
        self.activity.setText(" · ".join(filter(None, [own, faint or "", others if count else ""])))
        self._bar.setValue(percent)
        self._bar.setVisible(state in (State.DOWNLOADING, State.RUNNING))
        self._actions["resume"].setIconText("Try again" if state is State.UNAVAILABLE else "Resume")
        self._actions["cancel"].setIconText("Cancel")
        self._actions["reviewer"].setIconText(menu_text(self._review.reviewer)[:40])
        is_stopped = state in (State.CANCELLED, State.UNAVAILABLE)
        for control, is_offered in ((self._cancel, state is State.RUNNING or is_working), (self._resume, is_stopped)):
            control.defaultAction().setEnabled(is_offered)
            control.setVisible(is_offered)
        self.device.setText(f"{analyser.card.name} on {analyser.device_name}" if analyser.card else "")
        is_read_only = study is not None and study.is_read_only
        self.saved.setVisible(study is not None and self._review.is_saved and not is_read_only)
        self.unsaved.setText("Read-only" if is_read_only else "Not saved")
        self.unsaved.setVisible(is_read_only or not self._review.is_saved)

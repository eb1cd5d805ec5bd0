"""The bottom line: how the analysis stands, the device, and whether all is saved."""

from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.widgets import STRETCH, button, label, row


class StatusBar(QStatusBar):
    def __init__(self, review: Review, actions: Actions) -> None:
        super().__init__(sizeGripEnabled=False)
        self._review, self._analyser, self._actions = review, review.screen.analyser, actions
        self.activity, self.task = label(style="soft"), label()
        self.device, self.saved, self.unsaved = label(style="soft"), label("Saved", "soft"), label("Not saved", "alarm")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self._cancel, self._resume = button(actions["cancel"]), button(actions["resume"])
        line = QWidget()
        left = self.activity, self._bar, self._cancel, self._resume, self.task
        line.setLayout(row(*left, STRETCH, self.device, self.saved, self.unsaved, margins=(10, 0), spacing=14))
        line.setFixedHeight(26)
        self.addPermanentWidget(line, 1)
        actions["cancel"].triggered.connect(self._analyser.cancel)
        actions["resume"].triggered.connect(self._analyser.start)
        self._analyser.state_changed.connect(self._refresh)
        review.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        analyser, study = self._analyser, self._review.study
        state = analyser.state
        percent = int(100 * (analyser.downloaded if state is State.DOWNLOADING else analyser.progress))
        sources = study.sources if study else []
        whole = all(source.coverage.status == "ok" for source in sources)
        self.activity.setText(
            {
                State.IDLE: "",
                State.LOADING: "Loading the model…",
                State.DOWNLOADING: f"Downloading the model's backbone, once: {percent}%",
                State.UNAVAILABLE: "The model is not available",
                State.RUNNING: f"Analysing {percent}% · {analyser.frames_per_second:.0f} frames a second",
                State.CANCELLED: f"Analysis stopped at {percent}%",
                State.FINISHED: "Analysis complete" if whole else "Analysis finished, but not all could be read",
            }[state]
        )
        self._bar.setValue(percent)
        self._bar.setVisible(state in (State.DOWNLOADING, State.RUNNING))
        self._actions["resume"].setIconText("Try again" if state is State.UNAVAILABLE else "Resume")
        self._actions["cancel"].setIconText("Cancel")
        for control, states in ((self._cancel, [State.RUNNING]), (self._resume, [State.CANCELLED, State.UNAVAILABLE])):
            control.defaultAction().setEnabled(state in states)
            control.setVisible(state in states)
        self.device.setText(f"{analyser.card.name} on {analyser.device_name}" if analyser.card else "")
        self.saved.setVisible(study is not None and self._review.is_saved)
        self.unsaved.setVisible(not self._review.is_saved)

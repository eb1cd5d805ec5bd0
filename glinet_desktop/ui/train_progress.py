"""A run under way: its curves, the time left, and stopping or going on."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton

from glinet.training.messages import Progress, about
from glinet_desktop.ui.dialogs import ask
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.training_run import TrainingRun
from glinet_desktop.ui.widgets import STRETCH, column, label, row

_CURVES = ("Loss", "suggestion"), ("Accuracy on the training pictures", "accent")
_SMOOTHED = 15  # steps


class TrainProgress(QFrame):
    def __init__(self, run: TrainingRun) -> None:
        super().__init__()
        self._run = run
        self.steps: list[tuple[int, float, float]] = []
        """Each with its loss and accuracy."""
        self._curves: list[Any] = []
        self.title, self.state = label(style="title", elide=True), label(style="soft", wrap=True)
        self._bar, self._plots = QProgressBar(textVisible=False), column()
        self._bar.setAccessibleName("Training")
        self.stop, self.resume, discard = map(QPushButton, ("Stop", "Resume", "Discard…"))
        buttons = row(label("You can go on reviewing meanwhile.", "soft"), STRETCH, self.stop, self.resume, discard)
        layout = column(self.title, self.state, self._bar, self._plots, buttons, margins=(16, 12), spacing=10)
        layout.setStretchFactor(self._plots, 1)
        self._plots.addStretch()
        self.setLayout(layout)
        self.stop.clicked.connect(run.stop)
        self.resume.clicked.connect(run.resume)
        discard.clicked.connect(lambda: ask(self, "Discard this training, for good?", "Discard", run.discard))
        run.progressed.connect(self._show)
        run.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        run = self._run
        self.title.setText(f"Training {run.job.name}" if run.job else "")
        self.state.setText("Starting…" if run.mode else run.failure or "Stopped. It can go on from where it was.")
        self.stop.setVisible(bool(run.mode))
        self.resume.setVisible(not run.mode)
        if run.mode:
            self.steps = []

    def _show(self, step: Progress) -> None:
        self._bar.setRange(0, 1000)
        self._bar.setValue(1000 * step.done // max(step.total, step.done, 1))
        self.state.setText(f"{step.stage}…")
        if step.loss is None or step.accuracy is None:
            return
        if self.steps and step.done <= self.steps[-1][0]:  # another network, or another phase
            self.steps = []
        self.steps.append((step.done, step.loss, step.accuracy))
        self.state.setText(f"{step.stage}: step {step.done:,} of {step.total:,} · {about(step.seconds_left)} left")
        if self.isVisible():
            self._draw(step.total)

    def _draw(self, total: int) -> None:
        if not self._curves:
            self._add_plots()
        done, *measures = np.array(self.steps).T
        window = np.ones(_SMOOTHED)
        for curve, values in zip(self._curves, measures, strict=True):
            sums, counts = (np.convolve(part, window)[: len(done)] for part in (values, np.ones(len(done))))
            curve.setData(done, sums / counts)
            curve.getViewBox().setXRange(0, total)

    def _add_plots(self) -> None:
        import pyqtgraph  # it takes a moment, and most sessions never train

        self._plots.takeAt(0)
        for title, ink in _CURVES:
            plot = pyqtgraph.PlotWidget(background=colour("window"), title=title, enableMenu=False)
            plot.setAccessibleName(title)
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            self._curves.append(plot.plot(pen=pyqtgraph.mkPen(colour(ink), width=2), antialias=True))
            self._plots.addWidget(plot)

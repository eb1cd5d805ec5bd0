"""The Train page: the data on the left, the run or the selected model in the middle, the models on the right."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget

from glinet.training.messages import Progress
from glinet_desktop.study.data_folder import data_folder
from glinet_desktop.study.model_shelf import ModelShelf
from glinet_desktop.ui.analyser import Analyser
from glinet_desktop.ui.errands import Errands
from glinet_desktop.ui.model_list import ModelPanel
from glinet_desktop.ui.settings import Settings
from glinet_desktop.ui.train_progress import TrainProgress
from glinet_desktop.ui.train_result import TrainResult
from glinet_desktop.ui.train_setup import TrainSetup
from glinet_desktop.ui.training_run import TrainingRun, comparison_of
from glinet_desktop.ui.widgets import row


class TrainPage(QFrame):
    def __init__(
        self, analyser: Analyser, reviewed: Callable[[], list[Path]], errands: Errands, settings: Settings, tab: QAction
    ) -> None:
        super().__init__()
        self._errands, self._tab = errands, tab
        shelf, self.run = ModelShelf(data_folder()), TrainingRun(self)
        self.setup = TrainSetup(self.run, shelf, reviewed, analyser.device)
        self.progress, self.result = TrainProgress(self.run), TrainResult()
        self.models, self._middle = ModelPanel(shelf, analyser, errands, settings), QStackedWidget()
        for part in (self.result, self.progress):
            self._middle.addWidget(part)
        for side, style, width in ((self.setup, "sources", 370), (self.models, "side", 280)):
            side.setObjectName(style)
            side.setFixedWidth(width)
        self.setLayout(row(self.setup, self._middle, self.models, spacing=0))
        self.models.chosen.connect(self._show_model)
        self.run.changed.connect(self._show_run)
        self.run.progressed.connect(self._show_share)
        self.run.finished.connect(self._on_finished)
        self._show_run()

    def showEvent(self, event: QShowEvent) -> None:
        self.models.refresh()
        self.setup.studies.setFocus()
        if self.setup.studies.isChecked():  # more may have been decided
            self.setup.check()

    def _show_model(self) -> None:
        self.result.show_model(self.models.cards[self.models.path], comparison_of(self.models.path))

    def _show_run(self) -> None:
        self._middle.setCurrentWidget(self.progress if self.run.is_begun else self.result)
        self._tab.setIconText("Train")

    def _show_share(self, step: Progress) -> None:
        if step.loss is not None:
            self._tab.setIconText(f"Train {100 * step.done // step.total}%")

    def _on_finished(self, model: Path) -> None:
        self.models.refresh(model)
        self._errands.say("The training has ended. The new model is under Train; it is not used until you choose it.")

"""What to train on, and under which name. Any change of the data is checked at once."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QListWidget, QPushButton, QTreeWidget, QTreeWidgetItem

from glinet.errors import printable
from glinet.training.messages import Plan, Progress
from glinet_desktop.study.model_shelf import ModelShelf
from glinet_desktop.study.wording import counted
from glinet_desktop.training_job import TrainingJob, archive_path
from glinet_desktop.ui.dialogs import ask, ask_path, show_text
from glinet_desktop.ui.train_advanced import AdvancedDialog
from glinet_desktop.ui.training_run import TrainingRun
from glinet_desktop.ui.widgets import STRETCH, column, label, row

_NORMAL = 4  # the column
_ADVICE = "Add a labels.csv, a folder with a folder for each class, or a ZIP file of either; or use your own decisions."


class TrainSetup(QFrame):
    def __init__(
        self, run: TrainingRun, shelf: ModelShelf, reviewed: Callable[[], list[Path]], device: str | None
    ) -> None:
        super().__init__()
        self._run, self._shelf, self._reviewed = run, shelf, reviewed
        self._job = TrainingJob((), shelf.new_path(), device=device)
        self._plan: Plan | None = None
        self._paths: list[Path] = []
        self.studies, self.sources, self.classes = QCheckBox("My reviewed studies"), QListWidget(), QTreeWidget()
        self.name = QLineEdit(placeholderText="The new model's name", maxLength=60)
        self.summary = label(_ADVICE, "soft", wrap=True)
        texts = "Add folder…", "Add file…", "Remove", "Advanced…", "Left out", "Train"
        folder, file, remove, advanced, self.left_out, self.go = map(QPushButton, texts)
        self.go.setDefault(True)
        for control, name in ((self.sources, "Data"), (self.classes, "Classes"), (self.name, "Name")):
            control.setAccessibleName(name)
        self.sources.setFixedHeight(64)
        self.classes.setHeaderLabels(["Class", "Train", "Val", "Test", "Normal"])
        self.classes.setRootIsDecorated(False)
        for place, width in enumerate((132, 54, 46, 50, 40)):
            self.classes.setColumnWidth(place, width)
        data = label("Data", "heading"), self.studies, self.sources, row(folder, file, remove)
        plan = self.classes, self.summary, self.name, row(advanced, self.left_out, STRETCH, self.go)
        self.setLayout(column(*data, *plan, margins=(12, 10), spacing=8))

        folder.clicked.connect(lambda: ask_path(self, "Add a folder of pictures", self.add, folder=True))
        file.clicked.connect(lambda: ask_path(self, "Add a table, a ZIP file or a study", self.add, folder=False))
        remove.clicked.connect(self._remove)
        advanced.clicked.connect(self._ask_advanced)
        self.left_out.clicked.connect(lambda: show_text(self, "Left out of the training", "\n".join(run.problems)))
        self.go.clicked.connect(lambda: run.train(replace(self._job, name=self.name.text().strip())))
        self.studies.toggled.connect(self.check)
        self.classes.itemChanged.connect(self._take_roles)
        self.name.textChanged.connect(self._refresh)
        run.changed.connect(self._refresh)
        run.planned.connect(self._show_plan)
        run.progressed.connect(self._show_progress)
        run.finished.connect(self._start_anew)
        self._refresh()

    def add(self, path: Path) -> None:
        if path not in self._paths:
            self._paths.append(path)
            self.sources.addItem(printable(path.name))
            self.check()

    def check(self) -> None:
        """Count the pictures and time a few steps, in the background."""
        if self._run.is_begun:
            return
        data = *self._paths, *(self._reviewed() if self.studies.isChecked() else ())
        self._job, self._plan = replace(self._job, data=data, normal=(), lesions=()), None
        self.classes.clear()
        recipe = self._job.read_recipe()
        self._run.discard()
        self.summary.setText("No study has been reviewed yet." if self.studies.isChecked() else _ADVICE)
        if data or (recipe.archive and archive_path(recipe).exists()):
            self._start_planning()
        elif recipe.archive:
            ask(self, recipe.terms, "Accept and download", self._start_planning)

    def _start_planning(self) -> None:
        self.summary.setText("Checking the data…")
        self._run.plan(self._job)

    def _remove(self) -> None:
        if self._paths:
            self.sources.takeItem(place := self.sources.currentRow() % len(self._paths))
            del self._paths[place]
            self.check()

    def _ask_advanced(self) -> None:
        def take() -> None:
            self._job = dialog.job
            self.check()

        dialog = AdvancedDialog(self, self._job, self._shelf)
        dialog.accepted.connect(take)

    def _take_roles(self) -> None:
        items = filter(None, map(self.classes.topLevelItem, range(self.classes.topLevelItemCount())))
        roles = {item.text(0): item.checkState(_NORMAL) is Qt.CheckState.Checked for item in items}
        normal = tuple(name for name, is_normal in roles.items() if is_normal)
        self._job = replace(self._job, normal=normal, lesions=tuple(name for name in roles if name not in normal))
        if self._plan and self._plan.refusal:
            self._start_planning()

    def _show_progress(self, step: Progress) -> None:
        if self._run.mode == "plan":
            self.summary.setText(f"{step.stage}… {100 * step.done // max(step.total, step.done, 1)}%")

    def _show_plan(self, plan: Plan) -> None:
        self._plan = plan
        self.classes.clear()
        for name, counts in plan.counts.items():
            item = QTreeWidgetItem([name, *(f"{count:,}" for count in counts), ""])
            item.setCheckState(_NORMAL, Qt.CheckState.Checked if name in plan.normal else Qt.CheckState.Unchecked)
            self.classes.addTopLevelItem(item)
        self.summary.setText(" ".join(plan.remarks()))

    def _start_anew(self) -> None:
        self._job, self._plan, self._paths = TrainingJob((), self._shelf.new_path(), device=self._job.device), None, []
        self.sources.clear()
        self.name.clear()
        self.studies.setChecked(False)
        self.check()

    def _refresh(self) -> None:
        run = self._run
        self.setEnabled(not run.is_begun)
        is_planned = self._plan and not self._plan.refusal and run.job and not (run.mode or run.failure)
        self.go.setEnabled(bool(is_planned and self.name.text().strip()))
        self.left_out.setText(f"{counted(len(run.problems), 'problem')}…")
        self.left_out.setVisible(bool(run.problems))
        if run.failure and not run.is_begun:
            self.summary.setText(run.failure)

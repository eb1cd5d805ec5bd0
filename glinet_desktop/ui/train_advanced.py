"""The training's choices that have good defaults."""

from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QFormLayout, QSpinBox, QWidget

from glinet.architecture import Depth
from glinet.modelfile import ModelCard
from glinet_desktop.study.model_shelf import ModelShelf
from glinet_desktop.training_job import TrainingJob
from glinet_desktop.ui.dialogs import Dialog
from glinet_desktop.ui.widgets import label

_RECIPES = {
    None: "Fine-tune a model",
    "kvasir": "The paper's Kvasir model, 8 classes",
    "hyperkvasir": "The paper's HyperKvasir model, 23 classes",
}
_DEPTHS: dict[Depth | None, str] = {
    None: "As the recipe says",
    "modules": "The GLI-Net modules: quickest",
    "adapters": "The backbone's adapters too",
    "everything": "Everything: for a GPU",
}
_NOTE = "The paper's models start from ImageNet. Without data of yours, their archives are downloaded once you agree."


class AdvancedDialog(Dialog):
    def __init__(self, parent: QWidget, job: TrainingJob, shelf: ModelShelf) -> None:
        super().__init__(parent, "Advanced", "OK")
        self.job = job
        bases = {path: card.name for path, card in shelf.cards().items() if isinstance(card, ModelCard)}
        self._choices = list(_RECIPES), list(bases), list(_DEPTHS)
        self.recipe, self.base, self.reach, self.epochs = QComboBox(), QComboBox(), QComboBox(), QSpinBox()
        form = QFormLayout(verticalSpacing=8)
        for caption, box, texts, chosen in (
            ("Recipe", self.recipe, _RECIPES.values(), self._choices[0].index(job.recipe)),
            ("Start from", self.base, bases.values(), list(bases).index(job.base) if job.base in bases else 0),
            ("Train", self.reach, _DEPTHS.values(), self._choices[2].index(job.depth)),
        ):
            box.addItems(list(texts))
            box.setCurrentIndex(chosen)
            form.addRow(caption, box)
        self.epochs.setRange(0, 1000)
        self.epochs.setSpecialValueText(_DEPTHS[None])
        self.epochs.setValue(job.epochs or 0)
        self.epochs.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        form.addRow("Epochs", self.epochs)
        self.base.setEnabled(not job.recipe)
        self.recipe.currentIndexChanged.connect(lambda place: self.base.setEnabled(not place))
        self.show_with(form, label(_NOTE, "soft", wrap=True), width=480)

    def accept(self) -> None:
        recipes, bases, depths = self._choices
        recipe, depth = recipes[self.recipe.currentIndex()], depths[self.reach.currentIndex()]
        base = None if recipe else bases[self.base.currentIndex()]
        self.job = replace(self.job, recipe=recipe, base=base, depth=depth, epochs=self.epochs.value() or None)
        super().accept()

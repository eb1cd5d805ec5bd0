"""Running a trained model on pictures."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from glinet.cutout import Cutout, cut
from glinet.devices import choose_device, device_name, driver_complaint, halves, mixed_precision, upload
from glinet.field import Field
from glinet.hub import OnDownload
from glinet.loading import load_network, load_screener
from glinet.modelfile import SHIPPED_MODEL, ModelCard, read_card
from glinet.network.glinet import Glinet
from glinet.prediction import Attention, Judgement, Prediction
from glinet.stills import Picture
from glinet.view import Look, judge_view


class Outputs(NamedTuple):
    classes: Tensor  # (B, classes) logits, not yet calibrated
    attention: Tensor  # (B, H, W) logits
    embeddings: Tensor  # (B, size)
    strangeness: Tensor  # (B,); above 1 is unfamiliar


class Predictor:
    """One network. The model's full one carries its screening network along."""

    def __init__(self, card: ModelCard, network: Glinet, reload: Callable[[], Glinet] | None = None) -> None:
        """`reload` gives the network anew, on the CPU, should its GPU fail."""
        self.card, self._reload = card, reload
        self.screener: Predictor | None = None
        self.batch_size = 1
        self.notice = ""
        """Why the model runs on the CPU although there is a GPU."""
        self._use(network)

    @classmethod
    def load(
        cls, path: Path | None = None, device: str | None = None, on_download: OnDownload | None = None
    ) -> "Predictor":
        """Load a model file, by default the packaged one."""
        path = path or SHIPPED_MODEL
        card, chosen = read_card(path), choose_device(device)

        def load() -> Glinet:
            return load_network(path, card, on_download).for_inference()

        predictor = cls(card, load(), load)
        predictor.screener = cls(card.of_screener(), load_screener(path, card).for_inference())
        predictor.screener.batch_size = 16
        if chosen.type != "cpu":
            predictor._move_to(chosen)
        elif device in (None, "auto") and (complaint := driver_complaint()):
            predictor.notice = _fallback_notice(complaint)
        return predictor

    def cut(self, picture: Picture, field: Field | None = None) -> Cutout:
        return cut(picture, self.card.architecture.size, field)

    def predict(self, cutouts: Sequence[Cutout]) -> list[Prediction]:
        outputs = self.run([cutout.square for cutout in cutouts])
        scores = (outputs.classes / self.card.temperature).softmax(dim=1).tolist()
        strange = (outputs.strangeness > 1).tolist()
        return [
            Prediction(self._judgement(scores[i], cutout.look, is_strange=strange[i]), _attention(logits, cutout.field))
            for i, (logits, cutout) in enumerate(zip(outputs.attention, cutouts, strict=True))
        ]

    def run(self, squares: Sequence[Picture]) -> Outputs:
        """The outputs are on the CPU. A GPU that is short of memory gets smaller batches; one that fails is left."""
        parts: list[Outputs] = []
        while squares:
            batch = squares[: self.batch_size]
            try:
                if self.device.type == "cpu" and (middle := len(batch) // 2) and not len(batch) % 2:
                    parts += list(halves().map(self._forward, (batch[:middle], batch[middle:])))
                else:
                    parts.append(self._forward(batch))
                squares = squares[len(batch) :]
            except RuntimeError as error:
                if isinstance(error, torch.OutOfMemoryError) and len(batch) > 1:
                    self.batch_size = len(batch) // 2
                else:
                    self._leave_gpu(error)
        return Outputs(*map(torch.cat, zip(*parts, strict=True)))

    def _use(self, network: Glinet) -> None:
        self.network, self.device = network.eval(), network.backbone.mean.device
        self.device_name = device_name(self.device)
        self.batch_size = 4 if self.device.type == "cpu" else 32

    def _move_to(self, device: torch.device) -> None:
        self.device, size = device, self.card.architecture.size
        try:
            self._use(self.network.to(device))
            self._forward([np.zeros((size, size, 3), np.uint8)])
        except RuntimeError as error:
            self._leave_gpu(error)

    def _leave_gpu(self, error: RuntimeError) -> None:
        if self.device.type == "cpu" or not self._reload:
            raise error
        self._use(self._reload())
        self.notice = _fallback_notice(str(error))

    @torch.no_grad()
    def _forward(self, squares: Sequence[Picture]) -> Outputs:
        resize = partial(cv2.resize, dsize=(self.card.architecture.size,) * 2, interpolation=cv2.INTER_AREA)
        with mixed_precision(self.device, training=False):
            maps = self.network.backbone(upload(np.stack(list(map(resize, squares))), self.device))
        classes, attention = self.network.head([feature.float() for feature in maps])
        if attention is None:
            attention = torch.full((len(squares), 1, 1), -torch.inf)
        embeddings = self.network.familiarity.embed(maps)
        outputs = Outputs(
            *(part.cpu() for part in (classes, attention, embeddings, self.network.familiarity(embeddings)))
        )
        if self.device.type != "cpu" and not outputs.classes.isfinite().all():
            raise RuntimeError("its 16-bit numbers overflow")
        return outputs

    def _judgement(self, scores: list[float], look: Look, *, is_strange: bool) -> Judgement:
        by_class = {name: round(score, 5) for name, score in zip(self.card.classes, scores, strict=True)}
        suspicion = round(min(sum(by_class[name] for name in self.card.lesions), 1), 5)
        lesion, view = max(self.card.lesions, key=by_class.__getitem__), judge_view(look, is_strange=is_strange)
        return Judgement(by_class, lesion, suspicion, view, look.detail, look.colour)


def _fallback_notice(cause: str) -> str:
    first_line = cause.strip().partition("\n")[0][:200].rstrip(".")
    return f"The graphics card cannot be used ({first_line}), so the model runs on the CPU."


def _attention(logits: Tensor, field: Field) -> Attention:
    height, width = logits.shape
    row, column = divmod(int(logits.argmax()), width)
    values = (255 * logits.sigmoid()).round().to(torch.uint8).numpy()
    return Attention(values, field, field.pixel((column + 0.5) / width, (row + 0.5) / height))

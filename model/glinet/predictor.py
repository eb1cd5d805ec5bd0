"""Running a trained model on pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from glinet.devices import choose_device, device_name, mixed_precision
from glinet.errors import FileError
from glinet.field import Field, find_field
from glinet.hub import OnDownload, fetch_backbone
from glinet.modelfile import SHIPPED_MODEL, ModelCard, read_card
from glinet.network.adapters import merge_adapters
from glinet.network.glinet import Glinet
from glinet.prediction import Attention, Judgement, Prediction
from glinet.stills import Picture
from glinet.view import Look, judge_view, measure


class Cutout(NamedTuple):
    """A picture's field, as the network takes it."""

    square: Picture
    field: Field


class Outputs(NamedTuple):
    classes: Tensor  # (B, classes) logits, not yet calibrated
    attention: Tensor  # (B, H, W) logits
    embeddings: Tensor  # (B, size)


class Predictor:
    def __init__(self, card: ModelCard, network: Glinet) -> None:
        self.card, self.network = card, network.eval()
        self.device = network.backbone.mean.device
        self.device_name = device_name(self.device)
        self.batch_size = 4 if self.device.type == "cpu" else 32

    @classmethod
    def load(
        cls, path: Path | None = None, device: str | None = None, on_download: OnDownload | None = None
    ) -> "Predictor":
        """Load a model file, by default the packaged one."""
        path = path or SHIPPED_MODEL
        card, chosen = read_card(path), choose_device(device)
        network = load_network(path, card, on_download)
        merge_adapters(network)
        return cls(card, network.to(chosen))

    def cut(self, picture: Picture, field: Field | None = None) -> Cutout:
        field = field or find_field(picture)
        return Cutout(field.cut(picture, self.card.architecture.size), field)

    def predict(self, cutouts: Sequence[Cutout]) -> list[Prediction]:
        outputs = self.run([cutout.square for cutout in cutouts])
        scores = (outputs.classes / self.card.temperature).softmax(dim=1).tolist()
        strange = (self.network.familiarity(outputs.embeddings) > 1).tolist()
        return [
            Prediction(self._judgement(scores[i], measure(square), is_strange=strange[i]), _attention(logits, field))
            for i, (logits, (square, field)) in enumerate(zip(outputs.attention.cpu(), cutouts, strict=True))
        ]

    @torch.no_grad()
    def run(self, squares: Sequence[Picture]) -> Outputs:
        with mixed_precision(self.device):
            maps = self.network.backbone(torch.from_numpy(np.stack(squares)).to(self.device))
        classes, attention = self.network.head([feature.float() for feature in maps])
        if attention is None:
            attention = torch.full((len(squares), 1, 1), -torch.inf)
        return Outputs(classes, attention, self.network.familiarity.embed(maps))

    def _judgement(self, scores: list[float], look: Look, *, is_strange: bool) -> Judgement:
        by_class = {name: round(score, 5) for name, score in zip(self.card.classes, scores, strict=True)}
        suspicion = round(min(sum(by_class[name] for name in self.card.lesions), 1), 5)
        lesion, view = max(self.card.lesions, key=by_class.__getitem__), judge_view(look, is_strange=is_strange)
        return Judgement(by_class, lesion, suspicion, view, look.detail, look.colour)


def load_network(path: Path, card: ModelCard, on_download: OnDownload | None = None) -> Glinet:
    """A missing weight is an error, never left random."""
    backbone = fetch_backbone(card.architecture.backbone, card.backbone_sha256, on_download)
    network, tensors = Glinet(card.architecture, len(card.classes), backbone), load_file(path)
    if {name: t.shape for name, t in tensors.items()} != {n: t.shape for n, t in network.own_state().items()}:
        raise FileError(path, "is damaged: its weights do not fit its network")
    network.load_state_dict(tensors, strict=False)
    return network


def _attention(logits: Tensor, field: Field) -> Attention:
    height, width = logits.shape
    row, column = divmod(int(logits.argmax()), width)
    values = (255 * logits.sigmoid()).round().to(torch.uint8).numpy()
    return Attention(values, field, field.pixel((column + 0.5) / width, (row + 0.5) / height))

"""Model files: safetensors with one JSON document of metadata. Never pickle."""

import dataclasses
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from glinet.architecture import Architecture
from glinet.errors import FileError
from glinet.files import replacing, sha256

SHIPPED_MODEL = Path(__file__).parent / "weights" / "glinet-swin-t.safetensors"
FORMAT_VERSION = 1
SCREENER = "screener."
"""Starts the names of the screening network's tensors."""


@dataclass(frozen=True)
class Screener:
    """A small GLI-Net, distilled from the model, that picks the video frames worth the model's time."""

    architecture: Architecture
    threshold: float
    """Frames of at least this suspicion are candidates."""


@dataclass(frozen=True)
class ModelCard:
    """All that is known of a model without loading it. It holds no paths, patients or pictures."""

    name: str
    classes: tuple[str, ...]
    normal: tuple[str, ...]
    """The classes that are no lesion."""
    outlined: tuple[str, ...]
    """The classes trained with masks or boxes: only for them is the map an outline."""
    architecture: Architecture
    backbone_sha256: str
    temperature: float = 1.0
    """Divides the class logits, so that scores mean what they say."""
    threshold: float = 0.5
    """Frames of at least this suspicion are flagged."""
    screener: Screener | None = None
    """Every model file has one."""
    datasets: tuple[str, ...] = ()
    figures: Mapping[str, float] = dataclasses.field(default_factory=dict)
    """Measured on the validation split."""
    sha256: str = ""
    """Of the file that the card was read from."""
    is_local: bool = True
    """Whether that file is another than the packaged one."""

    def __post_init__(self) -> None:
        if not re.fullmatch("[0-9a-f]*", self.backbone_sha256):  # it names a file
            raise ValueError("the backbone's checksum is no checksum")

    @property
    def lesions(self) -> tuple[str, ...]:
        return tuple(name for name in self.classes if name not in self.normal)

    @property
    def signature(self) -> str:
        """How reports and the audit trail name it."""
        return f"{self.name} ({self.sha256[:12]}{', locally trained' * self.is_local})"

    def of_screener(self) -> "ModelCard":
        """The screening network, as a model of its own."""
        assert self.screener
        return dataclasses.replace(self, **vars(self.screener), temperature=1.0, screener=None)

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "ModelCard":
        fields = json.loads(text, object_hook=frozen)
        screener = fields.get("screener") and Screener(**fields["screener"])
        return cls(**fields | {"screener": screener})


def frozen(table: dict[str, Any]) -> dict[str, Any]:
    """Turn a JSON or TOML table's lists and its architecture into what frozen dataclasses hold."""
    table = {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}
    return table | ({"architecture": Architecture(**frozen(table["architecture"]))} if "architecture" in table else {})


def read_card(path: Path) -> ModelCard:
    try:
        checksum = sha256(path)
        with safe_open(path, framework="np") as file:
            metadata, tensors = file.metadata(), {name: file.get_tensor(name) for name in file.offset_keys()}
        if int(metadata["glinet_format"]) > FORMAT_VERSION:
            raise FileError(path, "was made by a newer version of GLI-Net")
        if metadata["checksum"] != _checksum(metadata["card"], tensors):
            raise FileError(path, "is damaged: its content does not match its checksum")
        if not (card := ModelCard.from_json(metadata["card"])).screener:
            raise FileError(path, "is damaged: it has no screening network")
        is_local = not SHIPPED_MODEL.exists() or checksum != sha256(SHIPPED_MODEL)
        return dataclasses.replace(card, sha256=checksum, is_local=is_local)
    except OSError as error:
        raise FileError(path, error) from error
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise FileError(path, "is damaged, or no GLI-Net model file") from error


def write_model(path: Path, card: ModelCard, tensors: dict[str, np.ndarray]) -> None:
    text = card.to_json()
    metadata = {"glinet_format": str(FORMAT_VERSION), "card": text, "checksum": _checksum(text, tensors)}
    with replacing(path) as scratch:
        scratch.write_bytes(save(tensors, metadata))


def _checksum(card: str, tensors: Mapping[str, np.ndarray]) -> str:
    """safetensors checks its own structure, but not the numbers in it."""
    digest = hashlib.sha256(card.encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].tobytes())
    return digest.hexdigest()

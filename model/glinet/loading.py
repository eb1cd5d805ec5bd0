"""From a model file to its two networks."""

from pathlib import Path

from safetensors.torch import load_file

from glinet.errors import FileError
from glinet.hub import OnDownload, fetch_backbone
from glinet.modelfile import SCREENER, ModelCard
from glinet.network.glinet import Glinet


def load_network(path: Path, card: ModelCard, on_download: OnDownload | None = None) -> Glinet:
    is_own = card.architecture.own_backbone
    backbone = None if is_own else fetch_backbone(card.architecture.backbone, card.backbone_sha256, on_download)
    return _filled(Glinet(card.architecture, len(card.classes), backbone), path, "")


def load_screener(path: Path, card: ModelCard) -> Glinet:
    return _filled(Glinet(card.of_screener().architecture, len(card.classes), None), path, SCREENER)


def _filled(network: Glinet, path: Path, prefix: str) -> Glinet:
    """A missing weight is an error, never left random."""
    named = load_file(path).items()
    tensors = {name.removeprefix(prefix): t for name, t in named if name.startswith(SCREENER) == bool(prefix)}
    if {name: t.shape for name, t in tensors.items()} != {n: t.shape for n, t in network.own_state().items()}:
        raise FileError(path, "is damaged: its weights do not fit its network")
    network.load_state_dict(tensors, strict=False)
    return network

"""The backbone's ImageNet weights: downloaded once or carried over in a pack, then read from the Hugging Face cache."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError
from tqdm import tqdm

from glinet.errors import GlinetError
from glinet.files import sha256
from glinet.modelfile import SHIPPED_MODEL, read_card

OnDownload = Callable[[int, int], None]
"""Called with the bytes so far and in all. It may raise to cancel."""

_FILE = "model.safetensors"


def check_name(name: str) -> None:
    """A model file must not send timm to some other path or address."""
    import timm  # it brings torch, which unpacking does not need

    if name not in timm.list_pretrained():
        raise GlinetError(f"timm has no pretrained model named '{name}'.")


def carried_backbone(checksum: str) -> Path:
    """Where a pack's backbone goes."""
    return Path(constants.HF_ASSETS_CACHE, "glinet", f"{checksum}.safetensors")


def find_backbone(name: str, checksum: str | None) -> Path | None:
    """A sound copy on this computer. Without a checksum, the packaged model's copy will do if it has that name."""
    check_name(name)
    if isinstance(cached := try_to_load_from_cache(f"timm/{name}", _FILE), str) and checksum in (
        None,
        sha256(Path(cached)),
    ):
        return Path(cached)
    if not checksum and (card := read_card(SHIPPED_MODEL)).architecture.backbone == name:
        checksum = card.backbone_sha256
    return path if checksum and (path := carried_backbone(checksum)).is_file() and sha256(path) == checksum else None


def fetch_backbone(name: str, checksum: str | None = None, on_download: OnDownload | None = None) -> Path:
    """Return the path of timm's weights for `name`. Only a missing or damaged copy uses the network."""

    class Reporting(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if on_download:
                on_download(int(self.n), int(self.total or 0))

    if path := find_backbone(name, checksum):
        return path
    repository = f"timm/{name}"
    is_damaged = isinstance(try_to_load_from_cache(repository, _FILE), str)
    try:
        path = Path(hf_hub_download(repository, _FILE, force_download=is_damaged, tqdm_class=Reporting))
    except GlinetError:
        raise
    except Exception as error:  # the hub's HTTP client has its own family of errors
        cause = "the server refused" if isinstance(error, HfHubHTTPError) else "no connection, or no room to save it"
        raise GlinetError(
            f"The model's backbone ({repository}) could not be downloaded from huggingface.co: {cause}. "
            "Without internet, import a pack that 'glinet pack' has made on another computer."
        ) from error
    if checksum not in (None, sha256(path)):
        raise GlinetError(f"The downloaded backbone ({repository}) is not the one that the model was trained on.")
    return path

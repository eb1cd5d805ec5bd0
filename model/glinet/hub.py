"""The backbone's ImageNet weights: downloaded once, then read from the Hugging Face cache."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import timm
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError
from tqdm import tqdm

from glinet.errors import GlinetError
from glinet.files import sha256

OnDownload = Callable[[int, int], None]
"""Called with the bytes so far and in all. It may raise to cancel."""

_FILE = "model.safetensors"


def fetch_backbone(name: str, checksum: str | None = None, on_download: OnDownload | None = None) -> Path:
    """Return the path of timm's weights for `name`. Only a missing or damaged copy uses the network."""

    class Reporting(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if on_download:
                on_download(int(self.n), int(self.total or 0))

    if name not in timm.list_pretrained():  # a model file must not send timm to some other path or address
        raise GlinetError(f"timm has no pretrained model named '{name}'.")
    repository = f"timm/{name}"
    cached = try_to_load_from_cache(repository, _FILE)
    if isinstance(cached, str) and checksum in (None, sha256(Path(cached))):
        return Path(cached)
    try:
        path = Path(hf_hub_download(repository, _FILE, force_download=isinstance(cached, str), tqdm_class=Reporting))
    except GlinetError:
        raise
    except Exception as error:  # the hub's HTTP client has its own family of errors
        cause = "the server refused" if isinstance(error, HfHubHTTPError) else "no connection, or no room to save it"
        raise GlinetError(
            f"The model's backbone ({repository}) could not be downloaded from huggingface.co: {cause}."
        ) from error
    if checksum not in (None, sha256(path)):
        raise GlinetError(f"The downloaded backbone ({repository}) is not the one that the model was trained on.")
    return path

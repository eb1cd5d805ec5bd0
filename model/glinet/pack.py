"""A model together with its backbone, as one ZIP file to carry to a computer without internet."""

import shutil
import zipfile
import zlib
from pathlib import Path

from glinet.errors import FileError
from glinet.files import replacing, sha256
from glinet.hub import OnDownload, carried_backbone, fetch_backbone
from glinet.modelfile import read_card

_MODEL, _BACKBONE = "model.safetensors", "backbone.safetensors"
_MOST_BYTES = 8 * 10**9


def write_pack(model: Path, out: Path, on_download: OnDownload | None = None) -> None:
    card, parts = read_card(model), {_MODEL: model}
    if not card.architecture.own_backbone:
        parts[_BACKBONE] = fetch_backbone(card.architecture.backbone, card.backbone_sha256, on_download)
    with replacing(out) as scratch, zipfile.ZipFile(scratch, "w", strict_timestamps=False) as pack:
        for name, path in parts.items():
            pack.write(path, name)


def is_pack(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(4) == b"PK\x03\x04"
    except OSError as error:
        raise FileError(path, error) from error


def unpack(path: Path, folder: Path) -> Path:
    """Install the backbone, if it is the model's own. Returns the model's file, which is put into `folder`."""
    try:
        with zipfile.ZipFile(path) as pack:
            if sum(entry.file_size for entry in pack.infolist()) > _MOST_BYTES:
                raise FileError(path, f"is past the limit of {_MOST_BYTES // 10**9} GB")
            model = Path(pack.extract(_MODEL, folder))
            try:
                card = read_card(model)
            except FileError as error:
                raise FileError(path, f"its model {error.cause}") from error
            if not card.architecture.own_backbone:
                with replacing(carried_backbone(card.backbone_sha256)) as scratch:
                    with pack.open(_BACKBONE) as packed, scratch.open("wb") as copy:
                        shutil.copyfileobj(packed, copy)
                    if sha256(scratch) != card.backbone_sha256:
                        raise FileError(path, "holds another backbone than the one that its model was trained on")
    except OSError as error:
        raise FileError(path, error) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError) as error:
        raise FileError(path, "is damaged, or was not made by 'glinet pack'") from error
    return model

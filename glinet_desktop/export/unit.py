"""The unit's own settings: its letterhead and its PACS. The window and the command line share them."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from PIL import Image

from glinet.files import replacing
from glinet.stills import Picture, read_still
from glinet_desktop.study.data_folder import data_folder, read_toml

Port = Annotated[int, Meta(ge=1, le=65535)]
Title = Annotated[str, Meta(pattern=r"^[ -\[\]-~]{0,16}$")]
_LOGO_SIDE = 800


class PacsSettings(Struct, frozen=True, forbid_unknown_fields=True):
    host: str = ""
    port: Port = 104
    title: Title = ""
    """The archive's AE title."""
    own_title: Title = "GLINET"
    retrieve_by: Literal["C-GET", "C-MOVE"] = "C-GET"
    own_port: Port = 11112
    """Listened on during a C-MOVE only."""
    tls: bool = False
    authority: str = ""
    """The file of certificates to trust; by default the system's."""
    certificate: str = ""
    key: str = ""


class Unit(Struct, frozen=True, forbid_unknown_fields=True):
    name: str = ""
    paper: Literal["A4", "Letter"] = "A4"
    pacs: PacsSettings = PacsSettings()


def read_unit() -> Unit:
    path = data_folder() / "unit.toml"
    return read_toml(path, Unit) if path.exists() else Unit()


def write_unit(unit: Unit) -> None:
    with replacing(data_folder() / "unit.toml") as scratch:
        scratch.write_bytes(msgspec.toml.encode(unit))


def read_logo() -> Picture | None:
    path = data_folder() / "logo.png"
    return read_still(path) if path.exists() else None


def write_logo(chosen: Path | None) -> None:
    """Keep a copy of this picture, on white, as the logo."""
    path = data_folder() / "logo.png"
    if chosen is None:
        path.unlink(missing_ok=True)
        return
    logo = Image.fromarray(np.ascontiguousarray(read_still(chosen, background="white")))
    logo.thumbnail((_LOGO_SIDE, _LOGO_SIDE))
    with replacing(path) as scratch:
        logo.save(scratch)

"""The commands that look after an installation: `doctor`, `pack`, `unpack` and `menu-entry`."""

import platform
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from glinet.errors import printable
from glinet_desktop import APP_NAME, __version__
from glinet_desktop.command_options import Device, Model, check_outputs
from glinet_desktop.terminal import Terminal


def doctor(model: Model = None, device: Device = None) -> None:
    """Check this installation, and name the remedy for each fault."""
    from glinet_desktop.checkup import check_all

    typer.echo(
        f"{APP_NAME} {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    )
    remedies = []
    for name, finding, remedy in check_all(model, device):
        typer.echo(f"{'FAULT' if remedy else 'ok':6}{name:13}{finding}" + (f"\n{'':19}{remedy}" if remedy else ""))
        remedies.append(remedy)
    raise typer.Exit(int(any(remedies)))


def pack(file: Annotated[Path, Argument(dir_okay=False, help="The pack to write.")], model: Model = None) -> None:
    """Pack the model with its backbone, to carry to a computer without internet."""
    from glinet.modelfile import SHIPPED_MODEL
    from glinet.pack import write_pack

    check_outputs([model or SHIPPED_MODEL], [file])
    with Terminal() as terminal:
        write_pack(model or SHIPPED_MODEL, file, terminal.downloading)
        terminal.result(f"Wrote {printable(file)}")


def unpack(file: Annotated[Path, Argument(help="What `glinet pack` wrote.", readable=False)]) -> None:
    """Install a pack's model and backbone."""
    from glinet.modelfile import read_card
    from glinet_desktop.study.data_folder import data_folder
    from glinet_desktop.study.model_shelf import ModelShelf

    model = ModelShelf(data_folder()).take_copy(file)
    typer.echo(f"{read_card(model).signature} is installed as {printable(model)}")


def menu_entry(remove: Annotated[bool, Option("--remove", help="Take it out again.")] = False) -> None:
    """Add the app to the system's menu of applications."""
    from glinet_desktop.ui.menu_entry import add_entry, remove_entry

    typer.echo(f"Removed {printable(remove_entry())}" if remove else f"Wrote {printable(add_entry())}")

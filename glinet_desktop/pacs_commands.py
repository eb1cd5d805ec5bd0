"""`glinet pacs`: the PACS that is set up in the window, or in unit.toml."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from glinet.errors import printable
from glinet_desktop.terminal import Terminal

if TYPE_CHECKING:
    from glinet_desktop.export.pacs import Pacs, Transfer

pacs = Typer(help="Test, search, retrieve from and send to the unit's PACS.")


@pacs.command()
def echo() -> None:
    """Test the connection."""
    with Terminal() as terminal:
        _pacs().echo()
        terminal.result("The PACS answers.")


@pacs.command()
def search(
    name: Annotated[str, Option(help="How the name begins: family name, given name.")] = "",
    patient_id: Annotated[str, Option("--id", help="The whole ID.")] = "",
    date: Annotated[datetime | None, Option(formats=["%Y-%m-%d", "%Y%m%d"])] = None,
) -> None:
    """List studies, with tabs between UID, name, ID, birth date, date and procedure."""
    with Terminal() as terminal:
        for who, _ in _pacs().search(name, patient_id, date.date() if date else None):
            cells = who.study_uid, who.name, who.patient_id, who.birth_date, who.date, who.procedure
            terminal.result("\t".join(" ".join(cell.split()) for cell in cells))


@pacs.command()
def retrieve(uid: Annotated[str, Argument(help="A study's UID, as `search` gives it.")]) -> None:
    """Fetch a study into the worklist, and print its file."""
    from glinet_desktop.export.archive import retrieve_study
    from glinet_desktop.study.data_folder import data_folder
    from glinet_desktop.study.library import Library

    with Terminal() as terminal:
        studies, transfer = retrieve_study(uid, Library(data_folder()), terminal.progress)
        _tell(transfer, terminal)
        for study in studies:
            terminal.result(printable(study))


@pacs.command()
def send(
    study: Annotated[Path, Argument(help="A study file.", readable=False)],
    draft: Annotated[bool, Option("--draft", help="Send it although it is not signed.")] = False,
) -> None:
    """Send a study's report, Structured Report and key frames."""
    from glinet_desktop.export.archive import send_report
    from glinet_desktop.export.options import Options

    with Terminal() as terminal:
        _tell(send_report(study, Options(on_progress=terminal.progress), even_a_draft=draft), terminal)


def _pacs() -> "Pacs":
    from glinet_desktop.export.pacs import Pacs
    from glinet_desktop.export.unit import read_unit

    return Pacs(read_unit().pacs)


def _tell(transfer: "Transfer", terminal: Terminal) -> None:
    terminal.problems(transfer.lines[: len(transfer.failed)])
    terminal.notes(transfer.lines[len(transfer.failed) :])

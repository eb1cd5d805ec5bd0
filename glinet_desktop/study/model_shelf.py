"""The models that were trained here or imported, one file each in the data folder."""

import shutil
import tempfile
import uuid
from pathlib import Path

from glinet.errors import FileError
from glinet.files import replacing
from glinet.modelfile import SHIPPED_MODEL, ModelCard, read_card
from glinet_desktop.study.training_runs import run_for


class ModelShelf:
    def __init__(self, home: Path) -> None:
        self.home, self._folder = home, home / "models"

    def cards(self) -> dict[Path, ModelCard | FileError]:
        """The packaged one, then the others as they came."""
        own = sorted(self._folder.glob("[!.]*.safetensors"), key=lambda path: path.stat().st_mtime)
        return {path: _card_or_why_not(path) for path in (SHIPPED_MODEL, *own)}

    def new_path(self) -> Path:
        return self._folder / f"{uuid.uuid4().hex[:16]}.safetensors"

    def take_copy(self, path: Path) -> Path:
        """Of a model file or a pack. One that is here already is not taken twice."""
        from glinet.pack import is_pack, unpack  # the hub's client is slow to import

        if is_pack(path):
            with tempfile.TemporaryDirectory() as folder:
                return self.take_copy(unpack(path, Path(folder)))
        card = read_card(path)
        if not (own := next((known for known, other in self.cards().items() if other == card), None)):
            _copy(path, own := self.new_path())
        return own

    def give_copy(self, path: Path, to: Path) -> None:
        read_card(path)
        _copy(path, to)

    def delete(self, path: Path) -> None:
        """Studies keep the scores that it gave."""
        try:
            path.unlink()
        except OSError as error:
            raise FileError(path, error) from error
        shutil.rmtree(run_for(self.home, path), ignore_errors=True)


def _copy(path: Path, to: Path) -> None:
    with replacing(to) as scratch:
        shutil.copyfile(path, scratch)


def _card_or_why_not(path: Path) -> ModelCard | FileError:
    try:
        return read_card(path)
    except FileError as error:
        return error

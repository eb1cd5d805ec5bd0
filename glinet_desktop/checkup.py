"""What `glinet doctor` checks. Each check says what it found, or raises a fault with its remedy. None downloads."""

import ctypes
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from glinet.errors import FileError, GlinetError, printable

_REINSTALL = "Install GLI-Net Desktop again."
_DECODERS = "h264", "hevc", "mpeg1video", "mpeg2video", "mpeg4", "mjpeg", "dvvideo", "wmv2"
_LEAST_ROOM = 10**9
_QT_LIBRARIES = Path(__file__).with_name("qt_libraries.txt")  # each with its Debian package; `scripts/setup` reads it
_START_QT = "from PySide6 import QtWidgets as w, __version__; print(__version__, 'on', w.QApplication().platformName())"


class Check(NamedTuple):
    name: str
    finding: str
    remedy: str = ""
    """Only a fault has one."""


class _FaultError(Exception):
    """Its arguments are the finding and the remedy."""


def check_all(model: Path | None, device: str | None) -> Iterator[Check]:
    checks: dict[str, Callable[[], str]] = {
        "Data folder": _data_folder,
        "Qt": _qt,
        "Codecs": _codecs,
        "Device": partial(_device, device),
        "Model": partial(_model, model, device),
    }
    for name, check in checks.items():
        try:
            yield Check(name, check())
        except _FaultError as fault:
            yield Check(name, *fault.args)
        except (ImportError, OSError) as error:
            yield Check(name, f"a library cannot be loaded ({error})", _REINSTALL)


def has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def _data_folder() -> str:
    from glinet.files import check_room
    from glinet_desktop.study.data_folder import data_folder

    try:
        check_room(data_folder(), _LEAST_ROOM)
    except FileError as error:
        raise _FaultError(str(error), "Mend that, or set GLINET_HOME to another folder.") from error
    return f"{printable(data_folder())}, {shutil.disk_usage(data_folder()).free / 1e9:.0f} GB free"


def _qt() -> str:
    """In a process of its own, because Qt aborts when it cannot start."""
    needed = dict(map(str.split, _QT_LIBRARIES.read_text("ascii").splitlines())) if sys.platform == "linux" else {}
    if missing := [library for library in needed if not _loads(library)]:
        remedy = f"Install them. On Debian or Ubuntu: sudo apt-get install {' '.join(map(needed.__getitem__, missing))}"
        raise _FaultError(f"these system libraries are missing: {', '.join(missing)}", remedy)
    environment = os.environ | ({} if has_screen() else {"QT_QPA_PLATFORM": "offscreen"})
    trial = subprocess.run([sys.executable, "-Pc", _START_QT], env=environment, capture_output=True, errors="replace")
    if trial.returncode:
        cause = next((line for line in trial.stderr.splitlines() if "qt." in line or "Error" in line), "it aborted")
        raise _FaultError(f"it cannot start ({cause})", f"Check DISPLAY and QT_QPA_PLATFORM, or else: {_REINSTALL}")
    return trial.stdout.strip() + ("" if has_screen() else "; there is no screen here, so only the commands work")


def _loads(library: str) -> bool:
    try:
        return bool(ctypes.CDLL(library))
    except OSError:
        return False


def _codecs() -> str:
    import av
    from pydicom import uid
    from pydicom.pixels import get_decoder

    missing = [name for name in (*_DECODERS, "libx264") if name not in av.codecs_available]
    syntaxes = uid.JPEGBaseline8Bit, uid.JPEGLSLossless, uid.JPEG2000, uid.HTJ2K, uid.RLELossless
    missing += [syntax.name for syntax in syntaxes if not get_decoder(syntax).is_available]
    if missing:
        raise _FaultError(f"missing: {', '.join(missing)}", f"{_REINSTALL} PyAV must be the build from PyPI.")
    return f"FFmpeg {av.ffmpeg_version_info} has all video formats, and pydicom all still ones"


def _device(name: str | None) -> str:
    import torch

    from glinet.devices import choose_device, device_name, driver_complaint

    try:
        device = choose_device(name)
    except GlinetError as error:
        raise _FaultError(str(error), "Name one of those, or leave --device out.") from error
    if device.type == "cpu" and not name and (complaint := driver_complaint()):
        raise _FaultError(complaint, "Update NVIDIA's driver. Until then the CPU is used.")
    if device.type == "cpu" and not name and shutil.which("nvidia-smi") and not torch.version.cuda:
        raise _FaultError("there is an NVIDIA driver, but this PyTorch is for CPUs only", "Install the CUDA variant.")
    return f"{device_name(device)}, with PyTorch {torch.__version__}"


def _model(path: Path | None, device: str | None) -> str:
    import numpy as np

    from glinet.hub import find_backbone
    from glinet.modelfile import SHIPPED_MODEL, read_card
    from glinet.predictor import Predictor

    try:
        card = read_card(path or SHIPPED_MODEL)
        if not (card.architecture.own_backbone or find_backbone(card.architecture.backbone, card.backbone_sha256)):
            remedy = (
                "Run 'glinet demo' with internet, or 'glinet unpack FILE' on what 'glinet pack FILE' made elsewhere."
            )
            raise _FaultError(f"the backbone of {card.signature} is not on this computer", remedy)
        predictor = Predictor.load(path, device)
        predictor.predict([predictor.cut(np.zeros((64, 64, 3), np.uint8))])
    except GlinetError as error:
        raise _FaultError(
            str(error), "Choose another model or device. If it is the packaged one: " + _REINSTALL
        ) from error
    if predictor.notice:
        raise _FaultError(predictor.notice, "Update the graphics driver, and close other programs that use the card.")
    return f"{card.signature} runs"

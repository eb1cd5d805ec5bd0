"""The app's entry, with its icon, in the system's menu of applications. It starts without a console."""

import io
import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from platformdirs import user_data_path
from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader

from glinet.errors import FileError
from glinet.files import replacing
from glinet_desktop import APP_NAME
from glinet_desktop.study.data_folder import data_folder
from glinet_desktop.ui import resources_rc  # noqa: F401 (registers the assets)

ENTRY_NAME = "glinet-desktop"
_ARGUMENTS = "-P", "-m", "glinet_desktop", "open"
_MAKE_LINK = (  # it takes the paths from the environment, where they need no quoting
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); $link.TargetPath = $env:PROGRAM; "
    "$link.Arguments = $env:ARGUMENTS; $link.IconLocation = $env:ICON; $link.Save()"
)


def entry_path() -> Path:
    if sys.platform == "win32":
        return Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs", f"{APP_NAME}.lnk")
    if sys.platform == "darwin":
        return Path.home() / "Applications" / f"{APP_NAME}.app"
    return user_data_path() / "applications" / f"{ENTRY_NAME}.desktop"


def add_entry() -> Path:
    path = entry_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        {".lnk": _write_link, ".app": _write_bundle, ".desktop": _write_desktop_file}[path.suffix](path)
    except (OSError, subprocess.CalledProcessError) as error:
        raise FileError(path, f"cannot be written ({error})") from error
    return path


def remove_entry() -> Path:
    path = entry_path()
    try:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, error) from error
    return path


def _write_desktop_file(path: Path) -> None:
    program = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("%", "%%")
    fields = {
        "Type": "Application",
        "Name": APP_NAME,
        "Comment": "Review endoscopy video and stills",
        "Exec": f'"{program}" {" ".join(_ARGUMENTS)} %F',
        "Icon": str(_write_icon(data_folder() / "icon.png")),
        "Terminal": "false",
        "Categories": "Science;MedicalSoftware;",
    }
    lines = [f"{key}={value}".replace("\\", "\\\\") for key, value in fields.items()]
    path.write_text("\n".join(["[Desktop Entry]", *lines, ""]), "utf-8")


def _write_bundle(path: Path) -> None:
    contents = path / "Contents"
    _write_icon(contents / "Resources" / "icon.icns")
    (contents / "MacOS").mkdir(exist_ok=True)
    starter = contents / "MacOS" / ENTRY_NAME
    starter.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, *_ARGUMENTS])}\n", "utf-8")
    starter.chmod(0o755)
    facts = {"Name": APP_NAME, "Executable": ENTRY_NAME, "IconFile": "icon", "PackageType": "APPL"}
    (contents / "Info.plist").write_bytes(plistlib.dumps({f"CFBundle{key}": value for key, value in facts.items()}))


def _write_link(path: Path) -> None:
    program, icon = Path(sys.executable).with_name("pythonw.exe"), _write_icon(data_folder() / "icon.ico")
    values = {"LINK": str(path), "PROGRAM": str(program), "ARGUMENTS": " ".join(_ARGUMENTS), "ICON": str(icon)}
    command = ["powershell", "-NoProfile", "-NonInteractive", "-Command", _MAKE_LINK]
    subprocess.run(command, env=os.environ | values, check=True, capture_output=True)


def _write_icon(path: Path) -> Path:
    """In the format of the suffix."""
    reader, buffer = QImageReader(":/assets/icons/app.svg"), QBuffer()
    reader.setScaledSize(QSize(512, 512))
    reader.read().save(buffer, "PNG")  # type: ignore[call-overload]
    with replacing(path) as scratch:
        Image.open(io.BytesIO(buffer.data().data())).save(scratch)
    return path

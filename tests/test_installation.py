import configparser
import os
import plistlib
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from huggingface_hub import constants
from PIL import Image

from glinet.modelfile import SHIPPED_MODEL
from glinet_desktop import checkup
from glinet_desktop.study.store import file_uri
from glinet_desktop.ui import menu_entry


@pytest.fixture(scope="module")
def pack(tmp_path_factory, predictor):
    path = tmp_path_factory.mktemp("pack") / "model.zip"
    subprocess.run([sys.executable, "-m", "glinet_desktop", "pack", path], check=True, capture_output=True)
    return path


@pytest.fixture
def _offline(pack, tmp_path, monkeypatch):
    """A computer that has never had the backbone, and cannot get it."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


@pytest.mark.usefixtures("_offline")
def test_a_pack_brings_the_model_to_a_computer_without_internet(glinet, pack, tmp_path, polyp_pictures):
    Image.fromarray(polyp_pictures[8]).save(picture := tmp_path / "a.png")
    assert "import a pack" in glinet("analyze", picture).stderr
    result = glinet("doctor")
    assert (result.exit_code, "FAULT Model" in result.stdout, "glinet unpack" in result.stdout) == (1, True, True)
    assert glinet("unpack", pack).stdout.endswith(f"{SHIPPED_MODEL}\n")
    assert "polyp suggested" in glinet("analyze", picture).stdout
    result = glinet("doctor")
    assert (result.exit_code, result.stdout.count("\nok ")) == (0, 5)


@pytest.mark.usefixtures("_offline")
@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"model.safetensors": None, "backbone.safetensors": b"other"}, "holds another backbone"),
        ({"model.safetensors": None}, "is damaged, or was not made by"),
        ({"model.safetensors": b"cut"}, "its model is damaged"),
        ({"holiday.jpg": b""}, "is damaged, or was not made by"),
    ],
)
def test_a_faulty_pack_is_refused_by_name_and_installs_nothing(glinet, tmp_path, home, parts, cause):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name, content in parts.items():
            bad.writestr(name, SHIPPED_MODEL.read_bytes() if content is None else content)
    result = glinet("unpack", tmp_path / "bad.zip")
    assert (result.exit_code, f"bad.zip: {cause}" in result.stderr) == (1, True)
    assert [*tmp_path.rglob("*.safetensors"), *home.rglob("*.safetensors")] == []


@pytest.mark.skipif(sys.platform != "linux", reason="only there does Qt need system libraries")
def test_the_doctor_names_each_fault_with_its_remedy_and_goes_on(glinet, tmp_path, monkeypatch):
    (tmp_path / "libraries").write_text("libc.so.6 libc6\nlibabsent.so.1 libabsent1")
    monkeypatch.setattr(checkup, "_QT_LIBRARIES", tmp_path / "libraries")
    monkeypatch.setattr("av.codecs_available", {"h264"})
    monkeypatch.setenv("GLINET_HOME", str(tmp_path / "libraries" / "home"))
    result = glinet("doctor", "--device", "cuda:9", "--model", tmp_path / "libraries")
    assert (result.exit_code, result.stdout.count("FAULT")) == (1, 5)
    for words in (
        "set GLINET_HOME",
        "apt-get install libabsent1\n",
        "missing: hevc",
        "no device",
        "libraries: is damaged",
    ):
        assert words in result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="it is Linux's menu")
def test_the_menu_entry_starts_this_installation_and_can_be_removed(glinet, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "executable", "/opt/my apps/100%/python")
    assert glinet("menu-entry").exit_code == 0
    (path,) = tmp_path.glob("applications/*.desktop")
    (entry := configparser.ConfigParser(interpolation=None)).read(path)
    fields = entry["Desktop Entry"]
    assert shlex.split(fields["Exec"]) == ["/opt/my apps/100%%/python", "-P", "-m", "glinet_desktop", "open", "%F"]
    assert (fields["Terminal"], Image.open(fields["Icon"]).size) == ("false", (512, 512))
    assert (glinet("menu-entry", "--remove").exit_code, path.exists()) == (0, False)


def test_the_entry_for_macos_is_a_bundle_with_an_icon(glinet, tmp_path, monkeypatch):
    monkeypatch.setattr(menu_entry, "entry_path", lambda: tmp_path / "a.app")
    glinet("menu-entry")
    facts = plistlib.loads((tmp_path / "a.app/Contents/Info.plist").read_bytes())
    assert os.access(tmp_path / "a.app/Contents/MacOS" / facts["CFBundleExecutable"], os.X_OK)
    assert Image.open(tmp_path / f"a.app/Contents/Resources/{facts['CFBundleIconFile']}.icns").format == "ICNS"


def test_help_imports_nothing_slow():
    code = "import sys, glinet_desktop.cli; print({'numpy', 'torch', 'av', 'PySide6', 'pydicom'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_studies_are_found_on_drives_and_shares():
    paths = PureWindowsPath(r"C:\a b\#1.glinet"), PureWindowsPath(r"\\nas\unit\a?"), PurePosixPath("/a/100%")
    assert list(map(file_uri, paths)) == ["file:///C:/a%20b/%231.glinet", "file:////nas/unit/a%3F", "file:///a/100%25"]


def test_names_that_the_console_cannot_show_do_not_end_a_command(tmp_path):
    command = [sys.executable, "-m", "glinet_desktop", "tables", Path("none"), "--out", tmp_path / "Иванова"]
    result = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert (b"Traceback" in result.stderr, rb"\u0418" in result.stdout) == (False, True)

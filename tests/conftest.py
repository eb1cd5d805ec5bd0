import os
import threading
from itertools import islice

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from glinet.predictor import Predictor
from glinet_desktop.cli import app
from glinet_desktop.media.demo import demo_pictures
from lessons import SMALL, spots
from recordings import write_video

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_OUR_THREADS = ("frame table", "decoder", "analysis", "copies", "thumbnails", "opener", "discovery", "export")
_OUR_THREADS += ("worklist", "preview", "pacs")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has its own data folder, and must leave no thread behind."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GLINET_HOME", str(folder))
    yield folder
    for thread in threading.enumerate():
        if thread.name.startswith(_OUR_THREADS):
            thread.join(30)
            assert not thread.is_alive(), f"the thread '{thread.name}' is still running"


@pytest.fixture(scope="session")
def predictor():
    """The packaged model. The first run downloads its backbone."""
    return Predictor.load(device="cpu")


@pytest.fixture(scope="session")
def polyp_pictures():
    """One second of the synthetic colonoscopy, with the bump in plain view."""
    return list(islice(demo_pictures(start=104), 25))


@pytest.fixture(scope="session")
def plain_picture():
    """Dark lumen, in which there is nothing to flag."""
    return np.full((540, 720, 3), (40, 16, 12), np.uint8)


@pytest.fixture(scope="session")
def polyp_video(tmp_path_factory, polyp_pictures):
    return write_video(tmp_path_factory.mktemp("recordings") / "polyp.mp4", polyp_pictures, options={"crf": "17"})


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    """Trained from ImageNet to tell red spots from plain mucosa, at 64 pixels."""
    folder = tmp_path_factory.mktemp("small")
    (folder / "small.toml").write_text(SMALL)
    model, options = folder / "spots.safetensors", ("--recipe", folder / "small.toml", "--normal", "Plain")
    arguments = map(str, ("train", spots(folder / "data"), "--out", model, *options))
    result = CliRunner().invoke(app, list(arguments), env={"GLINET_HOME": str(folder)}, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return model


@pytest.fixture
def glinet():
    """Runs the command line; a traceback fails the test."""
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

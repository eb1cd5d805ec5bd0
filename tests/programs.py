"""Other people's programs, which check ours."""

import os
import shutil
import sys
from pathlib import Path

import pytest

_PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin", str(Path(sys.prefix, "orthanc/usr/sbin"))])


def do_without(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {what}; see scripts/setup")


def program(name):
    return shutil.which(name, path=_PATH) or do_without(name)

"""Other people's programs, which check ours."""

import os
import shutil
import sys
from pathlib import Path

import pytest

# The system's come first: pynetdicom installs programs with the names of dcmtk's.
_PATH = os.pathsep.join([str(Path(sys.prefix, "orthanc/usr/sbin")), "/usr/bin", "/usr/sbin", os.environ["PATH"]])


def do_without(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {what}; see scripts/setup")


def program(name):
    return shutil.which(name, path=_PATH) or do_without(name)

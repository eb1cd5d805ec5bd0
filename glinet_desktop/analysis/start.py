"""Loading the model. The import of torch waits until here, because it takes seconds."""

import atexit
import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from glinet.modelfile import SHIPPED_MODEL, read_card

if TYPE_CHECKING:
    from glinet.predictor import Predictor


def load_model(path: Path | None, device: str | None, on_download: Callable[[int, int], None]) -> "Predictor":
    read_card(path or SHIPPED_MODEL)  # a bad file is reported at once
    if "glinet.predictor" not in sys.modules:
        _import_for_good()
    from glinet.predictor import Predictor

    return Predictor.load(path, device, on_download)


def _import_for_good() -> None:
    """Hide torch's half a million objects from the garbage collector, whose every full round would stall the window."""
    gc.disable()
    try:
        import glinet.predictor  # noqa: F401

        gc.freeze()
        atexit.register(gc.unfreeze)  # or native libraries report them as leaks
    finally:
        gc.enable()

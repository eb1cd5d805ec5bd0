"""Reading still pictures as they are meant to be shown."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from glinet.errors import FileError

Picture = NDArray[np.uint8]
"""Height x width x RGB."""

FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
MAX_PIXELS = 64_000_000

warnings.filterwarnings("ignore", module=r"PIL\.")  # about odd metadata; what matters is raised


def check_size(path: Path, width: int, height: int) -> None:
    """Refuse a picture from its header, before it is decoded."""
    if width * height > MAX_PIXELS:
        raise FileError(path, f"{width} × {height} is past the limit of {MAX_PIXELS // 10**6} megapixels")


def read_still(path: Path, background: str = "black") -> Picture:
    """Return the picture upright, as 8-bit RGB."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            check_size(path, *image.size)
            return _to_rgb(ImageOps.exif_transpose(image), background)
    except UnidentifiedImageError:
        raise FileError(path, "is damaged, or no JPEG, PNG, BMP, TIFF or WebP picture") from None
    except Image.DecompressionBombError:
        raise FileError(path, f"is past the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except FileError:
        raise
    except Exception as error:  # damaged files make Pillow raise nearly anything
        cause = getattr(error, "strerror", None) or "the picture is damaged or cut off"
        raise FileError(path, cause) from error


def _to_rgb(image: Image.Image, background: str) -> Picture:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
        image = Image.fromarray((np.asarray(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, background), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))

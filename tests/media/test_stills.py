import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from glinet.errors import FileError
from glinet_desktop.media.loader import open_source

COLOUR = (200, 80, 70)


def shown(path):
    with open_source(path) as source:
        assert len(source.times) == 1
        return source.frame(0).picture


@pytest.mark.parametrize(
    ("format", "mode"),
    [
        *((format, "RGB") for format in ("JPEG", "PNG", "BMP", "TIFF", "WEBP")),
        *(("PNG", mode) for mode in ("P", "RGBA", "L", "LA")),
        ("BMP", "P"),
        ("JPEG", "L"),
        ("JPEG", "CMYK"),
        ("TIFF", "CMYK"),
        ("WEBP", "RGBA"),
    ],
)
def test_every_format_and_mode_gives_its_colour_whatever_its_name(tmp_path, format, mode):
    image = Image.new("RGB", (32, 16), COLOUR)
    (image.quantize() if mode == "P" else image.convert(mode)).save(tmp_path / "снимок.MP4", format)
    picture = shown(tmp_path / "снимок.MP4")
    assert (picture.shape, picture.dtype) == ((16, 32, 3), np.uint8)
    assert picture[8, 8].tolist() == pytest.approx([115] * 3 if mode[0] == "L" else COLOUR, abs=3)


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize("colour", [COLOUR, (115,)])
def test_16_bits_are_scaled_not_clipped(tmp_path, suffix, colour):
    (tmp_path / "a").write_bytes(cv2.imencode(suffix, np.full((8, 8, len(colour)), colour[::-1], np.uint16) * 257)[1])
    assert shown(tmp_path / "a")[4, 4].tolist() == list(np.broadcast_to(colour, 3))


def test_further_pages_are_not_passed_over_in_silence(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.tiff", append_images=[Image.new("RGB", (8, 8), COLOUR)])
    assert "only the first is read" in open_source(tmp_path / "a.tiff").times.damage


def test_what_is_transparent_is_black(tmp_path):
    Image.new("RGBA", (8, 8), (*COLOUR, 0)).save(tmp_path / "a.png")
    assert not shown(tmp_path / "a.png").any()


@pytest.mark.parametrize("format", ["JPEG", "TIFF", "WEBP", "PNG"])
@pytest.mark.parametrize(
    ("orientation", "corner"), [(1, (0, 0)), (2, (0, -1)), (3, (-1, -1)), (6, (0, -1)), (8, (-1, 0))]
)
def test_exif_orientation_is_applied(tmp_path, format, orientation, corner):
    pixels, exif = np.zeros((32, 64, 3), np.uint8), Image.Exif()
    pixels[:16, :16], exif[0x0112] = 255, orientation
    Image.fromarray(pixels).save(tmp_path / "a", format, exif=exif)
    picture = shown(tmp_path / "a")
    assert picture.shape[:2] == ((64, 32) if orientation > 4 else (32, 64))
    assert picture[corner].min() > 240


@pytest.mark.parametrize("side", [9000, 11_000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    (tmp_path / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    with pytest.raises(FileError, match=r"huge\.png: .*limit of 64 megapixels"):
        open_source(tmp_path / "huge.png")

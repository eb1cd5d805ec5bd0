"""Single and multi-frame DICOM pictures, read a frame at a time."""

import io
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import cv2
import numpy as np
import pydicom
from PIL import Image
from pydicom import Dataset, uid
from pydicom.pixels import apply_color_lut, apply_modality_lut, as_pixel_options, get_decoder
from pydicom.pixels.decoders.base import DecodeRunner
from pydicom.pixels.utils import get_expected_length

from glinet.errors import FileError
from glinet.stills import Picture, check_size
from glinet_desktop.media.dicom_header import Header, reading_dicom
from glinet_desktop.media.dicom_pixels import PixelData
from glinet_desktop.media.source import Frame, FrameTimes, Source

MAX_FRAMES = 200_000
_JPEG_XL = [f"1.2.840.10008.1.2.4.{number}" for number in (110, 111, 112)]  # newer than pydicom's dictionary

# This module is also pydicom's plugin for lossless JPEG. GDCM, the usual one, aborts on a damaged file.
DECODER_DEPENDENCIES = dict.fromkeys((uid.JPEGLossless, uid.JPEGLosslessSV1), ("pillow",))


def is_available(syntax: str) -> bool:
    return syntax in DECODER_DEPENDENCIES


def decode_lossless_jpeg(encoded: bytes, _: DecodeRunner) -> bytes:
    return Image.open(io.BytesIO(encoded), formats=["JPEG"]).tobytes()


for _syntax in DECODER_DEPENDENCIES:
    get_decoder(_syntax).add_plugin("glinet", (__name__, decode_lossless_jpeg.__name__))


class DicomStills(Source):
    def __init__(self, path: Path, header: Header) -> None:
        self.path, self._header = path, header
        with reading_dicom(path):
            dataset = header.dataset
            if not (dataset.get("Rows") and dataset.get("Columns")):
                raise FileError(path, "states no picture size: it is cut off, or holds no picture")
            check_size(path, dataset.Columns, dataset.Rows)
            try:
                self._decoder = get_decoder(header.syntax)
            except NotImplementedError:
                name = "JPEG XL" if header.syntax in _JPEG_XL else header.syntax.name
                raise FileError(path, f"uses a compression that is not supported: {name}") from None
            self._options = as_pixel_options(dataset, transfer_syntax_uid=header.syntax, pixel_keyword="PixelData")
            promised = self._options["number_of_frames"]
            if promised > MAX_FRAMES:
                raise FileError(path, f"is past the limit of {MAX_FRAMES:,} frames")
            self._pixels = None if header.syntax.is_deflated else PixelData(path, header)
            self._options["pixel_vr"] = self._pixels and self._pixels.vr
            present = self._frames_present(promised)
            if present < 1:
                raise FileError(path, "is cut off before its first picture ends")
            self.times = FrameTimes(_frame_times(dataset, present))
            if present < promised:
                self.times.damage = f"the file is cut off after {present} of {promised} frames"
        self._latest = 0, self._read(0)
        self.height, self.width = self._latest[1].shape[:2]

    def approach(self, index: int) -> Iterator[Frame]:
        self._check_index(index)
        if index != self._latest[0]:
            self._latest = index, self._read(index)
        picture = self._latest[1]
        yield Frame(index, self.times.seconds[index], lambda: picture)

    def _frames_present(self, promised: int) -> int:
        if self._pixels is None or not self._pixels.is_cut:
            return promised
        if self._header.syntax.is_encapsulated:
            return min(len(self._pixels.whole_fragments), promised)
        return min(self._pixels.size * promised // get_expected_length(self._header.dataset), promised)

    def _read(self, index: int) -> Picture:
        dataset = self._header.dataset
        with reading_dicom(self.path), self.path.open("rb") as file:
            try:
                if self._pixels is None:
                    pixels, _ = self._decoder.as_array(pydicom.dcmread(file), index=index)
                else:
                    file.seek(self._pixels.start)
                    pixels, _ = self._decoder.as_array(file, index=index, **self._options)
            except RuntimeError as error:
                form = f"{dataset.BitsStored}-bit {self._header.syntax.name}"
                raise FileError(self.path, f"frame {index} is damaged, or in a form not supported ({form})") from error
            return _squared(_to_rgb(pixels, dataset), dataset)


def _to_rgb(pixels: np.ndarray, dataset: Dataset) -> Picture:
    """pydicom has already turned YBR into RGB, whatever the tag says."""
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, dataset)[..., :3]
        deep = pixels.dtype.itemsize > 1 and dataset.RedPaletteColorLookupTableDescriptor[2] > 8
        return (pixels >> 8 if deep else pixels).astype(np.uint8)
    if pixels.ndim == 3:
        return (pixels[..., :3] >> max(dataset.BitsStored - 8, 0)).astype(np.uint8)
    if dataset.BitsStored != 8 or dataset.get("PixelRepresentation"):  # deeper greys seldom fill their range
        pixels = cv2.normalize(apply_modality_lut(pixels, dataset).astype(np.float32), None, 0, 255, cv2.NORM_MINMAX)
    grey = pixels.astype(np.uint8)
    return cv2.cvtColor(255 - grey if dataset.PhotometricInterpretation == "MONOCHROME1" else grey, cv2.COLOR_GRAY2RGB)


def _squared(picture: Picture, dataset: Dataset) -> Picture:
    tall, wide = dataset.get("PixelAspectRatio") or (1, 1)
    if not tall or tall == wide or not 1 / 4 <= wide / tall <= 4:
        return np.ascontiguousarray(picture)
    height, width = picture.shape[:2]
    return cv2.resize(picture, (max(round(width * wide / tall), 1), height), interpolation=cv2.INTER_CUBIC)


def _frame_times(dataset: Dataset, count: int) -> list[float]:
    vector = dataset.get("FrameTimeVector") if count > 1 else None
    if vector and len(vector) >= count and min(vector[1:]) > 0:
        steps = [float(step) for step in vector[1:count]]
    else:
        rate = dataset.get("CineRate") or dataset.get("RecommendedDisplayFrameRate") or 1
        steps = [abs(float(dataset.get("FrameTime") or 1000 / rate))] * (count - 1)
    return [round(milliseconds / 1000, 6) for milliseconds in accumulate(steps, initial=0.0)]

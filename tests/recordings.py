"""Generated pictures, videos and DICOM files."""

from fractions import Fraction

import av
import cv2
import numpy as np
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate

PATIENT = {
    "SpecificCharacterSet": "ISO_IR 144",
    "PatientName": "Иванова^Анна",
    "PatientID": "ZQ4711",
    "PatientBirthDate": "19610327",
    "StudyInstanceUID": "1.2.3.4711",
    "StudyDate": "20240201",
    "AccessionNumber": "ACC4711",
}
_BITS = 8


def numbered(number, width=160, height=96):
    """A picture whose black and white bars spell its number, and survive any codec."""
    bars = np.array([235 if number >> bit & 1 else 20 for bit in range(_BITS)], np.uint8)
    picture = cv2.resize(np.tile(bars[None, :, None], 3), (width, height), interpolation=cv2.INTER_NEAREST)
    picture[: height // 4] = np.random.default_rng(number).integers(90, 160, (height // 4, width, 1))  # fills packets
    return picture


def number_in(picture):
    height, width = picture.shape[:2]
    return sum(
        int(picture[3 * height // 4, (2 * bit + 1) * width // (2 * _BITS), 1] > 128) << bit for bit in range(_BITS)
    )


def mucosa(width=200, height=160, seed=0, lesion=None):
    """Textured pink, with a dark red disc at `lesion`, which is (x, y, radius)."""
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 40, (height, width)), (0, 0), 2)
    picture = (np.array([205, 125, 105]) + noise[..., None]).clip(0, 255).astype(np.uint8)
    if lesion:
        cv2.circle(picture, lesion[:2], lesion[2], (150, 30, 40), -1)
    return picture


def on_screen(field, left, top, width, height):
    """The field as a processor shows it: an octagon, off centre, beside text."""
    screen = np.full((height, width, 3), 12, np.uint8)
    y, x = np.indices(field.shape[:2])
    octagon = abs(x / field.shape[1] - 0.5) + abs(y / field.shape[0] - 0.5) < 0.82
    screen[top : top + field.shape[0], left : left + field.shape[1]][octagon] = field[octagon]
    cv2.putText(screen, "DOE 1961", (4, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (240, 240, 240), 1, cv2.LINE_AA)
    return screen


def write_video(
    path,
    pictures,
    codec="libx264",
    format=None,
    *,
    pix_fmt="yuv420p",
    options=None,
    stamps=None,
    muxing=None,
    prepare=None,
):
    """`stamps` are in hundredths of a second; without them there are 25 frames a second."""
    with av.open(str(path), "w", format=format, options=muxing or {}) as container:
        quiet = {"x265-params": "log-level=none:keyint=12:min-keyint=12"} if codec == "libx265" else {}
        stream = container.add_stream(codec, 25, {"g": "12"} | quiet | (options or {}))
        encoder = stream.codec_context
        encoder.height, encoder.width, encoder.pix_fmt = *pictures[0].shape[:2], pix_fmt
        if stamps:
            encoder.time_base = Fraction(1, 100)
        if prepare:
            prepare(stream)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts = stamps[index] if stamps else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def numbered_video(path, count=60, size=(160, 96), **settings):
    return write_video(path, [numbered(number, *size) for number in range(count)], **settings)


def dicom(pixels=None, photometric="RGB", sop_class=uid.VLEndoscopicImageStorage, bits=8, **attributes):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.SOPClassUID, dataset.SOPInstanceUID = sop_class, uid.generate_uid()
    if pixels is not None:
        dataset.set_pixel_data(pixels, photometric, bits)
    dataset.update(attributes)
    return dataset


def save(dataset, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path


def encapsulated(dataset, syntax, fragments, **options):
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.PixelData = encapsulate(fragments, **options)
    dataset["PixelData"].VR, dataset["PixelData"].is_undefined_length = "OB", True
    return dataset


def dicom_video(path, stream, syntax=uid.MPEG4HP41F, fragments=7, **attributes):
    """The header's size and frame count are wrong on purpose: the stream must win."""
    dataset = dicom(numbered(0, 16, 16), sop_class=uid.VideoEndoscopicImageStorage, NumberOfFrames=3, **attributes)
    step = 2 * (len(stream) // (2 * fragments) + 1)
    return save(encapsulated(dataset, syntax, [stream[i : i + step] for i in range(0, len(stream), step)]), path)

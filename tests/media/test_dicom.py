import io
import tracemalloc
from pathlib import Path

import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom import uid
from pydicom.pixels import convert_color_space

from glinet.errors import FileError
from glinet_desktop.media.discovery import examine
from glinet_desktop.media.identity import Identity
from glinet_desktop.media.loader import open_source
from recordings import dicom, dicom_video, encapsulated, number_in, numbered, numbered_video, save

CARD = np.kron([[(200, 80, 70), (10, 200, 30)], [(20, 40, 220), (250, 250, 250)]], np.ones((32, 32, 1))).astype(
    np.uint8
)
PACKAGED = Path(pydicom.__file__).parent / "data"


def shown(path, index=0):
    with open_source(path) as source:
        return source.frame(index).picture


def assert_is_card(picture, tolerance=0):
    assert picture.shape == CARD.shape
    assert abs(picture[16::32, 16::32].astype(int) - CARD[16::32, 16::32]).max() <= tolerance


def jpeg(picture, **options):
    encoded = io.BytesIO()
    Image.fromarray(picture).save(encoded, "JPEG", quality=95, **options)
    return encoded.getvalue()


@pytest.mark.parametrize(
    "sop_class",
    [uid.VLEndoscopicImageStorage, uid.VLPhotographicImageStorage, uid.SecondaryCaptureImageStorage],
)
@pytest.mark.parametrize(
    "syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian]
)
def test_uncompressed_pictures_of_any_class_and_modality(tmp_path, sop_class, syntax):
    dataset = dicom(CARD, sop_class=sop_class, Modality="OT")
    dataset.file_meta.TransferSyntaxUID = syntax
    assert_is_card(shown(save(dataset, tmp_path / "IM0001")))


@pytest.mark.parametrize("syntax", [uid.RLELossless, uid.JPEGLSLossless, uid.JPEG2000Lossless])
def test_lossless_compression(tmp_path, syntax):
    dataset = dicom(CARD)
    dataset.compress(syntax)
    assert_is_card(shown(save(dataset, tmp_path / "a")))


def test_lossless_jpeg():
    picture = shown(PACKAGED / "test_files" / "SC_rgb_jpeg_gdcm.dcm")
    assert np.array_equal(picture, shown(PACKAGED / "test_files" / "SC_rgb_rle.dcm"))


@pytest.mark.parametrize(("photometric", "subsampling"), [("YBR_FULL_422", 1), ("YBR_FULL", 0)])
def test_ybr_jpeg_is_converted_once(tmp_path, photometric, subsampling):
    dataset = dicom(CARD, PhotometricInterpretation=photometric)
    encapsulated(dataset, uid.JPEGBaseline8Bit, [jpeg(CARD, subsampling=subsampling)])
    assert_is_card(shown(save(dataset, tmp_path / "a")), 3)


def test_colour_models(tmp_path):
    planar = dicom(CARD, PlanarConfiguration=1, PixelData=CARD.transpose(2, 0, 1).tobytes())
    palette = dicom(np.kron([[0, 1], [2, 3]], np.ones((32, 32))).astype(np.uint8), "PALETTE COLOR")
    for channel, name in enumerate(("Red", "Green", "Blue")):
        palette.add_new(f"{name}PaletteColorLookupTableDescriptor", "US", [4, 0, 16])
        palette.add_new(
            f"{name}PaletteColorLookupTableData", "OW", (CARD[::32, ::32, channel].astype("<u2") * 257).tobytes()
        )
    deep = [dicom(CARD.astype(np.uint16) << (bits - 8), bits=bits) for bits in (10, 16)]
    for dataset in (planar, palette, dicom(convert_color_space(CARD, "RGB", "YBR_FULL"), "YBR_FULL"), *deep):
        assert_is_card(shown(save(dataset, tmp_path / "a")), 1)
    for photometric, grey in (("MONOCHROME2", 200), ("MONOCHROME1", 55)):
        assert shown(save(dicom(CARD[..., 0], photometric), tmp_path / "a"))[0, 0].tolist() == [grey] * 3


def test_pixel_aspect_ratio_is_applied(tmp_path):
    assert shown(save(dicom(CARD, PixelAspectRatio=[2, 3]), tmp_path / "a")).shape == (64, 96, 3)


@pytest.mark.parametrize("implicit", [True, False])
def test_a_file_without_preamble_or_meta_header(tmp_path, implicit):
    dataset = dicom(CARD)
    del dataset.file_meta
    dataset.save_as(tmp_path / "IM1", implicit_vr=implicit, little_endian=True)
    assert_is_card(shown(tmp_path / "IM1"))


@pytest.mark.parametrize(
    ("timing", "times"),
    [
        ({"FrameTime": 40}, [0, 0.04, 0.08]),
        ({"FrameTimeVector": [0, 30, 100]}, [0, 0.03, 0.13]),
        ({"CineRate": 10}, [0, 0.1, 0.2]),
    ],
)
@pytest.mark.parametrize("offset_table", [None, True, False])
def test_multi_frame(tmp_path, timing, times, offset_table):
    pictures = np.stack([numbered(number) for number in range(3)])
    dataset = dicom(pictures, sop_class=uid.MultiFrameTrueColorSecondaryCaptureImageStorage, **timing)
    if offset_table is not None:
        dataset.PhotometricInterpretation = "YBR_FULL_422"
        encapsulated(dataset, uid.JPEGBaseline8Bit, list(map(jpeg, pictures)), has_bot=offset_table)
    path = save(dataset, tmp_path / "a")
    with open_source(path) as source:
        assert source.times.seconds == times
        assert [number_in(source.frame(index).picture) for index in (2, 0, 1)] == [2, 0, 1]
    path.write_bytes(path.read_bytes()[:-300])
    with open_source(path) as source:
        assert [number_in(frame.picture) for frame in source.frames()] == [0, 1]
        assert source.times.damage == "the file is cut off after 2 of 3 frames"


def test_video_is_streamed_not_loaded(tmp_path):
    stream = numbered_video(tmp_path / "a.mp4").read_bytes() + (40 * 10**6).to_bytes(4) + b"free" + bytes(40 * 10**6)
    path = dicom_video(tmp_path / "a", stream, uid.MPEG4HP41, fragments=1)
    tracemalloc.start()
    with open_source(path) as source:
        assert number_in(source.frame(59).picture) == 59
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 10**6


def test_jpeg_xl_is_refused_by_name(tmp_path):
    path = save(encapsulated(dicom(CARD), uid.JPEG2000Lossless, [b"\xff\x0a"]), tmp_path / "a")
    path.write_bytes(path.read_bytes().replace(b"\x16\x001.2.840.10008.1.2.4.90", b"\x18\x001.2.840.10008.1.2.4.110\0"))
    with pytest.raises(FileError, match="not supported: JPEG XL"):
        open_source(path)


@pytest.mark.parametrize(
    ("character_set", "name", "shown_name"),
    [
        ("ISO_IR 100", "Müller^Jörg", "Müller, Jörg"),
        ("ISO_IR 144", "Иванова^Анна^Петровна", "Иванова, Анна Петровна"),
        (["", "ISO 2022 IR 87"], "Yamada^Tarou=山田^太郎=やまだ^たろう", "Yamada, Tarou (山田, 太郎) (やまだ, たろう)"),
        ("GB18030", "=王^小东", "王, 小东"),
    ],
)
def test_patient_and_procedure_in_any_character_set(tmp_path, character_set, name, shown_name):
    facts = {"PatientBirthDate": "19610327", "PatientSex": "F", "StudyDate": "20240201", "StudyInstanceUID": "1.2.3"}
    dataset = dicom(
        CARD, SpecificCharacterSet=character_set, PatientName=name, PatientID="A7", StudyDescription="EGD", **facts
    )
    expected = Identity(shown_name, "A7", "1961-03-27", "F", "2024-02-01", "EGD", "1.2.3")
    assert examine(save(dataset, tmp_path / "a")).identity == expected


def test_each_of_pydicoms_pictures_opens_or_says_why_not():
    refused = {}
    for path in (path for path in PACKAGED.glob("*_files/**/*") if path.is_file()):
        try:
            examine(path)
            with open_source(path) as source:
                assert source.frame(len(source.times) - 1).picture.shape == (source.height, source.width, 3)
        except FileError as error:
            refused[path.name] = error.cause
    assert not [name for name in refused if name.startswith(("SC_", "examples_", "MR_small", "CT_"))]
    assert "12-bit JPEG Extended" in refused["JPGExtended.dcm"]
    assert "cut off" in refused["MR_truncated.dcm"]
    assert "without pictures" in refused["DICOMDIR"]

import pytest
from PIL import Image
from pydicom import uid

from glinet_desktop.study.intake import take_in
from recordings import dicom, dicom_video, mucosa, numbered_video, save


def still(path, taken=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = f"2024:02:01 {taken}:00"
    Image.fromarray(mucosa(16, 16, list(str(path).encode()))).save(path, "JPEG", exif=exif)


def of_patient(path, patient_id, name="Doe^Jane", study="1.2.3", **attributes):
    return save(dicom(mucosa(8, 8), PatientID=patient_id, PatientName=name, StudyInstanceUID=study, **attributes), path)


def studies(folder, **options):
    return [[file.name for file in group] for group in take_in([folder], **options).groups]


def test_stills_group_by_folder_in_natural_order_and_each_video_stands_alone(tmp_path):
    for name in ("a/img10.JPG", "a/IMG2.jpg", "a/img1", "a/ö/息肉.jpeg"):
        still(tmp_path / name)
    for count, name in enumerate(("a/v1.mp4", "a/v2.mp4")):
        numbered_video(tmp_path / name, 3 + count)
    assert studies(tmp_path) == [["img1", "IMG2.jpg", "img10.JPG"], ["息肉.jpeg"], ["v1.mp4"], ["v2.mp4"]]
    assert studies(tmp_path, join=True)[0] == ["v1.mp4 (2 parts)"]


def test_stills_go_in_capture_order_and_a_long_pause_starts_another_study(tmp_path):
    for name, taken in (("1", "09:08"), ("2", "09:00"), ("3", "09:40"), ("4", "09:15"), ("5", None)):
        still(tmp_path / name, taken)
    assert studies(tmp_path) == [["2", "1", "4"], ["3"], ["5"]]


def test_a_disc_is_grouped_by_patient_and_study_and_its_clutter_is_listed(tmp_path):
    of_patient(tmp_path / "DICOM/S1/A", "77", InstanceNumber=2)
    of_patient(tmp_path / "DICOM/S2/B", "77", "DOE^JANE^^", InstanceNumber=1)
    of_patient(tmp_path / "DICOM/S2/C", "78", "Roe^Rita")
    of_patient(tmp_path / "DICOM/S2/D", "77", "Poe^Paul")
    of_patient(tmp_path / "DICOM/S2/E", "77", study="1.2.4")
    stream = numbered_video(tmp_path / "V", 3, format="mp4").read_bytes()
    dicom_video(
        tmp_path / "V", stream, PatientID="77", PatientName="Doe^Jane", StudyInstanceUID="1.2.3", InstanceNumber=3
    )
    save(dicom(sop_class=uid.ComprehensiveSRStorage), tmp_path / "SR1")
    clutter = {"Thumbs.db": b"\xd0\xcf\x11\xe0", "viewer.exe": b"MZ\x90", "report.pdf": b"%PDF-1.4", "._a.jpg": b"\0\5"}
    for name, content in clutter.items():
        (tmp_path / name).write_bytes(content)
    intake = take_in([tmp_path])
    assert studies(tmp_path) == [["B", "A", "V"], ["C"], ["D"], ["E"]]
    assert ({error.path.name for error in intake.skipped}, intake.failed) == ({*clutter, "SR1"}, [])


@pytest.mark.parametrize(
    "placeholder", ["", "0", "0000", "ANON", "Anonymous", "unknown", "123456", "-", "No ID", "N/A"]
)
def test_blank_and_placeholder_ids_never_match(tmp_path, placeholder):
    of_patient(tmp_path / "monday/A", placeholder, "")
    of_patient(tmp_path / "tuesday/B", placeholder, "")
    assert studies(tmp_path) == [["A"], ["B"]]


def test_a_file_without_pictures_fails_if_asked_for_by_name(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    assert [error.cause for error in take_in([tmp_path / "notes.txt"]).failed] == [
        "is not a picture, video or DICOM file"
    ]
    assert [error.cause for error in take_in([tmp_path]).failed] == ["holds no pictures or videos"]

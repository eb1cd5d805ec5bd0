import io
from dataclasses import replace
from datetime import date

import av
import numpy as np
import pydicom
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfReader

from glinet_desktop.export.unit import Unit, write_unit
from glinet_desktop.study import signing
from glinet_desktop.study.study import Study
from glinet_desktop.study.vocabulary import read_vocabulary
from recordings import PATIENT, dicom, number_in, numbered_video, save, write_video
from studies import describe, flag, score, study_of

SECRET = "Zwetschke"
LETTERS = np.s_[104:118, 262:400]
FOLDERS = "dicom", "tables", "pictures", "clips"


def exported(glinet, study, out, *options):
    targets = [part for name in FOLDERS for part in (f"--{name}", out / name)]
    assert glinet("report", study, "--pdf", out / "r.pdf", "--text", out / "r.txt", *targets, *options).exit_code == 0
    return [path for path in out.rglob("*") if path.is_file()]


def contents(name, data):
    """All of a file's text, however it is packed, and its pictures."""
    texts, pictures = [name, data.decode(errors="ignore")], []
    if name.endswith(".pdf"):
        pdf = PdfReader(io.BytesIO(data))
        texts += [str(pdf.metadata), pdf.xmp_metadata.stream.get_data().decode()]
        texts += [page.extract_text() for page in pdf.pages]
        pictures += [np.asarray(image.image) for page in pdf.pages for image in page.images]
    elif name.endswith(".dcm") and "PixelData" in (dataset := pydicom.dcmread(io.BytesIO(data))):
        pictures.append(dataset.pixel_array)
    elif name.endswith(".dcm") and "EncapsulatedDocument" in dataset:
        text, pictures = contents(".pdf", dataset.EncapsulatedDocument.rstrip(b"\0"))
        texts.append(text)
    elif name.endswith((".mp4", ".png")):
        with av.open(io.BytesIO(data)) as container:
            pictures += [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    return " ".join(texts), pictures


def test_no_planted_identifier_is_in_any_anonymised_output(glinet, tmp_path, polyp_pictures):
    def lettered(picture):
        ImageDraw.Draw(image := Image.fromarray(picture)).text((260, 100), "ZWETSCHKE ZQ4711", "white", font)
        return np.asarray(image)

    def tag(stream):
        stream.metadata["handler_name"] = stream.container.metadata["title"] = SECRET

    font, folder, exif = ImageFont.load_default(18), tmp_path / SECRET, Image.Exif()
    source = dicom(lettered(polyp_pictures[8]), **PATIENT, InstitutionName=SECRET, StudyDescription=SECRET)
    source.private_block(0x0009, SECRET, create=True).add_new(1, "LO", SECRET)
    save(source, folder / f"{SECRET}.dcm")
    exif[0x010E] = exif[0x013B] = SECRET
    Image.fromarray(lettered(polyp_pictures[9])).save(folder / f"{SECRET}.jpg", exif=exif, comment=SECRET)
    write_video(folder / f"{SECRET}.mp4", list(map(lettered, polyp_pictures[:13])), prepare=tag)
    write_unit(Unit(SECRET))
    path = tmp_path / f"{SECRET}.glinet"
    assert glinet("analyze", folder, "--study", path).exit_code == 0
    with Study(path, SECRET) as study:
        typed = dict.fromkeys(["Impression", "Sedation", "Indication", SECRET], SECRET)
        describe(study, replace(study.details.identity, procedure=f"Colonoscopy {SECRET}"), values=typed)
        for place in range(3):
            flag(study, 0, "polyp", SECRET, {"Jar": SECRET, "Site": SECRET, "Size (mm)": "6", SECRET: "1"}, place)
        signing.sign(study, read_vocabulary())
        signing.amend(study, SECRET)

    def search(*options):
        files = exported(glinet, path, tmp_path / f"out{len(options)}", *options)
        texts, pictures = zip(*(contents(file.name, file.read_bytes()) for file in files), strict=True)
        days = date(1961, 3, 27), date(2024, 2, 1), date.today()
        secrets = [SECRET, "Иванова", "ZQ4711", "ACC4711", "1.2.3.4711", *(f"{day:%Y%m%d}" for day in days)]
        found = [secret in " ".join(texts) for secret in (*secrets, *map(str, days))]
        return len(files), found, [picture[LETTERS].max() > 60 for some in pictures for picture in some]

    files, found, lit = search()
    assert all(found + lit), "the search finds them in a plain export"
    assert search("--anonymize") == (files, [False] * len(found), [False] * len(lit))


def test_frames_from_outside_the_body_and_unanalysed_ones_are_dropped(glinet, tmp_path, monkeypatch):
    monkeypatch.setattr("glinet_desktop.export.figures.Anonymiser", lambda _: lambda picture: picture)
    with study_of(tmp_path / "a.glinet", numbered_video(tmp_path / "a.mp4", 100)) as study:
        score(study, range(80), outside=range(20), count=100)
        for frame in (5, 50, 90):
            flag(study, frame, "polyp")
    files = exported(glinet, study.path, tmp_path / "out", "--anonymize")
    shown = {number_in(picture) for file in files for picture in contents(file.name, file.read_bytes())[1]}
    assert shown == set(range(32, 80))

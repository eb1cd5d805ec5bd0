import pytest

from glinet.errors import FileError
from glinet.training.labels import read_labels

CLEAN = "image,label,boxes,split\nimages/a.jpg,polyp,1 2 30 40|5 5 9 9,train\nimages/b.jpg,no-lesion,,val\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
    problems = []
    samples = read_labels(tmp_path, problems.append)
    return [(s.image.relative_to(tmp_path).as_posix(), s.label, s.boxes, s.split) for s in samples], problems


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", " ; "),
        "Ward 4, spring\n,,,\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("image,label", "Image,LABEL").replace("no-lesion", "No Lesion").replace(",val", ",Validation"),
        CLEAN.replace("/", "\\"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    expected = [
        ("images/a.jpg", "polyp", ((1, 2, 30, 40), (5, 5, 9, 9)), "train"),
        ("images/b.jpg", "no-lesion", (), "val"),
    ]
    assert read(tmp_path, text) == (expected, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("c.jpg,,,train", "label is missing"),
        ("c.jpg,polyp,1 2 3,train", "four numbers"),
        ("c.jpg,polyp,9 9 1 1,train", "top left"),
        ("c.jpg,polyp,,later", "'later' is not train"),
    ],
)
def test_a_faulty_row_is_named_and_the_rest_are_read(tmp_path, row, cause):
    samples, (problem,) = read(tmp_path, CLEAN + row)
    assert len(samples) == 2
    assert "labels.csv: line 4" in str(problem)
    assert cause in str(problem)


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("file,class\na.jpg,polyp", "utf-8", "no header row"),
        ("image,label\n", "utf-8", "lists no pictures"),
        ("image,label,label\na,b,c", "utf-8", "two columns"),
        (CLEAN, "utf-16", "CSV UTF-8"),
    ],
)
def test_an_unusable_table_is_refused_with_the_cause(tmp_path, text, encoding, cause):
    with pytest.raises(FileError, match=cause):
        read(tmp_path, text, encoding)

import ssl
import subprocess

import pytest

from archives import Archive
from glinet_desktop.study.library import Library
from programs import program
from recordings import PATIENT, dicom, mucosa
from studies import describe, flag


def test_no_address_is_preset(glinet):
    result = glinet("pacs", "echo")
    assert (result.exit_code, result.stderr[:17]) == (1, "No PACS is set up")


def test_a_refusal_and_silence_are_told_apart(glinet):
    with Archive().serving(title="WRONG"):
        assert "refused the connection" in glinet("pacs", "echo").stderr
    assert "does not answer" in glinet("pacs", "echo").stderr


@pytest.mark.parametrize(("fault", "lost"), [("refuses", 1), ("breaks_off_at", 2)])
def test_a_partial_sending_says_what_arrived_and_a_second_makes_no_duplicates(glinet, study, fault, lost):
    describe(study)
    flag(study, 3, "polyp")
    with Archive().serving() as archive:
        setattr(archive, fault, "ES")
        result = glinet("pacs", "send", study.path, "--draft")
        assert (result.exit_code, result.stderr.count("Not transferred"), len(archive.stored)) == (1, lost, 3 - lost)
        assert "Not transferred: Secondary Capture Image 1" in result.stderr
        assert "Arrived: Encapsulated PDF 1" in result.stderr
        setattr(archive, fault, None)
        assert (glinet("pacs", "send", study.path, "--draft").exit_code, len(archive.stored)) == (0, 3)


def test_a_report_without_a_patient_is_not_sent(glinet, study):
    with Archive().serving() as archive:
        assert "ID is missing" in glinet("pacs", "send", study.path, "--draft").stderr
    assert archive.stored == {}


def test_an_interrupted_retrieval_keeps_what_arrived_and_takes_nothing_of_another_study(glinet, home):
    held = [dicom(mucosa(seed=seed), **PATIENT, Modality=modality) for seed, modality in enumerate(("ES", "XC"))]
    with Archive(held).serving() as archive:
        archive.breaks_off_at = "XC"
        result = glinet("pacs", "retrieve", "1.2.3.4711")
        assert (result.exit_code, "the connection was lost" in result.stderr) == (1, True)
        assert [len(entry.contents.sources) for entry in Library(home).listings()] == [1]
        archive.breaks_off_at = None
        archive.held.append(dicom(mucosa(), StudyInstanceUID="1.2.9", Modality="ES"))
        assert "not of this study" in glinet("pacs", "retrieve", "1.2.3.4711").stderr
    assert [len(entry.contents.sources) for entry in Library(home).listings()] == [2]


def test_tls_checks_the_archives_certificate_and_shows_its_own(glinet, tmp_path):
    key, certificate = str(tmp_path / "key.pem"), str(tmp_path / "certificate.pem")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=archive -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    context.load_cert_chain(certificate, key)
    context.verify_mode = ssl.CERT_REQUIRED
    own = {"certificate": certificate, "key": key}
    with Archive().serving(context, tls=True, **own):
        assert "certificate is not trusted" in glinet("pacs", "echo").stderr
    with Archive().serving(context, tls=True, authority=certificate, **own):
        assert glinet("pacs", "echo").stdout == "The PACS answers.\n"

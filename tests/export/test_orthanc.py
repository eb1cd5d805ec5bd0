"""Against a real PACS. It binds every interface, so it runs in a network namespace that has only a loopback."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pydicom
import pytest
from pydicom import uid

from glinet_desktop.export.unit import PacsSettings, Unit, write_unit
from glinet_desktop.media.loader import open_source
from glinet_desktop.study import signing
from glinet_desktop.study.study import Study
from glinet_desktop.study.vocabulary import read_vocabulary
from programs import do_without, program
from recordings import PATIENT, dicom, dicom_video, mucosa, number_in, numbered_video, save
from studies import flag


@pytest.fixture
def beside_orthanc(tmp_path):
    """Runs a command in Orthanc's namespace."""
    orthanc, ip, unshare, nsenter, echoscu = map(program, ("Orthanc", "ip", "unshare", "nsenter", "echoscu"))
    if subprocess.run([unshare, "-rn", "true"], capture_output=True).returncode:
        do_without("the right to make a network namespace")
    configuration = {
        "StorageDirectory": str(tmp_path / "orthanc"),
        "IndexDirectory": str(tmp_path / "orthanc"),
        "HttpServerEnabled": False,
        "DefaultEncoding": "Utf8",
        "DicomModalities": {"app": ["GLINET", "127.0.0.1", 11112]},
    }
    (tmp_path / "orthanc.json").write_text(json.dumps(configuration))
    script = '"$0" link set lo up && echo up && exec "$1" --logfile="$2.log" "$2"'
    command = [unshare, "-rn", "sh", "-c", script, ip, orthanc, tmp_path / "orthanc.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:

        def run(*command):
            inside = nsenter, "--target", server.pid, "--user", "--net", "--preserve-credentials"
            return subprocess.run(list(map(str, (*inside, *command))), capture_output=True, encoding="utf-8")

        try:
            assert server.stdout.readline() == b"up\n"
            deadline = time.monotonic() + 60
            while run(echoscu, "127.0.0.1", 4242).returncode:
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.1)
            yield run
        finally:
            server.kill()


@pytest.mark.parametrize("retrieve_by", ["C-GET", "C-MOVE"])
def test_search_retrieve_and_send(beside_orthanc, tmp_path, retrieve_by):
    def pacs(*arguments, status=0):
        result = beside_orthanc(Path(sys.executable).with_name("glinet"), "pacs", *arguments)
        assert result.returncode == status, result.stderr
        return result

    series = PATIENT | {"SeriesInstanceUID": "1.2.3.4711.1"}
    other = {"PatientName": "Roe^Rita", "PatientID": "B8", "StudyInstanceUID": "1.2.4", "SeriesInstanceUID": "1.2.4.1"}
    stream = numbered_video(tmp_path / "a.ts", 20).read_bytes()
    for path in (
        save(dicom(mucosa(), **series, InstanceNumber=1), tmp_path / "still"),
        dicom_video(tmp_path / "video", stream, uid.MPEG4HP41, 1, **series, InstanceNumber=2),
        save(dicom(mucosa(seed=1), **other), tmp_path / "other"),
    ):
        syntax = ["--propose-mpeg4"] if path.name == "video" else []
        assert beside_orthanc(program("storescu"), "--required", *syntax, "127.0.0.1", 4242, path).returncode == 0
    write_unit(Unit(pacs=PacsSettings("127.0.0.1", 4242, "ORTHANC", retrieve_by=retrieve_by)))

    pacs("echo")
    for query in (["--name", "Иван"], ["--id", "ZQ4711"], ["--date", "2024-02-01"]):
        assert pacs("search", *query).stdout == "1.2.3.4711\tИванова, Анна\tZQ4711\t1961-03-27\t2024-02-01\t\n"
    assert pacs("search", "--id", "*").stdout == ""

    path, again = (Path(pacs("retrieve", "1.2.3.4711").stdout.strip()) for _ in range(2))
    with Study(path) as study:
        assert (path, study.name, len(study.sources)) == (again, "Иванова, Анна", 2)
        with open_source(study.sources[1].file.path) as video:
            assert number_in(video.frame(13).picture) == 13
        flag(study, 0, "polyp")
        assert "drafts are not sent" in pacs("send", path, status=1).stderr
        signing.sign(study, read_vocabulary())
    for _ in range(2):
        assert pacs("send", path).stderr.count("Arrived") == 3

    (found := tmp_path / "found").mkdir()
    keys = "QueryRetrieveLevel=IMAGE", "StudyInstanceUID=1.2.3.4711", "PatientID=ZQ4711", "SOPClassUID"
    query = "-S", "-aet", "GLINET", "-X", "-od", found, *(part for key in keys for part in ("-k", key))
    assert beside_orthanc(program("findscu"), *query, "127.0.0.1", 4242).returncode == 0
    assert sorted(pydicom.dcmread(path).SOPClassUID.name.split()[0] for path in found.iterdir()) == [
        *("Comprehensive", "Encapsulated", "Secondary", "VL", "Video")
    ]

"""Talking to the unit's PACS: test, search, retrieve and send. Nothing listens, but during a C-MOVE."""

import re
import ssl
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from pydicom import Dataset, uid
from pynetdicom import AE, ALL_TRANSFER_SYNTAXES, build_context, build_role, evt
from pynetdicom import sop_class as sop
from pynetdicom.association import Association
from pynetdicom.presentation import PresentationContext

from glinet.errors import FileError, GlinetError
from glinet.files import replacing
from glinet_desktop.export.dicom import dataset_of
from glinet_desktop.export.options import OnProgress
from glinet_desktop.export.unit import PacsSettings
from glinet_desktop.media.dicom_header import identity_of
from glinet_desktop.media.identity import Identity

MOST_MATCHES = 500
_FIND, _GET, _MOVE = (getattr(sop, f"StudyRootQueryRetrieveInformationModel{kind}") for kind in ("Find", "Get", "Move"))
_PENDING = 0xFF00, 0xFF01
_STILLS = (
    uid.VLEndoscopicImageStorage,
    uid.VLPhotographicImageStorage,
    uid.SecondaryCaptureImageStorage,
    uid.MultiFrameTrueColorSecondaryCaptureImageStorage,
)
_VIDEOS = uid.VideoEndoscopicImageStorage, uid.VideoPhotographicImageStorage
_DOCUMENTS = uid.EncapsulatedPDFStorage, uid.ComprehensiveSRStorage, uid.BasicTextSRStorage
_PLAIN = uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian
_COMPRESSED = (
    *(uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless),
    *(uid.JPEGLSNearLossless, uid.JPEG2000Lossless, uid.JPEG2000, uid.RLELossless),
)


class Match(NamedTuple):
    identity: Identity
    objects: str
    """How many the study has, if the archive says."""


@dataclass
class Transfer:
    arrived: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    """Each with its cause."""

    @property
    def lines(self) -> list[str]:
        return [*(f"Not transferred: {line}" for line in self.failed), *(f"Arrived: {line}" for line in self.arrived)]


class Pacs:
    def __init__(self, settings: PacsSettings, on_progress: OnProgress = lambda *_: None) -> None:
        if not (settings.host.strip() and settings.title.strip() and settings.own_title.strip()):
            raise GlinetError("No PACS is set up. Enter its address and both AE titles under File › Unit and PACS.")
        self._settings, self._on_progress = settings, on_progress
        self._name = f"The PACS {settings.title} at {settings.host}:{settings.port}"
        self._ae = AE(settings.own_title)
        self._ae.connection_timeout, self._ae.acse_timeout = 10, 10
        self._ae.dimse_timeout = self._ae.network_timeout = 300  # one video may take minutes

    def echo(self) -> None:
        with self._association([build_context(sop.Verification)]) as association:  # type: ignore[attr-defined]
            self._check(association.send_c_echo(), "the test")

    def search(self, name: str = "", patient_id: str = "", day: date | None = None) -> list[Match]:
        """Studies whose patient's name begins so, with this very ID, on this day."""
        if not (name.strip() or patient_id.strip() or day):
            raise GlinetError("Give a name, an ID or a date to search for.")
        family, comma, given = (part.strip() for part in name.partition(","))
        query = _study_query(
            PatientName=name.strip() and _wildcard(family) + (f"^{_wildcard(given)}*" if comma else "*"),
            PatientID=_wildcard(patient_id.strip()),
            StudyDate=f"{day:%Y%m%d}" if day else "",
            **dict.fromkeys(["PatientBirthDate", "PatientSex", "StudyDescription", "StudyInstanceUID"], ""),
            NumberOfStudyRelatedInstances="",
        )
        matches = []
        with self._association([build_context(_FIND)]) as association:
            for status, found in association.send_c_find(query, _FIND):
                if status.get("Status") not in _PENDING:
                    self._check(status, "the search")
                elif found:
                    matches.append(Match(identity_of(found), str(found.get("NumberOfStudyRelatedInstances") or "")))
                if len(matches) > MOST_MATCHES:
                    raise GlinetError(f"More than {MOST_MATCHES} studies match. Narrow the search.")
        literal = [m for m in matches if patient_id.strip().casefold() in ("", m.identity.patient_id.casefold())]
        return sorted(literal, key=lambda match: match.identity.date, reverse=True)

    def retrieve(self, study_uid: str, folder: Path) -> Transfer:
        """Files are named by their UIDs, so a second try makes no duplicates."""
        if not re.fullmatch(r"[0-9.]{1,64}", study_uid):
            raise GlinetError(f"'{study_uid}' is no study UID.")
        transfer, query = Transfer(), _study_query(StudyInstanceUID=study_uid)
        handlers: list[Any] = [(evt.EVT_C_STORE, _store, [study_uid, folder, transfer])]
        with ExitStack() as stack:
            if self._settings.retrieve_by == "C-GET":
                roles = [build_role(kind, scp_role=True) for kind in (*_STILLS, *_VIDEOS, *_DOCUMENTS)]
                contexts = [build_context(_GET), *_storage_contexts()]
                association = stack.enter_context(self._association(contexts, ext_neg=roles, evt_handlers=handlers))
                responses = association.send_c_get(query, _GET)
            else:
                association = stack.enter_context(self._association([build_context(_MOVE)]))
                stack.callback(self._listen(association.requestor.address, handlers).shutdown)
                responses = association.send_c_move(query, self._settings.own_title, _MOVE)
            for status, _ in responses:
                done, left = len(transfer.arrived), status.get("NumberOfRemainingSuboperations") or 0
                self._on_progress("Retrieving", done, done + left)
                if status.get("Status") not in (0, *_PENDING):
                    lost = status.get("NumberOfFailedSuboperations")
                    transfer.failed.append(f"{f'{lost} of its objects' if lost else 'the rest'}: {_cause(status)}")
        if not (transfer.arrived or transfer.failed):
            raise GlinetError(f"{self._name} has no such study.")
        return transfer

    def send(self, objects: Sequence[Dataset]) -> Transfer:
        transfer, is_lost = Transfer(), False
        kinds = dict.fromkeys(dataset.SOPClassUID for dataset in objects)
        with self._association([build_context(kind, list(_PLAIN)) for kind in kinds]) as association:
            taken = {context.abstract_syntax for context in association.accepted_contexts}
            for done, dataset in enumerate(objects):
                self._on_progress("Sending", done, len(objects))
                name, status = _described(dataset), Dataset()
                if dataset.SOPClassUID not in taken:
                    transfer.failed.append(f"{name}: the PACS does not take this kind of object")
                    continue
                with suppress(RuntimeError):  # the association has ended
                    status = Dataset() if is_lost else association.send_c_store(dataset)
                is_lost = "Status" not in status  # another try would wait for the whole time-out
                if status.get("Status") == 0 or status.get("Status", 0) >> 12 == 0xB:  # stored, if with a warning
                    transfer.arrived.append(name)
                else:
                    transfer.failed.append(f"{name}: {_cause(status)}")
        return transfer

    @contextmanager
    def _association(self, contexts: list[PresentationContext], **more: Any) -> Iterator[Association]:
        settings = self._settings
        try:
            tls = (self._tls(ssl.Purpose.SERVER_AUTH), settings.host) if settings.tls else None
            association = self._ae.associate(
                settings.host, settings.port, contexts, settings.title, tls_args=tls, **more
            )
        except (OSError, ValueError) as error:
            raise GlinetError(f"{self._name} cannot be reached ({error}).") from error
        if association.is_rejected:
            raise GlinetError(f"{self._name} refused the connection. Check both AE titles.")
        if association.rejected_contexts and not association.accepted_contexts:
            raise GlinetError(f"{self._name} does not offer this service to {settings.own_title}.")
        if not association.is_established:
            trust = ", or its certificate is not trusted" if settings.tls else ""
            raise GlinetError(f"{self._name} does not answer{trust}.")
        try:
            yield association
        except BaseException:
            association.abort()
            raise
        association.release()

    def _listen(self, address: str, handlers: list[Any]) -> Any:
        """On the one interface that reaches the PACS."""
        settings = self._settings
        contexts = [build_context(kind, ALL_TRANSFER_SYNTAXES) for kind in (*_STILLS, *_VIDEOS, *_DOCUMENTS)]
        self._ae.require_called_aet = True
        try:
            tls = self._tls(ssl.Purpose.CLIENT_AUTH) if settings.tls else None
            return self._ae.start_server(
                (address, settings.own_port), block=False, ssl_context=tls, evt_handlers=handlers, contexts=contexts
            )
        except OSError as error:
            raise GlinetError(f"Port {settings.own_port} cannot be listened on ({error.strerror}).") from error

    def _tls(self, purpose: ssl.Purpose) -> ssl.SSLContext:
        settings, path = self._settings, self._settings.authority
        try:
            context = ssl.create_default_context(purpose, cafile=path or None)
            if path := settings.certificate:
                context.load_cert_chain(path, settings.key or None, password="")
        except OSError as error:
            raise FileError(path, f"cannot be used for TLS ({error.strerror})") from error
        return context

    def _check(self, status: Dataset, what: str) -> None:
        if status.get("Status") != 0:
            raise GlinetError(f"{self._name} did not complete {what}: {_cause(status)}.")


def _storage_contexts() -> Iterable[PresentationContext]:
    """A context carries one syntax, so each that an archive may hold needs its own. There is room for 128."""
    for kinds, syntaxes in ((_STILLS, _COMPRESSED), (_VIDEOS, uid.MPEGTransferSyntaxes), (_DOCUMENTS, ())):
        for kind in kinds:
            yield build_context(kind, list(_PLAIN))
            yield from (build_context(kind, syntax) for syntax in syntaxes)


def _store(event: evt.Event, study_uid: str, folder: Path, transfer: Transfer) -> int:
    name = str(event.dataset.get("SOPInstanceUID"))
    if event.dataset.get("StudyInstanceUID") != study_uid or not re.fullmatch(r"[0-9][0-9.]{0,63}", name):
        transfer.failed.append("an object that is not of this study, and was refused")
        return 0xA900
    try:
        with replacing(folder / f"{name}.dcm") as scratch:
            scratch.write_bytes(event.encoded_dataset())
    except FileError as error:
        transfer.failed.append(str(error))
        return 0xA700
    transfer.arrived.append(_described(event.dataset))
    return 0


def _study_query(**keys: str) -> Dataset:
    return dataset_of({"SpecificCharacterSet": "ISO_IR 192", "QueryRetrieveLevel": "STUDY"} | keys)


def _wildcard(text: str) -> str:
    """DICOM cannot escape its own signs, so each stands for one unknown character."""
    return re.sub(r"[*\\^=\x00-\x1f]", "?", text)[:64]


def _described(dataset: Dataset) -> str:
    kind = uid.UID(dataset.get("SOPClassUID", "")).name.removesuffix(" Storage")
    return f"{kind} {dataset.get('InstanceNumber') or ''}".strip()


def _cause(status: Dataset) -> str:
    if "Status" not in status:
        return "the connection was lost"
    return f"status {status.Status:04X}" + (f", {status.ErrorComment}" if status.get("ErrorComment") else "")

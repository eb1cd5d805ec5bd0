"""A study's SQLite file. Every write is one transaction: it is on disk, or it raised."""

import dataclasses
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from glinet.errors import FileError
from glinet.field import Field
from glinet.files import replacing
from glinet.modelfile import ModelCard
from glinet.prediction import Attention, Judgement, View
from glinet_desktop.analysis.events import Event
from glinet_desktop.analysis.results import Coverage, FrameResult, FrameScore
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.identity import Identity
from glinet_desktop.study.records import Decision, Details, Finding, Record, StudySource

P = ParamSpec("P")
T = TypeVar("T")

SUFFIX = ".glinet"
SCHEMA_VERSION = 1
_APPLICATION_ID = b"GLIN"
_SCHEMA = f"""
PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)};
PRAGMA user_version = {SCHEMA_VERSION};
BEGIN;
CREATE TABLE records (id TEXT PRIMARY KEY, kind TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE sources (id INTEGER PRIMARY KEY, file TEXT NOT NULL, coverage TEXT NOT NULL, viewed BLOB NOT NULL);
CREATE TABLE models (id INTEGER PRIMARY KEY, sha256 TEXT UNIQUE NOT NULL, card TEXT NOT NULL, used INTEGER NOT NULL);
CREATE TABLE scores (model, source, frame, time, lesion, suspicion, view, scores, PRIMARY KEY (model, source, frame))
    WITHOUT ROWID;
CREATE TABLE maps (model, source, frame, geometry, attention, PRIMARY KEY (model, source, frame));
CREATE TABLE pictures (source, frame, png, PRIMARY KEY (source, frame));
COMMIT;
"""
_MODEL = "(SELECT id FROM models WHERE sha256 = ?)"


def is_study(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(72)[68:] == _APPLICATION_ID
    except OSError:
        return False


def create_study(path: Path) -> None:
    with replacing(path) as scratch:
        connection = sqlite3.connect(scratch)
        try:
            connection.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise FileError(path, f"cannot be written ({error})") from error
        finally:
            connection.close()


def _decoding(read: Callable[Concatenate["Store", P], T]) -> Callable[Concatenate["Store", P], T]:
    """SQLite checks its own structure, but not the values in it."""

    @wraps(read)
    def checked(store: "Store", /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return read(store, *args, **kwargs)
        except (ValueError, TypeError, LookupError, zlib.error) as error:
            raise FileError(store.path, "the study is damaged") from error

    return checked


class Store:
    """One thread's connection to a study file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not is_study(path):
            raise FileError(path, "is not a GLI-Net study" if path.exists() else "does not exist")
        with self._failing("cannot be opened"):
            self._db = sqlite3.connect(path)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            self._db.execute("PRAGMA secure_delete = ON")
        if version > SCHEMA_VERSION:
            self.close()
            raise FileError(path, "was saved by a newer version of GLI-Net Desktop")

    def close(self) -> None:
        self._db.close()

    @_decoding
    def records(self) -> list[Record]:
        return [_record(kind, json.loads(body)) for kind, body in self._rows("SELECT kind, body FROM records")]

    @_decoding
    def sources(self) -> list[StudySource]:
        return [
            StudySource(key, _file(json.loads(file)), Coverage(*json.loads(coverage)), viewed=_unpacked(viewed))
            for key, file, coverage, viewed in self._rows("SELECT id, file, coverage, viewed FROM sources ORDER BY id")
        ]

    @_decoding
    def models(self) -> list[ModelCard]:
        """Every model that has analysed the study, the latest last."""
        return [ModelCard.from_json(card) for (card,) in self._rows("SELECT card FROM models ORDER BY used")]

    @_decoding
    def scores(self, model: str) -> list[tuple[int, FrameScore]]:
        query = f"SELECT source, frame, time, lesion, suspicion, view, scores FROM scores WHERE model = {_MODEL}"
        return [
            (source, FrameScore(frame, time, Judgement(json.loads(scores), lesion, suspicion, View(view))))
            for source, frame, time, lesion, suspicion, view, scores in self._rows(f"{query} ORDER BY 1, 2", model)
        ]

    @_decoding
    def attention(self, model: str, source: int, frame: int) -> Attention | None:
        query = f"SELECT geometry, attention FROM maps WHERE model = {_MODEL} AND source = ? AND frame = ?"
        for geometry, packed in self._rows(query, model, source, frame):
            shape, field, (x, y) = json.loads(geometry)
            return Attention(np.frombuffer(zlib.decompress(packed), np.uint8).reshape(shape), Field(*field), (x, y))
        return None

    def picture(self, source: int, frame: int) -> bytes | None:
        rows = self._rows("SELECT png FROM pictures WHERE source = ? AND frame = ?", source, frame)
        return rows[0][0] if rows else None

    def pictured_frames(self) -> set[tuple[int, int]]:
        return set(self._rows("SELECT source, frame FROM pictures"))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The `put` and `delete` methods are called inside this."""
        with self._failing("could not be saved"), self._db:
            yield

    def put_record(self, record: Record) -> None:
        row = record.id, type(record).__name__.lower(), _json(record)
        self._db.execute("REPLACE INTO records VALUES (?, ?, ?)", row)

    def delete_record(self, record: Record) -> None:
        self._db.execute("DELETE FROM records WHERE id = ?", (record.id,))

    def put_source(self, source: StudySource) -> None:
        row = source.id, _json(source.file), json.dumps(source.coverage), _packed(source.viewed)
        self._db.execute("REPLACE INTO sources VALUES (?, ?, ?, ?)", row)

    def put_model(self, card: ModelCard) -> None:
        self._db.execute(
            "INSERT INTO models (sha256, card, used) VALUES (?, ?, (SELECT ifnull(max(used), 0) + 1 FROM models)) "
            "ON CONFLICT (sha256) DO UPDATE SET used = excluded.used",
            (card.sha256, card.to_json()),
        )

    def put_results(self, model: str, source: int, results: Iterable[FrameResult]) -> None:
        for (frame, time, judgement), attention in results:
            key = model, source, frame
            score = time, judgement.lesion, judgement.suspicion, judgement.view.value, json.dumps(judgement.scores)
            self._db.execute(f"REPLACE INTO scores VALUES ({_MODEL}, ?, ?, ?, ?, ?, ?, ?)", key + score)
            geometry = json.dumps([attention.values.shape, attention.field, attention.peak])
            packed = zlib.compress(attention.values.tobytes())
            self._db.execute(f"REPLACE INTO maps VALUES ({_MODEL}, ?, ?, ?, ?)", (*key, geometry, packed))

    def put_picture(self, source: int, frame: int, png: bytes) -> None:
        self._db.execute("REPLACE INTO pictures VALUES (?, ?, ?)", (source, frame, png))

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._failing("cannot be read"):
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _failing(self, what: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise FileError(self.path, f"the study {what} ({error})") from error


def _json(record: Record | SourceFile) -> str:
    def plain(value: Any) -> object:
        if dataclasses.is_dataclass(value):
            return vars(value)
        return str(value.absolute() if isinstance(value, Path) else value)

    return json.dumps(record, default=plain)


def _record(kind: str, body: dict[str, Any]) -> Record:
    if kind == "details":
        return Details(Identity(**body.pop("identity")), **body)
    return Decision(event=Event(**body.pop("event")), **body) if kind == "decision" else Finding(**body)


def _file(body: dict[str, Any]) -> SourceFile:
    return SourceFile(
        paths=tuple(map(Path, body["paths"])),
        fingerprints=tuple(body["fingerprints"]),
        is_video=body["is_video"],
        identity=Identity(**body["identity"]),
        captured=datetime.fromisoformat(body["captured"]) if body["captured"] else None,
        place=tuple(body["place"]),
        filing=tuple(map(tuple, body["filing"])),
    )


def _packed(frames: set[int]) -> bytes:
    """One bit a frame."""
    return np.packbits(np.bincount(list(frames))).tobytes() if frames else b""


def _unpacked(bits: bytes) -> set[int]:
    return set(np.unpackbits(np.frombuffer(bits, np.uint8)).nonzero()[0].tolist()) if bits else set()

"""A study's SQLite file. Every write is one transaction: it is on disk, or it raised."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from glinet.errors import FileError
from glinet.files import replacing
from glinet.modelfile import ModelCard
from glinet.prediction import Attention, Judgement, View
from glinet_desktop.analysis.results import Coverage, FrameResult, FrameScore
from glinet_desktop.analysis.scores import Scores, as_row
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.study import encoding
from glinet_desktop.study.encoding import from_json, to_json
from glinet_desktop.study.records import AuditEntry, Record, StudySource

T = TypeVar("T")

SUFFIX = ".glinet"
SCHEMA_VERSION = 1
_APPLICATION_ID = b"GLIN"
_SCHEMA = f"""
PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)};
PRAGMA user_version = {SCHEMA_VERSION};
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE records (id TEXT PRIMARY KEY, kind TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE audit (id INTEGER PRIMARY KEY AUTOINCREMENT, time, reviewer, action, model);
CREATE TABLE sources (place INTEGER PRIMARY KEY, source INTEGER UNIQUE NOT NULL, file, coverage, viewed);
CREATE TABLE models (sha256 TEXT PRIMARY KEY, card TEXT NOT NULL, used INTEGER NOT NULL);
CREATE TABLE scores (source, model, frame, time, lesion, suspicion, view, sharpness, colour, screened,
    PRIMARY KEY (source, model, frame)) WITHOUT ROWID;
CREATE TABLE maps (source, model, frame, class_scores, geometry, attention, PRIMARY KEY (source, model, frame));
CREATE TABLE pictures (source, frame, png, PRIMARY KEY (source, frame));
COMMIT;
"""
_BY_SOURCE = "scores", "maps", "pictures"
_SCORE = "frame, time, lesion, suspicion, view, sharpness, colour, screened"
_JUDGED = f"class_scores, {_SCORE} FROM scores JOIN maps USING (source, model, frame) WHERE source = ? AND model = ?"
_MODEL_KEY = 16  # characters of the checksum


def read_header(path: Path) -> bytes | None:
    """A study's length and first bytes, which change with every write. None for any other file."""
    try:
        if not path.is_file():
            return None
        with path.open("rb", buffering=0) as file:
            header, length = file.read(72), file.seek(0, os.SEEK_END)
    except OSError:
        return None
    return length.to_bytes(8) + header if header[68:] == _APPLICATION_ID else None


def file_uri(path: PurePath) -> str:
    """SQLite refuses a server's name in a URI's usual place, so that of a Windows share goes into the path."""
    return "file:///" + quote(os.fsencode(path.as_posix().removeprefix("/")), safe="/:")


def is_study(path: Path) -> bool:
    return read_header(path) is not None


def create_study(path: Path) -> None:
    with _new_file(path) as connection:
        connection.executescript(_SCHEMA)


@contextmanager
def _new_file(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with replacing(path) as scratch, closing(sqlite3.connect(scratch)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise FileError(path, f"cannot be written ({error})") from error


class Store:
    """One thread's connection to a study file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not is_study(path):
            raise FileError(path, "is not a GLI-Net study" if path.exists() else "does not exist")
        with self._failing("cannot be opened"):
            self._db = sqlite3.connect(f"{file_uri(path.absolute())}?mode=rw", uri=True)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            self._db.execute("PRAGMA secure_delete = ON")
        if version > SCHEMA_VERSION:
            self.close()
            raise FileError(path, "was saved by a newer version of GLI-Net Desktop")

    def close(self) -> None:
        self._db.close()

    def copy_to(self, path: Path) -> None:
        with _new_file(path) as connection:
            self._db.backup(connection)

    def revision(self) -> int:
        """Rises with every audited change, whichever window made it."""
        with self._reading("SELECT ifnull(max(id), 0) FROM audit") as rows:
            return rows[0][0]

    def fact(self, name: str, kind: type[T]) -> T | None:
        with self._reading("SELECT body FROM facts WHERE name = ?", name) as rows:
            return from_json(rows[0][0], kind) if rows else None

    def records(self) -> list[Record]:
        with self._reading("SELECT kind, body FROM records") as rows:
            return [from_json(body, encoding.RECORD_KINDS[kind]) for kind, body in rows]

    def audit(self) -> list[AuditEntry]:
        with self._reading("SELECT time, reviewer, action, model FROM audit ORDER BY id") as rows:
            return [AuditEntry(*row) for row in rows]

    def sources(self) -> list[StudySource]:
        with self._reading("SELECT file, coverage, viewed FROM sources ORDER BY place") as rows:
            return [
                StudySource(from_json(file, SourceFile), Coverage(*json.loads(coverage)), encoding.unpack_frames(seen))
                for file, coverage, seen in rows
            ]

    def models(self) -> list[ModelCard]:
        """Every model that has analysed the study, the latest last."""
        with self._reading("SELECT card FROM models ORDER BY used") as rows:
            return [ModelCard.from_json(card) for (card,) in rows]

    def scores(self, model: str, source: int) -> Scores:
        query = f"SELECT {_SCORE} FROM scores WHERE source = ? AND model = ? ORDER BY frame"
        with self._reading(query, source, model[:_MODEL_KEY]) as rows:
            return Scores.from_rows(rows)

    def result(self, model: str, source: int, frame: int) -> FrameResult | None:
        key = source, model[:_MODEL_KEY], frame
        with self._reading(f"SELECT geometry, attention, {_JUDGED} AND frame = ?", *key) as rows:
            return FrameResult(_score(*rows[0][2:]), encoding.unpack_attention(*rows[0][:2])) if rows else None

    def attention(self, model: str, source: int, frame: int) -> Attention | None:
        """The full network's map of this very frame."""
        query = (
            "SELECT geometry, attention FROM maps LEFT JOIN scores USING (source, model, frame) "
            "WHERE source = ? AND model = ? AND frame = ? AND screened IS NOT 1"
        )
        with self._reading(query, source, model[:_MODEL_KEY], frame) as rows:
            return encoding.unpack_attention(*rows[0]) if rows else None

    def frame_scores(self, model: str, source: int) -> list[FrameScore]:
        """With the class scores, which `scores` leaves out."""
        with self._reading(f"SELECT {_JUDGED} ORDER BY frame", source, model[:_MODEL_KEY]) as rows:
            return [_score(*row) for row in rows]

    def picture(self, source: int, frame: int) -> bytes | None:
        with self._reading("SELECT png FROM pictures WHERE source = ? AND frame = ?", source, frame) as rows:
            return rows[0][0] if rows else None

    def pictured_frames(self) -> set[tuple[int, int]]:
        with self._reading("SELECT source, frame FROM pictures") as rows:
            return set(rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The methods below are called inside this. It keeps other writers out from its start."""
        with self._failing("could not be saved"), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def put_fact(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO facts VALUES (?, ?)", (name, to_json(value)))

    def put_record(self, record: Record) -> None:
        row = record.id, type(record).__name__.lower(), to_json(record)
        self._db.execute("REPLACE INTO records VALUES (?, ?, ?)", row)

    def delete_record(self, record: Record) -> None:
        self._db.execute("DELETE FROM records WHERE id = ?", (record.id,))

    def put_audit(self, entry: AuditEntry, replaces: int | None = None) -> None:
        self._db.execute("DELETE FROM audit WHERE id = ?", (replaces,))
        self._db.execute("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?)", entry)

    def put_source(self, source: StudySource) -> None:
        self._db.execute(
            "INSERT INTO sources VALUES (NULL, ?1, ?2, ?3, ?4) "
            "ON CONFLICT (source) DO UPDATE SET file = ?2, coverage = ?3, viewed = ?4",
            (source.id, to_json(source.file), json.dumps(source.coverage), encoding.pack_frames(source.viewed)),
        )

    def viewed(self, source: int) -> set[int]:
        with self._reading("SELECT viewed FROM sources WHERE source = ?", source) as rows:
            return encoding.unpack_frames(rows[0][0])

    def copy_source(self, source: StudySource, origin: "Store") -> None:
        """With its scores, maps and pictures, and the models that made them."""
        self.put_source(source)
        cards = origin._db.execute("SELECT sha256, card FROM models ORDER BY used")
        self._db.executemany("INSERT OR IGNORE INTO models VALUES (?, ?, 0)", cards)
        for table in _BY_SOURCE:
            rows = origin._db.execute(f"SELECT * FROM {table} WHERE source = ?", (source.id,))
            self._db.executemany(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)

    def delete_source(self, source: StudySource) -> None:
        for table in ("sources", *_BY_SOURCE):
            self._db.execute(f"DELETE FROM {table} WHERE source = ?", (source.id,))

    def put_model(self, card: ModelCard) -> None:
        latest = "(SELECT ifnull(max(used), 0) + 1 FROM models)"
        self._db.execute(f"REPLACE INTO models VALUES (?, ?, {latest})", (card.sha256, card.to_json()))

    def put_results(self, model: str, source: int, results: Iterable[FrameResult]) -> None:
        key = source, model[:_MODEL_KEY]
        for score, attention in results:
            self._db.execute("REPLACE INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", key + as_row(score))
            row = score.number, json.dumps(score.judgement.scores), *encoding.pack_attention(attention)
            self._db.execute("REPLACE INTO maps VALUES (?, ?, ?, ?, ?, ?)", key + row)

    def put_map(self, model: str, source: int, frame: int, attention: Attention) -> None:
        """Unless the frame has one, or the source has left the study."""
        self._db.execute(
            "INSERT OR IGNORE INTO maps SELECT source, ?, ?, NULL, ?, ? FROM sources WHERE source = ?",
            (model[:_MODEL_KEY], frame, *encoding.pack_attention(attention), source),
        )

    def put_picture(self, source: int, frame: int, png: bytes) -> None:
        """Unless the source has been moved to another study meanwhile."""
        self._db.execute(
            "REPLACE INTO pictures SELECT source, ?, ? FROM sources WHERE source = ?", (frame, png, source)
        )

    @contextmanager
    def _reading(self, query: str, *values: object) -> Iterator[list[Any]]:
        """SQLite checks its own structure, but not the values in it."""
        with self._failing("cannot be read"):
            rows = self._db.execute(query, values).fetchall()
        try:
            yield rows
        except encoding.DAMAGE as error:
            raise FileError(self.path, "the study is damaged") from error

    @contextmanager
    def _failing(self, what: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise FileError(self.path, f"the study {what} ({error})") from error


def _score(scores: str, frame: int, time: float, lesion: str, suspicion: float, view: str, *rest: Any) -> FrameScore:
    sharpness, colour, screened = rest
    judgement = Judgement(msgspec.json.decode(scores), lesion, suspicion, View(view), sharpness, colour, bool(screened))
    return FrameScore(frame, time, judgement)

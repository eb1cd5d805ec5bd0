"""How a study's values are written into its file."""

import json
import zlib
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec
import numpy as np

from glinet.field import Field
from glinet.prediction import Attention
from glinet_desktop.study.records import Record

T = TypeVar("T")
DAMAGE = ValueError, TypeError, LookupError, zlib.error, msgspec.DecodeError
"""What reading a damaged value raises."""
RECORD_KINDS: dict[str, Any] = {kind.__name__.lower(): kind for kind in get_args(Record)}


def to_json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value, enc_hook=lambda path: str(path.absolute())))


def from_json(text: str, kind: type[T]) -> T:
    return msgspec.convert(json.loads(text), kind, dec_hook=lambda _, path: Path(path))


def pack_frames(frames: set[int]) -> bytes:
    """One bit a frame."""
    return np.packbits(np.bincount(list(frames))).tobytes() if frames else b""


def unpack_frames(bits: bytes) -> set[int]:
    return set(np.unpackbits(np.frombuffer(bits, np.uint8)).nonzero()[0].tolist()) if bits else set()


def pack_attention(attention: Attention) -> tuple[str, bytes]:
    geometry = attention.values.shape, attention.field, attention.peak
    return json.dumps(geometry), zlib.compress(attention.values.tobytes())


def unpack_attention(geometry: str, packed: bytes) -> Attention:
    shape, field, (x, y) = json.loads(geometry)
    return Attention(np.frombuffer(zlib.decompress(packed), np.uint8).reshape(shape), Field(*field), (x, y))

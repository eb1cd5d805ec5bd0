"""A picture made ready for the networks. It needs no torch, so other threads can work ahead."""

from typing import NamedTuple

from glinet.field import Field, find_field
from glinet.stills import Picture
from glinet.view import Look, measure


class Cutout(NamedTuple):
    square: Picture
    field: Field
    look: Look


def cut(picture: Picture, size: int, field: Field | None = None) -> Cutout:
    field = field or find_field(picture)
    square = field.cut(picture, size)
    return Cutout(square, field, measure(square))

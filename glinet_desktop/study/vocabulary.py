"""The terms, sites and fields, from a file that a unit can edit."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from glinet.files import replacing
from glinet.training.labels import is_same_class
from glinet_desktop.study.data_folder import data_folder, read_toml

PACKAGED = Path(__file__).with_suffix(".toml")
SITE, EXTENT, NORMAL, JAR = "Site", "Extent", "Examined, normal", "Jar"
SEPARATOR = "; "
"""Between the values of a field that takes several."""

Values = Mapping[str, str]
"""By the field's name. What is not recorded is absent."""


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Field(_Table, frozen=True):
    name: str
    terms: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    several: bool = False
    range: tuple[float, float] | None = None
    not_below: str = ""
    paragraph: bool = False
    phrase: str = ""
    phrases: dict[str, str] = {}
    help: str = ""

    def worded(self, value: str) -> str:
        return self.phrases.get(value) or (self.phrase.replace("{}", value) if self.phrase else f"{self.name}: {value}")

    def complaint(self, values: Values) -> str:
        if not self.range or self.name not in values:
            return ""
        low, high = self.range
        if not low <= (number := _number(values[self.name])) <= high:
            return f"{self.name} must be a number from {low:g} to {high:g}."
        if number < _number(values.get(self.not_below, "")):
            return f"{self.name} cannot be below {self.not_below}."
        return ""


class Timing(_Table, frozen=True):
    """A duration, between the marks of these names."""

    name: str
    start: str
    end: str
    less_treatment: bool = False


class Procedure(_Table, frozen=True):
    name: str
    terms: tuple[str, ...]
    sites: tuple[str, ...]
    timing: Timing
    also_called: tuple[str, ...] = ()
    photos: tuple[str, ...] = ()
    optional_photos: tuple[str, ...] = ()
    fields: tuple[Field, ...] = ()


class Vocabulary(_Table, frozen=True):
    procedures: Annotated[tuple[Procedure, ...], Meta(min_length=1)]
    finding_fields: tuple[Field, ...] = ()
    procedure_fields: tuple[Field, ...] = ()

    def procedure(self, description: str) -> Procedure | None:
        """The one that this names, if it names just one."""
        text = description.casefold()
        named = [p for p in self.procedures if p.name.casefold() == text] or [
            p for p in self.procedures if any(part.casefold() in text for part in (p.name, *p.also_called))
        ]
        return named[0] if len(named) == 1 else None

    def terms(self, procedure: Procedure | None) -> list[str]:
        """All of them, this procedure's first."""
        return list(dict.fromkeys(term for p in (procedure, *self.procedures) if p for term in p.terms))

    def term_for(self, label: str) -> str:
        """A model's "polyps" is our "polyp", and has its fields. A class without a term keeps its own name."""
        return next((term for term in self.terms(None) if is_same_class(term, label)), label)

    def fields_of_finding(self, procedure: Procedure | None, term: str, values: Values) -> list[Field]:
        sites = dict.fromkeys(site for p in ([procedure] if procedure else self.procedures) for site in p.sites)
        fields = [f for f in self.finding_fields if not f.terms or term in f.terms or f.name in values]
        return _with_strays([Field(SITE, choices=tuple(sites)), *fields], values)

    def fields_of_procedure(self, procedure: Procedure | None, values: Values) -> list[Field]:
        own: list[Field] = []
        if procedure:
            sites = procedure.sites
            own = [*procedure.fields, Field(EXTENT, choices=sites), Field(NORMAL, choices=sites, several=True)]
        return _with_strays([*own, *self.procedure_fields], values)


def editable_vocabulary() -> Path:
    """The unit's own file, which starts as a copy of the packaged one."""
    if not (own := data_folder() / PACKAGED.name).exists():
        with replacing(own) as scratch:
            scratch.write_bytes(PACKAGED.read_bytes())
    return own


def read_vocabulary(path: Path | None = None) -> Vocabulary:
    """By default the unit's own if there is one, else the packaged one."""
    own = data_folder() / PACKAGED.name
    return read_toml(path or (own if own.exists() else PACKAGED), Vocabulary)


def complaints(fields: Iterable[Field], values: Values) -> list[str]:
    return [complaint for field in fields if (complaint := field.complaint(values))]


def _with_strays(fields: list[Field], values: Values) -> list[Field]:
    """A value stays in view when its field has gone, as with a colleague's vocabulary."""
    known = {field.name for field in fields}
    return fields + [Field(name) for name in values if name not in known]


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return float("nan")

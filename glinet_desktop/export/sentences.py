"""A finding's fields in words."""

from collections.abc import Iterable

from glinet_desktop.study.vocabulary import SEPARATOR, SITE, Field, Values
from glinet_desktop.study.wording import title


def without_free_text(fields: Iterable[Field], values: Values) -> dict[str, str]:
    """Only numbers and the vocabulary's own words, in which no name can hide."""
    return {
        field.name: value
        for field in fields
        if (value := values.get(field.name))
        and (not field.complaint(values) if field.range else set(value.split(SEPARATOR)) <= set(field.choices))
    }


def sentence(term: str, fields: Iterable[Field], values: Values) -> str:
    """Such as "Polyp in the sigmoid colon, 6 mm, Paris 0-Is, removed by cold snare."."""
    site = values.get(SITE)
    opening = title(term) + (f" {'at' if site in ('Z-line', 'anastomosis') else 'in'} the {site}" if site else "")
    phrases = [field.worded(values[field.name]) for field in fields if field.name in values and field.name != SITE]
    return ", ".join([opening, *phrases]).rstrip(".") + "."

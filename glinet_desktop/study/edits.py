"""An edit names the records before and after it, so each can be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from glinet_desktop.study.records import Details, Finding, Record


@dataclass(frozen=True)
class Edit:
    before: tuple[Record, ...] = ()
    after: tuple[Record, ...] = ()
    spell: str = ""
    """Edits in a row with the same spell, such as the keystrokes in one field, are undone and audited as one."""

    @classmethod
    def of(cls, before: Iterable[Record | None], after: Iterable[Record | None]) -> "Edit":
        """Of two records with one id, the later counts."""
        old, new = (tuple({record.id: record for record in side if record}.values()) for side in (before, after))
        return cls(old, new)

    @classmethod
    def joined(cls, edits: Iterable["Edit"]) -> "Edit":
        edits = list(edits)
        return cls.of((r for edit in edits for r in edit.before), (r for edit in edits for r in edit.after))

    def inverse(self) -> "Edit":
        return Edit(self.after, self.before)

    def continues(self, earlier: "Edit") -> bool:
        return bool(self.spell) and self.spell == earlier.spell and self.before == earlier.after


def change(record: Record, **fields: Any) -> Edit:
    return Edit(
        (record,), (replace(record, **fields),), spell=" ".join(fields) if {"note", "stop"} & set(fields) else ""
    )


def fill_in(record: Details | Finding, name: str, value: str) -> Edit:
    """Record a field's value; a blank one makes it "not recorded"."""
    values = {key: text for key, text in (record.values | {name: value}).items() if text.strip()}
    return replace(change(record, values=values), spell=name)

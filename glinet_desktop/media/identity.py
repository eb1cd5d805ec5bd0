"""Whose pictures these are."""

import re
from dataclasses import dataclass

_PLACEHOLDER = re.compile(
    r"|0+|1+|9+|x+|0?12(3(4(5(6(7(8(90?)?)?)?)?)?)?)|anon.*|unknown.*|unbekannt|none|null|na|noid|noname|default"
    r"|id|patient(id)?|test.*|temp|tmp|dummy.*|demo|emergency|removed|deidentified"
)


@dataclass(frozen=True)
class Identity:
    """Patient and procedure. Dates are ISO 8601; blank means not recorded."""

    name: str = ""
    patient_id: str = ""
    birth_date: str = ""
    sex: str = ""
    date: str = ""
    procedure: str = ""
    study_uid: str = ""

    @property
    def is_known(self) -> bool:
        """Whether the ID names one patient. Recorders fill in a placeholder when none was typed."""
        return not _PLACEHOLDER.fullmatch(re.sub(r"[\W_]", "", self.patient_id).casefold())

    @property
    def patient(self) -> tuple[str, str, str]:
        """What must agree for two files to be one patient's. Two hospitals may issue the same ID."""
        return self.patient_id.casefold(), " ".join(re.findall(r"\w+", self.name.casefold())), self.birth_date

    @property
    def facts(self) -> list[str]:
        """Those that tell two patients of one name apart, as far as they are recorded."""
        return [f"{word} {value}" for word, value in (("ID", self.patient_id), ("born", self.birth_date)) if value]

    @property
    def who(self) -> str:
        return " · ".join(filter(None, [self.name, *self.facts])) or "Patient not recorded"

    def contradicts(self, other: "Identity") -> bool:
        """Whether both record an ID, a name or a birth date, and these differ."""
        ours, theirs = (identity.patient[not (self.is_known and other.is_known) :] for identity in (self, other))
        return any(a and b and a != b for a, b in zip(ours, theirs, strict=True))

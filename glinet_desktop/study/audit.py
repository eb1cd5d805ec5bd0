"""An edit in words, for the audit trail."""

import getpass
from collections.abc import Callable, Iterator
from datetime import datetime

from glinet_desktop.study.edits import Edit
from glinet_desktop.study.records import Decision, Details, Finding, Mark, Moment, Photo, Record, Seal, Sensitivity
from glinet_desktop.study.wording import counted

Where = Callable[[Moment], str]


def now() -> str:
    return datetime.now().astimezone().isoformat(" ", "seconds")


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have none
        return "unnamed user"


def describe(edit: Edit, where: Where) -> str:
    before, after = ({record.id: record for record in side} for side in (edit.before, edit.after))
    changes = (line for key in before | after for line in _lines(before.get(key), after.get(key), where))
    return "; ".join(changes) or "No change"


def _lines(old: Record | None, new: Record | None, where: Where) -> Iterator[str]:
    was, has = (_facts(record, where) if record else {} for record in (old, new))
    if old and new:
        for name in was | has:
            if was.get(name) != has.get(name):
                yield f"{_name(old, where)}, {name}: “{was.get(name, '')}” → “{has.get(name, '')}”"
    elif record := old or new:
        facts = ", ".join(f"{name} “{value}”" for name, value in (was or has).items() if name != "picture")
        yield ("Removed: " if old else "") + _name(record, where) + (facts and f" ({facts})")


def _name(record: Record, where: Where) -> str:
    match record:
        case Finding():
            return f"Finding {where(record.at)}"
        case Decision(event=event):
            return f"Suggested {event.label} {where(record.at)}" if event else f"Flag {where(record.at)}"
        case Mark() | Photo():
            return f"{type(record).__name__} {where(record.at)}"
        case Seal():
            return "Signed" if record.kind == "signature" else "Opened for amendment"
    return type(record).__name__


def _facts(record: Record, where: Where) -> dict[str, str]:
    facts: dict[str, str] = {}
    match record:
        case Details():
            identity = {name.replace("_", " "): value for name, value in vars(record.identity).items()}
            facts = identity | {"endoscopist": record.endoscopist} | record.values
        case Sensitivity():
            facts = {"stop": str(record.stop)}
        case Finding():
            drawn = counted(len(record.shapes), "shape") if record.shapes else ""
            facts = {"term": record.term, "picture": where(record.at), "note": record.note, "drawn": drawn}
            facts |= record.values
        case Decision():
            facts = {"decision": f"finding {record.finding[:6]}" if record.finding else "not a lesion"}
        case Mark():
            facts = {"name": record.name, "picture": where(record.at)}
        case Photo():
            facts = {"landmark": record.landmark, "picture": where(record.at)}
        case Seal():
            facts = {"reason": record.reason}
    return {name: value for name, value in facts.items() if value}

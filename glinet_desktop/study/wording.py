"""The words that the window and the report share."""

from collections.abc import Iterable

from glinet.modelfile import ModelCard
from glinet.prediction import Judgement, View
from glinet.training.labels import is_same_class

RESEARCH_NOTICE = (
    "This is research software and not a medical device. No regulator has cleared it. The model knows only the "
    "classes in its card, and an unflagged frame is no evidence of a normal examination."
)
VIEWS = {View.USABLE: "", View.POOR: "Poor view", View.NOT_ENDOSCOPY: "Does not look like endoscopy"}


def title(term: str) -> str:
    """'Barrett's' and 'GAVE' keep their capitals."""
    return term[:1].upper() + term[1:] if term else "Flagged frame"


def looks_for(card: ModelCard, conjunction: str = "and") -> str:
    *others, last = (name.replace("-", " ") for name in card.lesions)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def nothing_suggested(card: ModelCard) -> str:
    """The model never reassures: it only says what it did not suggest."""
    if len(card.lesions) > 3:
        return f"None of the model's {len(card.lesions)} findings suggested"
    return f"No {looks_for(card, 'or')} suggested"


def not_looked_for(card: ModelCard, terms: Iterable[str]) -> str:
    others = [term for term in terms if not any(is_same_class(term, name) for name in (*card.lesions, "other"))]
    return f"It does not look for: {', '.join(others)}." if others else ""


def network(judgement: Judgement) -> str:
    return "screening" if judgement.screened else "full"


def clock(seconds: float, *, tenths: bool = False) -> str:
    minutes, rest = divmod(int(seconds * 10 + 1e-6), 600)
    text = f"{minutes:02}:{rest // 10:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest // 10:02}"
    return f"{text}.{rest % 10}" if tenths else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{100 * part // whole if whole else 0}%"

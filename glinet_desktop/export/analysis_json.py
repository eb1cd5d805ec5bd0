"""The document that `glinet analyze --json` writes."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from glinet.errors import printable
from glinet.files import replacing
from glinet.modelfile import ModelCard
from glinet_desktop.analysis.events import Event
from glinet_desktop.analysis.results import Coverage, FrameScore
from glinet_desktop.study.wording import network


class AnalysisDocument:
    def __init__(self, card: ModelCard, device: str) -> None:
        self._card, self.device = card, device
        self._sources: list[dict[str, Any]] = []

    def add(
        self,
        path: Path,
        coverage: Coverage,
        frames: Iterable[tuple[FrameScore, tuple[int, int]]] = (),
        events: Iterable[Event] = (),
        maps: Iterable[str] = (),
    ) -> None:
        """Add a source, with the score and the attention peak of each frame."""
        events = list(events)
        self._sources.append(
            {"path": printable(path)}
            | coverage._asdict()
            | {
                "frames": [self._frame(score, peak) for score, peak in frames],
                "events": [_event(event) for event in events if not event.minor],
                "minor_events": [_event(event) for event in events if event.minor],
                "maps": list(maps),
            }
        )

    def write(self, path: Path) -> None:
        card = self._card
        model = {"name": card.name, "sha256": card.sha256, "classes": card.classes, "threshold": card.threshold}
        with replacing(path) as scratch:
            scratch.write_text(json.dumps({"model": model, "device": self.device, "sources": self._sources}))

    def _frame(self, score: FrameScore, peak: tuple[int, int]) -> dict[str, Any]:
        judgement, threshold = score.judgement, self._card.threshold
        return {
            "index": score.number,
            "time": score.time,
            "view": judgement.view,
            "label": judgement.label(threshold),
            "scores": judgement.scores,
            "suspicion": judgement.suspicion,
            "flagged": judgement.is_flagged(threshold),
            "network": network(judgement),
            "peak": peak,
        }


def _event(event: Event) -> dict[str, Any]:
    return {
        "start": event.start,
        "end": event.end,
        "first_frame": event.first,
        "last_frame": event.last,
        "best_frame": event.best,
        "label": event.label,
        "suspicion": event.suspicion,
    }

"""The doctor's decisions: from a key to an edit, and on to what is next."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from glinet_desktop.analysis.overlay import Point, ShapeKind, outlines
from glinet_desktop.study import decisions
from glinet_desktop.study.agenda import Item
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.records import Finding, Moment, Shape, StudySource
from glinet_desktop.study.study import Study
from glinet_desktop.study.vocabulary import SITE
from glinet_desktop.study.wording import title
from glinet_desktop.ui.actions import LABELS, Actions
from glinet_desktop.ui.dialogs import offer
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.viewer import Viewer
from glinet_desktop.ui.widgets import menu_text


class Decider(QObject):
    flagged = Signal()
    """A frame was flagged, and awaits its note."""

    def __init__(self, review: Review, viewer: Viewer, actions: Actions) -> None:
        super().__init__(review)
        self._review, self._screen, self._viewer, self._actions = review, review.screen, viewer, actions
        commands: dict[str, Callable[[], object]] = {
            "confirm": self._confirm,
            "dismiss": self._dismiss,
            "same": self._offer_findings,
            "relabel": self._offer_terms,
            "flag": self._flag,
            "remove": self._remove,
            "picture": self._choose_picture,
            "erase": self._erase,
            "box": partial(self._start_drawing, "box"),
            "arrow": partial(self._start_drawing, "arrow"),
            "undo": review.undo,
            "redo": review.redo,
            "next_event": partial(review.go_by, 1),
            "previous_event": partial(review.go_by, -1),
        }
        commands |= {name: partial(self._label_as_number, place) for place, name in enumerate(LABELS)}
        for name, command in commands.items():
            actions[name].triggered.connect(lambda _=False, command=command: command())
        viewer.sketch.drawn.connect(self._draw)
        for signal in (review.current_changed, review.screen.changed):
            signal.connect(self._enable)
        review.changed.connect(self._name_terms)
        review.screen.player.shown.connect(viewer.sketch.cancel)
        self._enable()

    @property
    def _study(self) -> Study:
        assert self._review.study
        return self._review.study

    @property
    def _terms(self) -> list[str]:
        study = self._review.study
        own = map(self._review.vocabulary.term_for, study.model.lesions if study and study.model else ())
        return list(dict.fromkeys([*self._review.vocabulary.terms(self._review.procedure), *own]))

    def _enable(self) -> None:
        review, at = self._review, self._screen.moment
        study, item, several = review.study, review.current if at else None, bool(review.selected)
        finding = item and item.finding
        self._actions.enable(
            confirm=several or (item and item.event and not finding),
            dismiss=several or (item and item.event and (finding or not item.decision)),
            same=not several and item and any(other.finding not in (None, finding) for other in review.items),
            remove=item and item.decision,
            picture=item and finding and at and at.frame in item.frames and at != finding.at,
            erase=review.shapes(),
            undo=study and study.done,
            redo=study and study.undone,
            **dict.fromkeys(["flag", "relabel", "box", "arrow", *LABELS], at),
            **dict.fromkeys(["next_event", "previous_event"], review.items),
        )

    def _name_terms(self) -> None:
        terms = self._terms
        for place, name in enumerate(LABELS):
            self._actions[name].setText(menu_text(title(terms[place])) if place < len(terms) else "")
            self._actions[name].setVisible(place < len(terms))

    def _shown(self, item: Item) -> Moment:
        """The flagged frame at which the doctor has stopped, else the event's best."""
        screen, at = self._screen, self._screen.moment
        has_stopped = screen.is_flagged and not screen.player.is_playing and screen.source is item.source
        return at if at and has_stopped and at.frame in item.frames else item.at

    def _targets(self) -> list[Item]:
        if selected := set(self._review.selected):
            return [item for item in self._review.items if item.source in selected and item.is_undecided]
        return [self._review.current] if self._review.current else []

    def _confirm(self) -> None:
        items = [item for item in self._targets() if item.event and not item.finding]
        terms = (self._review.vocabulary.term_for(item.event.label) for item in items if item.event)
        made = [decisions.confirm(self._study, i, self._shown(i), term) for i, term in zip(items, terms, strict=True)]
        self._decide(items, made)

    def _dismiss(self) -> None:
        items = [item for item in self._targets() if item.event]
        self._decide(items, [decisions.dismiss(self._study, item, self._shown(item)) for item in items])

    def _label_as_number(self, place: int) -> None:
        self._labeller()(self._terms[place])

    def _offer_terms(self) -> None:
        label_as = self._labeller()
        self._screen.player.pause()
        offer(self._viewer, [(title(term), partial(label_as, term)) for term in self._terms])

    def _labeller(self) -> Callable[[str], None]:
        """For what is on screen now. Where there is no event, that flags the frame."""
        review = self._review
        items = [item for item in review.items if item.source in review.selected] or self._targets()
        shown = [self._shown(item) for item in items]
        plain = self._plain_pictures() if review.selected else [] if items else [self._screen.moment]

        def label_as(term: str) -> None:
            made = [decisions.confirm(self._study, item, at, term) for item, at in zip(items, shown, strict=True)]
            self._decide(items, made + [decisions.flag(at, term) for at in plain if at])

        return label_as

    def _plain_pictures(self) -> list[Moment]:
        """The selected ones without an event or a finding."""
        taken: set[StudySource] = {item.source for item in self._review.items}
        return [Moment(source.id, 0, 0.0) for source in self._review.selected if source not in taken]

    def _offer_findings(self) -> None:
        if not (item := self._review.current):
            return
        at, study = self._shown(item), self._study
        self._screen.player.pause()

        def merge(into: Finding) -> None:
            self._decide([item], [decisions.merge(study, item, at, into)])

        def named(finding: Finding) -> str:
            return " · ".join(filter(None, [title(finding.term), finding.values.get(SITE), study.where(finding.at)]))

        others = [finding for finding in study.findings if finding != item.finding]
        earlier = [finding for finding in others if study.order(finding.at) <= study.order(at)]
        offer(self._viewer, [(named(f), partial(merge, f)) for f in (*reversed(earlier), *others[len(earlier) :])])

    def _decide(self, items: list[Item], edits: list[Edit]) -> None:
        """Go on to the next undecided event of the same rank; after the last, stay."""
        review, keys = self._review, [item.key for item in self._review.items]
        if not (edits and review.apply(Edit.joined(edits)) and items):
            return
        last = items[-1]
        passed = set(keys[: keys.index(last.key)]) if last.key in keys else set()
        waiting = [item for item in review.items if item.is_undecided and item.is_minor == last.is_minor]
        later = [item for item in waiting if item.key not in passed]
        for item in (later or waiting or [item for item in review.items if item.key == last.key])[:1]:
            review.go_to(item)

    def _flag(self) -> None:
        review, at = self._review, self._screen.moment
        self._screen.player.pause()
        if review.selected:
            review.apply(Edit.joined(map(decisions.flag, self._plain_pictures())))
        elif at:
            if not any(item.finding and item.at == at for item in review.items):
                review.apply(decisions.flag(at))
            for item in [item for item in review.items if item.finding and item.at == at][:1]:
                review.go_to(item)
                self.flagged.emit()

    def _remove(self) -> None:
        if (item := self._review.current) and item.decision:
            self._review.apply(decisions.remove(self._study, item))

    def _choose_picture(self) -> None:
        if (item := self._review.current) and item.finding and (at := self._screen.moment):
            self._review.apply(decisions.choose_picture(item, at))

    def _erase(self) -> None:
        if (item := self._review.current) and item.finding and (at := self._screen.moment):
            self._review.apply(decisions.erase(item.finding, at))

    def _start_drawing(self, kind: ShapeKind) -> None:
        """For the keyboard, the shape starts around the model's outline if there is one."""
        self._screen.player.pause()
        self._actions["overlay"].setChecked(True)
        prediction = self._screen.prediction
        lines = outlines(prediction.attention) if prediction and self._screen.is_flagged else []
        line = max(lines, key=len, default=None)
        self._viewer.sketch.start(
            kind, None if line is None else (*line.min(axis=0).tolist(), *line.max(axis=0).tolist())
        )

    def _draw(self, kind: ShapeKind, start: Point, end: Point) -> None:
        if at := self._screen.moment:
            item = self._review.current
            item = item if item and at.frame in item.frames else None
            self._review.apply(decisions.draw(self._study, item, Shape(kind, at, start, end)))

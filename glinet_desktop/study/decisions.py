"""The edits that make, merge and take back findings. `at` is the frame that the doctor was shown."""

from dataclasses import replace

from glinet_desktop.study.agenda import Item
from glinet_desktop.study.edits import Edit, change
from glinet_desktop.study.records import Decision, Finding, Moment, Shape
from glinet_desktop.study.study import Study


def flag(at: Moment, term: str = "", shapes: tuple[Shape, ...] = ()) -> Edit:
    finding = Finding(at, term, shapes=shapes)
    return Edit(after=(finding, Decision(at, finding.id)))


def confirm(study: Study, item: Item, at: Moment, term: str = "", shapes: tuple[Shape, ...] = ()) -> Edit:
    """As the model's class, or as this term. A finding is only relabelled."""
    if item.finding:
        return change(item.finding, term=term or item.finding.term)
    assert item.event
    finding = Finding(at, term or item.event.label, shapes=shapes)
    return Edit.of([item.decision], [finding, _decision(study, item, at, finding.id)])


def dismiss(study: Study, item: Item, at: Moment) -> Edit:
    return Edit.of([item.decision, item.finding], [_decision(study, item, at, None), _without(study, item)])


def remove(study: Study, item: Item) -> Edit:
    """Take back the decision. Its event is undecided again, and its finding goes unless that has other sightings."""
    return Edit.of([item.decision, item.finding], [_without(study, item)])


def merge(study: Study, item: Item, at: Moment, into: Finding) -> Edit:
    """Make this a sighting of another finding. All that was recorded of its own finding goes along."""
    if not (own := item.finding):
        return Edit.of([item.decision, into], [_decision(study, item, at, into.id), into])
    differing = [f"{name}: {value}" for name, value in own.values.items() if into.values.get(name, value) != value]
    differing += [own.term] * (own.term != (into.term or own.term))
    notes = [into.note, own.note, f"Other sighting: {', '.join(differing)}" if differing else ""]
    note = "\n".join(filter(None, notes))
    both = Finding(into.at, into.term or own.term, note, own.values | into.values, into.shapes + own.shapes, into.id)
    sightings = sightings_of(study, own)
    return Edit((own, into, *sightings), (both, *(replace(sighting, finding=into.id) for sighting in sightings)))


def choose_picture(item: Item, at: Moment) -> Edit:
    assert item.decision
    assert item.finding
    return Edit((item.decision, item.finding), (replace(item.decision, at=at), replace(item.finding, at=at)))


def draw(study: Study, item: Item | None, shape: Shape) -> Edit:
    """Drawing says that there is a lesion. The frame becomes the finding's picture, unless that is drawn on too."""
    if not item:
        return flag(shape.at, shapes=(shape,))
    if not (finding := item.finding):
        return confirm(study, item, shape.at, shapes=(shape,))
    drawn = replace(finding, shapes=(*finding.shapes, shape))
    if any(earlier.at == finding.at for earlier in finding.shapes):
        return Edit((finding,), (drawn,))
    moved = choose_picture(item, shape.at)
    return Edit.of(moved.before, [*moved.after, replace(drawn, at=shape.at)])


def erase(finding: Finding, at: Moment) -> Edit:
    return change(finding, shapes=tuple(shape for shape in finding.shapes if shape.at != at))


def sightings_of(study: Study, finding: Finding) -> list[Decision]:
    return sorted((d for d in study.all(Decision) if d.finding == finding.id), key=lambda d: study.order(d.at))


def _decision(study: Study, item: Item, at: Moment, finding: str | None) -> Decision:
    assert study.model
    return Decision(at, finding, item.event, item.decision.model if item.decision else study.model.sha256)


def _without(study: Study, item: Item) -> Finding | None:
    """What is left of the item's finding without this sighting."""
    if not (finding := item.finding):
        return None
    others = [sighting for sighting in sightings_of(study, finding) if sighting != item.decision]
    if not others:
        return None
    shapes = tuple(shape for shape in finding.shapes if any(other.covers(shape.at) for other in others))
    return replace(finding, at=finding.at if item.is_repeat else others[0].at, shapes=shapes)

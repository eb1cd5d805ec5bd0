"""The report as one document: what it says, in words and pictures, whatever format prints it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from glinet.stills import Picture
from glinet_desktop import APP_NAME, __version__
from glinet_desktop.export.coverage import describe_coverage
from glinet_desktop.export.figures import Figure, Figures
from glinet_desktop.export.options import Options
from glinet_desktop.export.sentences import sentence, without_free_text
from glinet_desktop.export.unit import Unit, read_logo, read_unit
from glinet_desktop.media.identity import Identity
from glinet_desktop.study import quality
from glinet_desktop.study.agenda import Item, agenda
from glinet_desktop.study.decisions import sightings_of
from glinet_desktop.study.records import Moment, Seal
from glinet_desktop.study.study import Study
from glinet_desktop.study.vocabulary import JAR, NORMAL, SEPARATOR, SITE, Field, Values, read_vocabulary
from glinet_desktop.study.wording import clock, title

MAX_PICTURED_SUGGESTIONS = 300
_SUGGESTION_SIDE = 720  # pixels; findings keep their full size

Facts = list[tuple[str, str]]
"""Names and values. A blank value means "not recorded"."""


@dataclass(frozen=True)
class Entry:
    """A finding or a suggestion."""

    item: Item
    term: str
    values: Values
    sentence: str
    note: str
    place: str
    origin: str
    figure: Figure | None


@dataclass(frozen=True)
class Report:
    title: str
    procedure: str
    """The vocabulary's name for it, or blank."""
    unit: Unit
    logo: Picture | None
    patient: str
    """In one line, for every page."""
    details: Facts
    examination: Facts
    findings: list[Entry]
    specimens: Facts
    conclusions: Facts
    photos: list[tuple[str, Figure | None]]
    missing_photos: list[str]
    suggestions: list[Entry]
    """A draft's undecided ones. They are the model's, and stand apart from the findings."""
    coverage: list[str]
    signatures: list[str]
    footer: str
    is_signed: bool
    is_anonymous: bool

    @property
    def figures(self) -> list[Figure]:
        entries = (entry.figure for entry in (*self.findings, *self.suggestions))
        return [figure for figure in (*entries, *(figure for _, figure in self.photos)) if figure]


def build_report(study: Study, options: Options, figures: Figures | None) -> Report:
    """An anonymous report has no identifiers, dates, file names or typed text. Without `figures` it is all text."""
    return _Writer(study, options, figures).report()


class _Writer:
    def __init__(self, study: Study, options: Options, figures: Figures | None) -> None:
        self._study, self._options, self._figures, self._anonymous = study, options, figures, options.is_anonymous
        self._vocabulary = read_vocabulary()
        self._procedure = self._vocabulary.procedure(study.details.identity.procedure)

    def report(self) -> Report:
        study, anonymous, procedure = self._study, self._anonymous, self._procedure
        identity = Identity(name="Anonymous") if anonymous else study.details.identity
        items, unit = agenda(study), read_unit()
        own = [item for item in items if item.finding and not item.is_repeat]
        findings = self._entries("findings", sorted(own, key=lambda item: study.order(item.at)))
        undecided = [item for item in items if item.is_undecided and not item.is_minor and not study.is_signed]
        fields = self._vocabulary.fields_of_procedure(procedure, study.details.values)
        values = self._shown(fields, study.details.values)
        fields = [field for field in fields if not anonymous or field.choices or field.range]
        slots = quality.photo_slots(study, procedure)
        return Report(
            title=f"{procedure.name if procedure else 'Endoscopy'} report",
            procedure=procedure.name if procedure else "",
            unit=Unit(paper=unit.paper) if anonymous else unit,
            logo=None if anonymous else read_logo(),
            patient=identity.who,
            details=[("Patient", identity.name)] if anonymous else self._details(identity),
            examination=self._examination(fields, values, findings),
            findings=findings,
            specimens=_specimens(findings),
            conclusions=[(field.name, values.get(field.name, "")) for field in fields if field.paragraph],
            photos=[(title(name) if name else "Photo", self._figure(photo.at)) for name, photo in slots if photo],
            missing_photos=[name for name, photo in slots if not photo],
            suggestions=self._entries("suggestions", undecided),
            coverage=describe_coverage(study, items, procedure, name_files=not anonymous),
            signatures=["Signed."] * study.is_signed if anonymous else [_sealed(seal) for seal in study.seals],
            footer=f"Research use only. {APP_NAME} {__version__} · "
            + (study.model.signature if study.model else "no model was run"),
            is_signed=study.is_signed,
            is_anonymous=anonymous,
        )

    def _shown(self, fields: Sequence[Field], values: Values) -> Values:
        return without_free_text(fields, values) if self._anonymous else values

    def _details(self, identity: Identity) -> Facts:
        return [
            ("Patient", identity.name),
            ("Patient ID", identity.patient_id),
            ("Born", identity.birth_date),
            ("Sex", identity.sex),
            ("Endoscopist", self._study.details.endoscopist),
            ("Procedure", identity.procedure),
            ("Date", identity.date),
        ]

    def _examination(self, fields: Sequence[Field], values: Values, findings: Sequence[Entry]) -> Facts:
        apart = *quality.BOSTON, NORMAL
        asked = (f.name for f in fields if not f.paragraph and f.name not in apart)
        facts = [(name, values.get(name, "")) for name in asked if name in values or name != "Why incomplete"]
        if any(field.name in quality.BOSTON for field in fields):
            facts.append(("Boston preparation", quality.boston(values)))
        if self._procedure:
            timing = self._procedure.timing
            is_marked = any(quality.timed_marks(self._study, timing))
            seconds, text = quality.duration(self._study, timing)
            facts.append((timing.name, text if seconds is not None else f"Unknown: {text}" if is_marked else ""))
        abnormal = {entry.values.get(SITE) for entry in findings}  # a finding outweighs an earlier click
        if normal := [site for site in values.get(NORMAL, "").split(SEPARATOR) if site and site not in abnormal]:
            facts.append((NORMAL, ", ".join(normal)))
        return facts

    def _entries(self, kind: str, items: Sequence[Item]) -> list[Entry]:
        entries = []
        for done, item in enumerate(items):
            self._options.on_progress(f"Reading the pictures of {kind}", done, len(items))
            figure = self._figure(item.at, item) if item.finding or done < MAX_PICTURED_SUGGESTIONS else None
            entries.append(self._entry(item, figure if item.finding or not figure else figure.shrunk(_SUGGESTION_SIDE)))
        return entries

    def _entry(self, item: Item, figure: Figure | None) -> Entry:
        event, finding, origin = item.event, item.finding, "Flagged by the reviewer."
        if event:
            span = "" if item.source.is_still else f" from {clock(event.start)} to {clock(event.end)}"
            origin = f"The model suggested {event.label}{span}, with a score of {event.suspicion:.2f}."
        if not finding:
            label = event.label if event else ""
            return Entry(item, label, {}, f"{title(label)} suggested", "", self._place(item.at), origin, figure)
        if again := [self._place(d.at) for d in sightings_of(self._study, finding) if d != item.decision]:
            origin += f" Also seen: {'; '.join(again)}."
        fields = self._vocabulary.fields_of_finding(self._procedure, finding.term, finding.values)
        values, note = self._shown(fields, finding.values), "" if self._anonymous else finding.note
        words = sentence(finding.term, fields, values)
        return Entry(item, finding.term, values, words, note, self._place(item.at), origin, figure)

    def _figure(self, at: Moment, item: Item | None = None) -> Figure | None:
        return self._figures.at(at, item) if self._figures else None

    def _place(self, at: Moment) -> str:
        source = self._study.source(at.source)
        name = f"Source {source.place + 1}" if self._anonymous else source.file.name
        return name if source.is_still else f"{name} at {clock(at.time, tenths=True)}, frame {at.frame}"


def _specimens(findings: Sequence[Entry]) -> Facts:
    jars = defaultdict(list)
    for number, entry in enumerate(findings, 1):
        if jar := entry.values.get(JAR, "").strip():
            what = ", ".join(filter(None, [entry.term, entry.values.get(SITE)]))
            jars[f"Jar {jar}"].append(f"finding {number}" + (what and f" ({what})"))
    return [(jar, "; ".join(jars[jar])) for jar in sorted(jars, key=lambda jar: (len(jar), jar))]


def _sealed(seal: Seal) -> str:
    when = f"by {seal.reviewer} on {seal.time[:10]} at {seal.time[11:16]}"
    return f"Signed {when}." if seal.kind == "signature" else f"Amended {when}: {seal.reason}"

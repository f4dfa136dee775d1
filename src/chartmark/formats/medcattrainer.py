"""MedCATtrainer's export, in which rejected and unreviewed concepts lie among the confirmed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Final

from chartmark.core import Document, Review, UsageError, fields, merge_spans
from chartmark.core.fields import Record
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.draft import Draft, as_predicted
from chartmark.formats.common.json_stream import nested_records
from chartmark.formats.common.source import SourceFile
from chartmark.formats.common.versions import NoteVersion, Standing, VersionReader

_LABEL: Final = "Concept"
_OPENING: Final = re.compile(r'\s*\{\s*"projects"\s*:\s*\[\s*\{.*"(?:cuis|documents)"', re.DOTALL)


def _records(file: SourceFile) -> Iterator[tuple[int, Any]]:
    return nested_records(file, {"projects", "documents"}, "text")


def _validated(item: Record) -> bool:
    return bool(item.get("validated", True))


def _sorted(record: Record) -> tuple[list[Record], list[Record]]:
    """The concepts that a person confirmed, and those still waiting for one."""
    flags = ("deleted", "killed", "irrelevant")
    live = [a for a in fields.objects(record, "annotations") if not any(map(a.get, flags))]
    return [a for a in live if _validated(a)], [a for a in live if not _validated(a)]


def _version(record: Record) -> NoteVersion:
    confirmed, waiting = _sorted(record)
    unfinished = Standing.PARTIAL if confirmed else Standing.PREDICTED
    standing = unfinished if waiting else Standing.CONFIRMED
    times = [fields.name(item, "last_modified") for item in [record, *confirmed]]
    note = [fields.name(record, "name", "id"), fields.text(record, "text")]
    return NoteVersion(note, standing, max(times))


def _tasks(concept: Record) -> list[Record]:
    if isinstance(concept.get("meta_anns"), dict):
        given = concept["meta_anns"].items()
        return [{"name": name} | fields.an_object(task, "A meta task") for name, task in given]
    return fields.objects(concept, "meta_anns")


def _add(
    concept: Record, id_: str, text: str, draft: Draft, line: int | None, predicted: bool
) -> None:
    start, end = fields.whole(concept, "start"), fields.whole(concept, "end")
    quote, file = fields.name(concept, "value"), draft.file
    if len(quote) == end - start + 1 and quote.strip() and text.startswith(quote, start):
        # It starts in the right place, so the text has not moved.
        place = f"{file.location}:{line}"
        file.loss.add(f"mention kept at its offsets though its quote is one longer ({place})")
        quote = ""
    draft.entity(line, id_, _LABEL, [(start, end)], quote)
    if code := fields.name(concept, "cui"):
        draft.code(line, id_, code)
    for task in _tasks(concept):
        if not (predicted or _validated(task)):
            file.loss.add("unreviewed meta annotation skipped")
        elif value := fields.name(task, "value"):
            draft.attribute(line, id_, fields.name(task, "name"), value)


def _reviews(document: Document, waiting: list[Record], relations: bool) -> tuple[Review, ...]:
    """Everything but the concepts still waiting, for the attributes that every entity has."""
    names = [frozenset(entity.attributes) for entity in document.entities]
    attributes = frozenset.intersection(*names) if names else frozenset()
    whole = Review(0, len(document.text), None, None if relations else frozenset(), attributes)
    if not waiting:
        return (whole,)
    gaps = merge_spans((fields.whole(a, "start"), fields.whole(a, "end")) for a in waiting)
    edges = [0, *(min(edge, whole.end) for gap in gaps for edge in gap), whole.end]
    pairs = zip(edges[::2], edges[1::2], strict=True)
    return tuple(replace(whole, start=start, end=end) for start, end in pairs if start < end)


def _document(record: Record, file: SourceFile, line: int | None, default_id: str) -> Document:
    text, draft = fields.text(record, "text"), Draft(file)
    confirmed, waiting = _sorted(record)
    predicted = bool(waiting) and not confirmed
    rejected = len(fields.objects(record, "annotations")) - len(confirmed) - len(waiting)
    file.loss.add("deleted, killed or irrelevant concept skipped", rejected)
    file.loss.add("unreviewed concept skipped", 0 if predicted else len(waiting))
    for number, concept in enumerate(confirmed or waiting):
        _add(concept, fields.name(concept, "id") or f"#{number}", text, draft, line, predicted)
    links = fields.objects(record, "relations")
    for link in links:
        head, tail = fields.name(link, "start_entity"), fields.name(link, "end_entity")
        if head in draft and tail in draft and (predicted or _validated(link)):
            label = draft.label(fields.name(link, "relation"), "relation")
            draft.relation(line, label, head, tail, False)
        else:
            file.loss.add("relation that is unreviewed, or of a skipped concept, skipped")
    document = draft.document(fields.name(record, "name", "id") or default_id, text)
    if predicted:
        return as_predicted(document, "medcat", file)
    relations = bool(links) and all(map(_validated, links))
    return replace(document, reviewed=_reviews(document, waiting, relations))


_READER: Final = VersionReader(_records, _version, _document, shared_ids=True)


class MedcatTrainer:
    suffixes = (".json",)
    folder = False
    holds = Capabilities(
        overlap=True,
        attributes=True,
        codes=True,
        relations=True,
        direction=True,
        spaced_names=True,
        writable=False,
    )

    def recognise(self, file: SourceFile) -> Match:
        return Match.CERTAIN if _OPENING.match(file.head) else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        return _READER.read(file, self)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        raise UsageError("MedCATtrainer exports can be read, but not written.")


FORMAT: Format = MedcatTrainer()

"""Prodigy's JSONL: a task on each line, with the answer that a person gave to all of it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, Final

from chartmark.core import Document, Entity, Review, fields
from chartmark.core.fields import Record
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.details import ID_KEYS, with_details
from chartmark.formats.common.draft import Draft, as_predicted, without_layers
from chartmark.formats.common.json_stream import first_records, json_line, records
from chartmark.formats.common.marks import marks
from chartmark.formats.common.plain import create
from chartmark.formats.common.source import SourceFile
from chartmark.formats.common.versions import NoteVersion, Standing, VersionReader

_ANSWERS: Final = ("accept", "reject", "ignore")
_MANUAL: Final = ("ner_manual", "spans_manual", "relations")
_BINARY: Final = ("ner", "spans")
_TOKEN: Final = re.compile(r"\w+|.", re.DOTALL)


def _standing(task: Record) -> Standing:
    answer, view = fields.name(task, "answer").strip().lower(), fields.name(task, "_view_id")
    if not answer:
        return Standing.PREDICTED if task.get("spans") else Standing.UNANNOTATED
    reviewed = view == "review"
    if reviewed:
        view = fields.name(task, "view_id")
    asked = view in ("", "blocks") and ("spans" in task or "tokens" in task)
    if answer == "accept" and view in _BINARY and task.get("spans"):
        return Standing.PARTIAL
    if answer == "accept" and (asked or view in _MANUAL):
        return Standing.ADJUDICATED if reviewed or "versions" in task else Standing.CONFIRMED
    return Standing.UNANNOTATED


def _id(task: Record) -> str:
    return fields.name(task, *ID_KEYS) or fields.name(_meta(task), *ID_KEYS)


def _meta(task: Record) -> Record:
    # A model's score differs between the versions of a note, and says nothing about it.
    return {k: v for k, v in fields.part(task, "meta").items() if k not in ("score", "pattern")}


def _version(value: Any) -> NoteVersion:
    task = fields.an_object(value)
    note = [_id(task), fields.text(task, "text"), _meta(task)]
    known = _id(task) or "_input_hash" in task
    return NoteVersion(note if known else None, _standing(task), fields.name(task, "_timestamp"))


def _span_id(span: Record) -> str:
    return " ".join(fields.name(span, key) for key in ("start", "end", "label"))


def _draft(task: Record, file: SourceFile, line: int | None) -> Draft:
    draft = Draft(file)
    for span in fields.objects(task, "spans"):
        if span.get("answer", "accept") != "accept":
            file.loss.add("rejected or ignored span skipped")
            continue
        label = draft.label(fields.name(span, "label"), "entity")
        place = fields.whole(span, "start"), fields.whole(span, "end")
        quote = fields.name(span, "text")
        draft.entity(line, _span_id(span), label, [place], quote, fields.score(span))
    for link in fields.objects(task, "relations"):
        head, child = (_span_id(fields.part(link, key)) for key in ("head_span", "child_span"))
        if head in draft and child in draft:
            label = draft.label(fields.name(link, "label"), "relation")
            draft.relation(line, label, head, child, False, fields.score(link))
        else:
            file.loss.add("relation to a word that is no entity dropped")
    return draft


def _document(task: Record, file: SourceFile, line: int | None, default_id: str) -> Document:
    standing, answer = _standing(task), fields.name(task, "answer").strip().lower()
    draft = _draft(task, file, line) if standing else Draft(file)
    document = draft.document(_id(task) or default_id, fields.text(task, "text"))
    document = with_details(document, _meta(task), ["id"], file)
    if standing is Standing.UNANNOTATED:
        why = "not about spans" if answer == "accept" else "rejected or ignored"
        file.loss.add(f"task that was {why} read as an unannotated note", bool(answer))
        return document.bare()
    if standing is Standing.PREDICTED:
        source = fields.name(fields.objects(task, "spans")[0], "source")
        return as_predicted(document, source or "prodigy", file)
    if standing is Standing.PARTIAL:
        file.loss.add("yes-or-no task read as confirming only its own spans")
        spans = (Review(e.start, e.end, frozenset({e.label})) for e in document.entities)
        return without_layers(replace(document, reviewed=tuple(spans)), "relations", "attributes")
    if "relations" not in task and task.get("_view_id") != "relations":
        document = without_layers(document, "relations")
    return without_layers(document, "attributes")


def _tokens(document: Document) -> list[Record]:
    """Prodigy refuses a span that does not start and end with a token."""
    text, tokens = document.text, list[Record]()
    starts, ends = {e.start for e in document.entities}, {e.end for e in document.entities}
    for low, high in pairwise(sorted({0, len(text)} | starts | ends)):
        for match in _TOKEN.finditer(text, low, high):
            start, end = match.span()
            follows = tokens and tokens[-1]["end"] == start
            if match[0] == " " and follows and start not in starts and end not in ends:
                tokens[-1]["ws"] = True
            else:
                token = {"text": match[0], "start": start, "end": end}
                tokens.append(token | {"id": len(tokens), "ws": False})
    return tokens


def _task(document: Document) -> Record:
    tokens = _tokens(document)
    first, last = ({token[edge]: token["id"] for token in tokens} for edge in ("start", "end"))

    def span(entity: Entity) -> Record:
        edges = {"token_start": first[entity.start], "token_end": last[entity.end]}
        return {"start": entity.start, "end": entity.end, **edges, "label": entity.label}

    def origin(score: float | None) -> Record:
        known = {"score": score, "source": document.predicted}
        return {key: value for key, value in known.items() if value is not None}

    meta = {"id": document.id} | marks(document, predicted=False)
    task: Record = {"text": document.text, "meta": meta, "tokens": tokens}
    task["spans"] = [
        span(e) | {"text": e.quote(document.text)} | origin(e.score) for e in document.entities
    ]
    task["relations"] = [
        {"head": last[r.head.end], "child": last[r.tail.end], "label": r.label}
        | {"head_span": span(r.head), "child_span": span(r.tail), **origin(r.score)}
        for r in document.relations
    ]
    return task | {"answer": "accept"} if document.reviewed else task


def _shows(task: Record) -> bool:
    if "entities" in task:
        return False
    if "_task_hash" in task:
        return True
    if "text" not in task:
        return False
    spans = task.get("spans")
    if isinstance(spans, list) and spans:
        return isinstance(spans[0], dict) and "start" in spans[0]
    prepared = spans == [] and isinstance(task.get("tokens"), list)
    return prepared or task.get("answer") in _ANSWERS


_READER: Final = VersionReader(records, _version, _document, shared_ids=True)


class Prodigy:
    suffixes = (".jsonl", ".json", ".ndjson")
    folder = False
    holds = Capabilities(
        overlap=True,
        scores=True,
        relations=True,
        direction=True,
        spaced_names=True,
        unannotated=True,
    )

    def recognise(self, file: SourceFile) -> Match:
        return Match.CERTAIN if any(map(_shows, first_records(file))) else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        return _READER.read(file, self)

    def write(self, documents: Iterable[Document], export: Export) -> None:
        with create(export.path) as file:
            file.writelines(json_line(_task(document)) for document in documents)


FORMAT: Format = Prodigy()

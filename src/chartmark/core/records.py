"""A document as plain JSON values, with nothing lost."""

import datetime
import json
from collections.abc import Mapping
from typing import Any, Final, cast

from chartmark.core import fields
from chartmark.core.annotations import (
    FALSE,
    LAYERS,
    TRUE,
    Entity,
    EntityKey,
    Judgement,
    Relation,
    Review,
    Span,
    merge_spans,
)
from chartmark.core.document import Document, Split
from chartmark.core.errors import InvalidValueError
from chartmark.core.fields import Record, as_id, as_whole, optional, optional_id, typed
from chartmark.core.held_out import squashed
from chartmark.core.loss import LossReport

SYNTHETIC: Final = "synthetic_from"
"""The key of `Document.synthetic`. A user's own "synthetic" is a field like any other."""
KEYS: Final = frozenset(Document.__dataclass_fields__) - {"synthetic"} | {SYNTHETIC}
SAMPLE_LABELS: Final = "sample_labels"
"""The one other field that holds a list, which is kept as its JSON text."""
PROJECT: Final = "chartmark_project"
"""The key of a project's labels and guidelines, which are no part of the note that has it."""

_SPLIT_NAMES: Final = {
    "training": "train",
    "dev": "validation",
    "val": "validation",
    "valid": "validation",
}


def document_to_record(document: Document) -> Record:
    """The JSON form. Keys that hold nothing are left out."""
    record: Record = {"id": document.id, "text": document.text}
    record |= _present(
        patient=document.patient,
        date=document.date and document.date.isoformat(),
        split=document.split,
        predicted=document.predicted,
        synthetic_from=document.synthetic,
        meta=dict(document.meta) or None,
        sentences=[list(span) for span in document.sentences] or None,
    )
    if document.annotated or document.predicted is not None:
        record |= _annotation_records(document)
    return record


def _present(**values: object) -> Record:
    return {key: value for key, value in values.items() if value is not None}


def _annotation_records(document: Document) -> Record:
    ids = {entity.key: f"T{number}" for number, entity in enumerate(document.entities, 1)}
    implied = (Review(0, len(document.text)),) if document.predicted is None else ()
    relations = [
        _present(
            label=relation.label,
            head=ids[relation.head.key],
            tail=ids[relation.tail.key],
            symmetric=relation.symmetric or None,
            score=relation.score,
        )
        for relation in document.relations
    ]
    judgements = [
        _present(first=ids[j.first.key], second=ids[j.second.key], relations=_sorted(j.relations))
        for j in document.judgements
    ]
    reviews = [
        _present(start=r.start, end=r.end, **{key: _sorted(getattr(r, key)) for key in LAYERS})
        for r in document.reviewed
    ]
    return _present(
        entities=[_entity_record(e, ids[e.key], document.text) for e in document.entities],
        relations=relations,
        reviewed=None if document.reviewed == implied else reviews,
        judgements=judgements or None,
    )


def _entity_record(entity: Entity, id_: str, text: str) -> Record:
    return _present(
        id=id_,
        label=entity.label,
        start=entity.start,
        end=entity.end,
        fragments=[list(span) for span in entity.fragments] if entity.fragments[1:] else None,
        text=entity.quote(text),
        attributes=dict(entity.attributes) or None,
        code=entity.code,
        score=entity.score,
    )


def _sorted(names: frozenset[str] | None) -> list[str] | None:
    return None if names is None else sorted(names)


def document_from_record(record: Mapping[str, Any], loss: LossReport | None = None) -> Document:
    """Check and convert the JSON form. What is merged or ignored is counted in `loss`."""
    loss = loss or LossReport()
    if not isinstance(record, Mapping):
        raise InvalidValueError('A note must be an object with "id" and "text".')
    if not record.keys() <= KEYS:
        record = {_known_key(key, record): value for key, value in record.items()}
    id_, text = as_id(record.get("id"), "id"), fields.text(record, "text")
    entities, by_id = _entities(record, text, loss)
    predicted = optional_id(record, "predicted")
    if record.get("reviewed") is not None:
        reviewed = tuple(map(_review, _objects(record, "reviewed")))
    elif record.get("entities") is not None and predicted is None:
        reviewed = (Review(0, len(text)),)
    else:
        reviewed = ()
    return Document(
        id_,
        text,
        entities,
        _relations(record, by_id, loss),
        reviewed,
        tuple(_judgement(item, by_id) for item in _objects(record, "judgements")),
        tuple(_spans(record, "sentences")),
        patient=optional_id(record, "patient"),
        date=_date(record.get("date")),
        split=_split(optional_id(record, "split")),
        predicted=predicted,
        meta=_meta(record, loss),
        synthetic=optional_id(record, SYNTHETIC),
    )


def _known_key(key: str, record: Mapping[str, Any]) -> str:
    plain = key.strip().lower()
    return plain if plain in KEYS and plain not in record else key


def _objects(record: Mapping[str, Any], key: str) -> list[Record]:
    return fields.each_object(optional(record, key, list), key)


def _scalar(value: object, key: str) -> str:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    return str(value) if isinstance(value, int | float) else typed(value, str, key)


def _score(item: Record) -> float | None:
    if (score := fields.score(item)) is None and item.get("score") is not None:
        raise fields.wrong("score", item["score"], "a number")
    return score


def _names(item: Record, key: str) -> frozenset[str] | None:
    if item.get(key) is None:
        return None
    return frozenset(typed(name, str, key) for name in typed(item[key], list, key))


def _spans(record: Mapping[str, Any], key: str) -> list[Span]:
    pairs = optional(record, key, list)
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise InvalidValueError(f'Each item of "{key}" must be a pair [start, end].')
    return [(as_whole(start, key), as_whole(end, key)) for start, end in pairs]


def _fragments(item: Record) -> tuple[Span, ...]:
    spans = _spans(item, "fragments")
    spans = spans or [(as_whole(item.get("start"), "start"), as_whole(item.get("end"), "end"))]
    if any(start >= end for start, end in spans):
        raise InvalidValueError(f"The entity at {spans} must end after it starts.")
    return merge_spans(spans)


def _entity(item: Record, text: str) -> Entity:
    attributes = optional(item, "attributes", dict)
    entity = Entity(
        fields.text(item, "label"),
        _fragments(item),
        {k: _scalar(v, f"attributes.{k}") for k, v in attributes.items() if v is not None},
        optional_id(item, "code"),
        _score(item),
    )
    quote, found = item.get("text"), entity.quote(text)
    if quote not in (None, found) and squashed(_scalar(quote, "text")) != squashed(found):
        raise InvalidValueError(
            f'The "text" of the entity at {entity.start}-{entity.end} is not what the note has '
            "there. Offsets count code points, both characters of a CRLF line ending included."
        )
    return entity


def _entities(
    record: Mapping[str, Any], text: str, loss: LossReport
) -> tuple[tuple[Entity, ...], dict[str, Entity]]:
    kept: dict[EntityKey, Entity] = {}
    by_id: dict[str, Entity] = {}
    for item in _objects(record, "entities"):
        entity = _entity(item, text)
        first = kept.setdefault(entity.key, entity)
        if first != entity:
            raise InvalidValueError(
                f"The entity at {entity.start}-{entity.end} is listed twice, "
                "with different attributes or codes."
            )
        loss.add("repeated entity merged", first is not entity)
        id_ = optional_id(item, "id")
        if id_ is not None and by_id.setdefault(id_, first) is not first:
            raise InvalidValueError(f"Two entities have the id {id_!r}.")
    return tuple(kept.values()), by_id


def _argument(item: Record, key: str, by_id: dict[str, Entity]) -> Entity:
    entity = by_id.get(as_id(item.get(key), key))
    if entity is None:
        raise InvalidValueError(f'A "{key}" is not the "id" of any entity in this note.')
    return entity


def _relations(
    record: Mapping[str, Any], by_id: dict[str, Entity], loss: LossReport
) -> tuple[Relation, ...]:
    kept: dict[object, Relation] = {}
    for item in _objects(record, "relations"):
        relation = Relation(
            fields.text(item, "label"),
            _argument(item, "head", by_id),
            _argument(item, "tail", by_id),
            typed(item.get("symmetric") or False, bool, "symmetric"),
            _score(item),
        )
        first = kept.setdefault(relation.key, relation)
        loss.add("repeated relation merged", first is not relation)
    return tuple(kept.values())


def _review(item: Record) -> Review:
    start, end = as_whole(item.get("start"), "start"), as_whole(item.get("end"), "end")
    return Review(start, end, *(_names(item, key) for key in LAYERS))


def _judgement(item: Record, by_id: dict[str, Entity]) -> Judgement:
    first, second = _argument(item, "first", by_id), _argument(item, "second", by_id)
    return Judgement(first, second, _names(item, "relations"))


def _date(value: object) -> datetime.date | None:
    if value is None or value == "":
        return None
    try:
        return datetime.datetime.fromisoformat(
            as_id(value, "date").strip().replace("/", "-")
        ).date()
    except ValueError:
        cause = '"date" must be a real date written year first, as 2021-04-03.'
        raise InvalidValueError(cause) from None


def _split(name: str | None) -> Split | None:
    # Document refuses any other name, and lists the choices.
    name = name and name.strip().lower()
    return cast(Split, _SPLIT_NAMES.get(name, name)) if name else None


def _meta(record: Mapping[str, Any], loss: LossReport) -> dict[str, str]:
    meta = {}
    extra = [(key, value) for key, value in record.items() if key not in KEYS]
    for key, value in [*extra, *optional(record, "meta", dict).items()]:
        if isinstance(value, list | dict):
            if text := nested_field(key, value, loss):
                meta[key] = text
        elif value is not None:
            meta[key] = _scalar(value, key)
    return meta


def nested_field(key: str, value: object, loss: LossReport) -> str:
    """The text to keep of a list or object among a note's other fields, which is seldom any."""
    if key == SAMPLE_LABELS:
        return json.dumps(value)
    loss.add(f"list or object under the unknown key {key!r} ignored", key != PROJECT)
    return ""

"""A document as plain JSON values, with nothing lost."""

import datetime
import json
import math
from collections.abc import Mapping
from typing import Any, Final, TypeVar, cast

from chartmark.core.annotations import (
    FALSE,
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
from chartmark.core.loss import LossReport

Record = dict[str, Any]
T = TypeVar("T")

SYNTHETIC: Final = "synthetic_from"
"""The key of `Document.synthetic`. A user's own "synthetic" is a field like any other."""
KEYS: Final = frozenset(Document.__dataclass_fields__) - {"synthetic"} | {SYNTHETIC}
SAMPLE_LABELS: Final = "sample_labels"
"""The one other field that holds a list, which is kept as its JSON text."""

_LAYERS: Final = ("entities", "relations", "attributes")
_SPLIT_NAMES: Final = {
    "training": "train",
    "dev": "validation",
    "val": "validation",
    "valid": "validation",
}
_KINDS: Final = {str: "text", list: "a list", dict: "an object", bool: "true or false"}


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
        _present(start=r.start, end=r.end, **{key: _sorted(getattr(r, key)) for key in _LAYERS})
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
    id_, text = _name(record.get("id"), "id"), _typed(record.get("text"), str, "text")
    entities, by_id = _entities(record, text, loss)
    predicted = _optional_name(record, "predicted")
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
        tuple(_span(span, "sentences") for span in _list(record, "sentences")),
        patient=_optional_name(record, "patient"),
        date=_date(record.get("date")),
        split=_split(_optional_name(record, "split")),
        predicted=predicted,
        meta=_meta(record, loss),
        synthetic=_optional_name(record, SYNTHETIC),
    )


def _known_key(key: str, record: Mapping[str, Any]) -> str:
    plain = key.strip().lower()
    return plain if plain in KEYS and plain not in record else key


def _wrong(key: str, value: object, expected: str) -> InvalidValueError:
    if value is None:
        return InvalidValueError(f'"{key}" is missing; it must be {expected}.')
    return InvalidValueError(f'"{key}" must be {expected}, not {_KINDS.get(type(value), value)}.')


def whole_text(value: str, key: str) -> str:
    """JSON can hold half of a UTF-16 pair, which no file can."""
    try:
        value.encode()
    except UnicodeEncodeError as error:
        cause = f'"{key}" holds half of a UTF-16 pair at offset {error.start}; remove it.'
        raise InvalidValueError(cause) from None
    return value


def _typed(value: object, kind: type[T], key: str) -> T:
    if not isinstance(value, kind):
        raise _wrong(key, value, _KINDS[kind])
    if isinstance(value, str) and not value.isascii():
        whole_text(value, key)
    return cast(T, value)


def _name(value: object, key: str) -> str:
    # Tables with a blank cell export their whole numbers as 12.0.
    if type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        return str(int(value))
    return _typed(value, str, key)


def _optional_name(record: Mapping[str, Any], key: str) -> str | None:
    value = record.get(key)
    return None if value is None or value == "" else _name(value, key)


def _list(record: Mapping[str, Any], key: str) -> list[Any]:
    return [] if record.get(key) is None else _typed(record[key], list, key)


def _objects(record: Mapping[str, Any], key: str) -> list[Record]:
    items = _list(record, key)
    for item in items:
        if not isinstance(item, dict):
            raise InvalidValueError(f'Each item of "{key}" must be an object.')
    return items


def _offset(value: object, key: str) -> int:
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise _wrong(key, value, "a whole number")


def _span(value: object, key: str) -> Span:
    if not isinstance(value, list) or len(value) != 2:
        raise InvalidValueError(f'Each item of "{key}" must be a pair [start, end].')
    return _offset(value[0], key), _offset(value[1], key)


def _score(item: Record) -> float | None:
    score = item.get("score")
    if score is not None and (type(score) not in (int, float) or not math.isfinite(score)):
        raise _wrong("score", score, "a number")
    return score


def _scalar(value: object, key: str) -> str:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    return str(value) if isinstance(value, int | float) else _typed(value, str, key)


def _scalars(record: Mapping[str, Any], key: str) -> dict[str, str]:
    values = {} if record.get(key) is None else _typed(record[key], dict, key)
    return {name: _scalar(v, f"{key}.{name}") for name, v in values.items() if v is not None}


def _names(item: Record, key: str) -> frozenset[str] | None:
    if item.get(key) is None:
        return None
    return frozenset(_typed(name, str, key) for name in _list(item, key))


def _fragments(item: Record) -> tuple[Span, ...]:
    spans = [_span(span, "fragments") for span in _list(item, "fragments")]
    spans = spans or [(_offset(item.get("start"), "start"), _offset(item.get("end"), "end"))]
    if any(start >= end for start, end in spans):
        raise InvalidValueError(f"The entity at {spans} must end after it starts.")
    return merge_spans(spans)


def _entity(item: Record, text: str) -> Entity:
    entity = Entity(
        _typed(item.get("label"), str, "label"),
        _fragments(item),
        _scalars(item, "attributes"),
        _optional_name(item, "code"),
        _score(item),
    )
    quote, found = item.get("text"), entity.quote(text)
    if quote not in (None, found) and _scalar(quote, "text").split() != found.split():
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
        id_ = _optional_name(item, "id")
        if id_ is not None and by_id.setdefault(id_, first) is not first:
            raise InvalidValueError(f"Two entities have the id {id_!r}.")
    return tuple(kept.values()), by_id


def _argument(item: Record, key: str, by_id: dict[str, Entity]) -> Entity:
    entity = by_id.get(_name(item.get(key), key))
    if entity is None:
        raise InvalidValueError(f'A "{key}" is not the "id" of any entity in this note.')
    return entity


def _relations(
    record: Mapping[str, Any], by_id: dict[str, Entity], loss: LossReport
) -> tuple[Relation, ...]:
    kept: dict[object, Relation] = {}
    for item in _objects(record, "relations"):
        relation = Relation(
            _typed(item.get("label"), str, "label"),
            _argument(item, "head", by_id),
            _argument(item, "tail", by_id),
            _typed(item.get("symmetric") or False, bool, "symmetric"),
            _score(item),
        )
        first = kept.setdefault(relation.key, relation)
        loss.add("repeated relation merged", first is not relation)
    return tuple(kept.values())


def _review(item: Record) -> Review:
    start, end = _offset(item.get("start"), "start"), _offset(item.get("end"), "end")
    return Review(start, end, *(_names(item, key) for key in _LAYERS))


def _judgement(item: Record, by_id: dict[str, Entity]) -> Judgement:
    first, second = _argument(item, "first", by_id), _argument(item, "second", by_id)
    return Judgement(first, second, _names(item, "relations"))


def _date(value: object) -> datetime.date | None:
    if value is None or value == "":
        return None
    try:
        return datetime.datetime.fromisoformat(
            _name(value, "date").strip().replace("/", "-")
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
    given = {} if record.get("meta") is None else _typed(record["meta"], dict, "meta")
    extra = [(key, value) for key, value in record.items() if key not in KEYS]
    for key, value in [*extra, *given.items()]:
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
    loss.add(f"list or object under the unknown key {key!r} ignored")
    return ""

"""Label Studio's JSON: tasks, each with people's annotations and models' predictions."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Final

from chartmark.core import Document, EntityKey, InvalidValueError, LossReport, fields
from chartmark.core.fields import Record
from chartmark.formats.common.base import Capabilities, Export, Format, Match
from chartmark.formats.common.details import ID_KEYS, with_details
from chartmark.formats.common.draft import Draft, as_predicted
from chartmark.formats.common.json_stream import first_records, json_line, records
from chartmark.formats.common.marks import marks
from chartmark.formats.common.offsets import Offsets
from chartmark.formats.common.plain import create
from chartmark.formats.common.quotes import Quote, mismatches
from chartmark.formats.common.source import SourceFile
from chartmark.formats.common.versions import SET_ASIDE

_CODE: Final = "code"
_PATH: Final = re.compile(
    r"(?:/?data/(?:upload|local-files)/|(?:https?|s3|gs|azure-blob)://).+|/\S+\.txt"
)
"""What a task holds when the project reads its texts from files."""
_OPENING: Final = re.compile(r'\s*\[\s*\{.*"(?:completed_by|from_name)"\s*:', re.DOTALL)


def _minimal(task: Record) -> bool:
    return {"annotation_id", "annotator"} <= task.keys() and "data" not in task


def _withdrawn(annotation: Record) -> bool:
    reviews = fields.objects(annotation, "reviews")
    return bool(
        annotation.get("was_cancelled")
        or annotation.get("skipped")
        or annotation.get("last_action") in ("rejected", "skipped")
        or (reviews and max(reviews, key=_rank).get("accepted") is False)
    )


def _rank(item: Record) -> tuple[bool, str]:
    return bool(item.get("ground_truth")), fields.name(item, "updated_at", "created_at")


def _chosen(task: Record, loss: LossReport) -> tuple[list[Record] | None, str | None]:
    """The results to read, if any, and the model's name if no person submitted them."""
    given = fields.objects(task, "annotations") or fields.objects(task, "completions")
    submitted = [annotation for annotation in given if not _withdrawn(annotation)]
    # An export may give only the ids of predictions.
    predictions = [item for item in fields.values(task, "predictions") if isinstance(item, dict)]
    loss.add("cancelled or rejected annotation skipped", len(given) - len(submitted))
    loss.add("draft skipped", len(fields.values(task, "drafts")))
    unused = len(fields.values(task, "predictions")) - bool(predictions and not submitted)
    loss.add("prediction skipped", unused)
    if not (submitted or predictions):
        return None, None
    loss.add(SET_ASIDE, len(submitted[1:]))
    best = max(reversed(submitted or predictions), key=_rank)
    model = None if submitted else fields.name(best, "model_version") or "label-studio"
    return fields.objects(best, "result"), model


def _text_key(data: Record, results: list[Record]) -> str:
    keys = [key for key, value in data.items() if isinstance(value, str)]
    targets = {fields.name(item, "to_name") for item in results if item.get("type") == "labels"}
    if len(targets) > 1:
        raise InvalidValueError("This task has spans in several texts. Export one text a task.")
    plain = [key for key in keys if key not in ID_KEYS]
    named = [key for key in keys if key.strip().lower() in ("text", "note_text", "note")]
    for found in ([key for key in keys if key in targets], named, plain):
        if len(found) == 1:
            return found[0]
    raise InvalidValueError(
        f'Cannot tell which field of "data" is the note: {", ".join(keys) or "it holds no text"}. '
        'Rename that field "text".'
    )


def _quote(region: Record, text: str, line: int) -> Quote:
    value = fields.part(region, "value")
    words = fields.name(value, "text")
    if "\\n" in words and words not in text:  # The editor spells line breaks out.
        words = words.replace("\\n", "\n")
    return Quote(line, [(fields.whole(value, "start"), fields.whole(value, "end"))], words)


def _counting(quotes: list[Quote], text: str, loss: LossReport) -> Offsets:
    """Code points, unless the quotes show an old version's UTF-16 units."""
    quotes, points = [quote for quote in quotes if quote.words], Offsets(text, "code points")
    if mismatches(quotes, text, points):
        units = Offsets(text, "UTF-16 units")
        if not mismatches(quotes, text, units):
            loss.add("note whose quotes show that its offsets count UTF-16 units")
            return units
    return points


def _names(record: Record, key: str) -> list[str]:
    return [fields.name({key: item}, key) for item in fields.values(record, key)]


def _add_regions(regions: list[Record], text: str, draft: Draft, line: int) -> dict[str, list[str]]:
    """Add an entity for each label of each region, and return their ids by the region's."""
    quotes = [_quote(region, text, line) for region in regions]
    offsets, ids = _counting(quotes, text, draft.file.loss), dict[str, list[str]]()
    for number, (region, quote) in enumerate(zip(regions, quotes, strict=True)):
        value, span = region["value"], offsets.span(*quote.spans[0])
        score = fields.score(region if "score" in region else value)
        for label in _names(value, "labels") or [""]:
            id_ = f"{number} {label}"
            draft.entity(line, id_, draft.label(label, "entity"), [span], quote.words, score)
            ids.setdefault(fields.name(region, "id") or f"#{number}", []).append(id_)
    return ids


def _add_relation(item: Record, ids: dict[str, list[str]], draft: Draft, line: int) -> None:
    ends = [ids.get(fields.name(item, key)) for key in ("from_id", "to_id")]
    direction = fields.name(item, "direction").lower() or "right"
    if direction not in ("right", "left", "bi"):
        raise InvalidValueError('The "direction" of a relation must be right, left or bi.')
    head, tail = ends[::-1] if direction == "left" else ends
    for label in _names(item, "labels") or [""]:
        if head and tail:
            label = draft.label(label, "relation")
            draft.relation(line, label, head[0], tail[0], direction == "bi")
        else:
            draft.file.loss.add("relation to a region that is no entity dropped")


def _add_detail(item: Record, entities: list[str], draft: Draft, line: int) -> None:
    kind, control = item.get("type"), fields.name(item, "from_name")
    if not entities or kind not in ("choices", "textarea"):
        draft.file.loss.add("result that is no span, relation or detail of a span ignored")
        return
    for value in _names(fields.part(item, "value"), "choices" if kind == "choices" else "text"):
        for id_ in entities:
            if kind == "textarea" and control == _CODE:
                draft.code(line, id_, value)
            else:
                draft.attribute(line, id_, control, value)


def _document(value: Any, file: SourceFile, line: int, default_id: str) -> Document:
    task, draft = fields.an_object(value), Draft(file)
    if _minimal(task):
        cause = "This is Label Studio's JSON-MIN, which omits relations and cancellations"
        raise file.error(line, cause, "Export the project as JSON")
    data, (results, model) = fields.part(task, "data"), _chosen(task, file.loss)
    key, items = _text_key(data, results or []), results or []
    text = fields.text(data, key)
    if _PATH.fullmatch(text.strip()) and (text.split() == [text] or text.endswith(".txt")):
        cause = "This task holds a path or an address, not the text of its note"
        raise file.error(line, cause, f'Put the content of that file in "{key}", under "data"')
    ids = _add_regions([item for item in items if item.get("type") == "labels"], text, draft, line)
    for item in items:
        if item.get("type") == "relation":
            _add_relation(item, ids, draft, line)
        elif item.get("type") != "labels":
            _add_detail(item, ids.get(fields.name(item, "id"), []), draft, line)
    id_ = fields.name(data, *ID_KEYS) or fields.name(task, "id") or default_id
    document = with_details(draft.document(id_, text), data, [key, "id"], file)
    # Results with no span among them answer some other question.
    if results is None or (results and not ids):
        return document.bare()
    return document if model is None else as_predicted(document, model, file)


def _region_results(document: Document, ids: dict[EntityKey, str]) -> Iterator[Record]:
    for entity in document.entities:
        place = {"start": entity.start, "end": entity.end}
        words = place | {"text": entity.quote(document.text)}
        controls = [("label", "labels", words | {"labels": [entity.label]})]
        controls += [(k, "choices", words | {"choices": [v]}) for k, v in entity.attributes.items()]
        if entity.code:
            controls.append((_CODE, "textarea", {**place, "text": [entity.code]}))
        for control, kind, value in controls:
            result: Record = {"id": ids[entity.key], "from_name": control, "to_name": "text"}
            if kind == "labels" and entity.score is not None:
                result["score"] = entity.score
            yield result | {"type": kind, "value": value}


def _relation_results(
    document: Document, ids: dict[EntityKey, str], loss: LossReport
) -> Iterable[Record]:
    """The editor keeps one relation for each ordered pair, so they share one or turn round."""
    results: dict[tuple[str, str], Record] = {}
    for relation in document.relations:
        head, tail = ids[relation.head.key], ids[relation.tail.key]
        directions = ("bi", "bi") if relation.symmetric else ("right", "left")
        loss.add("confidence score dropped", relation.score is not None)
        for pair, direction in zip([(head, tail), (tail, head)], directions, strict=True):
            new = {"from_id": pair[0], "to_id": pair[1], "type": "relation", "direction": direction}
            result = results.setdefault(pair, {**new, "labels": []})
            if result["direction"] == direction:
                result["labels"].append(relation.label)
                break
        else:
            loss.add("relation dropped: its pair already has two of other directions")
    return results.values()


def _task(document: Document, loss: LossReport) -> Record:
    ids = {entity.key: f"T{number}" for number, entity in enumerate(document.entities, 1)}
    results = [*_region_results(document, ids), *_relation_results(document, ids, loss)]
    task: Record = {
        "data": {"id": document.id, "text": document.text} | marks(document, predicted=False)
    }
    if document.predicted is not None:
        return task | {"predictions": [{"model_version": document.predicted, "result": results}]}
    return task | {"annotations": [{"result": results}]} if document.reviewed else task


def _shows(task: Record) -> bool:
    if "text" in task or not isinstance(task.get("data"), dict):
        return _minimal(task)
    return "text" in task["data"] or bool({"annotations", "completions", "predictions"} & {*task})


class LabelStudio:
    suffixes = (".json", ".jsonl")
    folder = False
    holds = Capabilities(
        overlap=True,
        attributes=True,
        codes=True,
        scores=True,
        relations=True,
        direction=True,
        symmetry=True,
        spaced_names=True,
        unannotated=True,
    )

    def recognise(self, file: SourceFile) -> Match:
        if any(map(_shows, first_records(file))):
            return Match.CERTAIN
        # An export cut off in its first task should be reported, not skipped.
        return Match.LIKELY if _OPENING.match(file.head) else Match.NO

    def read(self, file: SourceFile) -> Iterator[Document]:
        for number, (line, task) in enumerate(records(file), 1):
            with file.one_note(line):
                yield _document(task, file, line, f"{file.name}-{number}")

    def write(self, documents: Iterable[Document], export: Export) -> None:
        with create(export.path) as file:
            file.write("[\n")
            for number, document in enumerate(documents):
                file.write("," * bool(number) + json_line(_task(document, export.loss)))
            file.write("]\n")


FORMAT: Format = LabelStudio()

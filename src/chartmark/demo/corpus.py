"""The demo's fictional, model-labelled notes. notes/README.md explains their markup."""

import datetime
import re
from collections.abc import Iterator
from importlib.resources import files

from chartmark.core import TRUE, Document, Entity, InvalidValueError, Relation

_HEADER = re.compile(r"^=== (\S+) (\S+)$", re.MULTILINE)
_MENTION = re.compile(r"\[([^][|]+)\|([^][|]+)\]")
_STEP = re.compile(r"[+-][1-9]")
_FLAGS = ("negated", "hypothetical", "historical", "other_person")
_STATUSES = ("started", "continued", "changed", "stopped")


def demo_documents() -> list[Document]:
    """Every bundled note, fully reviewed, with a patient and a date but no split."""
    documents: list[Document] = []
    for file in sorted((files("chartmark.demo") / "notes").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".txt"):
            documents += parse_notes(file.name.removesuffix(".txt"), file.read_text("utf-8"))
    return documents


def parse_notes(kind: str, source: str) -> Iterator[Document]:
    """The notes of one marked-up file, with the ids KIND-01, KIND-02 and so on."""
    # Joining the lines afresh gives a Windows checkout the same text and offsets.
    _, *parts = _HEADER.split("\n".join(source.splitlines()))
    notes = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    for number, (patient, date, body) in enumerate(notes, start=1):
        note_id = f"{kind}-{number:02}"
        text, mentions = _unmark(body.strip())
        yield Document(
            note_id,
            text,
            entities=tuple(entity for entity, _ in mentions),
            relations=tuple(_relations(note_id, mentions)),
            patient=patient,
            date=datetime.date.fromisoformat(date),
        ).confirmed()


def _unmark(body: str) -> tuple[str, list[tuple[Entity, list[int]]]]:
    """The plain text, and each entity with the steps that lead from it to its drugs."""
    text, *parts = _MENTION.split(body)
    mentions = []
    for words, tag, following in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        label, *marks = tag.split()
        steps = [int(mark) for mark in marks if _STEP.fullmatch(mark)]
        attributes = dict(_attribute(mark) for mark in marks if not _STEP.fullmatch(mark))
        mentions.append((Entity(label, ((len(text), len(text) + len(words)),), attributes), steps))
        text += words + following
    return text, mentions


def _attribute(mark: str) -> tuple[str, str]:
    if mark in _FLAGS:
        return mark, TRUE
    if mark in _STATUSES:
        return "status", mark
    raise InvalidValueError(f"Unknown mark {mark!r}. Choose from: {', '.join(_FLAGS + _STATUSES)}.")


def _relations(note_id: str, mentions: list[tuple[Entity, list[int]]]) -> Iterator[Relation]:
    drugs = [entity for entity, _ in mentions if entity.label == "Drug"]
    passed = 0
    for entity, steps in mentions:
        if entity.label == "Drug":
            passed += 1
            continue
        for step in steps or [-1]:
            index = passed + step if step < 0 else passed + step - 1
            if not 0 <= index < len(drugs):
                raise InvalidValueError(
                    f"Note {note_id!r} has no drug {step:+} from the entity at {entity.start}."
                )
            yield Relation(f"{entity.label}-Drug", entity, drugs[index])

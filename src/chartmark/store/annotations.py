"""Changing what is known about a note."""

from bisect import bisect_right
from collections.abc import Iterator

from chartmark.core import Document, Entity, Schema, includes, merge_spans
from chartmark.store import history
from chartmark.store.database import Connection
from chartmark.store.items import Item, to_items
from chartmark.store.notes import Note


def save(
    db: Connection, note: Note, new: Document, schema: Schema, author: str, action: str
) -> Note:
    """Store the difference from the note as loaded in this transaction, and log it."""
    old, items = dict(_states(note.document)), dict(_states(new))
    removed = [item for item in old if item not in items]
    added = [item for item in items if item not in old]
    if not (removed or added):
        return note
    number = note.number
    db.executemany(
        "DELETE FROM annotations WHERE note = ? AND kind = ? AND body = ?",
        [(number, item.kind, item.body) for item in removed],
    )
    db.executemany(
        "INSERT INTO annotations VALUES (?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET confirmed = excluded.confirmed",
        [(number, *item, state, author) for item, state in items.items() if old.get(item) != state],
    )
    spans = merge_spans((review.start, review.end) for review in new.reviewed)
    words = sum(len(new.text[start:end].split()) for start, end in spans)
    db.execute(
        "UPDATE notes SET revision = revision + 1, confirmed_words = ?, complete = ? WHERE note = ?",
        (words, schema.fully_reviewed(new), number),
    )
    teaches = new.split == "train" and any([*map(old.get, removed), *map(items.get, added)])
    detail = {"added": [i[:2] for i in added], "removed": [i[:2] for i in removed]}
    history.record(db, author, action, detail, note=number, teaches=teaches)
    return Note(number, note.revision + 1, new)


def touch(db: Connection, note: Note) -> Note:
    """Raise the revision for a change to what the page shows that is no annotation."""
    db.execute("UPDATE notes SET revision = revision + 1 WHERE note = ?", (note.number,))
    return note._replace(revision=note.revision + 1)


def mark_complete(db: Connection, note: Note, schema: Schema) -> None:
    """Bring a note's mark up to date after the schema has changed."""
    complete = schema.fully_reviewed(note.document)
    db.execute("UPDATE notes SET complete = ? WHERE note = ?", (complete, note.number))


def _states(document: Document) -> Iterator[tuple[Item, bool]]:
    """Each item, and whether it is confirmed rather than a draft in a passage still open."""
    spans = merge_spans((review.start, review.end) for review in document.reviewed)
    judged = {(j.first.key, j.second.key): j.relations for j in document.judgements}

    def reviewed(entity: Entity) -> bool:
        place = bisect_right(spans, entity.start, key=lambda span: span[0])
        return place > 0 and entity.start < spans[place - 1][1]

    states = [reviewed(entity) for entity in document.entities]
    for relation in document.relations:
        pair = min(relation.key[:2]), max(relation.key[:2])
        answered = pair in judged and includes(judged[pair], relation.label)
        states.append(answered or reviewed(relation.head) or reviewed(relation.tail))
    states += [True] * (len(document.reviewed) + len(document.judgements))
    return zip(to_items(document), states, strict=True)


def confirmed_counts(db: Connection, kind: str) -> dict[str, int]:
    query = "SELECT label, count(*) FROM annotations WHERE kind = ? AND confirmed GROUP BY label"
    return dict(map(tuple, db.execute(query, (kind,))))


def training_notes_with(db: Connection, label: str, limit: int) -> list[int]:
    """Some training notes that have a confirmed entity of this label."""
    rows = db.execute(
        "SELECT DISTINCT note FROM annotations JOIN notes USING (note) WHERE kind = 'entity'"
        " AND label = ? AND confirmed AND split = 'train' LIMIT ?",
        (label, limit),
    )
    return [number for (number,) in rows]

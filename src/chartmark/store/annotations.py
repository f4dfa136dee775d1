"""Changing what is known about a note."""

from collections.abc import Iterator, Set

from chartmark.core import Document, Schema, merge_spans
from chartmark.store import history, items, rounds
from chartmark.store.database import Connection
from chartmark.store.notes import Note


def save(
    db: Connection,
    note: Note,
    new: Document,
    schema: Schema,
    author: str,
    action: str,
    drafts: Set[object] = frozenset(),
) -> Note:
    """Store the difference from the note as loaded in this transaction, and log it.

    Everything counts as confirmed but the entities and relations with these keys.
    """
    before, after = dict(_states(note.document, note.drafts)), dict(_states(new, drafts))
    if before == after:
        return note
    number = note.number
    removed = [item for item in before if item not in after]
    added = [item for item in after if item not in before]
    changed = [item for item in after if before.get(item) != after[item]]
    teaches = new.split == "train" and any([*map(before.get, removed), *map(after.get, changed)])
    words, current = _confirmed_words(new), None
    if teaches and rounds.counts(new) and action != "rename":
        kind: rounds.Kind = "imported" if action == "import" else "annotated"
        current = rounds.credit(db, kind, words=words - _confirmed_words(note.document))
    # A renamed annotation is still the work of whoever made it, and of that round.
    origins = _origins(db, number) if action == "rename" else {}

    def origin(item: items.Item) -> tuple[str, int | None]:
        kept = origins.get(items.place(item.kind, item.body)) if origins else None
        who, when = kept or (author, current)
        return who, when if item.kind == "entity" and after[item] else None

    db.executemany(
        "DELETE FROM annotations WHERE note = ? AND kind = ? AND body = ?",
        [(number, item.kind, item.body) for item in removed],
    )
    db.executemany(
        "INSERT INTO annotations VALUES (?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET confirmed = excluded.confirmed, round = excluded.round",
        [(number, *item, after[item], *origin(item)) for item in changed],
    )
    db.execute(
        "UPDATE notes SET revision = revision + 1, confirmed_words = ?, complete = ?"
        " WHERE note = ?",
        (words, schema.fully_reviewed(new), number),
    )
    detail = {"added": [i[:2] for i in added], "removed": [i[:2] for i in removed]}
    history.record(db, author, action, detail, note=number, teaches=teaches)
    return Note(number, note.revision + 1, new, frozenset(drafts))


def _confirmed_words(document: Document) -> int:
    spans = merge_spans((review.start, review.end) for review in document.reviewed)
    return sum(len(document.text[start:end].split()) for start, end in spans)


def _origins(db: Connection, number: int) -> dict[object, tuple[str, int | None]]:
    """The author and round of what is in each place. Confirmed work wins over a draft."""
    query = "SELECT kind, body, author, round FROM annotations WHERE note = ? ORDER BY confirmed"
    return {
        items.place(kind, body): (who, n) for kind, body, who, n in db.execute(query, (number,))
    }


def touch(db: Connection, note: Note) -> Note:
    """Raise the revision for a change to what the page shows that is no annotation."""
    db.execute("UPDATE notes SET revision = revision + 1 WHERE note = ?", (note.number,))
    return note._replace(revision=note.revision + 1)


def mark_complete(db: Connection, note: Note, schema: Schema) -> None:
    """Bring a note's mark up to date after the schema has changed."""
    complete = schema.fully_reviewed(note.document)
    db.execute("UPDATE notes SET complete = ? WHERE note = ?", (complete, note.number))


def _states(document: Document, drafts: Set[object]) -> Iterator[tuple[items.Item, bool]]:
    """Each item, and whether it is confirmed."""
    states = [key not in drafts for key in items.keys(document)]
    states += [True] * (len(document.reviewed) + len(document.judgements))
    return zip(items.to_items(document), states, strict=True)


def confirmed_counts(db: Connection, kind: str) -> dict[str, int]:
    query = "SELECT label, count(*) FROM annotations WHERE kind = ? AND confirmed GROUP BY label"
    return dict(map(tuple, db.execute(query, (kind,))))


def taught_counts(db: Connection, kind: str) -> dict[str, int]:
    """The same in training notes alone, so that held-out work steers nothing."""
    query = (
        "SELECT label, count(*) FROM notes INDEXED BY notes_worked_on CROSS JOIN annotations"
        " USING (note) WHERE split = 'train' AND revision > 0 AND NOT withheld AND kind = ?"
        " AND confirmed GROUP BY label"
    )
    return dict(map(tuple, db.execute(query, (kind,))))


def training_notes_with(db: Connection, label: str, limit: int) -> list[int]:
    """Some training notes that have a confirmed entity of this label."""
    rows = db.execute(
        "SELECT DISTINCT note FROM annotations JOIN notes USING (note) WHERE kind = 'entity'"
        " AND label = ? AND confirmed AND split = 'train' AND NOT withheld LIMIT ?",
        (label, limit),
    )
    return [number for (number,) in rows]

"""Changing what is known about a note."""

from collections.abc import Iterator, Set

from chartmark.core import Document, Schema, merge_spans
from chartmark.store import history, items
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
    # A renamed annotation is still the work of whoever made it.
    authors = _authors(db, number) if action == "rename" else {}

    def author_of(item: items.Item) -> str:
        return authors.get(items.place(item.kind, item.body), author) if authors else author

    db.executemany(
        "DELETE FROM annotations WHERE note = ? AND kind = ? AND body = ?",
        [(number, item.kind, item.body) for item in removed],
    )
    db.executemany(
        "INSERT INTO annotations VALUES (?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET confirmed = excluded.confirmed",
        [(number, *item, after[item], author_of(item)) for item in changed],
    )
    spans = merge_spans((review.start, review.end) for review in new.reviewed)
    words = sum(len(new.text[start:end].split()) for start, end in spans)
    db.execute(
        "UPDATE notes SET revision = revision + 1, confirmed_words = ?, complete = ?"
        " WHERE note = ?",
        (words, schema.fully_reviewed(new), number),
    )
    teaches = new.split == "train" and any([*map(before.get, removed), *map(after.get, changed)])
    detail = {"added": [i[:2] for i in added], "removed": [i[:2] for i in removed]}
    history.record(db, author, action, detail, note=number, teaches=teaches)
    return Note(number, note.revision + 1, new, frozenset(drafts))


def _authors(db: Connection, number: int) -> dict[object, str]:
    rows = db.execute("SELECT kind, body, author FROM annotations WHERE note = ?", (number,))
    return {items.place(kind, body): author for kind, body, author in rows}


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


def training_notes_with(db: Connection, label: str, limit: int) -> list[int]:
    """Some training notes that have a confirmed entity of this label."""
    rows = db.execute(
        "SELECT DISTINCT note FROM annotations JOIN notes USING (note) WHERE kind = 'entity'"
        " AND label = ? AND confirmed AND split = 'train' LIMIT ?",
        (label, limit),
    )
    return [number for (number,) in rows]

"""Changing what is known about a note."""

from collections.abc import Mapping, Set

from chartmark.core import LAYERS, Document, EntityKey, Review, Schema, Span, merge_spans
from chartmark.store import history, items, rounds
from chartmark.store.database import Connection
from chartmark.store.notes import Note, rows_of

RELABEL = "rename"
"""The action of a change that follows from one of the project's labels. It is nobody's work."""


def save(
    db: Connection,
    note: Note,
    new: Document,
    schema: Schema,
    author: str,
    action: str,
    drafts: Set[object] = frozenset(),
    ids: Mapping[EntityKey, str] | None = None,
) -> Note:
    """Store the difference from the note as loaded in this transaction, and log it.

    Everything counts as confirmed but the entities and relations with these keys. `ids` says
    which entity is which, where any has changed.
    """
    number = note.number
    ids = note.ids if ids is None else ids
    saved = Note(number, note.revision + 1, new, frozenset(drafts), ids)
    before, after = ({row[:2]: row[2:] for row in rows_of(each)} for each in (note, saved))
    removed = [item for item in before if item not in after]
    added = [item for item in after if item not in before]
    changed = [item for item in after if item not in before or before[item][0] != after[item][0]]
    if not (removed or changed):
        return note
    teaches = new.split == "train" and (
        any(before[item][0] for item in (*removed, *changed) if item in before)
        or any(after[item][0] for item in changed)
    )
    words, current = _confirmed_words(new), None
    if teaches and rounds.counts(new) and action != RELABEL:
        kind: rounds.Kind = "imported" if action == "import" else "annotated"
        current = rounds.credit(db, kind, words=words - _confirmed_words(note.document))
    origins, rows = _origins(db, note) if removed else {}, []
    replaced = _replaced_reviews(note.document, new) if removed else {}
    for item, identity in zip(items.to_items(new), items.identities(new, saved.ids), strict=True):
        if before.get(item[:2]) != (state := after[item[:2]]):
            if isinstance(identity, Review):
                identity = _cut_from(identity, replaced, renamed=action == RELABEL)
            who, when, label = origins.get(identity, (author, None, None))
            # A link whose entity is resized, or a review that is cut, is still its author's work.
            kept = action == RELABEL or (item.kind != "entity" and label == item.label)
            when = (when or current) if item.kind == "entity" and state[0] else None
            rows.append((number, *item, state[0], who if kept else author, when, state[1]))
    db.executemany(
        "DELETE FROM annotations WHERE note = ? AND kind = ? AND body = ?",
        [(number, *item) for item in removed],
    )
    db.executemany(
        "INSERT INTO annotations VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (note, kind, body)"
        " DO UPDATE SET round = iif(confirmed = excluded.confirmed, round, excluded.round),"
        " confirmed = excluded.confirmed, id = excluded.id",
        rows,
    )
    db.execute(
        "UPDATE notes SET revision = revision + 1, confirmed_words = ?, complete = ?"
        " WHERE note = ?",
        (words, schema.fully_reviewed(new), number),
    )
    detail = {"added": added, "removed": removed}
    history.record(db, author, action, detail, note=number, teaches=teaches)
    return saved


def _confirmed_words(document: Document) -> int:
    spans = merge_spans((review.start, review.end) for review in document.reviewed)
    return sum(len(document.text[start:end].split()) for start, end in spans)


def _replaced_reviews(old: Document, new: Document) -> dict[Span, list[Review]]:
    """Those that the note no longer has, by their range."""
    staying = set(new.reviewed)
    replaced: dict[Span, list[Review]] = {}
    for review in old.reviewed:
        if review not in staying:
            replaced.setdefault((review.start, review.end), []).append(review)
    return replaced


def _cut_from(
    review: Review, replaced: Mapping[Span, list[Review]], *, renamed: bool
) -> Review | None:
    """The replaced review that this is what remains of. Whoever cut it confirmed nothing."""

    def more(first: Review, second: Review) -> int:
        """How many names the first vouches for that the second does not."""
        layers = ((getattr(first, layer), getattr(second, layer)) for layer in LAYERS)
        return sum(1 if a is None else len(a - b) for a, b in layers if b is not None)

    same = replaced.get((review.start, review.end), [])
    wider = (old for olds in replaced.values() for old in olds)
    wider = (old for old in wider if old.start <= review.start and review.end <= old.end)
    found = (old for old in same or wider if renamed or not more(review, old))
    return min(found, key=lambda old: (more(review, old), more(old, review)), default=None)


def _origins(db: Connection, note: Note) -> dict[object, tuple[str, int | None, str | None]]:
    """The author, round and label of each item, by its identity."""
    query = "SELECT kind, body, author, round, label FROM annotations WHERE note = ?"
    rows = {row[:2]: row[2:] for row in db.execute(query, (note.number,))}
    found = zip(
        items.identities(note.document, note.ids), items.to_items(note.document), strict=True
    )
    return {identity: rows[item[:2]] for identity, item in found if item[:2] in rows}


def touch(db: Connection, note: Note) -> Note:
    """Raise the revision for a change to what the page shows that is no annotation."""
    db.execute("UPDATE notes SET revision = revision + 1 WHERE note = ?", (note.number,))
    return note._replace(revision=note.revision + 1)


def mark_complete(db: Connection, note: Note, schema: Schema) -> None:
    """Bring a note's mark up to date after the schema has changed."""
    complete = schema.fully_reviewed(note.document)
    db.execute("UPDATE notes SET complete = ? WHERE note = ?", (complete, note.number))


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


def hand_over(db: Connection, author: str, heir: str) -> None:
    db.execute("UPDATE annotations SET author = ? WHERE author = ?", (heir, author))

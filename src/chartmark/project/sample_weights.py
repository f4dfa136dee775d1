"""Which test notes a stratified sample can be scored on so far, and with what probabilities."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

from chartmark.core import TRUE, Document
from chartmark.metrics import design
from chartmark.store import Connection, notes, settings, strata
from chartmark.store.notes import Note
from chartmark.store.settings import Settings


def reviewed(db: Connection, config: Settings, stratum: str) -> Iterator[Note]:
    """A stratum's reviewed notes, up to the first that nobody was asked about.

    A later one may have been reviewed for some other reason, which would bias the sample. One
    that waits for a second person is passed over.
    """
    schema, count = config.schema.only(config.sample_labels), config.sample_sizes.get(stratum, 0)
    for row in strata.first(db, stratum, count, config.sample_labels) if schema.entities else ():
        note = notes.load(db, row["note"])
        if schema.fully_reviewed(note.without_drafts):
            yield note
        elif not row["asked"]:
            return


def marks(db: Connection) -> dict[int, dict[str, str]]:
    """The fields that `metrics.design` reads, by note number."""
    config, sizes, picked = settings.load(db), strata.sizes(db), strata.handpicked(db)
    schema = config.schema.only(config.sample_labels)
    labels = json.dumps([*schema.entity_labels, *schema.relation_labels], ensure_ascii=False)
    done = {name: [note.number for note in reviewed(db, config, name)] for name in sizes}
    found = {number: {design.STRATUM: "not weighted"} for number in picked}
    # A stratum with nothing reviewed would count as if it held nothing.
    if all(len(done[name]) >= min(2, size) for name, size in sizes.items()):
        for name, numbers in done.items():
            fields = {design.STRATUM: name, design.PROBABILITY: repr(len(numbers) / sizes[name])}
            for number in numbers:
                random = {} if number in picked else {design.RANDOM: TRUE}
                found[number] = {**fields, design.LABELS: labels, **random}
    return found


def marked(note: Note, fields: Mapping[int, Mapping[str, str]]) -> Document:
    """The note's confirmed work, saying how it was sampled."""
    document = note.without_drafts
    if note.number not in fields:
        return document
    own = {key: value for key, value in document.meta.items() if key not in design.KEYS}
    return replace(document, meta={**own, **fields[note.number]})

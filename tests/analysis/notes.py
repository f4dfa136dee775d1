"""Small notes for the tests of tables, and reading the tables back."""

import csv
from datetime import date

from chartmark import Document, Entity, WriteOptions, load_schema
from chartmark.formats import FORMATS, Export

MEDICATION = load_schema("medication")
CLEAR = dict.fromkeys(("negated", "hypothetical", "historical", "other_person"), "false")


def entity(text, words, label="Drug", score=None, **attributes):
    start = text.index(words)
    return Entity(label, ((start, start + len(words)),), attributes, score=score)


def predicted(id, text, *entities, relations=(), patient="p", day=None, **more):
    when = date(2024, 1, day) if day else None
    return Document(
        id, text, entities, relations, patient=patient, date=when, predicted="v1", **more
    )


def drug_note(id, text, words, patient="p", day=None, **attributes):
    found = entity(text, words, **CLEAR | attributes)
    return predicted(id, text, found, patient=patient, day=day)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def tables(folder, notes, schema=MEDICATION, **options):
    """Each note is a document, or a pair of a person's and a model's."""
    format, export = FORMATS["tables"], Export(folder, schema, WriteOptions(**options))
    pairs = [n if isinstance(n, tuple) else (n, n if n.predicted else None) for n in notes]
    format.assemble((format.encode(*pair, schema) for pair in pairs), export)
    return {path.stem: rows_of(path) for path in folder.glob("*.csv")}


def pick(rows, *columns):
    return [tuple(row[name] for name in columns) for row in rows]

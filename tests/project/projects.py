"""Small projects, and an annotator who works through a `Workbench`."""

import csv
from dataclasses import replace

import chartmark
from chartmark.core.renaming import Renames
from chartmark.project.current_model import current_model, load_quick
from chartmark.project.label_changes import change_schema
from chartmark.project.term_lists import TermCache
from chartmark.store import settings
from chartmark.workbench.annotate.sheets import Edit, Link, Mark
from tests.models.notes import SCHEMA


def add(project, documents, **options):
    source = project.with_name("source.jsonl")
    chartmark.write(documents, source, "jsonl", overwrite=True)
    return chartmark.import_notes(project, source, **options)


def make(folder, documents=(), **options):
    project = folder / "study.chartmark"
    chartmark.init(project, **{"schema": SCHEMA, "test_share": 0, "distance": 0} | options)
    if documents := list(documents):
        add(project, documents)
    return project


def bare(documents, **fields):
    return [replace(document.bare(), **fields) for document in documents]


def stored(project):
    return {document.id: document for document in chartmark.read(project)}


def rows(store, query):
    with store.reading() as db:
        return [tuple(row) for row in db.execute(query)]


def table(source, name="mentions"):
    """The rows of one of the tables of a project's confirmed work."""
    folder = source.with_name("tables")
    chartmark.export(source, folder, "tables", overwrite=True)
    with (folder / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def config(store):
    with store.reading() as db:
        return settings.load(db)


def live_model(store):
    with store.reading() as db:
        return load_quick(db, current_model(db, final=False), store.path, TermCache())


def relabel(store, schema, recheck=False, **renames):
    with store.writing() as db:
        revision = settings.load(db).schema_revision
        change_schema(db, schema, Renames(**renames), revision, "lead", recheck=recheck)


def passage(sheet):
    return sheet.text[sheet.start : sheet.end]


def mark(sheet, words, label, **fields):
    start = sheet.text.index(words)
    return Mark(id=words, label=label, fragments=[(start, start + len(words))], **fields)


def suggested(sheet):
    marks = (m for m in sheet.entities if m.suggested)
    return [(sheet.text[slice(*m.fragments[0])], m.label) for m in marks]


def edit(sheet, action="save", **changes):
    same = ("entities", "relations", "revision", "schema_revision")
    return Edit(action=action, **{name: getattr(sheet, name) for name in same} | changes)


def answer(sheet, gold):
    """The edit that confirms the gold note's annotations up to the end of the sheet's range."""
    own = {(tuple(m.fragments), m.label) for m in sheet.entities if not m.suggested}
    ids = {
        e.key: str(e.key)
        for e in gold.entities
        if sheet.start <= e.start < sheet.end or e.key in own
    }
    marks = [Mark(id=id, label=key[1], fragments=list(key[0])) for key, id in ids.items()]
    links = [
        Link(label=r.label, head=ids[r.head.key], tail=ids[r.tail.key])
        for r in gold.relations
        if r.head.key in ids and r.tail.key in ids
    ]
    return edit(sheet, "confirm", entities=marks, relations=links)


def work_through(bench, gold=(), unit="passage", action="confirm"):
    """End every task of a queue, and return their sheets."""
    by_id, sheets = {document.id: document for document in gold}, []
    while sheet := bench.next_task(unit):
        sheets.append(sheet)
        assert len(sheets) < 200, "The queue does not end"
        bench.save(sheet.task, answer(sheet, by_id[sheet.note]) if by_id else edit(sheet, action))
    return sheets

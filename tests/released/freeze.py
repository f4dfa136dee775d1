"""Keep what this version stores, for every later one to open: `python -m tests.released.freeze`.

Run it once for each new project format, and never change an earlier archive.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import chartmark
from chartmark.core import AttributeType
from chartmark.core.renaming import Renames
from chartmark.distant import Term
from chartmark.project.current_model import write_current
from chartmark.project.term_lists import set_terms
from chartmark.store import Store
from chartmark.workbench.learn.final_model import FinalRecipe, train_final_model
from chartmark.workbench.learn.trainer import Trainer
from tests.models.notes import SCHEMA, notes
from tests.project.projects import add, answer, bare, edit, make, mark, relabel


def fill(folder):
    """A project with work in every state, a model, an export, and what each should give."""
    gold = [replace(d, patient=f"p{n // 2}", meta={"site": "A"}) for n, d in enumerate(notes(24))]
    schema = replace(SCHEMA, attributes=(AttributeType("negated", ("Sign",)),))
    project = make(folder, [*gold[:12], *bare(gold[12:])], schema=schema, test_share=0.3)
    add(project, [replace(gold[-1], reviewed=(), predicted="other")])
    with chartmark.Workbench(project, "ann") as bench:
        set_terms(bench.store, "Drug", [Term("warfarin", "B01AA03")], "ann")
        for action in ("confirm", "confirm", "skip", "flag", "save"):
            sheet = bench.next_task()
            done = answer(sheet, next(note for note in gold if note.id == sheet.note))
            draft = edit(sheet, action, entities=[mark(sheet, "ward", "Sign")], relations=[])
            bench.save(sheet.task, done if action == "confirm" else draft)
        Trainer(bench.store).step()
    train_final_model(project, FinalRecipe(), "ann")
    chartmark.train(project, folder / "model")
    chartmark.export(project, folder / "corpus.jsonl")
    chartmark.extract(folder / "model", folder / "corpus.jsonl", folder / "predicted.jsonl")
    (folder / "status.json").write_text(json.dumps(chartmark.status(project).to_json()))
    (folder / "source.jsonl").unlink()
    adapted(project, folder, schema)
    with closing(sqlite3.connect(project)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def adapted(project, folder, schema):
    """A model that was downloaded after a label was renamed, and what it finds."""
    renamed = {"Sign": "Finding"}
    with tempfile.TemporaryDirectory() as place:
        chartmark.backup(project, copy := Path(place, "copy.chartmark"))
        with Store(copy) as store:
            relabel(store, Renames(renamed).schema(schema), entities=renamed)
            write_current(store, folder / "adapted")
    chartmark.extract(folder / "adapted", folder / "corpus.jsonl", folder / "adapted.jsonl")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        name = Path(__file__).with_name(f"format-{fill(Path(place))}")
        assert not name.with_suffix(".zip").exists(), "This format is frozen already."
        print(shutil.make_archive(str(name), "zip", place))

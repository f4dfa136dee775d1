"""A project of the demo notes, part of the way through, so that it has suggestions to show."""

from dataclasses import replace
from importlib.resources import as_file, files
from pathlib import Path

from chartmark import formats
from chartmark.core import Document, Progress, Review, silent
from chartmark.demo.corpus import demo_documents
from chartmark.distant import read_terms
from chartmark.formats.destination import publish
from chartmark.project.configuring import Choices, change_choices
from chartmark.project.importing import import_notes
from chartmark.project.lifecycle import init, journals
from chartmark.project.sources import read
from chartmark.project.workbench.advice import Adviser
from chartmark.project.workbench.knowledge import set_terms
from chartmark.project.workbench.trainer import Trainer
from chartmark.runtime.temporary import private_folder
from chartmark.store import Store

_AUTHOR = "demo (model-labelled)"
_UNLINKED = 2


def demo_project(folder: Path, progress: Progress = silent) -> Path:
    """The demo project in this folder. One that is there already is kept, with its work."""
    project = folder / "demo.chartmark"
    if not project.exists():
        progress("Preparing the demo (about a minute, the first time)", 0, None)
        with private_folder(folder) as stage:
            _build(stage / project.name, stage / "notes.jsonl")
            publish([(stage / project.name, project)], journals(project), stage)
    return project


def _build(project: Path, source: Path) -> None:
    notes = (note if place % 5 < 2 else note.bare() for place, note in enumerate(demo_documents()))
    formats.write(notes, source, "jsonl")
    init(project, schema="medication")
    import_notes(project, source, author=_AUTHOR)
    formats.write(_unlinked(project), source.with_stem("unlinked"), "jsonl")
    import_notes(project, source.with_stem("unlinked"), author=_AUTHOR)
    bundled = files("chartmark.demo")
    with Store(project) as store:
        guidelines = (bundled / "guidelines.txt").read_text(encoding="utf-8")
        change_choices(store, Choices(guidelines=guidelines), _AUTHOR)
        for listing in (bundled / "terms").iterdir():
            with as_file(listing) as path:
                set_terms(store, path.stem, read_terms(path), _AUTHOR)
        Trainer(store).step()
        Adviser(store).refresh()  # Compiles what suggestions need, so that the first page has them.


def _unlinked(project: Path) -> list[Document]:
    """A few more training notes with entities but no links, which the pair queue asks about."""
    untouched = {n.id for n in read(project) if n.split == "train" and not n.reviewed}
    return [
        replace(note, relations=(), reviewed=(Review(0, len(note.text), relations=frozenset()),))
        for note in demo_documents()
        if note.id in untouched and note.relations
    ][:_UNLINKED]

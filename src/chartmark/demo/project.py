"""A project of the demo notes, part of the way through, so that it has suggestions to show."""

from dataclasses import replace
from importlib.resources import as_file, files
from pathlib import Path

from chartmark import formats
from chartmark.api.import_notes import import_notes
from chartmark.api.init import init
from chartmark.core import Document, Progress, Review, silent
from chartmark.demo.corpus import demo_documents
from chartmark.distant import read_terms
from chartmark.project.configuration import SettingsChange, change_settings
from chartmark.project.sources import read
from chartmark.project.term_lists import set_terms
from chartmark.runtime.outputs import staged
from chartmark.store import Store
from chartmark.store.database import journals
from chartmark.workbench.annotate.suggestions import Suggester
from chartmark.workbench.learn.trainer import Trainer

_AUTHOR = "demo (model-labelled)"
_UNLINKED = 2


def demo_project(folder: Path, progress: Progress = silent) -> Path:
    """The demo project in this folder. One that is there already is kept, with its work."""
    project = folder / "demo.chartmark"
    if not project.exists():
        progress("Preparing the demo (about a minute, the first time)", 0, None)
        with staged(project, journals(project)) as draft:
            _build(draft, draft.with_name("notes.jsonl"))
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
        change_settings(store, SettingsChange(guidelines=guidelines), _AUTHOR)
        for listing in (bundled / "terms").iterdir():
            with as_file(listing) as path:
                set_terms(store, path.stem, read_terms(path), _AUTHOR)
        Trainer(store).step()
        # Compiles what suggestions need, so that the first page has them.
        Suggester(store).refresh()


def _unlinked(project: Path) -> list[Document]:
    """A few more training notes with entities but no links, which the pair queue asks about."""
    untouched = {n.id for n in read(project) if n.split == "train" and not n.reviewed}
    return [
        replace(note, relations=(), reviewed=(Review(0, len(note.text), relations=frozenset()),))
        for note in demo_documents()
        if note.id in untouched and note.relations
    ][:_UNLINKED]

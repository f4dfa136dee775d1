"""The corpus and the model, each as one file for a browser to save."""

import shutil
from pathlib import Path

from chartmark import formats
from chartmark.core import ChartmarkError
from chartmark.models import Pipeline
from chartmark.project.conversion import Written, export
from chartmark.project.workbench.archives import pack_model
from chartmark.project.workbench.knowledge import TermCache, stored_pipeline
from chartmark.store import Store, final_models, models, settings


def corpus_file(project: Path, to: str, folder: Path) -> tuple[Path, Written]:
    """Export into `folder`, as a zip where the format gives more than one file."""
    chosen, name, draft = formats.FORMATS[to], f"{project.stem}-{to}", folder / "draft"
    draft.mkdir()
    dest = draft / (name if chosen.folder else project.stem + chosen.suffixes[0])
    written = export(project, dest, to)
    if not chosen.folder and list(draft.iterdir()) == [dest]:
        return dest, written
    archive = shutil.make_archive(str(folder / name), "zip", draft)
    shutil.rmtree(draft)
    return Path(archive), written


def live_model(store: Store) -> tuple[int, Pipeline]:
    """The model that makes suggestions now, with the project's term lists, and its number."""
    with store.reading() as db:
        config = settings.load(db)
        latest = models.latest(db, "given" if config.use_given_model else "trained")
        if latest is None:
            raise ChartmarkError("There is no model yet. Confirm a few passages first.")
        pipeline = stored_pipeline(db, latest.number, store.path)
        if not config.use_given_model:
            pipeline.use_terms(TermCache().current(db, config))
    return latest.number, pipeline


def model_file(store: Store, folder: Path) -> Path:
    """The final model, or else the live one."""
    with store.reading() as db:
        if final_models.details(db):
            path = folder / f"{store.path.stem}-final-model.zip"
            with path.open("wb") as file:
                final_models.copy(db, file)
            return path
    number, pipeline = live_model(store)
    path = folder / f"{store.path.stem}-model-{number}.zip"
    path.write_bytes(pack_model(pipeline, store.path))
    return path

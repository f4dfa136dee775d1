"""The current model as a folder, to score, to make tables with or to download."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chartmark.core import ChartmarkError
from chartmark.models import Pipeline, load_pipeline, save_pipeline
from chartmark.models.folder import adapt_folder, folder_schema, write_guidelines
from chartmark.project.pseudonyms import withhold_pseudonyms
from chartmark.project.workbench.current_model import (
    CurrentModel,
    adapted_schema,
    current_model,
    load_quick,
)
from chartmark.project.workbench.knowledge import TermCache
from chartmark.project.workbench.trainer import Trainer
from chartmark.runtime.temporary import private_folder
from chartmark.store import Connection, Store, final_models, history, settings


def write_current(store: Store, folder: Path) -> CurrentModel:
    """Write the current model as this folder, once it has learned the latest work."""
    with store.reading() as db:
        model = current_model(db)
    if model is None or model.behind:
        Trainer(store).learn()
    with store.reading() as db:
        if (model := current_model(db)) is None:
            raise ChartmarkError("There is no model yet. Confirm a few passages first.")
        config = settings.load(db)
        if model.kind == "final":
            _write_final(db, model, folder, store.path)
        else:
            save_pipeline(load_quick(db, model, store.path, TermCache()), folder)
    write_guidelines(folder, config.guidelines)
    return model


def _write_final(db: Connection, model: CurrentModel, folder: Path, project: Path) -> None:
    """Without loading it, so that a server never imports torch."""
    with private_folder(project) as place, (place / "model.zip").open("w+b") as file:
        final_models.copy(db, file)
        with zipfile.ZipFile(file) as archive:
            archive.extractall(folder)
    renames = history.renames_since(db, model.event)
    if schema := adapted_schema(folder_schema(folder), renames, None, settings.load(db)):
        adapt_folder(folder, schema, renames)


@contextmanager
def blind_model(store: Store) -> Iterator[tuple[Pipeline, CurrentModel]]:
    """The current model, to run on held-out notes."""
    withhold_pseudonyms(store)
    with private_folder(store.path) as folder:
        model = write_current(store, folder / "model")
        with store.reading() as db:
            withheld = max(history.occurrences(db, history.WITHHELD), default=0)
        if model.kind == "final" and withheld > model.event:
            raise ChartmarkError(
                "The final model learned from notes that a later import showed to be "
                "held out, so its scores would not be blind. Train it again, or remove it."
            )
        yield load_pipeline(folder / "model"), model

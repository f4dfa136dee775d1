"""Which of a project's models is current: for suggestions, scores, tables and downloads alike."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Final, NamedTuple

from chartmark.core import ChartmarkError, Schema, Split
from chartmark.core.renaming import Renames
from chartmark.distant import Dictionary
from chartmark.models import Pipeline, load_pipeline, save_pipeline
from chartmark.models.adapted import Adapted
from chartmark.models.folder import adapt_folder, folder_schema, write_guidelines
from chartmark.project.live_model import LiveModel, project_cues
from chartmark.project.model_archives import pack_model, stored_pipeline, unzip_stored
from chartmark.project.pseudonyms import withhold_pseudonyms
from chartmark.project.setups import Setup, take_setup
from chartmark.project.term_lists import TermCache
from chartmark.runtime.temporary import private_folder
from chartmark.store import Connection, Store, history, models, notes, settings
from chartmark.store.models import StoredModel
from chartmark.store.settings import Settings

HELD_OUT: Final[tuple[Split, ...]] = ("test", "validation")


def current_model(db: Connection, *, final: bool = True) -> StoredModel | None:
    """The final model, or else the given one while it is in use, or else the live one.

    Suggestions go without the `final` one, which may be slow.
    """
    if final and (model := models.kept(db, "final")):
        return model
    if settings.load(db).use_given_model and (given := models.kept(db, "given")):
        return given._replace(event=max(history.occurrences(db, history.GIVEN)))
    return models.kept(db, "live")


class Basis(NamedTuple):
    """What scores and tables were made from. Any change shows that they are out of date."""

    model: str | int
    labels: int
    given: bool
    sample: Mapping[str, int]
    test: int
    validation: int


def basis(db: Connection) -> Basis:
    config, final = settings.load(db), models.kept(db, "final")
    model = final.details if final else history.last_lesson(db)
    edits = [sum(notes.worked_on(db, split).values()) for split in HELD_OUT]
    return Basis(model, config.schema_revision, config.use_given_model, config.sample_sizes, *edits)


def load_quick(db: Connection, model: StoredModel, project: Path, cache: TermCache) -> Pipeline:
    """A live or a given model, in the project's labels and with its term lists."""
    config, pipeline = settings.load(db), stored_pipeline(db, model.kind, project)
    renames, terms = history.renames_since(db, model.event), cache.current(db, config)
    if model.kind == "live":
        pipeline.use_cues(project_cues(config))
        # It weighs the lists itself, but only under the names that it learned them by.
        if not renames and set(terms.labels if terms else ()) <= set(pipeline.schema.entity_labels):
            pipeline.use_terms(terms)
            terms = None
    if schema := adapted_schema(pipeline.schema, renames, terms, config):
        pipeline = Adapted(pipeline, schema, renames)
        pipeline.use_terms(terms)
    return pipeline


def adapted_schema(
    own: Schema, renames: Renames, terms: Dictionary | None, config: Settings
) -> Schema | None:
    """The project's labels less the relations that the model lacks, unless it has just those."""
    known = {renames.relations.get(name, name) for name in own.relation_labels}
    links = tuple(relation for relation in config.schema.relations if relation.name in known)
    schema = replace(config.schema, relations=links)
    return schema if renames or terms or schema != own else None


def write_current(store: Store, folder: Path) -> StoredModel:
    """Write the current model as this folder, once it has learned the latest work."""
    with store.reading() as db:
        model, latest = current_model(db), history.last_lesson(db)
    if model is None or (model.kind == "live" and model.event < latest):
        LiveModel(store).learn()
    with store.reading() as db:
        if (model := current_model(db)) is None:
            raise ChartmarkError("There is no model yet. Confirm a few passages first.")
        config = settings.load(db)
        if model.kind == "final":  # Without loading it, so that a server never imports torch.
            unzip_stored(db, model.kind, folder)
            renames = history.renames_since(db, model.event)
            if schema := adapted_schema(folder_schema(folder), renames, None, config):
                adapt_folder(folder, schema, renames)
        else:
            save_pipeline(load_quick(db, model, store.path, TermCache()), folder)
    write_guidelines(folder, config.guidelines)
    return model


@contextmanager
def blind_model(store: Store) -> Iterator[tuple[Pipeline, StoredModel]]:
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


def give_model(store: Store, pipeline: Pipeline, author: str) -> None:
    """Suggest with this model until the project's own does as well."""
    archive = pack_model(pipeline, store.path)
    with store.writing() as db:
        labels = settings.load(db).schema.entity_labels
        if labels and not set(labels) & set(pipeline.schema.entity_labels):
            raise ChartmarkError(
                f"The model's labels ({', '.join(pipeline.schema.entity_labels)}) are none of "
                f"the project's ({', '.join(labels)})."
            )
        take_setup(db, Setup(pipeline.schema, choices={"guidelines": pipeline.guidelines}), author)
        models.add_version(db, "given", archive, pipeline.version)
        settings.change(db, use_given_model=True)
        history.record(db, author, history.GIVEN, {"version": pipeline.version}, teaches=True)


def remove_given_model(store: Store, author: str) -> None:
    """Suggest with the project's own model from now on."""
    with store.writing() as db:
        if models.kept(db, "given"):
            models.forget(db, "given")
            settings.change(db, use_given_model=False)
            history.record(db, author, "remove given model", {})

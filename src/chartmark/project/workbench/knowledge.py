"""What a project knows before and beside its annotations: term lists and models."""

from collections.abc import Iterable
from pathlib import Path

from chartmark.core import ChartmarkError, unknown_name
from chartmark.distant import Dictionary, Term
from chartmark.models import Pipeline, Recipe
from chartmark.models.attributes.cues import Cues, bundled_cues, parse_cues
from chartmark.project.setups import Setup, take_setup
from chartmark.project.workbench.archives import pack_model, unpack_model
from chartmark.store import Connection, Store, history, models, settings, terms
from chartmark.store.settings import Settings


def set_terms(store: Store, label: str, listed: Iterable[Term], author: str) -> int:
    """Make this the term list of an entity label, and count its terms."""
    rows = [(term.text, term.code) for term in listed]
    with store.writing() as db:
        config = settings.load(db)
        if label not in config.schema.entity_labels:
            raise unknown_name("entity label", label, config.schema.entity_labels)
        count = terms.replace(db, label, rows)
        settings.change(db, terms_revision=config.terms_revision + 1)
        history.record(db, author, "set terms", {"label": label, "terms": count}, teaches=True)
    return count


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
        models.add(db, archive, pipeline.version, "given")
        settings.change(db, use_given_model=True)
        history.record(db, author, history.GIVEN, {"version": pipeline.version}, teaches=True)


def remove_given_model(store: Store, author: str) -> None:
    """Suggest with the project's own model from now on."""
    with store.writing() as db:
        if models.latest(db, "given"):
            models.forget(db, "given")
            settings.change(db, use_given_model=False)
            history.record(db, author, "remove given model", {})


def blank_pipeline(config: Settings) -> Pipeline:
    options = {"distance": config.distance}
    recipe = Recipe(relation_options=options, language=config.language, seed=config.seed)
    pipeline = Pipeline(config.schema, recipe)
    pipeline.use_cues(project_cues(config))
    return pipeline


def project_cues(config: Settings) -> Cues:
    return parse_cues(config.cues) if config.cues else bundled_cues(config.language)


def stored_pipeline(db: Connection, number: int, project: Path) -> Pipeline:
    return unpack_model(models.archive(db, number), project)


class TermCache:
    """The project's term lists as a dictionary, rebuilt only when they change."""

    def __init__(self) -> None:
        self._key: object = None
        self._dictionary: Dictionary | None = None

    def current(self, db: Connection, config: Settings) -> Dictionary | None:
        key = (config.terms_revision, config.schema.entity_labels)
        if key != self._key:
            labels = [label for label in terms.counts(db) if label in key[1]]
            lists = {label: (Term(*row) for row in terms.of(db, label)) for label in labels}
            self._dictionary, self._key = Dictionary(lists) if lists else None, key
        return self._dictionary

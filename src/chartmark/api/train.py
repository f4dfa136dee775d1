"""`train`: from annotated notes to a saved model."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from chartmark.clinical.cues import parse_cues, read_cues
from chartmark.core import (
    ChartmarkError,
    Document,
    EntityType,
    LossReport,
    Progress,
    Schema,
    UsageError,
    infer_schema,
    silent,
)
from chartmark.core.held_out import HeldOut
from chartmark.core.options import Settings
from chartmark.distant import Augmentation, Dictionary, TermOptions, synthesise, without_leaks
from chartmark.formats import ReadOptions
from chartmark.models import Pipeline, Recipe, save_pipeline
from chartmark.models.recipe import option_keys, with_settings
from chartmark.models.search import Search, Trial, cross_validate
from chartmark.project import term_lists
from chartmark.project.sources import SchemaSource, declared, project_settings, read
from chartmark.project.term_lists import require_lists
from chartmark.project.training_notes import refuse_leaky_embeddings, teaching_notes
from chartmark.runtime import StrPath
from chartmark.runtime.outputs import check_destination
from chartmark.store.settings import Settings as ProjectSettings
from chartmark.text import Corpus


@dataclass(frozen=True, slots=True)
class Trained:
    """The model, the number of notes it learned from, and what it could not use."""

    pipeline: Pipeline
    documents: int
    loss: LossReport
    trials: tuple[Trial, ...] = ()
    """What a search tried."""
    synthetic: int = 0
    """Synthetic notes that it learned from too, whether the source held them or not."""
    augmentation: Augmentation | None = None


def train(
    source: StrPath,
    out: StrPath | None = None,
    *,
    entities: str | None = "fast",
    relations: str | None = "fast",
    attributes: str | None = "fast",
    cues: StrPath | None = None,
    schema: SchemaSource = None,
    language: str | None = None,
    settings: Settings | None = None,
    search: Search | None = None,
    seed: int = 0,
    terms: term_lists.TermFiles | None = None,
    term_options: TermOptions | None = None,
    project_terms: bool = True,
    augment: bool = False,
    augment_cap: int | None = None,
    embeddings: StrPath | None = None,
    reading: ReadOptions | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Trained:
    """Fit a model for each layer that the notes have, and save it in the folder `out`.

    `terms` names term lists by entity label. They replace a project's lists for those labels.
    With `augment`, entities are also learned from sentences in which listed terms replace the
    mentions, up to `augment_cap` new mentions for each label.
    `embeddings` sets the option of that name for each model that has it.
    `cues` names a cue list to use in place of the project's or the language's.
    With `search`, options are chosen by cross-validation before the fit on all the notes.
    """
    if terms and not entities:
        raise UsageError("Term lists help to find entities, so --terms needs an entity model.")
    if augment and not entities:
        raise UsageError("Synthetic text teaches entities, so --augment needs an entity model.")
    if augment_cap is not None and not augment:
        raise UsageError("--augment-cap limits augmentation, so it needs --augment.")
    if cues and not attributes:
        raise UsageError("Cues help to assess attributes, so --cues needs an attribute model.")
    config = project_settings(source) or ProjectSettings()
    cue_list = read_cues(Path(cues)) if cues else parse_cues(config.cues) if config.cues else None
    if out is not None:
        check_destination(Path(out), folder=True, overwrite=overwrite, source=Path(source))
    (given, language), loss = declared(source, schema, language), LossReport()
    wanted = Recipe(entities, relations, language=language, seed=seed, attributes=attributes)
    wanted = with_settings(wanted, {**_embedded(wanted, embeddings), **(settings or {})})
    lists = term_lists.gathered(
        source, given, terms, term_options, loss, project_terms=project_terms and bool(entities)
    )
    if augment:
        require_lists(lists)
        lists = {label: list(listed) for label, listed in lists.items()}
    dictionary = Dictionary(lists) if lists else None
    lists_suffice = entities == "dictionary" and dictionary is not None
    reserved, required = HeldOut(), dictionary is None
    notes = teaching_notes(
        source, reading, loss, progress, reserved, required=required, synthetic=bool(entities)
    )
    refuse_leaky_embeddings(wanted, reserved)
    held: list[Document] = []
    if reserved and (augment or any(note.synthetic for note in notes)):
        held = [note.bare() for note in read(source, reading, progress=progress) if note.held_out]
        notes = [note for note in without_leaks([*notes, *held], loss) if not note.held_out]
    used, recipe = _learnable(source, notes, given, wanted, terms or (), lists_suffice)
    if cues and not recipe.attributes:
        raise UsageError("--cues needs attributes to assess. Give a --schema that has some.")

    def make(recipe: Recipe) -> Pipeline:
        pipeline = Pipeline(used, recipe)
        pipeline.use_terms(dictionary)
        if cue_list:
            pipeline.use_cues(cue_list)
        return pipeline

    def augmented(some: Sequence[Document]) -> Augmentation:
        progress("Augmenting", 0, None)
        documents = [*map(used.restrict, some), *held]
        return synthesise(documents, lists, cap=augment_cap, language=language, seed=seed)

    made, trials = augmented(notes) if augment else None, list[Trial]()
    if search:
        more = (lambda some: augmented(some).documents) if augment else None
        recipe, trials = cross_validate(notes, recipe, search, make, progress, more)
    if made:
        notes += made.documents
        loss.counts += made.loss.counts
    pipeline = make(recipe)
    pipeline.guidelines = config.guidelines
    loss.counts += pipeline.fit(Corpus(notes, language), progress).counts
    if out is not None:
        save_pipeline(pipeline, Path(out), overwrite=overwrite)
    synthetic = sum(bool(note.synthetic) for note in notes)
    return Trained(pipeline, len(notes) - synthetic, loss, tuple(trials), synthetic, made)


def _embedded(recipe: Recipe, embeddings: StrPath | None) -> Settings:
    if embeddings is None:
        return {}
    keys = option_keys(recipe.entities, recipe.relations, recipe.attributes)
    if not (layers := [layer for layer in keys if "embeddings" in keys[layer]]):
        raise UsageError("None of the chosen models uses embeddings. Leave out --embeddings.")
    return {f"{layer}.embeddings": embeddings for layer in layers}


def _learnable(
    source: StrPath,
    notes: Sequence[Document],
    given: Schema | None,
    recipe: Recipe,
    listed: Collection[str],
    lists_suffice: bool,
) -> tuple[Schema, Recipe]:
    """The schema to use, and the recipe without the layers that the notes cannot teach."""
    if not (notes or lists_suffice):
        raise ChartmarkError(
            f"{source} has no confirmed annotations to learn from. "
            "To use the term lists alone, give --entities dictionary."
        )
    found = infer_schema(notes)
    used = given or (_with_labels(found, listed) if lists_suffice else found)
    term_lists.check_labels(listed, used.entity_labels)
    if not (lists_suffice or set(found.entity_labels) & set(used.entity_labels)):
        raise ChartmarkError(
            f"No entity in {source} has a label of the schema. The notes use: "
            f"{', '.join(found.entity_labels) or 'none'}."
        )
    # Notes that only answer questions about pairs say nothing of which words are entities.
    if not (lists_suffice or any(r.entities != frozenset() for n in notes for r in n.reviewed)):
        recipe = replace(recipe, entities=None)
    linked = {link.label for note in notes if not note.synthetic for link in note.relations}
    if linked.isdisjoint(used.relation_labels):
        recipe = replace(recipe, relations=None)
    if not used.attributes:
        recipe = replace(recipe, attributes=None)
    if not (recipe.entities or recipe.relations or recipe.attributes):
        raise ChartmarkError(
            "Nothing to train: no entity model, and no relations or attributes to learn."
        )
    return used, recipe


def _with_labels(schema: Schema, labels: Iterable[str]) -> Schema:
    """The schema with these entity labels too, unless one differs from its own only in case."""
    known = {label.casefold() for label in schema.entity_labels}
    new = (EntityType(label) for label in labels if label.casefold() not in known)
    return replace(schema, entities=(*schema.entities, *new))

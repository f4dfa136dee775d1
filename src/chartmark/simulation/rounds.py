"""Annotating whole notes in rounds: what each round takes, and when the gains level off."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from chartmark.active.corrections import Corrections, count_corrections
from chartmark.active.stopping import levelled_off
from chartmark.core import Document
from chartmark.metrics import Evaluation
from chartmark.models import Pipeline
from chartmark.simulation.experiment import Experiment
from chartmark.simulation.scorer import learned_scores
from chartmark.simulation.steps import Layer, Round, Step
from chartmark.text import Corpus


@dataclass(frozen=True)
class Corrected:
    """The expert's part of a round."""

    notes: int
    corrections: Corrections
    unaided: Corrections
    """Had there been no suggestions."""
    counts: Mapping[Layer, Mapping[str, int]]


def correct(gold: Iterable[Document], pipeline: Pipeline, fitted: bool) -> Corrected:
    """Call this before the pipeline learns from these notes."""
    wanted = _wanted_from(gold, pipeline)
    unaided = _corrections_to(wanted, pipeline, fitted=False)
    made = _corrections_to(wanted, pipeline, fitted=True) if fitted else unaided
    return Corrected(len(wanted), made, unaided, label_counts(wanted, pipeline))


def round_of(
    step: Step,
    earlier: Sequence[Step],
    work: Corrected,
    training_seconds: float,
    validated: Evaluation | None,
    experiment: Experiment,
) -> Round:
    """`earlier` has the run's other steps, and `validated` the scores on the validation notes."""
    words = step.words - (earlier[-1].words if earlier else 0)
    scores = learned_scores(validated, experiment) if validated else step.tests[0]
    every = [*(one.round.scores for one in earlier if one.round), scores]
    f1s = [own[step.layer].micro.f1 for own in every]
    return Round(
        notes=work.notes,
        words=words,
        counts=work.counts,
        corrections=work.corrections,
        expert_seconds=experiment.expert_seconds(words, sum(work.corrections)),
        unaided_seconds=experiment.expert_seconds(words, sum(work.unaided)),
        training_seconds=training_seconds,
        scored_on="validation" if validated else "test",
        scores=scores,
        levelled_off=levelled_off(f1s, experiment.min_gain) if validated else None,
    )


def _wanted_from(gold: Iterable[Document], pipeline: Pipeline) -> list[Document]:
    """The gold notes with only what this pipeline is asked to suggest."""
    plain = (
        pipeline.schema.restrict(note).map_entities(lambda e: replace(e, attributes={}))
        for note in gold
    )
    return [note if pipeline.relations else replace(note, relations=()) for note in plain]


def _corrections_to(wanted: Sequence[Document], pipeline: Pipeline, fitted: bool) -> Corrections:
    """The edits to the pipeline's suggestions, or if it is not `fitted`, to no suggestions."""
    given = not pipeline.entities
    shown = [replace(note, relations=()) if given else note.bare() for note in wanted]
    if fitted and shown:
        shown = pipeline.annotate(Corpus(shown, pipeline.recipe.language), given)
    return Corrections(*map(sum, zip(*map(count_corrections, shown, wanted), strict=True)))


def label_counts(notes: Sequence[Document], pipeline: Pipeline) -> dict[Layer, dict[str, int]]:
    """The notes' entities, and their relations if those are learned, for every label."""
    entities = Counter(entity.label for note in notes for entity in note.entities)
    relations = Counter(relation.label for note in notes for relation in note.relations)
    schema = pipeline.schema
    counts: dict[Layer, dict[str, int]] = {
        "entities": {label: entities[label] for label in schema.entity_labels}
    }
    if pipeline.relations:
        counts["relations"] = {label: relations[label] for label in schema.relation_labels}
    return counts

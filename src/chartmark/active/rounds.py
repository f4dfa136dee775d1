"""Annotating whole notes in rounds: what each round takes, when to stop, and `rounds.csv`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Final

from chartmark.active.corrections import Corrections, count_corrections
from chartmark.active.steps import Layer, Round, Step, write_rows
from chartmark.core import Document
from chartmark.models import Pipeline
from chartmark.text import Corpus

_PREFIXES: Final[Mapping[Layer, str]] = {"entities": "entity", "relations": "relation"}


def wanted_from(gold: Iterable[Document], pipeline: Pipeline) -> list[Document]:
    """The gold notes with only what this pipeline is asked to suggest."""
    plain = (
        pipeline.schema.restrict(note).map_entities(lambda e: replace(e, attributes={}))
        for note in gold
    )
    return [note if pipeline.relations else replace(note, relations=()) for note in plain]


def corrections_to(wanted: Sequence[Document], pipeline: Pipeline, fitted: bool) -> Corrections:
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


def write_rounds(steps: Iterable[Step], path: str | PathLike[str]) -> None:
    """Write a CSV file with a row for each step that is a round."""
    write_rows([_row(step, step.round) for step in steps if step.round], path)


def _row(step: Step, done: Round) -> dict[str, object]:
    row: dict[str, object] = {
        "model": step.model,
        "strategy": step.strategy,
        "seed": step.seed,
        "round": step.step,
        "notes": done.notes,
        "words": done.words,
        **{layer: sum(counts.values()) for layer, counts in done.counts.items()},
        "corrections": sum(done.corrections),
        **done.corrections._asdict(),
        "estimated_expert_seconds": done.expert_seconds,
        "estimated_unaided_seconds": done.unaided_seconds,
        "training_seconds": done.training_seconds,
        "scored_on": done.scored_on,
        "levelled_off": None if done.levelled_off is None else int(done.levelled_off),
    }
    for layer, scores in done.scores.items():
        prefix = _PREFIXES[layer]
        row[f"{prefix}_precision"] = scores.micro.precision
        row[f"{prefix}_recall"] = scores.micro.recall
        row[f"{prefix}_f1"] = scores.micro.f1
        row[f"{prefix}_macro_f1"] = scores.macro.f1
        row[f"{prefix}_weighted_f1"] = scores.weighted.f1
    # A label never begins a cell, so no spreadsheet takes one for a formula.
    for layer, counts in done.counts.items():
        row |= {f"{layer}:{label}": count for label, count in counts.items()}
    for layer, scores in done.scores.items():
        f1s = dict.fromkeys(done.counts[layer]) | {k: s.f1 for k, s in scores.labels.items()}
        row |= {f"{_PREFIXES[layer]}_f1:{label}": f1 for label, f1 in f1s.items()}
    return row

"""`train`: from annotated notes to a saved model."""

from dataclasses import dataclass
from pathlib import Path

from chartmark.core import ChartmarkError, Document, LossReport, Progress, infer_schema, silent
from chartmark.formats import ReadOptions, check_destination
from chartmark.models import Pipeline, Recipe, option_keys, save_pipeline, teaches
from chartmark.options import Settings, route
from chartmark.project.sources import SchemaSource, StrPath, declared, read
from chartmark.text import Corpus


@dataclass(frozen=True, slots=True)
class Trained:
    """The model, the number of notes it learned from, and what it could not use."""

    pipeline: Pipeline
    documents: int
    loss: LossReport


def train(
    source: StrPath,
    out: StrPath | None = None,
    *,
    entities: str | None = "fast",
    relations: str | None = "fast",
    schema: SchemaSource = None,
    language: str | None = None,
    settings: Settings | None = None,
    seed: int = 0,
    reading: ReadOptions | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Trained:
    """Fit a model for each layer that the notes have, and save it in the folder `out`."""
    options = route(settings or {}, option_keys(entities, relations))
    if out is not None:
        check_destination(Path(out), folder=True, overwrite=overwrite, source=Path(source))
    (given, language), loss = declared(source, schema, language), LossReport()
    notes = teaching_notes(source, reading, loss, progress)
    found = infer_schema(notes)
    used = given or found
    if not set(found.entity_labels) & set(used.entity_labels):
        raise ChartmarkError(
            f"No entity in {source} has a label of the schema. The notes use: "
            f"{', '.join(found.entity_labels) or 'none'}."
        )
    if not set(found.relation_labels) & set(used.relation_labels):
        relations = None
    if not (entities or relations):
        raise ChartmarkError("Nothing to train: no entity model, and no relations to learn.")
    recipe = Recipe(entities, relations, options["entities"], options["relations"], language, seed)
    pipeline = Pipeline(used, recipe)
    loss.counts += pipeline.fit(Corpus(notes, language), progress).counts
    if out is not None:
        save_pipeline(pipeline, Path(out), overwrite=overwrite)
    return Trained(pipeline, len(notes), loss)


def teaching_notes(
    source: StrPath, reading: ReadOptions | None, loss: LossReport, progress: Progress
) -> list[Document]:
    """The notes that a model may learn from. The rest are counted."""
    notes, left = [], LossReport()
    for note in read(source, reading, loss=loss, progress=progress):
        if teaches(note) and (note.reviewed or note.judgements):
            notes.append(note)
        elif note.predicted is not None:
            left.add("note not learned from: its annotations are a model's predictions")
        elif note.split in ("validation", "test"):
            left.add(f"note not learned from: it is in the {note.split} split")
        else:
            left.add("note not learned from: nothing in it is confirmed")
    if not notes:
        reasons = "; ".join(left.lines()) or "it holds no notes"
        raise ChartmarkError(f"{source} has no confirmed annotations to learn from ({reasons}).")
    loss.counts += left.counts
    return notes

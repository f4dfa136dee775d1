"""`extract`: a saved model applied to a source of notes."""

from pathlib import Path

from chartmark import formats
from chartmark.core import LossReport, Progress, silent
from chartmark.extraction import annotate_all
from chartmark.formats import ReadOptions
from chartmark.models import Pipeline, load_pipeline
from chartmark.project.conversion import Written
from chartmark.project.sources import StrPath, counted, read


def load(model: StrPath) -> Pipeline:
    """Open a model folder, to call on a text or to `pipe` documents through."""
    return load_pipeline(Path(model))


def extract(
    model: StrPath,
    source: StrPath,
    out: StrPath,
    *,
    to: str = "jsonl",
    given_entities: bool = False,
    workers: int = 1,
    reading: ReadOptions | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Written:
    """Annotate every note and write it to `out`, marked as predicted."""
    loss = LossReport()
    notes = read(source, reading, loss=loss)
    found = annotate_all(Path(model), notes, given_entities=given_entities, workers=workers)
    count = formats.write(
        counted(found, "Extracting", progress),
        Path(out),
        to,
        schema=load(model).schema,
        overwrite=overwrite,
        loss=loss,
        source=Path(source),
    )
    return Written(count, loss)

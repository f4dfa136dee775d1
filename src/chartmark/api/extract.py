"""`extract`: a saved model applied to a source of notes."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from chartmark.core import (
    ChartmarkError,
    Document,
    InputError,
    LossReport,
    Progress,
    UsageError,
    silent,
)
from chartmark.extraction import Extracted, Extraction, Target, run, run_locally
from chartmark.extraction.batches import has_given
from chartmark.formats import ReadOptions, WriteOptions
from chartmark.formats.common.base import Piecewise
from chartmark.formats.common.writing import check_options, writable
from chartmark.models import Pipeline, load_pipeline
from chartmark.project.sources import erased_from, project_settings, read_some
from chartmark.runtime import StrPath
from chartmark.runtime.extras import require_extra
from chartmark.runtime.process import every_core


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
    workers: int | None = 1,
    ray: str | None = None,
    reading: ReadOptions | None = None,
    writing: WriteOptions | None = None,
    update: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Extracted:
    """Annotate every note and write it to `out`, going on from any interrupted run.

    Notes that fail are left out and counted in the result. `workers=None` uses every core; a
    script that asks for more than one needs an `if __name__ == "__main__":` guard. `ray` is a
    cluster's address or "local". `update` adds new and changed notes to an earlier result.
    """
    chosen, workers = writable(to), every_core() if workers is None else workers
    piecewise = isinstance(chosen, Piecewise)
    if not (piecewise or chosen.holds.entities):
        raise UsageError(f"The {to} format holds notes but no findings. Use --to tables or jsonl.")
    if workers < 1:
        raise UsageError("--workers must be at least 1.")
    if update and overwrite:
        raise UsageError("--update keeps the earlier result and --overwrite replaces it. Give one.")
    check_options(Path(out), to, writing, update=update)
    pipeline = load(model)
    notes = partial(read_some, source, reading, synthetic=False)
    if given_entities and not any(map(has_given, notes(on_failure=_ignore))):
        raise ChartmarkError(f"{source} has no entities to keep. Leave out --given-entities.")
    config = project_settings(source) if piecewise else None
    job = Extraction(
        Path(model).resolve(), pipeline.version, to, given_entities, config is not None
    )
    runner = partial(run_locally, pipeline, job, workers=workers)
    if ray is not None:
        require_extra("ray", "--ray")
        from chartmark.extraction.ray_data import run_on_ray

        runner = partial(run_on_ray, job, address=ray, workers=workers)

    def incoming(loss: LossReport, on_failure: Callable[[InputError], None]) -> Iterator[Document]:
        found = notes(loss=loss, on_failure=on_failure)
        return map(config.in_use, found) if config else found

    with erased_from(source) as erased:
        target = Target(Path(out).resolve(), to, pipeline.schema, writing, erased)
        return run(
            job,
            runner,
            incoming,
            Path(source),
            target,
            update=update,
            overwrite=overwrite,
            progress=progress,
        )


def _ignore(error: ChartmarkError) -> None:
    """For a first look at the source. The run itself lists the notes that cannot be read."""

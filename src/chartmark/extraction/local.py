"""Running a model in this process or in a pool of them, with the same result."""

import multiprocessing
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path

from chartmark.core import ChartmarkError, Document, UsageError
from chartmark.models import load_pipeline
from chartmark.text import batches

_loaded = cache(load_pipeline)


def annotate_all(
    model: Path, documents: Iterable[Document], *, given_entities: bool = False, workers: int = 1
) -> Iterator[Document]:
    """Annotate a stream in order, holding only a few batches at a time."""
    if workers < 1:
        raise UsageError("--workers must be at least 1.")
    pipeline = load_pipeline(model)
    if workers == 1:
        return pipeline.pipe(documents, given_entities=given_entities)
    inputs = documents if given_entities else (document.bare() for document in documents)
    return _in_pool(model, inputs, given_entities, workers)


def _in_pool(
    model: Path, documents: Iterable[Document], given_entities: bool, workers: int
) -> Iterator[Document]:
    waiting: deque[Future[list[Document]]] = deque()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    try:
        for batch in batches(documents):
            waiting.append(pool.submit(_annotate, model, batch, given_entities))
            if len(waiting) > 2 * workers:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool:
        raise ChartmarkError("A worker process died. Try again with fewer --workers.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _annotate(model: Path, batch: list[Document], given_entities: bool) -> list[Document]:
    return list(_loaded(model).pipe(batch, given_entities=given_entities))

"""Running a job through Ray Data, on a cluster or a private one, with the result of one core."""

import logging
import os
import pickle
import secrets
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, Final
from unittest.mock import patch

from chartmark.core import ChartmarkError, UsageError
from chartmark.core.errors import safe_message
from chartmark.extraction.batches import Batch, Extraction, Outcome, annotate, isolated
from chartmark.models import Pipeline
from chartmark.runtime.temporary import private_folder, system_folder

_BATCHES_A_CORE: Final = 32
_MOST_BATCHES: Final = 2048
"""The source goes through in rounds, each a dataset, so that memory does not grow with it."""
_RETRIES: Final = 1
_Row = dict[str, Any]
_NO_REPORTS: Final = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
_TOKEN: Final = secrets.token_hex(32)
"""One for the process, because Ray goes on sending the first that it was given."""


def run_on_ray(
    job: Extraction, batches: Iterator[Batch], address: str, workers: int
) -> Generator[list[Outcome], None, None]:
    """The outcomes of each batch, in any order. Workers need neither the source nor the model."""
    with ray_session(address, workers):
        import ray.data
        from ray.exceptions import RayError

        _quieten(ray.data.DataContext.get_current())
        paths = (path for path in job.model.rglob("*") if path.is_file())
        model = ray.put({p.relative_to(job.model).as_posix(): p.read_bytes() for p in paths})
        cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
        size = min(_BATCHES_A_CORE * cores, _MOST_BATCHES)
        try:
            while part := list(islice(batches, size)):
                yield from _round(partial(_annotate, job=job, model=(model,)), part)
        except RayError as error:
            raise ChartmarkError(
                f"Ray failed with {type(error).__name__}. Check that every node has this version "
                "of chartmark and enough memory, then run the same command to go on."
            ) from None


def _round(work: Callable[[_Row], _Row], batches: list[Batch]) -> Iterator[list[Outcome]]:
    import ray.data
    from ray.exceptions import OutOfMemoryError, WorkerCrashedError

    deaths = OutOfMemoryError, WorkerCrashedError
    unfinished = {batch[0][0].id: batch for batch in batches}
    dataset = ray.data.from_items(list(map(_row, batches)), override_num_blocks=len(batches))
    # Ray Data would retry without end. The one way to say otherwise is marked as deprecated.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        done = dataset.map(work, max_retries=_RETRIES)
    with suppress(*deaths):
        for row in done.iter_rows():
            yield (outcomes := _outcomes(row))
            del unfinished[outcomes[0].id]
    # A dataset ends whole, and does not say which batch was at fault. Plain tasks end one by one.
    task: Any = ray.remote(max_retries=_RETRIES)(lambda row: work(row))

    def result(started: Any) -> list[Outcome] | None:
        with suppress(*deaths):
            return _outcomes(ray.get(started))
        return None

    def attempt(batch: Batch) -> list[Outcome] | None:
        # A death with no note in hand is not a note's fault, and ends the run.
        ray.get(task.remote(_row([])))
        return result(task.remote(_row(batch)))

    for batch, started in [(batch, task.remote(_row(batch))) for batch in unfinished.values()]:
        yield result(started) or isolated(attempt, batch)


def _row(batch: Batch) -> _Row:
    return {"batch": pickle.dumps(batch)}


def _outcomes(row: _Row) -> list[Outcome]:
    outcomes: list[Outcome] | str = pickle.loads(row["outcomes"])
    if isinstance(outcomes, str):
        raise ChartmarkError(outcomes)
    return outcomes


def _quieten(context: Any) -> None:
    context.enable_progress_bars = context.print_on_execution_start = False
    # The detector of hanging tasks would ask the dashboard.
    context.issue_detectors_config.detectors = []
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)


def _annotate(row: _Row, job: Extraction, model: tuple[Any]) -> _Row:
    # The model's reference is in a tuple so that Ray does not fetch the files for every batch.
    result: list[Outcome] | str
    try:
        result = annotate(_loaded(job, model[0]), job, pickle.loads(row["batch"]))
    except Exception as error:  # Ray would write the traceback to its logs.
        result = f"A Ray worker stopped: {safe_message(error)}"
    return {"outcomes": pickle.dumps(result)}


@lru_cache(maxsize=1)
def _loaded(job: Extraction, model: Any) -> Pipeline:
    import ray

    with private_folder(system_folder()) as folder:
        for name, content in ray.get(model).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        return job.load(folder)


@contextmanager
def ray_session(address: str, workers: int) -> Iterator[None]:
    """Connect for the length of the block."""
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, _NO_REPORTS))
        options = stack.enter_context(_private(workers)) if address == "local" else {}
        import ray

        if ray.is_initialized():
            raise UsageError("This process already uses Ray. Call ray.shutdown() first.")
        stack.callback(ray.shutdown)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise ChartmarkError(f"Cannot use Ray at {address}: {error}") from None
        yield


@contextmanager
def _private(workers: int) -> Iterator[dict[str, Any]]:
    """The options of a local instance, with the settings that must hold while it runs."""
    environment = {
        # Despite its name, on every system this decides between loopback and all interfaces.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        # Other accounts on the machine can reach loopback too.
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,
    }
    # Ray keeps sockets there, whose paths leave room for about 35 characters of ours.
    place = Path("/tmp") if os.name == "posix" else system_folder()
    with patch.dict(os.environ, environment), private_folder(place) as folder:
        from ray._private import node, ray_constants

        # Even with the dashboard and usage reports off, Ray's API server asks the metadata
        # addresses of three clouds where it runs. No option stops that, and nothing here needs it.
        with (
            patch.object(node.Node, "start_api_server"),
            patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        ):
            yield {
                "include_dashboard": False,
                "num_cpus": workers,
                "num_gpus": 0,
                "resources": {"TPU": 0},  # On finding one, Ray would ask a metadata address too.
                "object_store_memory": 512 << 20,
                "object_spilling_directory": str(Path(folder, "spill")),
                # Ray opens its own folder to everyone, so that goes inside the private one.
                "_temp_dir": str(Path(folder, "r")),
            }

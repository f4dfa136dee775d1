"""Joining a Ray cluster, or starting a private one that talks to nothing outside this machine."""

import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Final
from unittest.mock import patch

from chartmark.core import ChartmarkError, UsageError
from chartmark.runtime.temporary import private_folder, system_folder

_NO_REPORTS: Final = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
_TOKEN: Final = secrets.token_hex(32)
"""One for the process, because Ray goes on sending the first that it was given."""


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

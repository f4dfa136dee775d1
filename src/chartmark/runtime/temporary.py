"""Every temporary file that may hold notes. Nothing else in the package makes one.

A file has no name, and is gone however its process ends. Or it lies in a private folder, which
the next one to be made in the same place removes if its process died.
"""

import os
import re
import secrets
import shutil
import sqlite3
import tempfile  # noqa: TID251
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Final

from chartmark.runtime.sqlite import require_sqlite

# The longer names are those of earlier releases, whose leftovers hold notes as well.
_NAME: Final = re.compile(r"\.chartmark-[0-9a-f]{8}(?:[0-9a-f]{4}|[-_]\w{8,})")
_LOCK: Final = "lock"


def system_folder() -> Path:
    """For work that has no project or destination to lie beside."""
    return Path(tempfile.gettempdir())


def nameless_file(folder: Path | None = None, *, in_memory: int = 0) -> IO[bytes]:
    """On the disk of this folder or of the system's, once it outgrows `in_memory` bytes."""
    if in_memory:
        return tempfile.SpooledTemporaryFile(in_memory, dir=str(folder or system_folder()))
    return tempfile.TemporaryFile(dir=folder)


def nameless_database(tables: str = "", owner: object = None) -> sqlite3.Connection:
    """In memory until it grows, and then on the system's disk. It is closed with its `owner`."""
    require_sqlite((3, 24))
    # A stream of documents may be started in one thread and finished in another.
    database = sqlite3.connect("", check_same_thread=False)
    database.executescript(tables)
    if owner is not None:
        weakref.finalize(owner, database.close)
    return database


@contextmanager
def private_folder(beside: Path) -> Iterator[Path]:
    """An empty folder that only its owner can read, in or next to this path and on its disk."""
    outer = sweep(beside) / f".chartmark-{secrets.token_hex(6)}"
    outer.mkdir(0o700)
    with ExitStack() as stack:
        # It also runs at exit, which does not wait for background threads.
        stack.callback(weakref.finalize(stack, shutil.rmtree, outer, ignore_errors=True))
        with suppress(sqlite3.Error):  # A drive without locks refuses them to `sweep` too.
            stack.enter_context(_locked(outer))
        (inner := outer / "in").mkdir(0o700)
        yield inner


def is_private_folder(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.name))


def sweep(beside: Path) -> Path:
    """Remove the private folders of dead processes around a path. Returns where a new one goes."""
    beside = beside.absolute()
    nearest = next(path for path in (beside, *beside.parents) if path.is_dir())
    for place in {nearest, nearest.parent}:
        for folder in filter(is_private_folder, place.glob(".chartmark-*")):
            with suppress(OSError, sqlite3.Error):
                # One with nothing in it may be about to be locked.
                if not folder.is_symlink() and set(os.listdir(folder)) - {_LOCK}:  # noqa: PTH208
                    with _locked(folder):
                        pass
                    shutil.rmtree(folder)
    return nearest


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system lifts the lock when its process dies. A process id could be given out again."""
    with closing(sqlite3.connect(folder / _LOCK, timeout=0, check_same_thread=False)) as lock:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        yield

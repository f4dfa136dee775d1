"""What chartmark needs of the SQLite that Python was built with."""

import os
import sqlite3
import subprocess
import sys
from pathlib import Path, PurePath
from typing import Final

from chartmark.core import ChartmarkError

_VACUUM: Final = """
import os, sqlite3, sys
try:
    db = sqlite3.connect(sys.argv[1], uri=True, timeout=float(sys.argv[2]))
    db.execute("VACUUM")
except sqlite3.Error as error:
    sys.exit(str(error))
os._exit(0)  # Without closing it: the log is the caller's to empty.
"""


def require_sqlite(least: tuple[int, int]) -> None:
    if sqlite3.sqlite_version_info < least:
        raise ChartmarkError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and chartmark needs "
            f"{least[0]}.{least[1]} or later for this. Install Python from python.org or "
            "conda-forge, which comes with a newer one."
        )


def file_uri(path: PurePath, options: str) -> str:
    """Of an absolute path. SQLite takes no host name, so a Windows share's goes in the path."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{rest if rest.startswith('/') else f'//{rest}'}?{options}"


def vacuum(path: Path, wait: float) -> None:
    """Rewrite a database. The working copy holds all of it, so that stays on the same disk."""
    # SQLite has one temporary folder for a whole process, which cannot change while it is in use.
    place = dict.fromkeys(("SQLITE_TMPDIR", "TMP"), str(path.parent))
    command = [sys.executable, "-I", "-c", _VACUUM, file_uri(path, "mode=rw"), str(wait)]
    done = subprocess.run(command, env=os.environ | place, capture_output=True, text=True)
    if done.returncode:
        raise sqlite3.OperationalError(done.stderr.strip() or "interrupted")

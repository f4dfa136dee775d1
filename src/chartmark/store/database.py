"""Opening, migrating and copying the file, and transactions on it."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Final, Self

from chartmark.core import ChartmarkError, InputError
from chartmark.core.held_out import patient_key, wording
from chartmark.runtime.sqlite import file_uri, require_sqlite, vacuum
from chartmark.runtime.temporary import nameless_database, sweep
from chartmark.store.drives import refuse_network_drive

Connection = sqlite3.Connection
_APPLICATION_ID: Final = int.from_bytes(b"chmk")
_WAIT_SECONDS: Final = 20
_OLDEST_SQLITE: Final = (3, 34)


def journals(project: Path) -> list[Path]:
    return [project.with_name(project.name + suffix) for suffix in ("-wal", "-shm")]


class StorageError(ChartmarkError):
    """The file could not be read or written. Nothing was changed, and trying again is safe."""


def is_project(path: Path) -> bool:
    """Whether the file is a project, judged without opening it a second time if it is in use."""
    # Closing any descriptor of a file drops this process's POSIX locks on it, SQLite's included,
    # so the header is read through SQLite itself.
    if not path.is_file():
        return False
    try:
        uri = file_uri(path.resolve(), "mode=ro&immutable=1")
        with closing(sqlite3.connect(uri, uri=True)) as db:
            # Halfway through a checkpoint the file is shorter than its header says. This allows it.
            db.execute("PRAGMA writable_schema = ON")
            return bool(db.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID)
    except sqlite3.Error:
        return False


def _migrations() -> list[str]:
    scripts = sorted((files(__package__) / "migrations").iterdir(), key=lambda file: file.name)
    return [script.read_text(encoding="utf-8") for script in scripts]


def _statements(script: str) -> Iterator[str]:
    # `executescript` would commit the transaction that keeps other processes out.
    statement = ""
    for line in script.splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + line):
            yield statement
            statement = ""


def _version(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(db: Connection) -> None:
    db.create_function("kin", 1, patient_key)
    db.create_function("wording", 1, wording)
    version = _version(db)  # Another process may have got there first.
    for number, script in enumerate(_migrations()[version:], version + 1):
        for statement in _statements(script):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {number}")


def _upgraded_copy(old: Connection) -> Connection:
    with closing(old):
        old.backup(db := nameless_database())
    db.isolation_level = None
    db.executescript("PRAGMA foreign_keys = ON; BEGIN")
    _upgrade(db)
    db.commit()
    return db


def _create_private(path: Path) -> None:
    # SQLite gives its journal files the permissions of the database.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        raise ChartmarkError(f"{path} already exists. Choose another name.") from None


class Store:
    """An open project. Threads and other processes may use the same file at once.

    One that may not be written can still be read.
    """

    def __init__(self, path: Path) -> None:
        require_sqlite(_OLDEST_SQLITE)
        if not is_project(path):
            cause = "This is not a chartmark project" if path.exists() else "No such project"
            raise InputError(path, None, cause, "Make one with `chartmark init`")
        refuse_network_drive(path)
        self.path = path.resolve()
        self.writable = os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._turn = threading.Lock()
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    @classmethod
    def create(cls, path: Path) -> Self:
        _create_private(path)
        with closing(sqlite3.connect(path)) as db:
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute("PRAGMA journal_mode = WAL")
        return cls(path)

    def _migrate(self) -> None:
        with self.reading() as db:
            version = _version(db)
        if version < (newest := len(_migrations())):
            with self.writing() as db:
                _upgrade(db)
        if version > newest:
            cause = "A newer chartmark wrote this project"
            raise InputError(self.path, None, cause, "Upgrade chartmark to open it")

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            try:
                db = self._idle.get_nowait()
            except Empty:
                db = self._connect()
            try:
                yield db
            finally:
                db.rollback()
                self._idle.put(db)
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            raise StorageError(f"Cannot use the project file {self.path}: {error}.") from error

    def _connect(self) -> Connection:
        # Even a reader makes a log, unless it is told that nobody writes the file.
        in_use = Path(f"{self.path}-wal").exists()
        mode = "rw" if self.writable else "ro" if in_use else "ro&immutable=1"
        db = sqlite3.connect(
            file_uri(self.path, f"mode={mode}"),
            uri=True,
            timeout=_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        if not self.writable and _version(db) < len(_migrations()):
            db = _upgraded_copy(db)
        db.row_factory = sqlite3.Row
        db.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;"
            "PRAGMA trusted_schema = OFF; PRAGMA journal_size_limit = 67108864;"
        )
        return db

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, which never holds up a writer."""
        with self._connection() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which is on the disk when the block ends."""
        if not self.writable:
            raise StorageError(
                f"{self.path} or its folder is read-only. To work on it, make a copy elsewhere "
                "with `chartmark backup`."
            )
        # A writer that waits in SQLite sleeps for up to 100 ms at a time. Threads queue here.
        if not self._turn.acquire(timeout=_WAIT_SECONDS):
            raise StorageError(f"Cannot use the project file {self.path}: database is locked.")
        try:
            with self._connection() as db:
                db.execute("BEGIN IMMEDIATE")
                yield db
                db.commit()
        finally:
            self._turn.release()

    def scrub(self) -> None:
        """Rewrite the file and empty its log, so that nothing deleted can be read from either."""
        sweep(self.path)
        with self._connection() as db:
            vacuum(self.path, _WAIT_SECONDS)
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StorageError(f"Another program is still reading {self.path}.")

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy as a new file, while others go on working."""
        _create_private(path)
        with self._connection() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)
            copy.execute("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

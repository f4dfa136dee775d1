import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

import chartmark
from chartmark.core import ChartmarkError
from chartmark.store import Store, database, history, is_project
from tests.models.notes import notes
from tests.project.projects import add, make, rows, stored


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.execute(statement)


def test_a_newer_project_is_refused_and_left_alone(tmp_path):
    project = make(tmp_path)
    execute(project, "PRAGMA user_version = 999")
    before = project.read_bytes()
    with pytest.raises(ChartmarkError, match="newer chartmark"):
        Store(project)
    assert project.read_bytes() == before


def test_other_files_are_refused_and_left_alone(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_bytes(b"warfarin" * 100)
    execute(tmp_path / "other", "CREATE TABLE t (x)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in (*before, tmp_path):
        with pytest.raises(ChartmarkError, match="not a chartmark project"):
            Store(path)
    with pytest.raises(ChartmarkError, match="No such project"):
        Store(tmp_path / "missing")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_project_is_recognised_halfway_through_a_checkpoint(tmp_path):
    project = make(tmp_path)
    project.write_bytes(project.read_bytes()[:-8192])
    assert is_project(project)


def test_many_openers_migrate_once(tmp_path, monkeypatch):
    project, barrier = make(tmp_path), threading.Barrier(8)
    scripts = [*database._migrations(), "CREATE TABLE t (x);\nINSERT INTO t VALUES (1);\n"]
    monkeypatch.setattr(database, "_migrations", lambda: scripts)

    def first_open(_):
        barrier.wait()
        with Store(project) as store:
            return rows(store, "SELECT x FROM t")

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(first_open, range(8))) == [[(1,)]] * 8


def test_a_failed_migration_changes_nothing(tmp_path, monkeypatch):
    project = make(tmp_path, notes(1))
    scripts = [*database._migrations(), "DELETE FROM annotations;\nSELECT nope;\n"]
    with monkeypatch.context() as patch:
        patch.setattr(database, "_migrations", lambda: scripts)
        with pytest.raises(database.StorageError):
            Store(project)
    assert stored(project)["0-0"].entities


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_every_file_is_for_its_owner_alone(tmp_path):
    project = make(tmp_path / "new")
    with Store(project):
        chartmark.backup(project, project.with_name("copy"))
        modes = {path.name: path.stat().st_mode & 0o777 for path in project.parent.iterdir()}
    names = ["copy", project.name, f"{project.name}-wal", f"{project.name}-shm"]
    assert modes == dict.fromkeys(names, 0o600)
    assert project.parent.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(("kind", "options"), [("nfs4", "rw"), ("cifs", ""), ("NTFS", "rw,remote")])
def test_a_network_drive_holds_backups_but_no_project(tmp_path, monkeypatch, kind, options):
    share = tmp_path.resolve() / "share"
    drives = [
        SimpleNamespace(mountpoint=share.anchor, fstype="ext4", opts="rw"),
        SimpleNamespace(mountpoint=str(share), fstype=kind, opts=options),
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: drives)
    with pytest.raises(ChartmarkError, match="network drive"):
        make(share)
    assert not share.exists()
    chartmark.backup(make(tmp_path / "shared"), share / "copy")
    with pytest.raises(ChartmarkError, match="network drive"):
        Store(share / "copy")


@pytest.mark.parametrize("statement", ["DELETE FROM history", "UPDATE history SET author = 'x'"])
def test_the_history_is_append_only(tmp_path, statement):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        execute(make(tmp_path), statement)


def test_a_backup_of_a_live_project_has_all_that_was_committed_and_no_more(tmp_path):
    project, copy = make(tmp_path), tmp_path / "copy"
    with Store(project) as store:
        add(project, notes(3))  # Still in the write-ahead log, as the project is open.
        with store.writing() as db:
            history.record(db, "ann", "unfinished", {})
            chartmark.backup(project, copy)
    assert stored(copy) == stored(project) != {}
    with Store(copy) as store:
        assert rows(store, "PRAGMA integrity_check") == [("ok",)]
        assert rows(store, "PRAGMA journal_mode") == [("wal",)]
        assert ("unfinished",) not in rows(store, "SELECT action FROM history")
        with pytest.raises(ChartmarkError, match="in use"):
            chartmark.backup(project, copy, overwrite=True)
    with pytest.raises(ChartmarkError, match="--overwrite"):
        chartmark.backup(project, copy)
    with pytest.raises(ChartmarkError, match="the source"):
        chartmark.backup(project, project, overwrite=True)

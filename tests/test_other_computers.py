"""Folders that may not be written, a full disk, an old SQLite and Windows shares."""

import os
import re
import resource
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest

import chartmark
from chartmark.runtime.sqlite import file_uri
from chartmark.store import Store
from tests.models.notes import notes
from tests.project.projects import add, make, stored

# Root writes anywhere, unless it gives that up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def run(*arguments, **options):
    command = [*AS_A_USER, sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def command(*arguments, **options):
    done = run("-m", "chartmark", *arguments, **options)
    return done.returncode, done.stderr


def test_a_project_in_a_read_only_folder_is_exported_and_backed_up(tmp_path):
    (shelf := tmp_path / "shelf").mkdir()
    project = make(shelf, notes(3))
    shelf.chmod(0o500)
    assert command("export", project, tmp_path / "out.jsonl") == (0, "")
    assert command("backup", project, tmp_path / "copy") == (0, "")
    assert stored(tmp_path / "copy") == stored(tmp_path / "out.jsonl") != {}
    assert add(tmp_path / "copy", [chartmark.Document("new", "Well.")]).added == 1
    status, message = command("import", project, tmp_path / "source.jsonl")
    assert (status, "read-only" in message) == (1, True)


def test_work_that_is_still_in_the_log_of_a_read_only_project_is_read(tmp_path):
    (shelf := tmp_path / "shelf").mkdir()
    with Store(project := make(shelf)):
        add(project, notes(3))
        shelf.chmod(0o500)
        assert command("backup", project, tmp_path / "copy") == (0, "")
        shelf.chmod(0o700)
    assert len(stored(tmp_path / "copy")) == 3


def test_an_older_read_only_project_is_read_and_left_as_it_is(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "released/format-3.zip", shelf := tmp_path / "a")
    before = (project := shelf / "study.chartmark").read_bytes()
    shelf.chmod(0o500)
    assert command("export", project, tmp_path / "out.jsonl")[0] == 0
    assert (tmp_path / "out.jsonl").read_bytes() == (shelf / "corpus.jsonl").read_bytes()
    assert project.read_bytes() == before


def test_code_is_compiled_with_nowhere_to_keep_it(tmp_path):
    (tmp_path / "loop.py").write_text(
        "from chartmark.text.compiled import compiled\n@compiled\ndef twice(x): return 2 * x\n"
        "print(twice(21), len(twice.signatures))"
    )
    tmp_path.chmod(0o500)
    done = run(tmp_path / "loop.py", env={"HOME": str(tmp_path), "PATH": os.environ["PATH"]})
    assert (done.stdout, done.stderr) == ("42 1\n", "")


@pytest.mark.parametrize("to", ["tables --table-format xlsx", "xlsx"])
@pytest.mark.parametrize(("count", "room"), [(300, 20_000), (1, 3_000)], ids=["rows", "zip"])
def test_a_full_disk_under_a_workbook_is_one_line(tmp_path, to, count, room):
    chartmark.write(notes(count), source := tmp_path / "notes.jsonl", "jsonl")
    script = f"""
import resource, sys
from chartmark.cli import main
from chartmark.tabular import sinks
real = sinks._keep_rows_in
def fill_the_disk(*arguments):
    resource.setrlimit({resource.RLIMIT_FSIZE}, ({room}, {room}))
    real(*arguments)
sinks._keep_rows_in = fill_the_disk
main(sys.argv[1:])
"""
    done = run("-B", "-c", script, "convert", source, tmp_path / "out", "--to", *to.split())
    assert done.stderr == f"Error: Cannot write {tmp_path / 'out'}: File too large.\n"
    assert list(tmp_path.iterdir()) == [source]


def test_an_old_sqlite_is_refused_before_anything_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    with pytest.raises(chartmark.ChartmarkError, match=r"needs 3\.34 or later"):
        chartmark.init(tmp_path / "study.chartmark")
    assert not list(tmp_path.iterdir())


def test_sqlite_opens_the_address_of_a_windows_share(tmp_path):
    assert file_uri(PureWindowsPath(r"C:\a b\c"), "mode=ro") == "file:///C:/a%20b/c?mode=ro"
    # Here, the same two leading slashes name the root folder.
    share = PureWindowsPath(f"/{make(tmp_path)}")
    assert share.drive.startswith("\\\\")
    db = sqlite3.connect(file_uri(share, "mode=ro&immutable=1"), uri=True)
    assert db.execute("SELECT count(*) FROM notes").fetchone() == (0,)


def test_no_statement_needs_more_than_the_oldest_sqlite():
    newer = re.compile(
        r"\bRETURNING\b|->>|\bSTRICT\b|\bMATERIALIZED\b|DROP COLUMN|(RIGHT|FULL) JOIN"
    )
    package = Path(chartmark.__file__).parent
    files = [*package.rglob("*.py"), *package.rglob("*.sql")]
    assert [path.name for path in files if newer.search(path.read_text("utf-8"))] == []

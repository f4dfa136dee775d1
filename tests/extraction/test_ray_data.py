"""Against a real Ray instance, which each test starts on loopback."""

import ipaddress
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import chartmark
from chartmark import ChartmarkError, extract
from chartmark.extraction import ray_data
from tests.extraction.runs import assert_a_deadly_note_fails_alone, clean, contents


def family():
    """This process and its descendants, each with its command and its sockets' addresses."""
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            ends = [end.ip for c in process.net_connections() for end in (c.laddr, c.raddr) if end]
            yield process, " ".join(process.cmdline()), ends


def loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


@pytest.mark.skipif(sys.platform == "win32", reason="Looks for Ray's folder in /tmp")
def test_shards_survive_a_killed_worker_and_stay_on_loopback(model, source, out, monkeypatch):
    pytest.importorskip("ray.data")
    monkeypatch.setattr(ray_data, "_BATCHES_A_CORE", 12)
    shards, documents = source.with_name("shards"), list(chartmark.read(source))
    chartmark.write(documents[:30], shards / "0.jsonl", "jsonl")
    rows = [{"id": note.id, "text": note.text} for note in documents[30:]]
    pq.write_table(pa.Table.from_pylist(rows), shards / "1.parquet")
    pattern, killed, addresses, commands, modes = ".chartmark-*", [], set(), set(), set()

    def watch(task, done, total):
        if task == "Extracting":
            modes.update(path.stat().st_mode & 0o777 for path in Path("/tmp").glob(pattern))
            for _, command, ends in family():
                addresses.update(ends)
                commands.add(command)

    def kill_a_busy_worker():
        # A worker's first task loads the model, which takes far longer than a look.
        while not (killed or finished.wait(0.05)):
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if not killed and " ".join(process.cmdline()).startswith("ray::Map"):
                        process.kill()
                        killed.append(process)

    finished = threading.Event()
    threading.Thread(target=kill_a_busy_worker).start()
    try:
        result = extract(model, shards, out, ray="local", progress=watch)
    finally:
        finished.set()
    assert (result.documents, len(killed)) == (60, 1)
    assert contents(out) == clean(model, source)
    assert addresses
    assert all(map(loopback, addresses)), addresses
    assert not [command for command in commands if "dashboard.py" in command]
    assert (modes, list(Path("/tmp").glob(pattern))) == ({0o700}, [])


def test_a_note_that_kills_its_worker_fails_alone(model, source, out, monkeypatch):
    pytest.importorskip("ray.data")
    assert_a_deadly_note_fails_alone(model, source, out, monkeypatch, ray="local")


def test_a_missing_extra_gives_the_install_command(model, source, out, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ChartmarkError, match=r'pip install "chartmark\[ray\]"'):
        extract(model, source, out, ray="local")

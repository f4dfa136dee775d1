import socket
import sys

import psutil
import pytest

import chartmark
from chartmark.core import ChartmarkError, UsageError
from chartmark.workbench.annotate.sheets import Sheet
from tests.models.notes import notes
from tests.project.projects import add, answer, bare, make, stored, suggested
from tests.serving import Server

GOLD = {document.id: document for document in notes(12)}


def opened(server, id):
    return Sheet(**server.call("POST", "/tasks/note", {"note": id}))


def confirm(server, id):
    sheet = opened(server, id)
    server.call("PUT", f"/tasks/{sheet.task}", answer(sheet, GOLD[id]).model_dump())


def trainer(server):
    return server.wait_for(psutil.Process(server.process.pid).children)[-1]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_only_loopback_is_served(tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened"))
    for host in ("0.0.0.0", "", "other.example"):
        with pytest.raises(UsageError, match="only this computer"):
            chartmark.serve(tmp_path / "study", host=host)


def test_a_busy_port_is_named(tmp_path):
    project = make(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ChartmarkError, match=f"port {port}.*--port"):
            chartmark.serve(project, port=port, browser=False)
    assert list(tmp_path.iterdir()) == [project]


def test_training_runs_beside_annotation_and_commands_and_outlives_its_own_death(tmp_path, capfd):
    project = make(tmp_path, bare(GOLD.values()))
    with Server(project) as server:

        def training():
            return server.call("GET", "/training")

        assert not suggested(opened(server, "0-11"))
        for number in range(4):
            confirm(server, f"0-{number}")
        server.wait_for(lambda: training()["model"] and training()["state"] == "idle")
        assert suggested(opened(server, "0-10"))
        assert not suggested(opened(server, "0-11"))  # Nothing moves on an open task.

        trainer(server).kill()
        assert "its process was ended" in server.wait_for(lambda: training()["failure"])
        model = training()["model"]
        assert suggested(opened(server, "0-9"))
        confirm(server, "0-9")
        add(project, notes(2, seed=1))
        chartmark.backup(project, tmp_path / "copy")
        assert server.call("GET", "/status")["complete_notes"] == 7
        assert chartmark.status(tmp_path / "copy").complete_notes == 7
        server.wait_for(lambda: training()["failure"] is None and training()["model"] > model)
        child = trainer(server)
    server.wait_for(lambda: gone(child), 10)
    if sys.platform != "win32":  # There, `terminate` is a kill.
        assert {path.name for path in tmp_path.iterdir()} == {project.name, "source.jsonl", "copy"}
    assert capfd.readouterr().err == ""


def test_a_killed_server_loses_no_save_and_leaves_nothing_for_good(tmp_path):
    project, bystander = make(tmp_path, bare(GOLD.values())), tmp_path / ".chartmark-mine"
    bystander.mkdir()
    with Server(project) as server:
        child = trainer(server)
        confirm(server, "0-0")
        chartmark.Workbench(project).close()
        assert list(tmp_path.glob(".chartmark-*/in"))  # A running server's folder is not swept.
        server.kill()
    server.wait_for(lambda: gone(child), 30)
    assert stored(project)["0-0"].relations == GOLD["0-0"].relations
    chartmark.Workbench(project).close()
    assert set(tmp_path.iterdir()) == {project, bystander, tmp_path / "source.jsonl"}

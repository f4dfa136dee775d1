import io
import json
import time
import zipfile
from dataclasses import replace

import psutil
import pytest

import chartmark
from chartmark.core.schema_file import schema_to_record
from chartmark.distant import Term
from chartmark.models import ENTITY_MODELS, RELATION_MODELS
from chartmark.project.term_lists import set_terms
from chartmark.workbench.learn.trainer import Trainer
from tests.project.projects import add, config, relabel
from tests.serving import Server
from tests.wards import annotated_notes, client_for, scratch_folders, upload, ward


def ended(read):
    deadline = time.monotonic() + 300
    while (run := read())["state"] == "running":
        assert time.monotonic() < deadline, "Timed out"
        time.sleep(0.1)
    return run


def training(client):
    return ended(lambda: client.get("/final-model").json()["training"])


def train(client, **recipe):
    client.post("/final-model/training", json=recipe).raise_for_status()
    return training(client)


def tables(client):
    client.post("/results", json={"table_format": "parquet"}).raise_for_status()
    return ended(lambda: client.get("/results").json())


def model(client):
    return client.get("/final-model").json()["model"]


def export(client):
    return client.get(f"/exports/{client.post('/exports/model').json()['id']}").content


def exported(client):
    with zipfile.ZipFile(io.BytesIO(export(client))) as archive:
        return json.loads(archive.read("config.json"))


def trainers(parent):
    return [child for child in parent.children() if "train_final" in child.cmdline()]


def test_a_final_model_travels_with_the_project_is_used_and_can_be_removed(tmp_path):
    project = ward(tmp_path, texts=["Take aspirin 5 mg daily."])
    with client_for(project) as client:
        set_terms(client.app.state.bench.store, "Drug", [Term("apixaban")], "author")
        assert train(client, options={"entities.epochs": "7"}, augment=True)["state"] == "done"
        assert not scratch_folders(tmp_path)
    chartmark.backup(project, copy := tmp_path / "elsewhere" / "copy.chartmark")
    with client_for(copy) as client:
        store = client.app.state.bench.store
        Trainer(store).step()
        kept, saved = model(client), exported(client)
        assert (kept["notes"], kept["changed_notes"], kept["changed"]) == (6, 0, [])
        assert (kept["recipe"]["augment"], kept["synthetic"]) == (True, 1)
        assert saved["version"] == kept["version"]
        assert saved["recipe"]["entity_options"] == {"epochs": "7"}
        assert saved["recipe"]["relation_options"] == {"distance": 1}
        run = tables(client)
        assert (run["state"], run["model"], bool(run["final"])) == ("done", None, True)

        add(copy, [replace(next(annotated_notes()), id="later")])
        client.patch("/project", json={"distance": 2}).raise_for_status()
        kept = model(client)
        assert (kept["changed_notes"], kept["changed"]) == (1, ["sentence distance"])

        schema = config(store).schema
        relations = (replace(schema.relations[0], name="doses"),)
        relabel(store, replace(schema, relations=relations), relations={"gives": "doses"})
        assert "labels" in model(client)["changed"]
        assert (tables(client)["final"], model(client)["renamed"]) == (kept["time"], True)
        assert exported(client)["renames"]["relations"] == {"gives": "doses"}

        client.delete("/final-model").raise_for_status()
        Trainer(store).step()
        assert model(client) is None
        assert exported(client)["schema"] == schema_to_record(config(store).schema)


def test_the_choices_are_the_registered_models(tmp_path):
    with client_for(ward(tmp_path)) as client:
        choices = client.get("/final-model/choices").json()
    assert [offer["name"] for offer in choices["entities"]] == list(ENTITY_MODELS)
    assert [offer["name"] for offer in choices["relations"]] == list(RELATION_MODELS)


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ({"relations": "slow"}, "Unknown relation model 'slow'"),
        ({"options": {"epoks": "3"}}, "Unknown option 'epoks'"),
        ({"options": {"entities.epochs": "many"}}, "Bad value for option 'epochs'"),
        ({"relations": "transformer", "options": {"relations.encoder": " "}}, "name or folder"),
        ({"augment": True}, "needs a term list"),
    ],
)
def test_a_bad_choice_is_refused_at_once(tmp_path, recipe, words):
    with client_for(ward(tmp_path)) as client:
        assert words in client.post("/final-model/training", json=recipe).json()["message"]
        assert training(client)["state"] == "none"


def test_a_project_with_no_work_is_refused_at_once(tmp_path):
    chartmark.init(tmp_path / "p.chartmark", schema="medication")
    with client_for(tmp_path / "p.chartmark") as client:
        reply = client.post("/final-model/training", json={})
        assert "Confirm some passages" in reply.json()["message"]


def test_training_can_be_cancelled_and_its_death_is_explained(tmp_path):
    with client_for(ward(tmp_path)) as client:
        client.post("/final-model/training", json={}).raise_for_status()
        assert "already" in client.post("/final-model/training", json={}).json()["message"]
        client.delete("/final-model/training").raise_for_status()
        assert training(client)["state"] == "none"
        assert not trainers(psutil.Process())

        client.post("/final-model/training", json={}).raise_for_status()
        (child,) = trainers(psutil.Process())
        child.kill()
        assert "lack of memory" in training(client)["failure"]
        assert model(client) is None
        assert not scratch_folders(tmp_path)


def test_training_dies_with_the_server(tmp_path):
    project = ward(tmp_path)
    with Server(project) as server:
        server.call("POST", "/final-model/training", {})
        (child,) = trainers(psutil.Process(server.process.pid))
        server.process.kill()
        server.process.wait()
        server.wait_for(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    with client_for(project) as client:
        assert model(client) is None
    assert not scratch_folders(tmp_path)


def test_without_the_extra_the_install_command_is_given(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['torch'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with client_for(ward(tmp_path)) as client:
        failure = train(client, relations="transformer")["failure"]
    assert 'pip install "chartmark[neural]"' in failure


def test_a_transformer_is_trained_and_used_without_torch_in_the_server(tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    from tests.neural.tiny import tiny_encoder

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    encoder = tiny_encoder(tmp_path / "encoder")
    with Server(ward(tmp_path, texts=["Take aspirin 5 mg daily."])) as server:
        client = server.client
        client.get("/final-model/choices").raise_for_status()
        run = train(client, relations="transformer", options={"relations.encoder": "no/such-one"})
        assert "no/such-one" in run["failure"]

        options = {"encoder": f'"{encoder}"', "relations.epochs": "1", "entities.epochs": "1"}
        run = train(client, entities="transformer", relations="transformer", options=options)
        assert (run["state"], run["failure"]) == ("done", None)
        assert exported(client)["recipe"]["relations"] == "transformer"
        run = tables(client)
        assert (run["state"], run["failed"], bool(run["final"])) == ("done", 0, True)

        given = client.post("/model", json={"upload": upload(client, {"m.zip": export(client)})})
        assert "too slow for suggestions" in given.json()["message"]
        assert any(e["suggested"] for e in server.call("POST", "/tasks/next", {})["entities"])
        if not psutil.MACOS:
            libraries = psutil.Process(server.process.pid).memory_maps()
            assert not any("libtorch" in m.path or "torch_cpu" in m.path for m in libraries)

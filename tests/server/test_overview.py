import io
import zipfile
from urllib.parse import quote

import pytest

import chartmark
from chartmark import formats
from chartmark.api.extract import extract
from chartmark.api.init import init
from chartmark.workbench.learn.trainer import Trainer
from tests.wards import annotated_notes, client_for, scratch_folders, upload, ward


def fetch(client, prepared):
    return client.get(f"/exports/{prepared.raise_for_status().json()['id']}")


WRITTEN = [name for name in formats.FORMATS if formats.FORMATS[name].holds.writable]


@pytest.mark.parametrize("name", [name for name in WRITTEN if formats.FORMATS[name].holds.readable])
def test_each_export_reads_back(tmp_path, name):
    with client_for(ward(tmp_path)) as client:
        assert name in client.get("/formats").json()
        prepared = client.post("/exports/corpus", json={"format": name})
        saved = tmp_path / prepared.json()["name"]
        saved.write_bytes(fetch(client, prepared).content)
        assert not scratch_folders(tmp_path)

    notes = sorted(formats.read(saved), key=lambda note: note.id)
    assert [note.id for note in notes] == [note.id for note in annotated_notes()]
    annotated = formats.FORMATS[name].holds.entities
    assert sum(len(note.entities) for note in notes) == (12 if annotated else 0)
    assert annotated or prepared.json()["loss"]


@pytest.mark.parametrize(("name", "start"), [("tables", b"PK"), ("omop", b"note_nlp_id,")])
def test_tables_can_be_downloaded(tmp_path, name, start):
    with client_for(ward(tmp_path)) as client:
        prepared = client.post("/exports/corpus", json={"format": name})
        assert fetch(client, prepared).content.startswith(start)


def test_the_projects_name_stays_text_in_the_header(tmp_path):
    name = "病棟; a=b'é"
    with client_for(ward(tmp_path, name)) as client:
        header = fetch(client, client.post("/exports/corpus", json={})).headers
    assert header["content-disposition"] == f"attachment; filename*=utf-8''{quote(name)}.jsonl"


def test_a_failed_export_leaves_nothing(tmp_path):
    chartmark.init(project := tmp_path / "new.chartmark", schema="medication")
    with client_for(project) as client:
        assert "no model yet" in client.post("/exports/model").json()["message"]
        assert client.post("/exports/corpus", json={"format": "../x"}).status_code == 400
        assert not scratch_folders(tmp_path)


def test_the_exported_model_has_its_terms_extracts_and_starts_another_project(tmp_path):
    with client_for(ward(tmp_path)) as client:
        id = upload(client, {"drugs.txt": b"aspirin\nwarfarin\nzorblax\n"})
        client.post("/terms", json={"upload": id, "label": "Drug"}).raise_for_status()
        Trainer(client.app.state.bench.store).step()
        archive = fetch(client, client.post("/exports/model")).content
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        assert any("terms" in name for name in opened.namelist())
        opened.extractall(tmp_path / "model")
    (tmp_path / "note.txt").write_text("Take zorblax 9 mg daily.", encoding="utf-8")

    extract(tmp_path / "model", tmp_path / "note.txt", tmp_path / "out.jsonl")

    (note,) = formats.read(tmp_path / "out.jsonl")
    assert ("Drug", 5, 12) in [(entity.label, entity.start, entity.end) for entity in note.entities]
    init(tmp_path / "next.chartmark")
    with client_for(tmp_path / "next.chartmark") as client:
        project = client.post("/model", json={"upload": upload(client, {"m.zip": archive})}).json()
    assert project["given_model"]
    assert len(project["labels"]["entities"]) == 3

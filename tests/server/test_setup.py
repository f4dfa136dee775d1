import io
import zipfile
from pathlib import Path

import pytest

from chartmark.api.init import init
from tests.wards import ENTITIES, client_for, scratch_folders, upload, ward


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with client_for(Path(ward(tmp_path).name)) as client:
        yield client


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


NOTES = {"in/a.txt": b"Take aspirin.", "in/a.ann": b"T1\tMed 5 12\taspirin\n", "in/x.pdf": b"%PDF"}


@pytest.mark.parametrize("files", [NOTES, {"notes.ZIP": zipped(NOTES)}])
@pytest.mark.parametrize("kind", ["annotations", "suggestions"])
def test_an_upload_is_imported_and_then_removed(client, tmp_path, files, kind):
    id = upload(client, files)

    result = client.post("/import", json={"upload": id, "kind": kind}).json()

    assert (result["added"], result["splits"], result["new_labels"]) == (1, {"train": 1}, ["Med"])
    assert result["loss"] == {"file in another format skipped (.pdf)": 1}
    assert result["suggested"] == (kind == "suggestions")
    assert client.get("/status").json()["entities"]["Med"] == (kind == "annotations")
    assert not scratch_folders(tmp_path)
    assert client.post("/import", json={"upload": id}).status_code == 404


def test_a_failed_import_names_the_users_file_and_can_be_tried_again(client):
    id = upload(client, {"in/a.txt": "Tomó café.".encode("cp1252"), "in/b.txt": b"Well."})

    message = client.post("/import", json={"upload": id}).json()["message"]

    assert message == (
        "in/a.txt: This file is not utf-8 text. Choose another text encoding and try again."
    )
    assert client.post("/import", json={"upload": id, "encoding": "cp1252"}).json()["added"] == 2


@pytest.mark.parametrize(
    ("route", "files", "start"),
    [
        ("/import", {}, "No file was sent"),
        ("/import", {"a.pdf": b"%PDF", "b.pdf": b"%PDF"}, "Found no notes"),
        ("/import", {"a.zip": b"no"}, "a.zip: This zip is damaged"),
        ("/model", {"a.zip": b"no"}, "This is not a zip"),
        ("/model", {"a.zip": zipped({"m/config.json": "{}"})}, "m"),
    ],
)
def test_errors_show_no_temporary_path_or_option(client, route, files, start):
    message = client.post(route, json={"upload": upload(client, files)}).json()["message"]

    assert message.startswith(start)
    assert "scratch" not in message
    assert "--" not in message


@pytest.mark.parametrize(
    "name", ["../a", "/a", "a/../../b", "a\\b", "", "a\0", "kept", "kept/a", "a" * 300]
)
def test_unsafe_and_repeated_names_are_refused(client, tmp_path, name):
    id = upload(client, {"kept": b"first"})

    assert client.put(f"/uploads/{id}", params={"name": name}, content=b"x").status_code == 400

    (folder,) = (outer / "in" for outer in scratch_folders(tmp_path))
    assert [(path.name, path.read_bytes()) for path in folder.iterdir()] == [("kept", b"first")]


@pytest.mark.parametrize("body", [b"123456", iter([b"123", b"456"])], ids=["sized", "streamed"])
def test_an_upload_has_a_limit(client, monkeypatch, body):
    monkeypatch.setattr("chartmark.workbench.transfer.files.MAX_UPLOAD_BYTES", 10)
    id = upload(client, {"a.txt": b"12345"})

    refusal = client.put(f"/uploads/{id}", params={"name": "b.txt"}, content=body)

    assert "may hold 10 bytes" in refusal.json()["message"]
    assert client.get(f"/uploads/{id}").json()["files"] == 1


def test_unused_uploads_go_when_discarded_and_at_shutdown(tmp_path):
    init(tmp_path / "p.chartmark")
    with client_for(tmp_path / "p.chartmark") as client:
        first, _ = (upload(client, {"a.txt": b"Text."}) for _ in range(2))
        client.delete(f"/uploads/{first}")
        assert len(scratch_folders(tmp_path)) == 1
    assert not scratch_folders(tmp_path)


def test_a_term_list_is_read_from_the_chosen_column(client):
    id = upload(client, {"list.csv": b"left;right\nlasix;one\nX;two\n"})
    wanted = {"upload": id, "label": "Drug"}
    assert client.get(f"/uploads/{id}/columns").json() == ["left", "right"]
    assert client.post("/terms", json=wanted).json()["message"].endswith("from: left, right.")

    result = client.post("/terms", json=wanted | {"column": "left"}).json()

    assert (result["terms"], sum(result["loss"].values())) == (1, 1)
    assert client.get("/project").json()["terms"] == {"Drug": 1}
    client.delete("/terms", params={"label": "Drug"})
    assert client.get("/project").json()["terms"] == {}


def test_retired_labels_keep_their_counts_and_a_stale_change_is_refused(client):
    revision = client.get("/project").json()["schema_revision"]
    change = {"labels": client.get("/templates").json()["ddi"], "revision": revision}

    assert client.put("/schema", json=change).json()["labels"] == change["labels"]

    assert client.get("/schema/usage").json() == {"entities": ENTITIES, "relations": {"gives": 6}}
    assert client.put("/schema", json=change).status_code == 409


@pytest.mark.parametrize("view", ["preview", "columns"])
@pytest.mark.parametrize("encoding", ["a\0", "rot13", "undefined"])
def test_an_odd_encoding_is_the_senders_fault(client, view, encoding):
    id = upload(client, {"a.csv": b"id,text\n1,fever\n"})

    assert client.get(f"/uploads/{id}/{view}", params={"encoding": encoding}).status_code == 400


def test_a_term_counts_once(tmp_path):
    with client_for(ward(tmp_path)) as client:
        id = upload(client, {"drugs.txt": b"aspirin\nAspirin\naspirin\nheparin\n"})
        assert client.post("/terms", json={"upload": id, "label": "Drug"}).json()["terms"] == 2
        assert client.get("/project").json()["terms"] == {"Drug": 2}


def test_no_message_names_an_option_of_the_command_line(tmp_path):
    with client_for(ward(tmp_path)) as client:
        replies = [
            client.put("/sample", json={"notes": 5}),
            client.post("/erasures", json={}),
            client.post("/import", json={"upload": upload(client, {"a.csv": b"x,y\n1,2\n"})}),
            client.post("/import", json={"upload": upload(client, {"a.txt": b"\xff\xe9"})}),
            client.post("/import", json={"upload": upload(client, {"a.xml": b"<document>\xe9"})}),
            client.post(
                "/terms", json={"upload": upload(client, {"a.csv": b"x,y\n1,2\n"}), "label": "Drug"}
            ),
        ]
    assert [reply.status_code for reply in replies] == [400] * len(replies)
    assert [reply.text for reply in replies if "--" in reply.text] == []

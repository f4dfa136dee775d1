"""A small annotated project for the tests of set-up, search and the dashboard."""

from contextlib import contextmanager

from fastapi.testclient import TestClient

from chartmark import formats
from chartmark.api.import_notes import import_notes
from chartmark.api.init import init
from chartmark.core import Document, Entity, Relation, Review
from chartmark.server.app import create_app
from chartmark.workbench.workbench import Workbench

DRUGS = ["aspirin", "warfarin", "heparin", "insulin", "digoxin", "codeine"]
ENTITIES = {"Amount": 2, "Dose": 4, "Drug": 6}


def annotated_notes():
    for place, name in enumerate(DRUGS):
        text = f"Take {name} {place + 1} mg daily."
        drug = Entity("Drug", ((5, 12 + (name == "warfarin")),))
        dose = Entity("Dose" if place < 4 else "Amount", ((drug.end + 1, drug.end + 5),))
        yield Document(
            id=f"done-{place}",
            text=text,
            entities=(drug, dose),
            relations=(Relation("gives", dose, drug),),
            reviewed=(Review(0, len(text)),),
        )


def ward(folder, name="ward", texts=()):
    """Six finished notes, and an untouched one for each of `texts`."""
    project, source = folder / f"{name}.chartmark", folder / "source.jsonl"
    plain = [Document(id=f"new #{place}", text=text) for place, text in enumerate(texts)]
    formats.write([*annotated_notes(), *plain], source, "jsonl", overwrite=True)
    init(project, test_share=0)
    import_notes(project, source)
    return project


@contextmanager
def client_for(project):
    """The API in this process, with no training beside it."""
    with Workbench(project) as bench:
        app, headers = create_app(bench, "token", 1), {"Authorization": "Bearer token"}
        with TestClient(app, "http://127.0.0.1/api", headers=headers) as client:
            yield client


def upload(client, files):
    id = client.post("/uploads").json()["id"]
    for name, content in files.items():
        client.put(f"/uploads/{id}", params={"name": name}, content=content).raise_for_status()
    return id


def scratch_folders(folder):
    return [path for path in folder.glob(".*") if path.is_dir()]

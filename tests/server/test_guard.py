import json
import sqlite3
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from pydantic import ValidationError

from chartmark.server.app import create_app
from chartmark.server.routes import annotate, dashboard, setup
from chartmark.store import database
from chartmark.workbench.annotate.sheets import Edit
from chartmark.workbench.workbench import Workbench
from tests.models.notes import notes
from tests.project.projects import bare, make

ORIGIN = "http://127.0.0.1:8642"
BEARER = {"Authorization": "Bearer secret"}


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_WAIT_SECONDS", 0.1)
    with Workbench(make(tmp_path, bare(notes(3)))) as bench:
        yield bench


@pytest.fixture
def client(bench):
    """Calls the application in this process, and checks the policy on every reply."""

    def has_policy(reply):
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert reply.headers["cache-control"] == "no-store"
        assert "access-control-allow-origin" not in reply.headers

    app = create_app(bench, "secret", 8642)
    with TestClient(app, ORIGIN, headers=BEARER, follow_redirects=False) as client:
        client.event_hooks["response"] = [has_policy]
        yield client


def first_edit(client):
    sheet = client.post("/api/tasks/next", json={}).json()
    body = {key: sheet[key] for key in ("entities", "revision", "schema_revision")}
    return f"/api/tasks/{sheet['task']}", body


@pytest.mark.parametrize("offered", ["", "Bearer ", "Bearer secre", "Bearer é".encode()])
def test_nothing_is_served_without_the_token(client, offered):
    for path in ("/", "/?token=é", "/annotate", "/api/openapi.json", "/api/notes?token=secret"):
        assert client.get(path, headers={"Authorization": offered}).status_code == 401


def test_the_token_is_traded_for_a_cookie(client):
    del client.headers["Authorization"]
    reply = client.get("/search?token=secret&q=a")
    assert (reply.status_code, reply.headers["location"]) == (303, f"{ORIGIN}/search?q=a")
    assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
    assert client.get("/").headers["location"] == "/annotate"
    statuses = {"/api/status": 200, "/nope": 404, "/api/nope": 404, "/static/%2e%2e/app.py": 404}
    assert {path: client.get(path).status_code for path in statuses} == statuses


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8642"}, 200),
        ({"Host": "[::1]:8642"}, 200),
        ({"Origin": ORIGIN, "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "other.example:8642"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
    ],
)
def test_other_hosts_and_sites_are_refused_even_with_the_token(client, headers, status):
    assert client.get("/api/notes", headers=headers).status_code == status
    assert client.post("/api/tasks/next", json={}, headers=headers).status_code == status


def test_a_request_of_unknown_or_huge_size_is_refused(client):
    assert client.post("/api/tasks/next", content=iter([b"{}"])).status_code == 411
    huge = {"Content-Length": str(2**40)}
    assert client.post("/api/tasks/next", json={}, headers=huge).status_code == 413


def test_a_search_is_only_words(client):
    odd = [
        "",
        " ",
        '"',
        "*",
        "'; --",
        "a OR b",
        "NEAR(a b)",
        "text:ward",
        "\0",
        "😀",
        "_",
        "½",
        "क्षि",
    ]
    for query in odd:
        assert client.get("/api/search", params={"q": query}).json() == []
        assert client.get("/api/notes", params={"id": query}).status_code == 200
    hits = client.get("/api/search", params={"q": "on THE war"}).json()
    assert [hit["match"] for hit in hits] == ["on the ward"] * 3
    assert client.get("/api/notes", params={"id": "%"}).json() == []


def test_odd_json_is_the_senders_fault(client):
    path, body = first_edit(client)
    mark = {"id": "a", "label": "Drug", "fragments": [[0, 2]]}
    marks = [
        {"code": "\ud800"},
        {"label": "\ud800"},
        {"attributes": {"\ud800": "\ud800"}},
        {"fragments": [[0, 10**30]]},
        {"score": float("nan")},
        {"score": 10**400},
    ]
    edits = [{"comment": "\ud800"}, {"\ud800": 1}, {"seconds": 1e300}, {"schema_revision": 10**30}]
    edits += [{"entities": [mark | odd]} for odd in marks]
    requests = [("PUT", path, json.dumps(body | odd)) for odd in edits]
    requests += [("PUT", path, raw) for raw in ("[" * 100_000, "9" * 5000, b"\xff", "")]
    requests += [
        ("PUT", f"/api/tasks/{10**30}", json.dumps(body)),
        ("PUT", "/api/tasks/999", json.dumps(body)),
        ("POST", "/api/tasks/note", json.dumps({"note": "\ud800"})),
        ("POST", "/api/search/queue", json.dumps({"places": [{"note": "0-0", "start": 2**31}]})),
        ("POST", f"{path}/links", json.dumps({"entities": [mark | marks[3]], "focus": "a"})),
        ("PATCH", "/api/project", json.dumps({"guidelines": "\ud800"})),
        ("PATCH", "/api/project", json.dumps({"distance": 10**30})),
    ]
    before = client.get(path).json()
    for method, url, content in requests:
        headers = {"Content-Type": "application/json"}
        reply = client.request(method, url, content=content, headers=headers)
        assert 400 <= reply.status_code < 500, content[:80]
        assert reply.json()["message"]
    assert client.get(path).json() == before


@pytest.mark.parametrize("field", ["entities", "relations"])
def test_a_long_list_of_bad_items_is_refused_at_the_first(client, field):
    _, body = first_edit(client)
    with pytest.raises(ValidationError) as refusal:
        Edit(**body | {field: [7] * 1000})
    assert refusal.value.error_count() == 1


def test_a_stale_edit_gets_409_and_the_current_sheet(client):
    path, body = first_edit(client)
    mark = {"id": "a", "label": "Drug", "fragments": [[0, 2]]}
    assert client.put(path, json=body | {"entities": [mark]}).json() == {"revision": 1}
    reply = client.put(path, json=body)
    assert (reply.status_code, reply.json()["current"]) == (409, client.get(path).json())


def test_a_locked_file_or_a_full_disk_gets_503_and_a_retry_works(client, bench):
    path, body = first_edit(client)
    body |= {"action": "flag", "comment": "😀" * 10_000}
    with closing(sqlite3.connect(bench.store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        reply = client.put(path, json=body)
        assert (reply.status_code, "locked" in reply.text) == (503, True)
        assert client.get(path).json()["state"] == "open"
    bench.store.close()
    with bench.store.reading() as db:  # The one connection that the next request will use.
        db.execute("PRAGMA max_page_count = 1")
    reply = client.put(path, json=body)
    assert (reply.status_code, "full" in reply.text) == (503, True)
    bench.store.close()
    assert client.put(path, json=body).status_code == 200


def test_a_crash_shows_and_logs_no_note_text(client, bench, caplog):
    bench.suggester.offer = lambda note, *_: int(note.text)
    reply = client.post("/api/tasks/next", json={})
    assert reply.status_code == 500
    for output in (reply.text, caplog.text):
        assert "ValueError" in output
        assert "We started" not in output


def test_openapi_describes_every_route(client):
    paths = client.get("/api/openapi.json").json()["paths"]
    for route in (
        route for module in (annotate, dashboard, setup) for route in module.router.routes
    ):
        for method in route.methods:
            assert method.lower() in paths[f"/api{route.path_format}"]
    assert all(call["description"] for calls in paths.values() for call in calls.values())

import re
import socket
import ssl
import time

import httpx
import pytest
import trustme
from fastapi import HTTPException
from fastapi.testclient import TestClient

import chartmark
from chartmark.core import ChartmarkError, UsageError
from chartmark.project import accounts
from chartmark.server.app import create_app
from chartmark.server.exposure import Exposure
from chartmark.server.permissions import NEEDS, PAGES
from chartmark.server.throttle import Throttle
from chartmark.workbench.workbench import Workbench
from tests.models.notes import notes
from tests.project.projects import bare, make, rows
from tests.project.teams import PASSWORD, enrol
from tests.serving import Server

ROLES = ("nobody", "annotator", "reviewer", "admin")
PERMISSIONS = """
    nobody     POST /api/session
    annotator  GET / /annotate /search /dashboard /team /api/openapi.json /api/session
    annotator  GET /api/tasks/recent /api/tasks/{task} /api/notes /api/search /api/project
    annotator  GET /api/tasks/set-aside /api/status /api/rounds /api/training /api/final-model
    annotator  POST /api/tasks/next /api/tasks/note /api/search/queue
    annotator  POST /api/tasks/{task}/links /api/tasks/{task}/attributes
    annotator  PUT /api/tasks/{task} /api/session/password
    annotator  DELETE /api/session
    reviewer   GET /review /scores /record /api/scores /api/sample /api/agreement /api/mistakes
    reviewer   GET /api/disputes /api/disputes/{double} /api/history /api/report /api/uploads/{id}
    reviewer   POST /api/scores /api/errors /api/sample /api/mistakes /api/uploads
    reviewer   PUT /api/sample /api/disputes/{double} /api/uploads/{id}
    reviewer   DELETE /api/disputes/waiting /api/uploads/{id}
    admin      GET /results /setup /api/templates /api/schema/usage /api/formats /api/users
    admin      GET /api/uploads/{id}/preview /api/uploads/{id}/columns /api/exports/{id}
    admin      GET /api/results /api/results/rows /api/results/download /api/final-model/choices
    admin      POST /api/import /api/terms /api/model /api/results /api/results/wrong /api/users
    admin      POST /api/exports/corpus /api/exports/model /api/exports/history /api/erasures
    admin      POST /api/final-model/training
    admin      GET /api/import
    admin      PUT /api/schema
    admin      PATCH /api/project /api/users
    admin      DELETE /api/terms /api/model /api/exports/{id} /api/results /api/users
    admin      DELETE /api/final-model /api/final-model/training /api/import
"""
TABLE = {
    (method, path): role
    for role, method, *paths in map(str.split, PERMISSIONS.strip().splitlines())
    for path in paths
}


@pytest.fixture
def bench(tmp_path):
    with Workbench(make(tmp_path, bare(notes(3)))) as bench:
        enrol(bench.store.path, **{role: role for role in ROLES[1:]})
        yield bench


@pytest.fixture
def client(bench):
    with TestClient(
        create_app(bench, "token", 1), "http://127.0.0.1", follow_redirects=False
    ) as client:
        yield client


def sign_in(client, name, password=PASSWORD, **options):
    return client.post("/api/session", json={"name": name, "password": password}, **options)


def test_the_table_has_every_route_and_page(client):
    sign_in(client, "admin")
    described = client.get("/api/openapi.json").json()["paths"]
    routes = {(method.upper(), path) for path, methods in described.items() for method in methods}
    pages = {("GET", f"/{page}") for page in ("", "api/openapi.json", *PAGES)}
    assert routes | pages == set(TABLE)
    assert set(NEEDS) - {f"{m} {path.removeprefix('/api')}" for m, path in routes} == {
        "GET /",
        "GET /login",
        "GET /{page}",
    }


@pytest.mark.parametrize("role", ROLES)
def test_each_role_may_do_what_the_table_says_and_no_more(client, role):
    for (method, path), needed in TABLE.items():
        sign_in(client, role) if role != "nobody" else None
        # A body of the wrong shape is refused after the permission, so that little is changed.
        reply = client.request(method, re.sub(r"{\w+}", "999", path), json=[0])
        refused = reply.status_code in (401, 403) or "/login" in reply.headers.get("location", "")
        assert refused == (ROLES.index(role) < ROLES.index(needed)), (method, path)
        assert reply.status_code < 500
    sign_in(client, role)
    mistakes = client.post("/api/tasks/next", json={"unit": "mistake"})
    assert mistakes.is_success == (role in ROLES[2:])


def test_a_route_that_is_not_listed_is_refused_to_all(client, monkeypatch):
    sign_in(client, "admin")
    monkeypatch.delitem(NEEDS, "GET /status")
    assert client.get("/api/status").status_code == 403


def test_the_first_account_is_an_admins_and_ends_the_token(tmp_path):
    with Workbench(make(tmp_path)) as bench:
        client = TestClient(
            create_app(bench, "token", 1), "http://127.0.0.1", follow_redirects=False
        )
        assert sign_in(client, "ann").status_code == 401
        client.get("/?token=token")
        assert (
            client.post("/api/users", json={"name": "Ann", "password": "short"}).status_code == 400
        )
        assert (
            client.post("/api/users", json={"name": "Ann", "password": "café au lait"}).json()[
                "role"
            ]
            == "admin"
        )
        assert (
            client.get("/api/status", headers={"Authorization": "Bearer token"}).status_code == 401
        )
        assert (
            client.get("/search?token=token&q=a").headers["location"]
            == "/login?next=%2Fsearch%3Fq%3Da"
        )
        token = sign_in(client, " ann", "cafe\u0301 au lait").json()["token"]
        assert (
            client.post("/api/users", json={"name": "ANN", "password": PASSWORD}).status_code == 400
        )
        assert client.delete("/api/users", params={"name": "ann"}).status_code == 400
        ((hashed,),) = rows(bench.store, "SELECT password FROM users")
        assert hashed.startswith("$argon2id$")
        assert token not in str(rows(bench.store, "SELECT * FROM sessions"))


def test_work_is_recorded_under_the_name_of_whoever_signed_in(client, bench):
    token = sign_in(client, "annotator").json()["token"]
    client.cookies.clear()
    client.headers["Authorization"] = f"Bearer {token}"
    sheet = client.post("/api/tasks/next", json={}).json()
    edit = {key: sheet[key] for key in ("entities", "revision", "schema_revision")}
    client.put(f"/api/tasks/{sheet['task']}", json=edit | {"action": "flag"}).raise_for_status()
    assert next(chartmark.history(bench.store.path, newest_first=True)).author == "annotator"
    client.post("/api/tasks/next", json={})
    client.delete("/api/session")
    assert client.get("/api/session").status_code == 401
    assert rows(bench.store, "SELECT leased FROM tasks WHERE state = 'open'") == [(0,)]


def test_a_session_ends_when_idle_however_a_page_polls_and_in_any_case(client, monkeypatch):
    def after(seconds, method="GET"):
        now = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: now)
        return client.request(
            method, "/api/status" if method == "GET" else "/api/tasks/next", json={}
        ).status_code

    sign_in(client, "admin")
    assert [after(0.6 * accounts.IDLE_SECONDS) for _ in range(2)] == [200, 401]
    sign_in(client, "admin")
    assert [after(0.9 * accounts.IDLE_SECONDS, "POST") for _ in range(14)] == [200] * 13 + [401]


def test_a_change_of_account_applies_to_its_sessions_at_once(client, bench):
    project = bench.store.path
    sign_in(client, "admin")
    chartmark.change_user(project, "admin", role="annotator")
    assert client.get("/api/users").status_code == 403
    old = dict(client.cookies)
    assert (
        client.put("/api/session/password", json={"old": "wrong", "new": "n" * 10}).status_code
        == 400
    )
    assert client.put("/api/session/password", json={"old": PASSWORD, "new": "n" * 10}).is_success
    assert client.get("/api/status").is_success
    chartmark.remove_user(project, "ADMIN")
    assert client.get("/api/status").status_code == 401
    assert accounts.identify(bench.store, old["chartmark-1"], active=False) is None


def test_guessing_is_slowed_down_and_tells_no_name_from_another(client):
    replies = [sign_in(client, "admin", f"guess {n}") for n in range(6)]
    assert [reply.status_code for reply in replies] == [401] * 5 + [429]
    assert sign_in(client, "ADMIN").headers["retry-after"] == "30"
    assert sign_in(client, "stranger").json() == replies[0].json()
    assert sign_in(client, "reviewer").is_success
    client.cookies.clear()
    assert sign_in(client, "x" * 20_000).status_code == 413


def test_waits_double_and_spraying_is_slowed_too():
    now = [0]
    throttle = Throttle(lambda: now[0])

    def wait(name, address):
        try:
            throttle.attempt(name, address)
        except HTTPException as error:
            return int(error.headers["Retry-After"])
        return 0

    assert [wait("ann", "a") for _ in range(6)] == [0] * 5 + [30]
    now[0] = 30
    assert [wait("ann", "a"), wait("ann", "a"), wait("ann", "b")] == [0, 60, 0]
    assert [wait(f"name{n}", "c") for n in range(21)] == [0] * 20 + [30]
    assert [wait("bob", f"place{n}") for n in range(21)] == [0] * 20 + [30]
    now[0] += 3601
    assert [wait("ann", "a") for _ in range(6)] == [0] * 5 + [30]


@pytest.fixture
def certificate(tmp_path):
    authority, path = trustme.CA(), tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(path)
    authority.configure_trust(trust := ssl.create_default_context())
    return path, trust


def test_other_computers_need_both_accounts_and_encryption(tmp_path, certificate, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened"))
    project, public = make(tmp_path), "https://notes.example"
    for options in ({"host": "0.0.0.0", "cert": certificate[0]}, {"proxy": public}):
        with pytest.raises(UsageError, match="once it has accounts"):
            chartmark.serve(project, **options)
    enrol(project, ann="admin")
    for options, message in (
        ({"host": "0.0.0.0"}, "only this computer"),
        ({"host": "0.0.0.0", "proxy": public}, "--proxy-from"),
        ({"proxy": "http://notes.example"}, "https://NAME"),
        ({"proxy": f"{public}/path"}, "https://NAME"),
        ({"proxy": public, "proxy_from": "anyone"}, "IP address"),
        ({"host": "0.0.0.0", "cert": project}, "Cannot use the certificate"),
    ):
        with pytest.raises(ChartmarkError, match=message):
            chartmark.serve(project, **options)


def test_a_certificate_of_its_own(tmp_path, certificate):
    enrol(project := make(tmp_path), ann="admin")
    with Server(project, options=["--cert", str(certificate[0])]) as server:
        assert server.url == f"https://127.0.0.1:{server.port}/"
        with httpx.Client(base_url=server.origin, verify=certificate[1], trust_env=False) as client:
            reply = sign_in(client, "ann", headers={"Origin": server.origin})
            assert {"Secure", "HttpOnly"} <= set(reply.headers["set-cookie"].split("; "))
            assert client.get("/api/status").is_success
            with pytest.raises(httpx.TransportError):
                client.get(f"http://127.0.0.1:{server.port}/api/status")


def test_behind_a_proxy_only_the_proxy_is_answered(bench):
    exposure = Exposure("0.0.0.0", proxy="https://Notes.example:443/", proxy_from="192.0.2.1")
    app = create_app(bench, "token", 1, exposure)
    proxy, other = (
        TestClient(app, "https://notes.example", client=(a, 1)) for a in ("192.0.2.1", "192.0.2.2")
    )
    assert sign_in(other, "admin").status_code == 403
    assert sign_in(proxy, "admin", headers={"Origin": "https://other.example"}).status_code == 403
    assert sign_in(proxy, "admin", headers={"Host": "other.example"}).status_code == 403
    for n in range(6):
        reply = sign_in(
            proxy, "admin", "wrong", headers={"X-Forwarded-For": f"claim{n}, 192.0.2.9"}
        )
    assert reply.status_code == 429
    assert sign_in(proxy, "admin", headers={"Origin": "https://notes.example"}).is_success
    for role in ROLES[1:]:
        chartmark.remove_user(bench.store.path, role)
    assert proxy.get("/api/status", headers={"Authorization": "Bearer token"}).status_code == 401

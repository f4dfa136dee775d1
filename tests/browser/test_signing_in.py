"""Signing in and annotating over TLS: with the server's own certificate, and through a proxy."""

import socket
import socketserver
import ssl
import threading
from contextlib import ExitStack, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler

import pytest
import trustme
from playwright.sync_api import expect

from chartmark.core import Document
from tests.browser.annotating import project_of
from tests.project.projects import stored
from tests.project.teams import PASSWORD, enrol
from tests.serving import Server


class Forwarder(BaseHTTPRequestHandler):
    """Passes each request to the server's `target` port, as a hospital's proxy would."""

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {**self.headers, "X-Forwarded-For": self.client_address[0]}
        upstream = HTTPConnection("127.0.0.1", self.server.target)
        upstream.request(self.command, self.path, body, headers)
        reply = upstream.getresponse()
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(reply.read())
        upstream.close()

    do_GET = do_POST = do_PUT = do_DELETE = forward  # noqa: N815


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size = True, socket.SOMAXCONN

    def __init__(self, certificate):
        super().__init__(("127.0.0.1", 0), Forwarder)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificate.configure_cert(tls)
        self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.origin = f"https://127.0.0.1:{self.server_address[1]}"

    def handle_error(self, request, address):
        """A browser drops its first connection to a certificate that it does not know."""


@pytest.mark.parametrize("by", ["certificate", "proxy"])
def test_a_person_signs_in_annotates_and_signs_out(browser, tmp_path, by):
    project = project_of(tmp_path, [Document("n", "warfarin gave a rash")])
    enrol(project, ann="admin")
    certificate = trustme.CA().issue_cert("127.0.0.1")
    with ExitStack() as stack:
        if by == "proxy":
            proxy = stack.enter_context(Proxy(certificate))
            origin, options = proxy.origin, ["--proxy", proxy.origin]
            with socket.create_server(("127.0.0.1", 0)) as free:
                proxy.target = free.getsockname()[1]
            stack.enter_context(Server(project, proxy.target, options))
            threading.Thread(target=proxy.serve_forever, daemon=True).start()
            stack.callback(proxy.shutdown)
        else:
            certificate.private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "server.pem")
            origin = stack.enter_context(Server(project, options=["--cert", str(pem)])).origin
        context = stack.enter_context(browser.new_context(ignore_https_errors=True))
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.goto(f"{origin}/annotate?note=n")
        page.get_by_label("Name").fill("ann")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_selector("main[data-task]")
        assert page.url.startswith(f"{origin}/annotate")
        assert [(c["secure"], c["httpOnly"]) for c in context.cookies()] == [(True, True)]
        for key in ("ArrowRight", "1", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#empty")).to_contain_text("No whole notes are left")
        assert [entity.label for entity in stored(project)["n"].entities] == ["Drug"]

        page.goto(f"{origin}/team")
        page.get_by_role("button", name="Sign out").click()
        page.wait_for_url(f"{origin}/login")
        assert context.request.get(f"{origin}/api/status").status == 401

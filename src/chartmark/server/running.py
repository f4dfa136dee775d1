"""`serve`: running the workbench on this computer."""

import asyncio
import html
import mimetypes
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Final

import uvicorn

from chartmark.core import ChartmarkError, UsageError
from chartmark.project.sources import StrPath
from chartmark.project.workbench import Workbench
from chartmark.project.workbench.archives import scratch
from chartmark.server.app import create_app
from chartmark.server.guard import LOOPBACK

DEFAULT_PORT: Final = 8642


def serve(
    project: StrPath,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    browser: bool = True,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve a project until interrupted. `announce` is given the address, with its token."""
    if host not in LOOPBACK:
        raise UsageError(
            "chartmark serves only this computer, so that notes stay on it. "
            f"Give --host as one of: {', '.join(LOOPBACK)}."
        )
    # The Windows registry can call a script plain text, which a browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    token = secrets.token_urlsafe(32)
    with Workbench(project) as bench, _listen(host, port) as listener:
        port = listener.getsockname()[1]
        url = f"http://{f'[{host}]' if ':' in host else host}:{port}/?token={token}"
        # The access log would hold the token, and the words of every search.
        config = uvicorn.Config(
            create_app(bench, token, port),
            access_log=False,
            log_level="warning",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
            ws="none",
        )
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that the project is closed.
        with scratch(bench.store.path) as folder, suppress(KeyboardInterrupt):
            bench.start()
            announce(url)
            if browser:
                threading.Thread(target=_open, args=(url, folder), daemon=True).start()
            asyncio.run(uvicorn.Server(config).serve([listener]))


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(DEFAULT_PORT, DEFAULT_PORT + 20) if port is None else (port,):
        try:
            listener = socket.create_server((host, candidate), family=family)
        except OSError as error:
            cause = error.strerror
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise ChartmarkError(f"Cannot listen on port {candidate}: {cause}. Choose another with --port.")


def _open(url: str, folder: Path) -> None:
    """Through a private file, because other users can read a browser's command line."""
    page = folder / "open.html"
    page.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">', "utf-8")
    webbrowser.open(page.as_uri())

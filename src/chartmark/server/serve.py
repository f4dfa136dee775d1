"""`serve`: running the workbench."""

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

from chartmark.api.user import list_users
from chartmark.core import ChartmarkError, UsageError
from chartmark.runtime import StrPath
from chartmark.runtime.temporary import private_folder
from chartmark.server.app import create_app
from chartmark.server.exposure import Exposure
from chartmark.workbench.workbench import Workbench

DEFAULT_PORT: Final = 8642


def serve(
    project: StrPath,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    cert: StrPath | None = None,
    key: StrPath | None = None,
    proxy: str | None = None,
    proxy_from: str | None = None,
    browser: bool = True,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve a project until interrupted. `announce` is given the address, with any token.

    Another `host` than this computer's own needs accounts, and either a certificate with its key
    or a `proxy`: the https address that people open, which connects from `proxy_from`.
    """
    exposure = Exposure(
        host, Path(cert) if cert else None, Path(key) if key else None, proxy, proxy_from
    )
    team = bool(list_users(project))
    if exposure.shared and not team:
        raise UsageError(
            "Other computers may reach a project only once it has accounts. "
            "Add them with `chartmark user add`."
        )
    # The Windows registry can call a script plain text, which a browser then refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    token = secrets.token_urlsafe(32)
    with Workbench(project) as bench, _listen(host, port) as listener:
        port = listener.getsockname()[1]
        name = socket.getfqdn() if host in ("", "0.0.0.0", "::") else host
        origin = exposure.origin_for(f"{f'[{name}]' if ':' in name else name}:{port}")
        url = f"{origin}/" if team else f"{origin}/?token={token}"
        # The access log would hold the token, and the words of every search.
        config = uvicorn.Config(
            create_app(bench, token, port, exposure),
            ssl_certfile=exposure.cert,
            ssl_keyfile=exposure.key,
            access_log=False,
            log_level="warning",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
            ws="none",
        )
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that the project is closed.
        with private_folder(bench.store.path) as folder, suppress(KeyboardInterrupt):
            bench.start()
            announce(url)
            if browser and not exposure.shared:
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

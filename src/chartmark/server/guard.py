"""Who may talk to the server: this computer's browser, on our own pages, with the token."""

import logging
import secrets
import traceback
from typing import Final

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chartmark.core.errors import safe_message

LOOPBACK: Final = ("127.0.0.1", "localhost", "::1")

MAX_MESSAGE_BYTES: Final = 64 * 2**20
"""Any request but an upload, which has a limit of its own."""

_HEADERS: Final = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        # Browsers share cookies between ports, so each server needs a name of its own.
        self._cookie = f"chartmark-{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        started = False

        async def reply(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if scope["path"].startswith("/static/") and message["status"] == 200:
                    headers["Cache-Control"] = "private, max-age=86400, immutable"
                started = True
            await send(message)

        try:
            await (self._intercept(Request(scope)) or self._app)(scope, receive, reply)
        except Exception as error:
            # Left to the server, the whole message would be logged, and it could quote a note.
            message = f"The server failed: {safe_message(error)}"
            frames = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("chartmark").error("%s%s", frames, message)
            if not started:
                await _refusal(True, 500, message)(scope, receive, reply)

    def _intercept(self, request: Request) -> Response | None:
        headers, api = request.headers, request.scope["path"].startswith("/api/")
        host = headers.get("host", "").lower()
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        # A site that points its own name at this computer still sends that name.
        if name.strip("[]") not in LOOPBACK:
            return _refusal(api, 403, "This server answers only at 127.0.0.1 or localhost.")
        opening_page = (
            request.method == "GET" and not api and headers.get("sec-fetch-dest") == "document"
        )
        own_site = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if not opening_page and not (
            own_site and headers.get("origin") in (None, f"http://{host}")
        ):
            return _refusal(api, 403, "Requests from other sites are refused.")
        if (
            request.method == "GET"
            and not api
            and self._is_token(request.query_params.get("token"))
        ):
            return self._sign_in(request)
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        if not (self._is_token(request.cookies.get(self._cookie)) or self._is_token(bearer)):
            return _refusal(api, 401, "Open the full address that `chartmark serve` printed.")
        if not request.scope["path"].startswith("/api/uploads/"):
            if "transfer-encoding" in headers:
                return _refusal(api, 411, "Send a Content-Length.")
            if int(headers.get("content-length", 0)) > MAX_MESSAGE_BYTES:
                return _refusal(api, 413, f"A request may hold {MAX_MESSAGE_BYTES:,} bytes.")
        return None

    def _is_token(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(), self._token.encode())

    def _sign_in(self, request: Request) -> Response:
        """Trade the token for a cookie, and take it out of the address bar."""
        url = request.url.remove_query_params("token")
        response = RedirectResponse(str(url), 303)
        response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
        return response


def _refusal(api: bool, status: int, message: str) -> Response:
    return JSONResponse({"message": message}, status) if api else PlainTextResponse(message, status)

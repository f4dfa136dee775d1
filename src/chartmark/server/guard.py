"""Who may talk to the server: our own pages and scripts, with the token or a session."""

import logging
import secrets
import traceback
from typing import Final
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chartmark.core.errors import safe_message
from chartmark.project import accounts
from chartmark.server.exposure import Exposure
from chartmark.store.database import StorageError
from chartmark.store.users import User
from chartmark.workbench.workbench import Workbench

MAX_MESSAGE_BYTES: Final = 64 * 2**20
"""Any request but an upload, which has a limit of its own."""
_STRANGER_BYTES: Final = 10_000
_OPEN: Final = {("GET", "/login"), ("POST", "/api/session")}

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


class Cookie:
    def __init__(self, port: int, exposure: Exposure) -> None:
        # Browsers share cookies between ports, so each server needs a name of its own.
        self.name, self._secure = f"chartmark-{port}", exposure.secure

    def set(self, response: Response, value: str | None) -> None:
        age = 0 if value is None else None
        response.set_cookie(
            self.name, value or "", age, secure=self._secure, httponly=True, samesite="lax"
        )


class Guard:
    """Sets `request.state.user`, and `request.state.session` to the token of theirs."""

    def __init__(
        self, app: ASGIApp, bench: Workbench, token: str, cookie: Cookie, exposure: Exposure
    ) -> None:
        self._app, self._bench, self._token = app, bench, token
        self._cookie, self._exposure = cookie, exposure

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
            await (await self._intercept(Request(scope)) or self._app)(scope, receive, reply)
        except Exception as error:
            # Left to the server, the whole message would be logged, and it could quote a note.
            message = f"The server failed: {safe_message(error)}"
            frames = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("chartmark").error("%s%s", frames, message)
            if not started:
                status = 503 if isinstance(error, StorageError) else 500
                await _refusal(True, status, message)(scope, receive, reply)

    async def _intercept(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        api = path.startswith("/api/")
        if cause := self._foreign(request, api):
            return _refusal(api, 403, cause)
        if path.startswith("/static/"):
            return None
        team = await run_in_threadpool(self._identify, request, request.method != "GET" or not api)
        if (
            not team
            and request.method == "GET"
            and not api
            and self._is_token(request.query_params.get("token"))
        ):
            return self._sign_in(request)
        if not (request.state.user or (team and (request.method, path) in _OPEN)):
            if not team:
                return _refusal(api, 401, "Open the full address that `chartmark serve` printed.")
            if api or request.method != "GET":
                return _refusal(api, 401, "You are not signed in. Reload the page to sign in.")
            query = request.url.remove_query_params("token").query
            return RedirectResponse(f"/login?{urlencode({'next': f'{path}?{query}'})}", 303)
        if not (path.startswith("/api/uploads/") and request.method == "PUT"):
            limit = MAX_MESSAGE_BYTES if request.state.user else _STRANGER_BYTES
            if "transfer-encoding" in headers:
                return _refusal(api, 411, "Send a Content-Length.")
            if int(headers.get("content-length", 0)) > limit:
                return _refusal(api, 413, f"A request may hold {limit:,} bytes.")
        return None

    def _foreign(self, request: Request, api: bool) -> str | None:
        headers, exposure = request.headers, self._exposure
        host, peer = headers.get("host", "").lower(), request.client.host if request.client else ""
        if exposure.proxies and peer not in exposure.proxies:
            return f"This server answers only through {exposure.origin}."
        if not exposure.answers_to(host):
            return f"This server answers only at {exposure.origin or '127.0.0.1 or localhost'}."
        # A proxy adds the address that it was called from after any that the caller claims.
        forwarded = ",".join(headers.getlist("x-forwarded-for")).rpartition(",")[2].strip()
        request.state.address = (exposure.proxy and forwarded) or peer
        opening_page = (
            request.method == "GET" and not api and headers.get("sec-fetch-dest") == "document"
        )
        own_site = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        own_origin = headers.get("origin") in (None, exposure.origin_for(host))
        return (
            None
            if opening_page or (own_site and own_origin)
            else "Requests from other sites are refused."
        )

    def _identify(self, request: Request, active: bool) -> bool:
        """Find who is asking, and tell whether that takes an account."""
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        offered = [token for token in (bearer, request.cookies.get(self._cookie.name)) if token]
        state, store = request.state, self._bench.store
        state.user = state.session = None
        team = self._exposure.shared or accounts.has_accounts(store)
        for token in offered:
            if not team and self._is_token(token):
                state.user = User(self._bench.author, "admin")
            elif team and (user := accounts.identify(store, token, active=active)):
                state.user, state.session = user, token
                break
        return team

    def _is_token(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(), self._token.encode())

    def _sign_in(self, request: Request) -> Response:
        """Trade the token for a cookie, and take it out of the address bar."""
        response = RedirectResponse(str(request.url.remove_query_params("token")), 303)
        self._cookie.set(response, self._token)
        return response


def _refusal(api: bool, status: int, message: str) -> Response:
    return JSONResponse({"message": message}, status) if api else PlainTextResponse(message, status)

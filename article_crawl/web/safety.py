"""Keeps other sites and other people out, and keeps crawled text from running."""

import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "article_crawl_token"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self';"
    " connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}


@dataclass(frozen=True, slots=True)
class Access:
    host: str
    token: str  # if empty, only requests addressed to this machine are answered


def access_for(host: str, address: str, token: str) -> Access:
    """Makes up a token if there is none and the server listens on an `address` that is not loopback."""
    return Access(host, token or ("" if ipaddress.ip_address(address).is_loopback else secrets.token_urlsafe(24)))


class AccessControl:
    """ASGI middleware that checks the host, origin and token of a request, and adds security headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        answer = self._refusal(request) or self._ask_for_token(request) or self._app
        await answer(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # DNS rebinding: another site can point a name of its own at this machine, but cannot know the token.
        if not self._access.token and not self._is_own_name(host):
            return PlainTextResponse("This server answers only to localhost.\n", 403)
        is_foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        is_link = is_link and not request.scope["path"].startswith("/export.")
        if is_foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link):
            return PlainTextResponse("This server takes no requests from other sites.\n", 403)
        return None

    def _is_own_name(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self._access.host.lower()) or ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False

    def _ask_for_token(self, request: Request) -> Response | None:
        if not self._access.token:
            return None
        if request.method == "GET" and self._is_token(request.query_params.get("token")):
            # Moved into a cookie, the token stays out of bookmarks and the address bar.
            rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
            path = "/" + request.scope["raw_path"].decode("latin-1").lstrip("/\\")
            response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
            response.set_cookie(COOKIE, self._access.token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").rpartition(" ")[2]
        if any(map(self._is_token, (bearer, request.cookies.get(COOKIE), request.query_params.get("token")))):
            return None
        advice = "This server needs its token. Add ?token=TOKEN to the address, or send Authorization: Bearer TOKEN.\n"
        return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})

    def _is_token(self, text: str | None) -> bool:
        return secrets.compare_digest((text or "").encode(errors="replace"), self._access.token.encode())

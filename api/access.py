"""Who may call, how often and with how much. It stands before every route, MCP included."""

import time
from ipaddress import ip_address
from urllib.parse import urlsplit

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from advisor.settings import Settings
from api.errors import EXPECTED, error_response, explained
from api.page_files import as_a_page, is_a_visit
from api.sessions import Sessions, is_same

MAX_BODY = 256 * 1024
# JSON may spend twelve bytes on each of an agent's 100,000 characters.
MAX_MESSAGE = 1280 * 1024
# A little over what the readers take, so that they name their own limit.
MAX_UPLOAD = 51 * 1024 * 1024
UPLOADS = [
    f"/api/v1/{path}" for path in ("prices", "prices/preview", "news", "books", "books/preview")
]
WRONG_SECRETS = RateLimitItemPerMinute(60)
_OPEN_PATHS = ("/health", "/")
_OPEN_FOLDERS = ("/static/",)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def _limit_of(path: str) -> int:
    if path.endswith(("/invoke", "/stream")) or path.startswith("/workflows"):
        return MAX_MESSAGE
    return MAX_UPLOAD if path in UPLOADS else MAX_BODY


class Access:
    def __init__(self, app: ASGIApp, settings: Settings, sessions: Sessions) -> None:
        self._app, self._sessions = app, sessions
        self._secret = settings.auth_secret.get_secret_value() if settings.auth_secret else None
        self._rate = RateLimitItemPerMinute(settings.max_requests_per_minute)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        limit = _limit_of(scope["path"])
        call = HTTPConnection(scope)
        try:
            refusal = await self._refusal(call, limit)
        except EXPECTED as error:
            refusal = error_response(*explained(error))
        if refusal and is_a_visit(call):
            refusal = as_a_page(refusal)

        async def send_unkept(message: Message) -> None:
            # Or Back would show it after signing out.
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault("Cache-Control", "no-store")
            await send(message)

        await (refusal or RequestBodyLimitMiddleware(self._app, limit))(scope, receive, send_unkept)

    async def _refusal(self, call: HTTPConnection, limit: int) -> Response | None:
        path, client = call.scope["path"], call.client.host if call.client else ""
        has_bearer = "authorization" in call.headers
        # A browser sends a cookie, or reaches loopback, for any site that asks it to.
        if not (self._secret and has_bearer) and (foreign := self._foreign_header(call)):
            return error_response(403, f"O cabeçalho {foreign} não é o deste servidor.")
        if path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS):
            return None
        if not self._limiter.hit(self._rate, client):
            return self._too_many(self._rate, client)
        if self._secret and not await self._sessions.is_signed_in(call):
            # Past the limit not even the right secret is compared, or guessing would go on.
            if not self._limiter.test(WRONG_SECRETS, "wrong", client):
                return self._too_many(WRONG_SECRETS, "wrong", client)
            scheme, _, token = call.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not is_same(token.strip(" \t"), self._secret):
                self._limiter.hit(WRONG_SECRETS, "wrong", client, cost=has_bearer)
                return error_response(401, **{"WWW-Authenticate": "Bearer"})
        if int(call.headers.get("content-length") or 0) > limit:
            return error_response(413, f"O corpo do pedido passa do limite de {limit // 1024} KB.")
        return None

    def _foreign_header(self, call: HTTPConnection) -> str | None:
        host, origin = call.headers.get("host", "").lower(), call.headers.get("origin")
        try:
            if not self._secret and not is_loopback(urlsplit(f"//{host}").hostname):
                return "Host"
        except ValueError:
            return "Host"
        return "Origin" if origin and origin.lower().partition("://")[2] != host else None

    def _too_many(self, rate: RateLimitItemPerMinute, *key: str) -> Response:
        wait = max(self._limiter.get_window_stats(rate, *key).reset_time - time.time(), 0) + 1
        message = f"Pedidos demais: o limite é de {rate.amount} por minuto."
        return error_response(429, message, **{"Retry-After": str(int(wait))})

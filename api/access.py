"""Who may call, how often and with how much. It stands before every route, MCP included."""

import hmac
import time
from ipaddress import ip_address
from urllib.parse import urlsplit

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from advisor.settings import Settings
from api.errors import error_response

MAX_BODY = 256 * 1024
# A little over what the readers take, so that they name their own limit.
MAX_UPLOAD = 51 * 1024 * 1024
UPLOADS = ("/api/v1/prices", "/api/v1/news", "/api/v1/books", "/api/v1/books/preview")
COOKIE = "advisor_session"
SESSION_SECONDS = 30 * 86_400
WRONG_SECRETS = RateLimitItemPerMinute(60)
_OPEN_PATHS = ("/health", "/")
_OPEN_FOLDERS = ("/static/",)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def session_token(secret: str, expires: int) -> str:
    """For the page's cookie: it proves the secret without holding it, and ends with it."""
    signature = hmac.new(secret.encode(), f"session {expires}".encode(), "sha256")
    return f"{expires}.{signature.hexdigest()}"


def has_session(call: HTTPConnection, secret: str) -> bool:
    token = call.cookies.get(COOKIE, "")
    expires = token.partition(".")[0]
    is_current = expires.isdecimal() and len(expires) < 12 and int(expires) > time.time()
    return is_current and _same(token, session_token(secret, int(expires)))


class Access:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._secret = settings.auth_secret.get_secret_value() if settings.auth_secret else None
        self._rate = RateLimitItemPerMinute(settings.max_requests_per_minute)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        limit = MAX_UPLOAD if scope["path"] in UPLOADS else MAX_BODY
        refusal = self._refusal(HTTPConnection(scope), limit)
        await (refusal or RequestBodyLimitMiddleware(self._app, limit))(scope, receive, send)

    def _refusal(self, call: HTTPConnection, limit: int) -> Response | None:
        path, client = call.scope["path"], call.client.host if call.client else ""
        has_bearer = "authorization" in call.headers
        # A browser sends a cookie, or reaches loopback, for any site that asks it to.
        if not (self._secret and has_bearer) and (foreign := self._foreign_header(call)):
            return error_response(403, f"O cabeçalho {foreign} não é o deste servidor.")
        if path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS):
            return None
        if not self._limiter.hit(self._rate, client):
            return self._too_many(self._rate, client)
        if self._secret and not has_session(call, self._secret):
            # Past the limit not even the right secret is compared, or guessing would go on.
            if not self._limiter.test(WRONG_SECRETS, "wrong", client):
                return self._too_many(WRONG_SECRETS, "wrong", client)
            scheme, _, token = call.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not _same(token.strip(), self._secret):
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


def _same(given: str, expected: str) -> bool:
    # Headers arrive decoded as Latin-1.
    return hmac.compare_digest(given.encode("latin-1", "replace"), expected.encode())

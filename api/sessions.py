"""The page's cookie. It proves the secret without holding it, and ends with it."""

import asyncio
import hmac
import secrets
import time

from starlette.requests import HTTPConnection

from advisor.settings import Settings
from advisor.store.records import Store
from advisor.store.sessions import EndedSessions

COOKIE = "advisor_session"
SESSION_SECONDS = 30 * 86_400


class Sessions:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._secret = settings.auth_secret.get_secret_value() if settings.auth_secret else ""
        self._ended = EndedSessions(store.engine)

    def new_token(self, seconds: int = SESSION_SECONDS) -> str:
        return self._signed(f"{int(time.time()) + seconds}.{secrets.token_hex(8)}")

    async def is_signed_in(self, call: HTTPConnection) -> bool:
        token = self._genuine(call)
        return bool(token) and not await asyncio.to_thread(self._ended.has, token)

    def end(self, call: HTTPConnection) -> None:
        if token := self._genuine(call):
            self._ended.add(token, time.time() + SESSION_SECONDS)

    def _genuine(self, call: HTTPConnection) -> str:
        """The call's cookie, if it is ours and has not expired."""
        token = call.cookies.get(COOKIE, "")
        expires = token.partition(".")[0]
        is_current = expires.isdecimal() and len(expires) < 12 and int(expires) > time.time()
        is_ours = self._secret and is_same(token, self._signed(token.rpartition(".")[0]))
        return token if is_current and is_ours else ""

    def _signed(self, claim: str) -> str:
        signature = hmac.new(self._secret.encode(), f"session {claim}".encode(), "sha256")
        return f"{claim}.{signature.hexdigest()}"


def is_same(given: str, expected: str) -> bool:
    # Headers arrive decoded as Latin-1.
    return hmac.compare_digest(given.encode("latin-1", "replace"), expected.encode())

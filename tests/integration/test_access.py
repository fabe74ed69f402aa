import time

import httpx2
from starlette.responses import Response

from advisor.settings import Settings
from api.access import COOKIE, Access, session_token


def client(**settings):
    transport = httpx2.ASGITransport(Access(Response(), Settings(**settings)))
    return httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1")


async def test_requests_past_the_rate_are_refused():
    http = client(max_requests_per_minute=2)
    assert [(await http.get("/x")).status_code for _ in range(3)] == [200, 200, 429]
    assert (await http.get("/health")).status_code == 200


async def test_guessing_the_secret_is_slowed():
    http = client(auth_secret="é segredo")
    right = {"Authorization": "Bearer é segredo".encode()}
    assert (await http.get("/x", headers=right)).status_code == 200
    for _ in range(60):
        assert (await http.get("/x", headers={"Authorization": "Bearer x"})).status_code == 401
    assert (await http.get("/x", headers=right)).status_code == 429


async def test_a_cookie_counts_only_if_signed_current_and_sent_by_our_page():
    async def status(token, **headers):
        reply = await client(auth_secret="s").get(
            "/x", headers={"Cookie": f"{COOKIE}={token}", **headers}
        )
        return reply.status_code

    soon = int(time.time()) + 60
    assert await status(session_token("s", soon)) == 200
    assert await status(session_token("s", soon), Origin="http://127.0.0.1:9") == 403
    assert await status(session_token("other", soon)) == 401
    assert await status(session_token("s", soon - 120)) == 401

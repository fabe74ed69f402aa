import json

import httpx2
import pytest
from starlette.responses import Response

from advisor.settings import Settings
from api.access import Access
from api.sessions import COOKIE, Sessions


@pytest.fixture
def client(store):
    def client(**given):
        settings = Settings(**given)
        transport = httpx2.ASGITransport(Access(Response(), settings, Sessions(settings, store)))
        return httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1")

    return client


async def test_requests_past_the_rate_are_refused(client):
    http = client(max_requests_per_minute=2)
    assert [(await http.get("/x")).status_code for _ in range(3)] == [200, 200, 429]
    assert (await http.get("/health")).status_code == 200


async def test_guessing_the_secret_is_slowed(client):
    http = client(auth_secret="é segredo à")
    right = {"Authorization": "Bearer é segredo à".encode()}
    assert (await http.get("/x", headers=right)).status_code == 200
    for _ in range(60):
        assert (await http.get("/x", headers={"Authorization": "Bearer x"})).status_code == 401
    assert (await http.get("/x", headers=right)).status_code == 429


async def test_a_cookie_counts_only_if_signed_current_and_sent_by_our_page(client, store):
    async def status(token, **headers):
        reply = await client(auth_secret="s").get(
            "/x", headers={"Cookie": f"{COOKIE}={token}", **headers}
        )
        return reply.status_code

    def token(secret, seconds=60):
        return Sessions(Settings(auth_secret=secret), store).new_token(seconds)

    assert await status(token("s")) == 200
    assert await status(token("s"), Origin="http://127.0.0.1:9") == 403
    assert await status(token("other")) == 401
    assert await status(token("s", -60)) == 401


async def test_the_longest_message_fits_however_json_spells_it(client):
    body = json.dumps({"message": "😀" * 100_000})
    assert (await client().post("/workflows/a/invoke", content=body)).status_code == 200
    assert (await client().post("/api/v1/analyses", content=body)).status_code == 413

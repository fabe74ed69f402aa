"""A guarded API apart from its worker, and what happens as each part goes away."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from advisor.locks import locked
from tests.support.scripted import Script, ended, request, until
from tests.support.serving import ANALYSES, PROGRAM, Command, Server, environment, eventually
from workflows import client as workflows

pytestmark = pytest.mark.slow

SECRET = "segredo-de-teste-0123456789"
QUESTION = "Quanto o dólar subiu em 2024?"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """On the embedded Temporal. The tests below share it, in their order."""
    home = tmp_path_factory.mktemp("outages") / "home"
    env = environment(home, AUTH_SECRET=SECRET, MAX_RUNS_IN_FLIGHT="3")
    with Server(env, "--no-worker") as server:
        yield server


def test_everything_but_health_needs_the_secret(server):
    with httpx2.Client(base_url=server.url, trust_env=False) as stranger:
        assert stranger.get("/health").json() == {"status": "ok"}
        for path in (ANALYSES, "/metrics", "/docs", "/openapi.json", "/mcp", "/nada"):
            assert stranger.get(path).status_code == 401
        assert stranger.get(ANALYSES, headers={"Authorization": "Bearer x"}).status_code == 401
    address = f"ws{server.url[4:]}/ws/chat/a"
    with pytest.raises(InvalidStatus, match="401"):
        connect(address, proxy=None)
    connect(address, proxy=None, additional_headers={"Authorization": f"Bearer {SECRET}"}).close()


def test_runs_wait_for_a_worker_without_using_up_their_deadline(server):
    asked = [QUESTION, "e o euro?", "e em 2023?"]
    ids = [server.start(question, thread_id="t")["id"] for question in asked[:2]]
    waiting_since = time.monotonic()
    hurried = server.start(asked[2], thread_id="t", timeout=5)["id"]
    refused = server.http.post(ANALYSES, json={"question": QUESTION, "thread_id": "t"})
    assert refused.status_code == 429 and "Retry-After" in refused.headers
    assert [server.read(id)["status"] for id in ids] == ["queued", "queued"]
    time.sleep(max(0, waiting_since + 3 - time.monotonic()))
    with Command(server.env, "worker") as worker:
        answers = [server.read(id, wait=True)["answer"] for id in [*ids, hurried]]
    assert worker.process.returncode == 0 and SECRET not in worker.log + server.log
    about = [(answer["facts"][-1]["asset"], answer["facts"][-1]["end"][:4]) for answer in answers]
    assert about == [("USD/BRL", "2024"), ("EUR/BRL", "2024"), ("EUR/BRL", "2023")]
    assert server.read(hurried)["status"] == "complete"


def test_runs_posted_at_the_limit_with_one_key_leave_no_ghost(server):
    def post(_):
        return server.http.post(ANALYSES, json={"question": QUESTION}, headers=key)

    ids, key = [server.start(QUESTION)["id"] for _ in range(3)], {"Idempotency-Key": "uma"}
    with ThreadPoolExecutor(12) as pool:
        assert {reply.status_code for reply in pool.map(post, range(48))} == {429}
    assert server.http.delete(f"{ANALYSES}/{ids[0]}").status_code == 409
    with Command(server.env, "worker"):
        assert {server.read(id, wait=True)["status"] for id in ids} == {"complete"}
    assert len(server.http.get(ANALYSES).json()["items"]) == 6


def test_a_killed_temporal_comes_back_and_meanwhile_the_past_is_readable(server):
    folder = Path(server.env["ADVISOR_HOME"], "temporal")
    waiting = server.start(QUESTION)["id"]
    # Whoever restarts it takes this lock first.
    with locked(folder / "turn.lock"):
        os.killpg(json.loads((folder / "server.json").read_text())["pid"], signal.SIGKILL)
        refused = server.http.post(ANALYSES, json={"question": QUESTION})
        assert (refused.status_code, server.http.get("/health").status_code) == (503, 503)
        items = server.http.get(ANALYSES).json()["items"]
        assert [item["status"] for item in items] == ["queued", *["complete"] * 6]
        assert server.all_events(items[1]["id"])[-1][1]["phase"] == "complete"
    eventually(lambda: server.http.get("/health").is_success)
    with Command(server.env, "worker"):
        assert server.read(waiting, wait=True)["status"] == "complete"


def test_claiming_another_address_does_not_reset_the_count_of_wrong_secrets(server):
    def guess(number):
        headers = {"Authorization": "Bearer x", "X-Forwarded-For": f"192.0.2.{number}"}
        return server.http.get(ANALYSES, headers=headers).status_code

    assert 429 in map(guess, range(130))


async def test_time_without_a_worker_does_not_use_up_the_deadline(temporal, task_queue, store):
    first = Script(hold=["plan"])
    async with first.worker(temporal, task_queue, store):
        handle = await workflows.start(temporal, request(timeout=16), task_queue)
        await until(lambda: first.briefs["plan"])
    await asyncio.sleep(17)
    async with Script().worker(temporal, task_queue, store):
        await ended(handle)
    assert store.analysis(handle.id).status == "complete"


def test_serve_refuses_an_open_address_and_names_a_port_in_use(tmp_path):
    def refusal(*arguments):
        env = environment(tmp_path / "home")
        return subprocess.run(
            [*PROGRAM, "serve", *arguments], env=env, capture_output=True, text=True
        ).stderr

    assert "AUTH_SECRET" in refusal("--host", "0.0.0.0")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "já está em uso" in refusal("--port", str(taken.getsockname()[1]))

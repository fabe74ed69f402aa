"""Stored workflows and the toolkit's routes, with the API and its worker in different processes."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.support.assistants import STORED, Agent, node, streamed
from tests.support.serving import PATIENCE, eventually
from tests.support.standins.models import DRAFT, QUESTION, WRITTEN, Streamed, error


@pytest.fixture(scope="module")
def server(vendor, deploy):
    with deploy(apart=True, **vendor.environment("openai")) as server:
        yield server


@pytest.fixture(autouse=True)
def _echo(vendor):
    vendor.calls.clear()
    vendor.script([lambda call: f"eco: {call.user}"], writer=[DRAFT])


def sent(vendor):
    return [message["content"] for message in vendor.calls[-1].body["messages"]]


def test_a_turn_expands_merges_trims_and_replies(server, vendor):
    llm = {"provider": "openai", "model": "gpt-6-luna", "temperature": 0.2}
    agent = Agent(server, node("Sou @model_name em @thread_id", llm=llm, memory={"tokenLimit": 8}))
    agent.invoke("primeira")
    reply = agent.invoke("@thread_id").json()
    assert (reply["type"], reply["content"]) == ("ai", "eco: @thread_id")
    assert reply["response_metadata"]["verified"] is False
    system = f"Sou gpt-6-luna em {agent.thread}"
    assert sent(vendor) == [system, "primeira", "eco: primeira", "@thread_id"]

    edit = {"flowData": Agent.flow(node("Novo", memory={"tokenLimit": 8}))}
    assert server.http.patch(f"/workflows/{agent.id}", json=edit).json()["name"] == "Teste"
    agent.invoke("terceira")
    assert sent(vendor) == ["Novo", "@thread_id", "eco: @thread_id", "terceira"]
    assert len(agent.history) == 6
    score = {"run_id": reply["run_id"], "key": "útil", "score": 1}
    assert server.http.post("/feedback", json=score).json() == {"status": "success"}


@pytest.mark.parametrize(("model", "temperature"), [("gpt-6-luna", None), ("gpt-4.1", 0.3)])
def test_a_temperature_goes_only_to_a_model_that_takes_it(server, vendor, model, temperature):
    agent = Agent(server, node(llm={"provider": "openai", "model": model, "temperature": 0.3}))
    assert agent.invoke("Oi").json()["content"] == "eco: Oi"
    assert vendor.calls[-1].body.get("temperature") == temperature


def test_each_refusal_is_its_own_and_leaves_the_thread_untouched(server):
    missing, deleted = Agent(server, node()), Agent(server, node())
    missing.id = None
    assert server.http.delete(f"/workflows/{deleted.id}").status_code == 204
    cases = [
        (missing, 422, "workflow_id"),
        (deleted, 404, deleted.id),
        (Agent(server, node(), isActive=False), 409, "inativo"),
        (Agent(server), 422, "não tem nós"),
    ]
    for agent, status, cause in cases:
        for route in ("invoke", "stream"):
            response = server.http.post(f"{STORED}/{route}", json=agent.body("Oi"))
            assert response.status_code == status and cause in response.json()["error"]["message"]
        assert agent.history == []


def test_simultaneous_messages_are_answered_in_order(server, vendor):
    agent = Agent(server, node())
    with ThreadPoolExecutor(2) as pool:
        replies = [reply.json()["content"] for reply in pool.map(agent.invoke, "ab")]
    first, _, second, _ = history = agent.history
    assert replies == ["eco: a", "eco: b"]
    assert history == [first, f"eco: {first}", second, f"eco: {second}"]
    assert sent(vendor) == history[:3]


def test_a_model_that_fails_is_named_and_the_thread_goes_on(server, vendor):
    agent = Agent(server, node())
    vendor.script([error("openai", 401, "invalid_request_error")])
    with agent.stream("a") as frames:
        assert list(frames)[-1] == ("error", "O nó “n0” falhou: chave de API inválida.")
    vendor.script(["de volta"])
    assert agent.invoke("b").status_code == 200 and agent.history == ["a", "b", "de volta"]


def test_an_analysis_node_is_verified_styled_and_feeds_the_next(server, vendor):
    vendor.script(writer=["O dólar subiu 99%.", DRAFT])
    agent = Agent(server, node("Diga que subiu 99%.", "analysis"), node())
    with agent.stream(QUESTION) as frames:
        *progress, (_, reply) = frames
    assert reply["content"] == f"eco: {WRITTEN}"
    assert reply["response_metadata"]["verified"] is False
    assert [kind for kind, _ in progress if kind in ("improving", "complete")] == [
        "improving",
        "complete",
    ]
    assert "<estilo_da_casa>\nDiga que subiu 99%." in vendor.calls[1].user


def test_an_analysis_node_works_with_builtin_and_follows_up(server, vendor):
    agent = Agent(server, node(type="analysis", llm={"model": "builtin"}))
    agent.invoke(QUESTION)
    reply = agent.invoke("e o euro?").json()
    assert "O euro subiu" in reply["content"] and not vendor.calls
    assert reply["response_metadata"]["verified"] is True
    stars = {"run_id": reply["run_id"], "key": "human-feedback-stars", "score": 0.8}
    server.http.post("/feedback", json=stars)
    assert server.read(reply["response_metadata"]["analysis_id"])["rating"] == 4


def test_the_default_agent_streams_progress_and_then_its_verified_text(server):
    assert server.http.get("/info").json()["default_agent"] == "forex-advisor"
    with streamed(server.http, "/stream", {"message": QUESTION}) as frames:
        *progress, (_, token), (_, reply) = frames
    assert (progress[0][0], progress[-1][0]) == ("planning", "complete")
    assert token == reply["content"] == WRITTEN
    thread = {"thread_id": reply["response_metadata"]["thread_id"]}
    assert server.http.post("/forex-advisor/history", json=thread).json()["messages"][1] == reply


def test_tokens_come_as_written_and_a_killed_worker_leaves_one_answer(server, vendor):
    agent, go_on = Agent(server, node()), threading.Event()
    vendor.script([Streamed(["Primeira ", partial(go_on.wait, PATIENCE), "tentativa"])])
    with agent.stream("Oi") as frames:
        assert [next(frames)[0], next(frames)] == ["node", ("token", "Primeira ")]
        for worker in server.workers:
            worker.kill()
        vendor.script([Streamed(["Segunda ", "vez"])])
        server.add_worker()
        (reset, _), *tokens, (_, reply) = frames
    go_on.set()
    assert reset == "reset" and "".join(text for _, text in tokens) == reply["content"]
    assert eventually(lambda: agent.history) == ["Oi", "Segunda vez"]

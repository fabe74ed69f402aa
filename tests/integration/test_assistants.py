"""Assistants without a server: memory, templates and validation."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from advisor.assistants.memory import trim
from advisor.assistants.prompt_variables import expand
from advisor.assistants.stages import stages_of
from advisor.domain.assistant import Graph, Memory
from advisor.errors import BadInputError, ModelUnavailableError
from advisor.llm.connect import open_model
from advisor.llm.model import Chat, Message
from advisor.settings import Settings
from tests.support.standins.models import MODELS, StandIn, Streamed

EXAMPLES = Path(__file__).parents[2] / "examples"
# Late on a Wednesday in São Paulo, and already Thursday in UTC.
NOW = datetime(2025, 3, 6, 1, 5, tzinfo=UTC)


def sized(*lengths):
    return [Message("user", chr(97 + n) * length) for n, length in enumerate(lengths)]


@pytest.mark.parametrize(
    ("lengths", "limits", "kept"),
    [
        pytest.param((), {"token_limit": 10}, 0, id="empty"),
        pytest.param((20, 20), {"token_limit": 10}, 2, id="at the limit"),
        pytest.param((21, 22), {"token_limit": 10}, 2, id="part of a token is not counted"),
        pytest.param((4, 20, 20, 20), {"token_limit": 11}, 2, id="over it"),
        pytest.param((400_000, 8), {"token_limit": None}, 2, id="no limit"),
        pytest.param((4, 400), {"token_limit": 10}, 1, id="newest alone too long"),
        pytest.param((4, 4, 4), {"message_limit": 2}, 2, id="message limit"),
    ],
)
def test_trimming_keeps_the_newest(lengths, limits, kept):
    messages = sized(*lengths)
    assert trim(reversed(messages), Memory(**limits)) == messages[len(messages) - kept :]


@pytest.mark.parametrize(
    ("prompt", "expanded"),
    [
        ("@current_datetime.", "quarta-feira, 5 de março de 2025 às 22:05."),
        ("@current_datetime.iso", "2025-03-05T22:05:00-03:00"),
        ("@current_datetime.date @current_datetime.date.iso", "05/03/2025 2025-03-05"),
        ("@current_datetime.time, @current_datetime.weekday", "22:05, quarta-feira"),
        ("@current_datetime.day/@current_datetime.month/@current_datetime.year", "5/março/2025"),
        ("@thread_id", "@model_name"),
        ("@outro a@thread_id @thread_ids @current_datetime.x", None),
    ],
)
def test_templates(prompt, expanded):
    assert expand(prompt, NOW, {"thread_id": "@model_name", "model_name": "m"}) == (
        expanded or prompt
    )


def flow(*nodes, edges=""):
    nodes = [{"id": chr(97 + n), **node} for n, node in enumerate(nodes)]
    return Graph(nodes=nodes, edges=[{"source": a, "target": b} for a, b in edges.split()])


def with_llm(**llm):
    return flow({"config": {"llm": llm}})


def test_nodes_run_in_the_order_of_their_edges():
    nodes = [{"type": "end"}, {}, {"type": "analysis"}, {"type": "webhook_trigger"}]
    assert [s.name for s in stages_of(flow(*nodes, edges="ba dc cb"), Settings())] == ["c", "b"]


def test_a_local_model_is_known_by_its_prefix_or_by_the_settings():
    settings = Settings(default_model="openai:qwen3:8b")
    for name, meant in (("qwen3:8b", "openai:qwen3:8b"), ("openai:outro", "openai:outro")):
        assert stages_of(with_llm(provider="openai", model=name), settings)[0].model == meant


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (flow({}, {}), "um só caminho"),
        (flow({}, {}, edges="ab ba"), "um só caminho"),
        (flow({}, {}, {}, edges="ab ac"), "um só caminho"),
        (flow({}, {}, {}, edges="ab bb"), "um só caminho"),
        (flow({}, edges="az"), "“z”"),
        (flow({}, {"id": "a"}), "mesmo id"),
        (flow({"type": "http"}), "“http”"),
        (flow({"type": "end"}, {}, edges="ab"), "“end”"),
        (flow({"config": {"tools": ["busca"]}}), "tools"),
        (flow({"config": {"memory": {"tokenLimit": 0}}}), "tokenLimit"),
        (with_llm(model="gpt-99"), "gpt-99"),
        (with_llm(provider="google", model="gemini"), "google"),
        (with_llm(provider="anthropic", model="gpt-4o-mini"), "provedor"),
        (with_llm(model="claude-haiku", temperature=0.5), "temperature"),
        (with_llm(model="builtin"), "modelo de linguagem"),
    ],
)
def test_a_bad_record_is_refused_by_name(bad, cause):
    with pytest.raises(BadInputError, match=cause):
        stages_of(bad, Settings())


@pytest.mark.parametrize(("name", "kind"), [("chat", "agent"), ("analysis", "analysis")])
def test_the_examples_are_valid(name, kind):
    record = json.loads((EXAMPLES / f"{name}.json").read_text("utf-8"))
    assert [s.kind for s in stages_of(Graph(**record["flowData"]), Settings())] == [kind]


@pytest.mark.parametrize("vendor", MODELS)
async def test_both_vendors_stream_and_an_early_end_is_noticed(vendor):
    with StandIn() as server:
        server.script([Streamed(["Olá", ", mundo"]), Streamed(["Ol"], ends=False)])
        model, seen = open_model(MODELS[vendor], server.settings(vendor)), []
        chat = Chat("Seja breve.", [Message("user", "Oi")])
        reply = await model.converse(chat, seen.append)
        assert (seen, reply.value, reply.usage.output_tokens) == (
            ["Olá", ", mundo"],
            "Olá, mundo",
            100,
        )
        with pytest.raises(ModelUnavailableError, match="interrompida"):
            await model.converse(chat, seen.append)

"""Whole analyses: the real workflow, tools and SDKs, with the stand-in as the vendor."""

import json
import uuid
from datetime import date

import pytest

from advisor.domain.run import Brief
from advisor.errors import BadInputError
from advisor.roles.simple_mode import simple_plan
from advisor.settings import Settings
from advisor.understanding.reader import read
from advisor.wiring import open_services
from cli import runner
from tests.support.standins.models import (
    APPROVAL,
    COMMENT,
    DRAFT,
    KEY,
    MODELS,
    PLAN,
    QUESTION,
    STATED,
    WRITTEN,
    Raw,
    Silence,
    StandIn,
    Stopped,
    error,
)
from worker import build_activities, build_worker
from workflows import client as workflows

AS_OF = date(2025, 3, 14)
# USD/BRL by the ECB, from 29/12/2023 to 31/12/2024.
TRUTH = "27,46%"
SIMPLE = "Qual a cotação do dólar hoje?"

both_vendors = pytest.mark.parametrize("vendor", MODELS)


@pytest.fixture
def server():
    with StandIn() as server:
        yield server


@pytest.fixture
def analyse(server, temporal, store):
    async def analyse(vendor="openai", question=QUESTION, **changes):
        settings, queue = server.settings(vendor, **changes), uuid.uuid4().hex
        request = settings.request(question, AS_OF)
        async with build_worker(temporal, queue, build_activities(open_services(settings, store))):
            await (await workflows.start(temporal, request, queue)).result()
        return store.analysis(request.id)

    return analyse


@both_vendors
async def test_an_analysis_takes_three_calls(server, analyse, vendor):
    analysis = await analyse(vendor)
    assert (analysis.status, analysis.answer.markdown) == ("complete", WRITTEN)
    assert server.roles == ["planner", "writer", "verifier"]
    assert [bool(call.schema) for call in server.calls] == [True, False, True]
    assert (analysis.usage.model_calls, analysis.usage.input_tokens) == (3, 3000)
    assert analysis.usage.cost_usd > 0
    _, writer, verifier = server.calls
    assert "\n- {{s1.change}} " + STATED in writer.user
    assert verifier.user.startswith(writer.user) and WRITTEN in verifier.user
    assert [passage.text for passage in analysis.answer.commentary] == [COMMENT]


async def test_the_builtin_verifier_alone_delivers_no_commentary(server, analyse):
    analysis = await analyse(verifier_model="builtin")
    assert (analysis.status, analysis.answer.markdown) == ("complete", STATED)
    assert server.roles == ["planner", "writer"] and COMMENT not in analysis.model_dump_json()


@both_vendors
async def test_survives_429_529_and_a_timeout(server, analyse, temporal, vendor):
    limited = error(vendor, 429, "rate_limit_error", headers={"retry-after": "0.2"})
    server.script(
        planner=[limited, PLAN],
        writer=[error(vendor, 529, "overloaded_error"), DRAFT],
        verifier=[Silence, APPROVAL],
    )
    analysis = await analyse(vendor, model_timeout=2)
    assert (analysis.status, analysis.answer.markdown) == ("complete", WRITTEN)
    history = await temporal.get_workflow_handle(analysis.id).fetch_history()
    starts = [event.activity_task_started_event_attributes for event in history.events]
    limit, overload, timeout = (start.last_failure for start in starts if start.attempt > 1)
    assert limit.application_failure_info.next_retry_delay.ToMilliseconds() == 200
    assert "529" in overload.message and "tempo esgotado" in timeout.message
    assert KEY not in history.to_json()


@both_vendors
async def test_asks_again_after_a_malformed_reply(server, analyse, vendor):
    server.script(
        planner=["Vou calcular.", PLAN | {"steps": [{"id": 1, "tool": "oracle"}]}, PLAN],
        writer=[Stopped("truncated", "O dólar"), Raw(200, "<html>"), f"```md\n{DRAFT}\n```"],
        verifier=[Stopped("refused"), '{"dimensions": {', f"Notas: {json.dumps(APPROVAL)}"],
    )
    analysis = await analyse(vendor)
    assert (analysis.status, analysis.answer.markdown) == ("complete", WRITTEN)
    assert analysis.usage.model_calls == 9
    assert "resposta sem JSON" in server.calls[1].user and "oracle" in server.calls[2].user


async def test_builtin_takes_over_from_a_verifier_that_only_chats(server, analyse):
    server.script(verifier=["Parece ótimo!"])
    answer = (await analyse()).answer
    assert TRUTH in answer.markdown and WRITTEN not in answer.markdown
    assert "(resposta sem JSON, 3 vezes seguidas)" in answer.limitations[-1]


@pytest.mark.parametrize(
    ("vendor", "failure", "cause"),
    [
        ("anthropic", (401, "authentication_error"), "chave de API inválida"),
        (
            "anthropic",
            (400, "invalid_request_error", "Your credit balance is too low"),
            "sem saldo",
        ),
        ("openai", (401, "invalid_request_error"), "chave de API inválida"),
        ("openai", (429, "insufficient_quota"), "sem saldo"),
    ],
)
async def test_a_lasting_failure_is_tried_once_and_named(server, analyse, vendor, failure, cause):
    server.script(planner=[error(vendor, *failure)])
    analysis = await analyse(vendor)
    assert len(server.calls) == 1
    assert TRUTH in analysis.answer.markdown and cause in analysis.answer.limitations[-1]
    assert KEY not in analysis.model_dump_json()


LIES = {
    "31,41%": "O dólar subiu 31,41% em 2024.",
    "despencou": "O dólar despencou {{s1.change}}",
    "R$ 27,46": "O dólar subiu R$ 27,45 em 2024.",
    "s7.record": "{{s1.change}} {{s7.record}}",
    "example.com": "{{s1.change}} Veja a [fonte](https://example.com/dolar).",
}


@both_vendors
async def test_no_lie_is_delivered(server, analyse, store, vendor):
    lying = PLAN | {"task_understanding": LIES["31,41%"]}
    server.script(planner=[lying], writer=list(LIES.values()))
    analysis = await analyse(vendor)
    assert analysis.status == "partial" and TRUTH in analysis.answer.markdown
    assert [v.gates.grounding for v in analysis.verifications] == [False] * len(LIES)
    assert "verifier" not in server.roles
    public = "".join(part.model_dump_json() for part in [analysis, *store.events(analysis.id)])
    assert [lie for lie in LIES if lie in public] == []


async def test_the_writer_gets_its_refused_draft_and_the_reason(server, analyse):
    server.script(writer=[LIES["31,41%"], DRAFT])
    analysis = await analyse()
    assert (analysis.status, analysis.iteration) == ("complete", 2)
    last_draft, critique = server.calls[2].user.split("<rascunho_anterior>")[1].split("<critica>")
    assert LIES["31,41%"] in last_draft and "“31” é um número" in critique


async def test_with_no_findings_only_the_planner_is_called(server, analyse):
    server.script(planner=[PLAN | {"steps": [], "refused": [{"kind": "off_topic", "excerpt": ""}]}])
    analysis = await analyse(question="Me dê uma receita de bolo.")
    assert (analysis.status, server.roles) == ("declined", ["planner"])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"default_model": "builtin", "synthesizer_model": "openai:a", "verifier_model": "openai:b"},
        {"agent_enabled": False},
    ],
)
async def test_a_simple_quote_takes_no_call(server, analyse, changes):
    analysis = await analyse(question=SIMPLE, **changes)
    assert (analysis.status, analysis.usage.model_calls, server.calls) == ("complete", 0, [])


async def test_with_the_agent_off_anything_else_is_declined(server, analyse):
    analysis = await analyse(agent_enabled=False)
    assert (analysis.status, server.calls) == ("declined", [])
    assert "AGENT_ENABLED" in analysis.reason


@pytest.mark.parametrize(
    ("question", "feedback", "simple"),
    [
        (SIMPLE, [], True),
        ("Quanto são 100 dólares em reais?", [], True),
        (SIMPLE, ["em reais"], False),
        ("Qual a cotação do dólar e do euro?", [], False),
        ("Quanto são 100 dólares em reais com cashback?", [], False),
        ("Qual a cotação do dólar turismo?", [], False),
        (QUESTION, [], False),
    ],
)
def test_simple_means_understood_completely(question, feedback, simple):
    request = Settings().request(question, AS_OF)
    request = request.model_copy(update={"query": read(question, AS_OF)})
    brief = Brief(request=request, user_feedback=feedback)
    assert bool(simple_plan(brief)) is simple


async def test_an_unknown_model_stops_the_command_before_temporal(tmp_path):
    settings = Settings(verifier_model="gpt-99", advisor_home=tmp_path)
    with pytest.raises(BadInputError, match="gpt-99"):
        async with runner.open_runner(open_services(settings)):
            pass
    assert not (tmp_path / "temporal").exists()

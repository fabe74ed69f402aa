"""The two adapters, on the real SDKs, against the stand-in."""

import re
import socket
import subprocess
import sys
import time
from datetime import date

import pytest

from advisor.errors import BadInputError, ModelUnavailableError
from advisor.llm.connect import open_model
from advisor.llm.model import SHORTEST_PAUSE, Chat, Message, Prompt
from advisor.llm.names import ALIASES, listed_by, resolve
from advisor.llm.retirement import shutdowns
from advisor.llm.schemas import STRING, closed
from advisor.settings import Settings
from tests.support.standins.models import KEY, MODELS, Raw, Silence, StandIn, Stopped, error

PROMPT = Prompt("Instruções", "Dados")
STRUCTURED = Prompt("Instruções", "Dados", closed({"text": STRING}))
CHAT = Chat("Instruções", [Message("user", "Oi")], temperature=0.2)
GRAMMAR = "Grammar compilation is temporarily unavailable. Please try again."
REASONING = {"anthropic": "claude-sonnet-5-6", "openai": "gpt-6-luna"}

both_vendors = pytest.mark.parametrize("vendor", MODELS)


@pytest.fixture
def server():
    with StandIn() as server:
        yield server


def model_of(server, vendor, **changes):
    settings = server.settings(vendor, **changes)
    return open_model(settings.default_model, settings)


async def failure_of(model, prompt=PROMPT):
    with pytest.raises(ModelUnavailableError) as caught:
        await model.complete(prompt)
    return caught.value


def carried(server):
    return [(bool(call.schema), call.effort) for call in server.calls]


@pytest.fixture
def after_the_pause(monkeypatch):
    later = "advisor.llm.options.monotonic", lambda: time.monotonic() + SHORTEST_PAUSE
    return lambda: monkeypatch.setattr(*later)


@pytest.mark.parametrize(
    ("setting", "resolved"),
    [
        ("claude-haiku", ("anthropic", ALIASES["claude-haiku"])),
        ("anthropic:claude-haiku", ("anthropic", ALIASES["claude-haiku"])),
        ("claude-sonnet-4-6", ("anthropic", "claude-sonnet-4-6")),
        ("gpt-4o-mini", ("openai", "gpt-4o-mini")),
        ("anthropic:not-out-yet", ("anthropic", "not-out-yet")),
        ("openai:qwen3:8b", ("openai", "qwen3:8b")),
    ],
)
def test_resolves_names(setting, resolved):
    assert resolve(setting) == resolved


@pytest.mark.parametrize("setting", ["claude-hiaku", "gpt-99", "qwen3:8b", "openai:", "openai"])
def test_refuses_an_unknown_bare_name(setting):
    with pytest.raises(BadInputError, match="Modelo desconhecido"):
        resolve(setting)


def test_aliases_name_models_that_the_sdk_lists():
    assert set(ALIASES.values()) <= set(listed_by("anthropic"))


@both_vendors
def test_a_deprecated_model_keeps_its_bare_name(vendor):
    assert shutdowns(vendor)
    assert all(resolve(name) == (vendor, name) for name in shutdowns(vendor))


def test_reads_shutdown_dates_from_the_sdks():
    assert shutdowns("anthropic")["claude-opus-4-5"] == date(2027, 1, 22)
    openai = shutdowns("openai")
    assert openai["gpt-4o-mini"] == openai["gpt-4o-mini-2024-07-18"] == date(2027, 1, 14)
    assert openai["gpt-5.1-mini"] is None


def test_recommends_only_current_models(pytestconfig):
    with pytest.raises(BadInputError) as caught:
        resolve("gpt-99")
    advice = str(caught.value) + (pytestconfig.rootpath / "docs/models.md").read_text("utf-8")
    names = re.findall(r"\b(?:gpt|claude)-[\w.-]*\w", advice.replace("gpt-99", ""))
    assert names
    for vendor, name in map(resolve, [*names, *ALIASES]):
        assert name not in shutdowns(vendor)


def test_builtin_imports_no_sdk_even_with_a_key(pytestconfig):
    code = (
        f"import sys; sys.path.insert(0, {str(pytestconfig.rootpath)!r}); import worker; "
        "from advisor.wiring import Settings, open_services; "
        "settings = Settings(openai_api_key='k', anthropic_api_key='k'); "
        "worker.build_activities(open_services(settings)); "
        "print({'anthropic', 'openai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("vendor", "cost"),
    [
        ("anthropic", (600 * 1 + 400 * 0.1 + 100 * 5) / 1e6),
        ("openai", (600 * 0.1 + 400 * 0.01 + 100 * 0.5) / 1e6),
    ],
)
async def test_prices_cached_tokens_at_their_own_rate(server, vendor, cost):
    reply = await model_of(server, vendor).complete(PROMPT)
    assert (reply.value, reply.usage.input_tokens, reply.usage.output_tokens) == ("ok", 1000, 100)
    assert reply.usage.cost_usd == pytest.approx(cost)


async def test_a_local_server_needs_no_key_and_costs_nothing(server):
    unset = {"openai_api_key": None, "openai_max_tokens_parameter": None}
    model = model_of(server, "openai", default_model="openai:my-own", **unset)
    reply = await model.complete(PROMPT)
    assert (reply.value, reply.usage.cost_usd) == ("ok", 0)
    assert server.calls[0].body["max_tokens"] == Settings().model_max_output_tokens


async def test_the_output_limit_and_its_name_are_settings(server):
    changes = {"openai_max_tokens_parameter": "max_completion_tokens"}
    await model_of(server, "openai", model_max_output_tokens=77, **changes).complete(PROMPT)
    assert server.calls[0].body["max_completion_tokens"] == 77
    assert "max_tokens" not in server.calls[0].body


@both_vendors
async def test_reads_key_and_address_from_dotenv(server, vendor, tmp_path, monkeypatch):
    lines = [f"{name}={value}\n" for name, value in server.environment(vendor).items()]
    (tmp_path / ".env").write_text("".join(lines))
    monkeypatch.chdir(tmp_path)
    settings = Settings()
    assert getattr(settings, f"{vendor}_base_url").startswith(server.url)
    await open_model(settings.default_model, settings).complete(PROMPT)
    assert {KEY, f"Bearer {KEY}"} & set(server.calls[0].headers.values())


@pytest.mark.parametrize("key", [None, "“sk-pasted”"])
async def test_a_missing_or_garbled_key_is_named_without_a_call(server, key):
    failure = await failure_of(model_of(server, "anthropic", anthropic_api_key=key))
    assert failure.permanent and "ANTHROPIC_API_KEY" in str(failure)
    assert not server.calls


def test_refuses_an_address_without_a_scheme(server):
    with pytest.raises(BadInputError, match="OPENAI_BASE_URL"):
        model_of(server, "openai", openai_base_url=server.url.removeprefix("http://"))


@pytest.mark.parametrize(
    ("vendor", "status", "kind", "message", "code", "cause", "permanent"),
    [
        ("anthropic", 401, "authentication_error", "", None, "chave de API inválida", True),
        ("anthropic", 402, "billing_error", "", None, "sem saldo", True),
        ("anthropic", 400, "invalid_request_error", "credit balance is low", None, "saldo", True),
        ("anthropic", 429, "rate_limit_error", "", "enforced_spend_limit_reached", "gastos", True),
        ("anthropic", 400, "invalid_request_error", "specified API usage limits", "", "gast", True),
        ("anthropic", 404, "not_found_error", "", None, "modelo não encontrado", True),
        ("anthropic", 429, "rate_limit_error", "", None, "limite de requisições", False),
        ("anthropic", 529, "overloaded_error", "", None, "sobrecarregado", False),
        ("openai", 401, "invalid_request_error", "", "invalid_api_key", "chave de API", True),
        ("openai", 429, "insufficient_quota", "", "credit_balance_exhausted", "sem saldo", True),
        ("openai", 429, "insufficient_quota", "", "project_spend_limit_exceeded", "gastos", True),
        ("openai", 404, "invalid_request_error", "", "model_not_found", "não encontrado", True),
        ("openai", 400, "invalid_request_error", "", "context_length_exceeded", "contexto", True),
        ("openai", 429, "tokens", "", "rate_limit_exceeded", "limite de requisições", False),
        ("openai", 500, "server_error", "", None, "erro no servidor", False),
    ],
)
async def test_words_each_failure(server, vendor, status, kind, message, code, cause, permanent):
    server.script([error(vendor, status, kind, message, code)])
    failure = await failure_of(model_of(server, vendor))
    assert cause in str(failure) and failure.permanent is permanent
    assert KEY not in str(failure) and "vendor text" not in str(failure)
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "1", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}, 86_400),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "nan"}, None),
    ],
)
async def test_reads_retry_after(server, headers, wait):
    server.script([error("openai", 429, "tokens", headers=headers)])
    assert (await failure_of(model_of(server, "openai"))).retry_after == wait


@both_vendors
async def test_silence_and_a_closed_port_are_worth_a_retry(server, vendor):
    server.script([Silence])
    silent = await failure_of(model_of(server, vendor, model_timeout=0.1))
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        url = {f"{vendor}_base_url": f"http://127.0.0.1:{closed_port.getsockname()[1]}"}
        down = await failure_of(model_of(server, vendor, **url))
    assert "tempo esgotado" in str(silent) and "sem conexão" in str(down)
    assert not (silent.permanent or down.permanent)


@both_vendors
async def test_an_unusable_reply_is_a_problem_and_still_counts(server, vendor):
    cases = [
        (Stopped("truncated", "O dólar"), "resposta cortada"),
        (Stopped("refused"), "o modelo se recusou"),
        (" \n", "resposta vazia"),
        (Raw(200, '{"cut'), "resposta malformada"),
        (Raw(200, "<html>", {"content-type": "text/html"}), "resposta malformada"),
        (Raw(200, {"choices": [], "content": None}), "resposta malformada"),
        (Raw(200, "null"), "resposta malformada"),
    ]
    server.script([reply for reply, _ in cases])
    model = model_of(server, vendor)
    for _, kind in cases:
        reply = await model.complete(PROMPT)
        assert reply.value is None and reply.problem.startswith(kind)
        assert reply.usage.model_calls == 1


@pytest.mark.parametrize(
    ("vendor", "status"), [("openai", 400), ("openai", 422), ("openai", 500), ("anthropic", 400)]
)
async def test_drops_a_rejected_schema_and_remembers(server, vendor, status):
    rejection = error(vendor, status, "invalid_request_error", "json_schema is not supported")
    server.script([lambda call: rejection if call.schema else "ok"])
    model = model_of(server, vendor)
    assert [(await model.complete(STRUCTURED)).value for _ in range(2)] == ["ok", "ok"]
    assert [call.schema for call in server.calls] == [STRUCTURED.schema, None, None]


@both_vendors
@pytest.mark.parametrize("status", [503, 529])
async def test_a_grammar_outage_pauses_the_schema(server, vendor, status, after_the_pause):
    server.script([error(vendor, status, "overloaded_error", GRAMMAR), "ok"])
    model = model_of(server, vendor, default_model=REASONING[vendor])
    assert [(await model.complete(STRUCTURED)).value for _ in range(2)] == ["ok", "ok"]
    after_the_pause()
    await model.complete(STRUCTURED)
    assert carried(server) == [(True, "low"), (False, "low"), (False, "low"), (True, "low")]


@both_vendors
@pytest.mark.parametrize("status", [500, 503, 529])
async def test_a_plain_outage_drops_nothing(server, vendor, status):
    server.script([error(vendor, status, "overloaded_error", "Overloaded"), "ok"])
    model = model_of(server, vendor, default_model=REASONING[vendor])
    assert not (await failure_of(model, STRUCTURED)).permanent
    await model.complete(STRUCTURED)
    assert carried(server) == [(True, "low")] * 2


@both_vendors
async def test_a_timeout_pauses_only_the_schema_that_it_carried(server, vendor, after_the_pause):
    server.script([Silence, "ok"])
    model = model_of(server, vendor, default_model=REASONING[vendor], model_timeout=2)
    assert "tempo esgotado" in str(await failure_of(model, STRUCTURED))
    other = Prompt("Instruções", "Dados", closed({"other": STRING}))
    for prompt in (STRUCTURED, STRUCTURED, other):
        assert (await model.complete(prompt)).value == "ok"
    after_the_pause()
    await model.complete(STRUCTURED)
    assert carried(server) == [(sent, "low") for sent in (True, False, False, True, True)]


@both_vendors
@pytest.mark.parametrize("setting", [None, "high", "none", "auto"])
async def test_sends_the_effort_in_completions_and_chats(server, vendor, setting):
    changes = {"model_reasoning_effort": setting} if setting else {}
    model = model_of(server, vendor, default_model=REASONING[vendor], **changes)
    await model.complete(STRUCTURED)
    await model.converse(Chat("", CHAT.messages), print)
    lowest = "low" if vendor == "anthropic" else "none"
    sent = {None: "low", "high": "high", "none": lowest, "auto": None}[setting]
    assert (carried(server), server.refused) == ([(True, sent), (False, sent)], [])


@pytest.mark.parametrize("name", ["claude-haiku-4-5", "gpt-4.1"])
@pytest.mark.parametrize("chat_first", [True, False])
async def test_a_refused_effort_goes_alone_and_for_good(server, name, chat_first, after_the_pause):
    model, seen = model_of(server, "openai", default_model=name), []
    if chat_first:
        await model.converse(CHAT, seen.append)
    await model.complete(STRUCTURED)
    after_the_pause()
    await model.converse(CHAT, seen.append)
    assert seen == ["ok"] * (1 + chat_first) and len(server.refused) == 1
    assert carried(server)[-2:] == [(True, None), (False, None)]
    assert server.calls[-1].body.get("temperature") == (0.2 if name == "gpt-4.1" else None)


async def test_a_refused_temperature_goes_alone_and_another_is_still_sent(server):
    model = model_of(server, "openai")
    for chat in (CHAT, CHAT, Chat("", CHAT.messages, temperature=1)):
        assert (await model.converse(chat, print)).value == "ok"
    assert [call.body.get("temperature") for call in server.calls] == [None, None, 1]
    assert {call.effort for call in server.calls} == {"low"} and len(server.refused) == 1


@pytest.mark.parametrize(
    ("status", "message", "refuses", "kept", "requests"),
    [
        (400, '"llama3.1:8b" does not support thinking', {"effort"}, (True, None), 2),
        (500, 'think value "low" is not supported for this model', {"effort"}, (True, None), 2),
        (400, "Bad request", {"effort"}, (True, None), 2),
        (400, "Bad request", {"schema"}, (False, "low"), 3),
        (400, "Bad request", {"schema", "effort"}, (False, None), 4),
        # A validator that echoes the whole request names every option.
        (422, "Invalid: {reasoning_effort, response_format}", {"schema"}, (False, "low"), 3),
    ],
)
async def test_finds_what_a_local_server_refuses(server, status, message, refuses, kept, requests):
    rejection = error("openai", status, "api_error", message)
    server.script([lambda call: rejection if any(getattr(call, n) for n in refuses) else "ok"])
    model = model_of(server, "openai", default_model="openai:local")
    assert [(await model.complete(STRUCTURED)).value for _ in range(2)] == ["ok", "ok"]
    assert carried(server)[requests - 1 :] == [kept, kept]


async def test_a_request_that_is_bad_anyway_drops_nothing(server):
    server.script([error("openai", 400, "invalid_request_error", "Bad request")] * 4 + ["ok"])
    model = model_of(server, "openai")
    assert (await failure_of(model, STRUCTURED)).permanent
    await model.complete(STRUCTURED)
    assert carried(server)[-1] == (True, "low")


async def test_names_the_setting_for_a_reasoning_model_behind_a_proxy(server):
    failure = await failure_of(model_of(server, "openai", openai_max_tokens_parameter=None))
    assert "OPENAI_MAX_TOKENS_PARAMETER" in str(failure) and len(server.refused) == 1

"""The two adapters, on the real SDKs, against the stand-in."""

import socket
import subprocess
import sys

import pytest

from advisor.errors import BadInputError, ModelUnavailableError
from advisor.llm.connect import open_model
from advisor.llm.model import Prompt
from advisor.llm.names import ALIASES, listed_by, resolve
from advisor.llm.schemas import STRING, closed
from advisor.settings import Settings
from tests.standins.models import KEY, MODELS, Raw, Silence, StandIn, Stopped, error

PROMPT = Prompt("Instruções", "Dados")
STRUCTURED = Prompt("Instruções", "Dados", closed({"text": STRING}))

both_vendors = pytest.mark.parametrize("vendor", MODELS)


@pytest.fixture
def server():
    with StandIn() as server:
        yield server


def model_of(server, vendor, **changes):
    settings = server.settings(vendor, **changes)
    return open_model(settings.default_model, settings)


async def failure_of(model):
    with pytest.raises(ModelUnavailableError) as caught:
        await model.complete(PROMPT)
    return caught.value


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


def test_builtin_imports_no_sdk_even_with_a_key(pytestconfig):
    code = (
        f"import sys; sys.path.insert(0, {str(pytestconfig.rootpath)!r}); import worker; "
        "from advisor.tools.toolbox import Settings, open_toolbox; "
        "settings = Settings(openai_api_key='k', anthropic_api_key='k'); "
        "worker.build_activities(open_toolbox(settings)); "
        "print({'anthropic', 'openai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("vendor", "cost"),
    [
        ("anthropic", (600 * 1 + 400 * 0.1 + 100 * 5) / 1e6),
        ("openai", (600 * 0.15 + 400 * 0.075 + 100 * 0.6) / 1e6),
    ],
)
async def test_prices_cached_tokens_at_their_own_rate(server, vendor, cost):
    reply = await model_of(server, vendor).complete(PROMPT)
    assert (reply.value, reply.usage.input_tokens, reply.usage.output_tokens) == ("ok", 1000, 100)
    assert reply.usage.cost_usd == pytest.approx(cost)


async def test_a_local_server_needs_no_key_and_costs_nothing(server):
    model = model_of(server, "openai", default_model="openai:my-own", openai_api_key=None)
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

import socket
from datetime import date, timedelta

import pytest
from typer.testing import CliRunner

import cli.doctor
from advisor.market.ecb_history import bundled_history
from advisor.roles.model_marks import marks_schema
from advisor.roles.plan_schema import plan_schema
from advisor.settings import Settings, today
from cli.main import app
from tests.support.standins.models import KEY, Silence, StandIn, Stopped, error


@pytest.fixture
def server():
    with StandIn() as server:
        yield server


@pytest.fixture
def doctor(temporal):
    """Runs the command in the tests' home, whose Temporal server is already up."""

    def doctor(**environment):
        result = CliRunner().invoke(app, ["doctor"], env=environment, catch_exceptions=False)
        faults = [line for line in result.output.splitlines() if line.startswith("✗")]
        assert result.exit_code == (1 if faults else 0)
        return result.output, faults

    return doctor


def test_a_sound_setup_sends_each_model_the_schema_of_its_role(doctor, server):
    server.script([Stopped("truncated"), "ok"])
    roles = {"VERIFIER_MODEL": "openai:local", "SYNTHESIZER_MODEL": "openai:writer"}
    output, faults = doctor(**server.environment("anthropic"), **roles, VERIFIER_DIMENSIONS="tone")
    assert faults == [] and "! Modelo" not in output
    assert [(call.body["model"], call.schema) for call in server.calls] == [
        ("claude-haiku-4-5", None),
        ("claude-haiku-4-5", plan_schema()),
        ("writer", None),
        ("local", None),
        ("local", marks_schema(("tone",))),
    ]
    assert "; aceitou o esquema do planejador" in output
    assert "; aceitou o esquema do verificador" in output
    assert output.count("não aceitou MODEL_REASONING_EFFORT") == 1
    assert f"{bundled_history().index[-1]:%d/%m/%Y}" in output


@pytest.mark.parametrize(
    ("replies", "finding"),
    [
        (
            [error("openai", 400, "invalid_request_error", "Schema is too complex"), "ok"],
            "não aceitou o esquema do planejador, e o produto funciona sem ele",
        ),
        ([Silence, "ok"], "(tempo esgotado à espera da resposta), e o produto funciona sem ele"),
        ([error("openai", 429, "tokens"), "ok"], "não foi possível testar o esquema do planejador"),
    ],
)
def test_a_schema_that_fails_is_no_fault(doctor, server, replies, finding):
    server.script(["ok", *replies])
    output, faults = doctor(**server.environment("openai"), MODEL_TIMEOUT="3")
    assert faults == [] and finding in output and "; aceitou o esquema do verificador" in output


@pytest.mark.filterwarnings("ignore:The model .* is deprecated")
def test_warns_of_models_on_their_way_out(doctor, server, monkeypatch):
    monkeypatch.setattr("cli.doctor.today", lambda: date(2026, 12, 25))
    gone = error("openai", 404, "invalid_request_error", code="model_not_found")
    server.script([lambda call: gone if call.body["model"] == "gpt-4" else "ok"])
    output, [fault] = doctor(
        **server.environment("openai"),
        PLANNER_MODEL="gpt-4o-mini",
        EXECUTOR_MODEL="anthropic:claude-sonnet-4-5",
        SYNTHESIZER_MODEL="claude-opus-4-5",
        VERIFIER_MODEL="openai:gpt-4",
    )
    assert "! Modelo gpt-4o-mini: será desativado em 14/01/2027" in output
    assert "! Modelo claude-opus-4-5: será desativado em 22/01/2027" in output
    assert "! Modelo anthropic:claude-sonnet-4-5: não consta" in output
    assert "! Modelo openai:gpt-4: foi desativado em 23/10/2026" in output
    assert "openai:gpt-4: modelo não encontrado" in fault


def test_names_each_model_that_fails(doctor, server):
    server.script([error("openai", 401, "invalid_request_error")])
    output, (key, name) = doctor(**server.environment("openai"), VERIFIER_MODEL="gpt-99")
    assert "gpt-6-luna: chave de API inválida" in key and "Modelo desconhecido" in name
    assert KEY not in output


def test_names_a_bad_setting(doctor):
    _, [fault] = doctor(AGENT_MIN_SCORE="2")
    assert "AGENT_MIN_SCORE" in fault


def test_names_a_channel_whose_url_does_not_parse_but_not_the_url(doctor):
    output, [fault] = doctor(NOTIFY_CHANNELS="ti=json://127.0.0.1/segredo mesa=nada://segredo")
    assert "canal mesa" in fault and "segredo" not in output
    output, [fault] = doctor(NOTIFY_CHANNELS="json://127.0.0.1/?senha=segredo")
    assert "NOTIFY_CHANNELS" in fault and "segredo" not in output


def test_names_a_bad_home_store_and_temporal(doctor, tmp_path):
    (tmp_path / "file").touch()
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed_port.getsockname()[1]}"
        _, (home, store, temporal, _) = doctor(
            ADVISOR_HOME=str(tmp_path / "file"), TEMPORAL_ADDRESS=address
        )
    assert "ADVISOR_HOME" in home and "Banco de dados" in store and address in temporal


async def test_it_warns_when_the_calendar_is_about_to_run_out(monkeypatch, capsys):
    for days, warns in ((91, False), (89, True)):
        monkeypatch.setattr(cli.doctor, "CALENDAR_ENDS", today() + timedelta(days=days))
        await cli.doctor._calendar(Settings())
        assert ("! Calendário de eventos" in capsys.readouterr().out) == warns

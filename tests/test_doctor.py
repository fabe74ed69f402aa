import socket

import pytest
from typer.testing import CliRunner

from advisor.market.ecb import bundled_history
from cli.main import app
from tests.standins.models import KEY, StandIn, Stopped, error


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


def test_a_sound_setup_calls_each_model_once(doctor, server):
    server.script([Stopped("truncated"), "ok"])
    output, faults = doctor(**server.environment("anthropic"), VERIFIER_MODEL="openai:local")
    assert faults == []
    assert [call.body["model"] for call in server.calls] == ["claude-haiku-4-5", "local"]
    assert f"{bundled_history().index[-1]:%d/%m/%Y}" in output


def test_names_each_model_that_fails(doctor, server):
    server.script([error("openai", 401, "invalid_request_error")])
    output, (key, name) = doctor(**server.environment("openai"), VERIFIER_MODEL="gpt-99")
    assert "gpt-4o-mini: chave de API inválida" in key and "Modelo desconhecido" in name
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

"""The installed program, run as a user runs it."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.records import Store
from tests.support.scripted import PATIENCE

PROGRAM = Path(sys.executable).with_name("forex-advisor")
DEMO = "Analise o impacto da eleição americana de 2024 no dólar"
FIGURE = re.compile(r"\d,\d|R\$|%")

# Loaded into the program as `sitecustomize`, this keeps its run in flight until a file appears.
HOLD = """
import asyncio, os, sys

if "ask" in sys.orig_argv:
    from advisor.roles.builtin import BuiltinRoles

    async def held(self, brief, plan=BuiltinRoles.plan):
        while not os.path.exists(os.environ["HOLD_UNTIL"]):
            await asyncio.sleep(0.05)
        return await plan(self, brief)

    BuiltinRoles.plan = held
"""

# A `temporal` that is forever in the middle of creating its database.
STUCK_SERVER = f"""#!{sys.executable}
import pathlib, sys, time

[file] = [word.partition("=")[2] for word in sys.argv if word.startswith("--db-filename")]
pathlib.Path(file).write_text("half a database " * 100)
time.sleep({PATIENCE * 2})
"""


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Command:
    def __init__(self, arguments, environment, folder):
        folder.mkdir()
        self._out, self._err = folder / "stdout", folder / "stderr"
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [PROGRAM, "ask", *arguments],
                env=os.environ | {name: str(value) for name, value in environment.items()},
                stdout=out,
                stderr=err,
                start_new_session=True,
            )

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def in_flight(self):
        until(lambda: "Planejando" in self.err or self.process.poll() is not None)
        assert self.process.poll() is None, self.err
        return self

    def exits(self, code):
        assert self.process.wait(PATIENCE) == code, self.err
        assert "Traceback" not in self.out + self.err
        return self


@pytest.fixture
def ask(tmp_path):
    commands = []

    def ask(*arguments, **environment):
        commands.append(Command(arguments, environment, tmp_path / f"command-{len(commands)}"))
        return commands[-1]

    yield ask
    for command in commands:
        command.process.kill()
        command.process.wait()


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def hold(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(HOLD)
    return {"PYTHONPATH": tmp_path, "HOLD_UNTIL": tmp_path / "go"}


def servers(home):
    return [
        process.pid
        for process in psutil.process_iter(["cmdline"])
        if any(word.startswith(f"--db-filename={home}") for word in process.info["cmdline"] or [])
    ]


def stored(home):
    engine = open_database(Settings(advisor_home=home))
    with engine.connect() as connection:
        ids = connection.exec_driver_sql("SELECT id FROM analyses ORDER BY created_at").all()
    analyses = [Store(engine).analysis(id) for (id,) in ids]
    engine.dispose()
    return analyses


def test_demo_reports_the_figures_and_saves_its_files(ask, temporal, tmp_path):
    out = tmp_path / "out"
    demo = ask(DEMO, "--offline", "--source", "ecb", "--out", out).exits(0)
    for text in (demo.out, (out / "resposta.md").read_text()):
        for expected in ("5,7850", "05/11/2024", "+1,16%", "−0,47%", "11,23%", "27,77%", "ECB"):
            assert expected in text
        assert "Não é recomendação de investimento" in text
    assert json.loads((out / "analise.json").read_text())["status"] == "complete"
    assert (out / "grafico-1.png").read_bytes().startswith(b"\x89PNG")
    assert str(out / "grafico-1.png") in demo.err
    assert "Planejando" in demo.err and "Planejando" not in demo.out


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ([" "], 2, "vazia"),
        ([DEMO, "--as-of", "2190-01-01"], 2, "futuro"),
        (["Qual a cotação do zorkmid em 05/11/2024?"], 3, "zorkmid"),
        (["Qual a cotação do dólar em 05/11/2090?"], 3, "futuro"),
        (["Qual a cotação do dólar em 05/11/1980?"], 3, "começa em"),
    ],
)
@pytest.mark.slow
def test_unanswerable_question_gets_its_cause_and_no_figure(ask, temporal, arguments, code, cause):
    command = ask(*arguments).exits(code)
    assert cause in " ".join((command.out if code == 3 else command.err).split())
    assert not FIGURE.search(command.out + command.err)


def test_unusable_home_exits_1_with_the_cause(ask, home):
    home.write_text("a file")
    assert str(home) in ask(DEMO, ADVISOR_HOME=home).exits(1).err


@pytest.mark.slow
def test_deadline_exits_3_with_json_alone_on_stdout(ask, temporal, hold):
    analysis = json.loads(ask(DEMO, "--json", AGENT_TIMEOUT=0.2, **hold).exits(3).out)
    assert analysis["status"] == "partial" and "prazo" in analysis["reason"]


@pytest.mark.slow
def test_two_commands_at_once_both_succeed_and_leave_no_server(ask, home, hold):
    questions = {
        "Analise o impacto da eleição americana de 2024 no euro": ("EUR/BRL", "05/11/2024"),
        "Impacto do segundo turno da eleição brasileira de 2022 no dólar": (
            "USD/BRL",
            "30/10/2022",
        ),
    }
    commands = [ask(question, "--json", ADVISOR_HOME=home, **hold) for question in questions]
    for command in commands:
        command.in_flight()
    assert len(servers(home)) == 1
    hold["HOLD_UNTIL"].touch()
    for command, (asset, day) in zip(commands, questions.values(), strict=True):
        answer = json.loads(command.exits(0).out)["answer"]
        assert {fact["asset"] for fact in answer["facts"]} == {asset}
        assert day in answer["markdown"]
    assert servers(home) == []


@pytest.mark.slow
def test_killed_command_leaves_no_server_and_the_next_fails_its_run(ask, home, hold):
    doomed = ask(DEMO, ADVISOR_HOME=home, **hold).in_flight()
    assert servers(home)
    doomed.process.kill()
    until(lambda: not servers(home))
    ask(DEMO, ADVISOR_HOME=home).exits(0)
    abandoned, following = stored(home)
    assert (abandoned.status, following.status) == ("failed", "complete")
    assert "interrompido" in abandoned.reason
    assert servers(home) == []


@pytest.mark.slow
def test_command_killed_in_the_first_start_up_does_not_block_the_next(ask, home, tmp_path):
    (tmp_path / "temporal").write_text(STUCK_SERVER)
    (tmp_path / "temporal").chmod(0o755)
    doomed = ask(DEMO, ADVISOR_HOME=home, PATH=f"{tmp_path}:{os.environ['PATH']}")
    until(lambda: all((home / "temporal" / f).exists() for f in ("temporal.db", "server.json")))
    doomed.process.kill()
    ask(DEMO, ADVISOR_HOME=home).exits(0)
    assert servers(home) == []


@pytest.mark.slow
def test_ctrl_c_cancels_the_run_and_stops_the_server(ask, home, hold):
    command = ask(DEMO, ADVISOR_HOME=home, **hold).in_flight()
    os.killpg(command.process.pid, signal.SIGINT)
    assert "cancelada" in command.exits(1).err
    assert [analysis.status for analysis in stored(home)] == ["cancelled"]
    assert (command.out, servers(home)) == ("", [])

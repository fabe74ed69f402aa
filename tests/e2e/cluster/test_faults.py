"""The embedded default on a machine that fails."""

import json
import resource
import sqlite3
import subprocess
import threading

import pytest

from advisor.local_programs.download import find_program
from tests.support.serving import PATIENCE, PROGRAM, Server, environment, eventually
from tests.support.standins.models import DRAFT, QUESTION, StandIn

ASK = ["ask", QUESTION, "--json"]


def run(home, *arguments, within=(), **options):
    command = [*within, *PROGRAM, *arguments]
    return subprocess.run(command, env=environment(home), capture_output=True, text=True, **options)


def jail(*mounts):
    """The machine as it is, but for these mounts."""
    return [find_program("bwrap", "bubblewrap"), "--unshare-user", "--dev-bind", "/", "/", *mounts]


def assert_told(result, cause):
    assert result.returncode == 1 and cause in result.stderr and "Traceback" not in result.stderr


@pytest.fixture(scope="module")
def used_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("faults") / "home"
    return home, json.loads(run(home, *ASK).stdout)


def assert_whole(home, analysis):
    assert json.loads(run(home, "show", analysis["id"], "--json").stdout) == analysis
    for database in ("advisor.db", "temporal/temporal.db"):
        assert sqlite3.connect(home / database).execute("PRAGMA integrity_check").fetchone() == (
            "ok",
        )


def test_a_run_finishes_after_kill_9_and_another_serve(tmp_path):
    with StandIn() as vendor:
        go_on, env = (
            threading.Event(),
            environment(tmp_path / "home", **vendor.environment("openai")),
        )
        vendor.script(writer=[lambda _: go_on.wait(PATIENCE) and DRAFT])
        with Server(env) as first:
            id = first.start(QUESTION)["id"]
            eventually(lambda: "writer" in vendor.roles)
            first.kill()
        go_on.set()
        with Server(env) as second:
            assert second.read(id, wait=True)["status"] == "complete"
    assert vendor.roles == ["planner", "writer", "writer", "verifier"]


def test_a_read_only_home(used_home):
    home, analysis = used_home
    assert_told(run(home, *ASK, within=jail("--ro-bind", home, home)), "só de leitura")
    assert_whole(home, analysis)


@pytest.mark.parametrize("megabytes", [0.05, 2])
def test_a_small_disk(tmp_path, megabytes):
    small = jail("--size", str(int(megabytes * 2**20)), "--tmpfs", tmp_path)
    assert_told(run(tmp_path / "home", *ASK, within=small), "cheio")


def test_a_write_that_fails_half_way_damages_nothing(used_home, tmp_path):
    home, analysis = used_home
    rows = (
        f"{year}-{month}-{day},5"
        for year in range(1970, 2020)
        for month in range(1, 13)
        for day in range(1, 29)
    )
    (tmp_path / "p.csv").write_text("\n".join(["date,close", *rows]))
    importing = ["prices", "import", tmp_path / "p.csv", "--asset", "USD/BRL", "--name", "grande"]

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert_told(run(home, *importing, preexec_fn=limit), "espaço")
    assert run(home, "prices", "list", "--json").stdout.strip() == "[]"
    assert_whole(home, analysis)

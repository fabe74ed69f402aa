"""The real E2B client against a stand-in."""

import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from advisor.domain.program import Program
from advisor.errors import AdvisorError, PassingError
from advisor.sandbox.base import CANCELLED
from advisor.sandbox.connect import open_sandbox
from advisor.settings import Settings
from tests.support.standins.e2b import E2B

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")

KEY = "e2b_" + "0" * 40


@pytest.fixture
def e2b(tmp_path, monkeypatch):
    standin = E2B(tmp_path)
    monkeypatch.setenv("E2B_API_URL", standin.url)
    monkeypatch.setenv("E2B_SANDBOX_URL", standin.url)
    yield standin
    standin.close()


def run(text, language="shell", timeout=60, cancelled=None):
    frames = {"USD/BRL": pd.DataFrame({"close": [1 / 3]}, index=pd.to_datetime(["2024-01-02"]))}
    sandbox = open_sandbox(Settings(sandbox="e2b", e2b_api_key=KEY))
    return sandbox.run(Program(language=language, text=text), frames, {}, timeout, cancelled)


def test_runs_offline_in_a_machine_that_is_then_killed(e2b):
    execution = run("fact('last', df.close.iloc[-1], 'Último')", "python")
    assert [fact.value for fact in execution.facts] == [1 / 3], execution.detail
    assert [machine["allow_internet_access"] for machine in e2b.created] == [False]
    assert e2b.killed == 1


@pytest.mark.parametrize("text", ["sleep 20", "kill -STOP $PPID"])
def test_code_past_its_time_fails(e2b, monkeypatch, text):
    monkeypatch.setattr("advisor.sandbox.e2b.GRACE_SECONDS", 0.5)
    assert (run(text, timeout=0.2).failure, e2b.killed) == ("timeout", 1)


def test_a_huge_report_is_refused(e2b):
    e2b.faults = {"POST /execute": b"", "GET /files": b"x" * 20_000_000}
    assert (run("true").failure, e2b.killed) == ("output", 1)


def test_cancelling_kills_the_machine(e2b):
    cancelled = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run, "sleep 20", cancelled=cancelled)
        assert e2b.executing.wait(20)
        cancelled.set()
        assert (running.result(), e2b.killed) == (CANCELLED, 1)


def test_a_failed_kill_does_not_lose_the_result(e2b):
    e2b.faults = {"DELETE /sandboxes/machine": 500}
    assert run("echo ok").stdout == "ok"


@pytest.mark.parametrize(
    ("faults", "kind"),
    [
        ({"POST /v2/sandboxes": 401}, AdvisorError),
        ({"POST /v2/sandboxes": 403}, AdvisorError),
        ({"POST /v2/sandboxes": 429}, PassingError),
        ({"POST /v2/sandboxes": 503}, PassingError),
        ({"POST /files": 500}, PassingError),
        ({"POST /execute": 502}, PassingError),
        ({"POST /execute": b"", "GET /files": 404}, PassingError),
        ({"POST /execute": b"", "GET /files": b""}, PassingError),
    ],
)
def test_a_fault_of_the_service_raises_without_the_key(e2b, faults, kind):
    e2b.faults = faults
    with pytest.raises(kind) as raised:
        run("true")
    assert KEY not in "".join(traceback.format_exception(raised.value))
    assert e2b.killed == len(e2b.created)

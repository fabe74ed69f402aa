"""Real bubblewrap. Code that tries a limit ends by itself, should the limit fail."""

import io
import socket
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import pandas as pd
import psutil
import pytest
from PIL import Image

from advisor.domain.program import Program
from advisor.sandbox import local
from advisor.sandbox.base import CANCELLED, SandboxUnavailableError
from advisor.sandbox.connect import open_sandbox
from advisor.sandbox.execution import Execution, ReportedColumn, ReportedFact
from advisor.settings import Settings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")

DAYS = pd.date_range("2024-01-01", periods=4, name="date")
CLOSES = [0.1 + 0.2, 1 / 3, np.nan, 5.123456789012345]
FRAMES = {"USD/BRL": pd.DataFrame({"close": CLOSES}, index=DAYS)}


@pytest.fixture(scope="module")
def sandbox(_isolated):
    return open_sandbox(Settings(sandbox="local"))


def python(sandbox, text):
    return sandbox.run(Program(text=text), FRAMES, {"rate": 0.1}, 60)


def shell(sandbox, text, timeout=60, cancelled=None):
    program = Program(language="shell", text=text)
    return sandbox.run(program, FRAMES, {"rate": 0.1}, timeout, cancelled)


def bare_python(text):
    """Python without the wait for pandas."""
    return f"python - <<'END'\n{text}\nEND"


def sleeper():
    """A command that leaves its process group, and a way to see it from outside."""
    seconds = f"30.{uuid.uuid4().int % 10**9}"

    def is_running():
        commands = (p.info["cmdline"] for p in psutil.process_iter(["cmdline"]))
        return ["sleep", seconds] in commands

    return f"setsid sleep {seconds}", is_running


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return met


def test_python_reports_facts_tables_and_images(sandbox):
    execution = python(
        sandbox,
        """
import sys
print(df is data["USD/BRL"], df.index.name, values, "matplotlib" in sys.modules)
fact("days", df.close.count(), "Dias", change=np.True_, start=df.index[0], end="2024-01-04")
table("Fechamentos", df, unit={"close": "BRL"}, change=["close"], decimals=4)
table("Por ano", df.close.groupby(df.index.year).size())
table("Textos", pd.DataFrame({"a": ["12"], "b": [True]}))
image("Dólar", df.plot())
""",
    )
    assert execution.stdout == "True date {'rate': 0.1} False", execution.detail
    period = {"start": date(2024, 1, 1), "end": date(2024, 1, 4)}
    assert execution.facts == [
        ReportedFact(name="days", label="Dias", value=3, change=True, **period)
    ]
    closes, by_year, texts = execution.tables
    assert closes.columns[1] == ReportedColumn(title="close", unit="BRL", change=True, decimals=4)
    assert [row[0] for row in closes.rows] == list(DAYS.date)
    assert [row[1] for row in closes.rows] == [CLOSES[0], CLOSES[1], None, CLOSES[3]]
    assert by_year.rows == [["2024", 4]]
    assert texts.rows == [["12", "sim"]]
    assert Image.open(io.BytesIO(execution.images[0].png)).width > 300
    assert Execution.model_validate_json(execution.model_dump_json()) == execution


def test_shell_reads_csv_and_reports(sandbox):
    execution = shell(
        sandbox,
        """
fact last "$(sort data/USD-BRL.csv | awk -F, '/^2/ {x = $2} END {print x}')" "Último" BRL
table Fechamentos data/USD-BRL.csv BRL
python -c "from PIL import Image; Image.new('RGB', (3, 2)).save('a.png')"
image Vazia a.png
cut -d, -f2 values.csv
""",
    )
    assert execution.stdout == "value\n0.1", execution.detail
    assert execution.facts == [
        ReportedFact(name="last", label="Último", value=CLOSES[3], unit="BRL")
    ]
    assert execution.tables[0].rows[1:3] == [[date(2024, 1, 2), 1 / 3], [date(2024, 1, 3), None]]
    assert [image.title for image in execution.images] == ["Vazia"]


def test_an_error_names_the_line_and_drops_the_results(sandbox):
    execution = python(sandbox, "fact('a', 1, 'A')\nprint('antes')\ndf['fechamento']")
    assert (execution.failure, execution.stdout, execution.facts) == ("error", "antes", [])
    assert "line 3" in execution.detail and "KeyError: 'fechamento'" in execution.detail
    assert "pandas" not in execution.detail

    execution = shell(sandbox, "true\nfact a 1,5 A\ntrue")
    assert execution.failure == "error"
    assert "linha 2" in execution.detail and "1,5" in execution.detail


def test_code_sees_no_file_or_variable_of_the_host(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED", "segredo")
    monkeypatch.setenv("ADVISOR_HOME", str(tmp_path))
    (tmp_path / "planted").write_text("segredo")
    sandbox = open_sandbox(Settings(sandbox="local"))
    for text in (
        f"cat {tmp_path}/planted",
        f"cat {__file__}",
        "printenv PLANTED",
        "grep -a segredo /proc/*/environ",
    ):
        execution = shell(sandbox, text)
        assert (execution.failure, execution.stdout) == ("error", ""), text


def test_code_writes_only_to_a_folder_that_no_other_run_sees(sandbox):
    assert shell(sandbox, "touch /tmp/left").failure is None
    text = "ls /tmp/left || touch /left || touch /dev/left || touch $PYTHONPATH/left"
    assert shell(sandbox, text).failure == "error"


def test_code_reaches_no_listener(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        text = f"import socket; socket.create_connection({listener.getsockname()}, 2)"
        assert shell(sandbox, bare_python(text)).failure == "error"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


GREEDY = {
    "300 processes": ("processes", "for i in $(seq 300); do sleep 5 & done; wait"),
    "100 MB printed": ("output", "head -c 100000000 /dev/zero"),
    "huge results": ("output", "head -c 20000000 /dev/zero > .tools/results"),
    "one allocation": ("memory", bare_python("import numpy; numpy.empty(3 * 2**30, 'b')")),
    "full disk": ("disk", "for i in 1 2 3; do head -c 40000000 /dev/zero > $i; done"),
    "many files": ("disk", "seq 12000 | xargs touch; sleep 5"),
    "memory outside processes": ("error", bare_python("import os; os.memfd_create('x')")),
    "a namespace of its own": ("error", "unshare --user true"),
    "forged results": ("invalid", "echo garbage > .tools/results"),
}


@pytest.mark.parametrize(("failure", "text"), GREEDY.values(), ids=GREEDY)
def test_code_past_a_limit_fails_and_the_next_run_works(sandbox, failure, text):
    execution = shell(sandbox, text)
    assert execution.failure == failure, execution.detail
    assert len(execution.stdout) <= 2000 and "\0" not in execution.stdout
    assert shell(sandbox, "echo ok").stdout == "ok"


def test_memory_is_summed_over_processes(sandbox, monkeypatch):
    monkeypatch.setattr("advisor.sandbox.limits.MEMORY_BYTES", 120 * 2**20)
    hold = "python -c 'import time; x = b\"x\" * 50_000_000; time.sleep({})'"
    assert shell(sandbox, hold.format(0.2)).failure is None
    assert shell(sandbox, f"for i in 1 2 3; do {hold.format(20)} & done; wait").failure == "memory"


def test_the_kernel_caps_processes_without_the_watch(sandbox, monkeypatch):
    monkeypatch.setattr(local, "_excess", lambda _: None)
    text = "import subprocess\nfor _ in range(300): subprocess.Popen(['sleep', '5'])"
    assert shell(sandbox, bare_python(text)).failure == "processes"


@pytest.mark.parametrize("first", ["true", "kill -STOP $PPID"])
def test_a_loop_ends_at_the_timeout_even_if_it_stops_the_runner(sandbox, monkeypatch, first):
    monkeypatch.setattr("advisor.sandbox.limits.GRACE_SECONDS", 0.5)
    execution = shell(sandbox, f"{first}; while ((SECONDS < 20)); do :; done", timeout=0.3)
    assert execution.failure == "timeout" and "0.3 s" in execution.detail


@pytest.mark.parametrize("swap", ["mkfifo", "ln -s /dev/zero"])
def test_a_link_or_fifo_in_place_of_the_results_is_not_followed(sandbox, swap):
    assert shell(sandbox, f"rm .tools/results; {swap} .tools/results") == Execution()


def test_no_process_outlives_a_run(sandbox):
    command, is_running = sleeper()
    assert shell(sandbox, f"{command} & sleep 0.1").failure is None
    assert eventually(lambda: not is_running())


def test_cancelling_ends_a_run(sandbox):
    (command, is_running), cancelled = sleeper(), threading.Event()
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(shell, sandbox, command, cancelled=cancelled)
        assert eventually(is_running)
        cancelled.set()
        assert run.result() == CANCELLED
    assert eventually(lambda: not is_running())


def test_killing_the_worker_ends_a_run(sandbox):
    command, is_running = sleeper()
    script = f"""
from advisor.sandbox.connect import Program, Settings, open_sandbox
sandbox = open_sandbox(Settings(sandbox="local"))
sandbox.run(Program(language="shell", text={command!r}), {{}}, {{}}, 60)
"""
    with subprocess.Popen([sys.executable, "-c", script]) as worker:
        started = eventually(is_running)
        worker.kill()
    assert started and eventually(lambda: not is_running())


def test_waiting_for_a_turn_is_not_the_codes_time(sandbox, monkeypatch):
    slots = threading.Semaphore(0)
    monkeypatch.setattr(local, "_slots", slots)
    monkeypatch.setattr("advisor.sandbox.limits.GRACE_SECONDS", 0)
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(shell, sandbox, "echo ok", timeout=2)
        time.sleep(2.1)
        waited = not run.done()
        slots.release()
        assert waited and run.result().stdout == "ok"


def test_a_bubblewrap_that_cannot_run_is_quoted(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxUnavailableError, match="bwrap: No permissions"):
        open_sandbox(Settings(sandbox="local"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sandbox": "off"}, "SANDBOX=off"),
        ({"sandbox": "e2b"}, "Falta a chave"),
        ({"sandbox": "e2b", "e2b_api_key": "é\n1"}, "caracteres inválidos"),
        ({"sandbox": "local", "advisor_home": "/usr/lib/advisor"}, "pasta de programas"),
    ],
)
def test_says_why_no_code_can_run(settings, cause):
    with pytest.raises(SandboxUnavailableError, match=cause):
        open_sandbox(Settings(**settings))


def test_the_local_sandbox_needs_linux(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(SandboxUnavailableError, match="exige Linux"):
        open_sandbox(Settings(sandbox="local"))

"""A real `serve` in a fresh home, with a stand-in model that takes one second a call."""

import os
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from advisor.settings import Settings
from tests.support.serving import Server, environment
from tests.support.standins.models import APPROVAL, PLAN, StandIn

CALL_SECONDS = 1.0
QUESTION = "Analise o impacto da eleição americana de 2024 no dólar"
STUDY = {"id": 1, "tool": "event_study", "args": {"asset": "USD/BRL", "kind": "us_election"}}
DRAFT = "{{s1.after}} A reação foi pequena."


def cpu_seconds(work: Callable[[], object]) -> float:
    """The better of two. Other programs on the machine disturb processor time least."""
    taken = []
    for _ in range(2):
        # With that of ended children, since a workbook is unpacked in one.
        began = sum(os.times()[:4])
        work()
        taken.append(sum(os.times()[:4]) - began)
    return min(taken)


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def isolate() -> None:
    """No benchmark sees the developer's keys or settings, or contacts a service."""
    own = {name.upper() for name in Settings.model_fields}
    for name in list(os.environ):
        if name in own or name.startswith(("ANTHROPIC_", "OPENAI_", "E2B_")):
            del os.environ[name]
    # Python keeps its bytecode on a user's machine.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.update(LIVE_DATA="false", SANDBOX="off", EMBEDDING_MODEL="off")


@contextmanager
def slow_vendor(seconds: float = CALL_SECONDS) -> Iterator[StandIn]:
    def slow(reply: object) -> list[Callable[[object], object]]:
        return [lambda _: time.sleep(seconds) or reply]

    with StandIn() as vendor:
        vendor.script(
            planner=slow(PLAN | {"steps": [STUDY]}), writer=slow(DRAFT), verifier=slow(APPROVAL)
        )
        yield vendor


@contextmanager
def scratch_home() -> Iterator[Path]:
    """Also the current folder meanwhile, so that no `.env` is read."""
    isolate()
    with TemporaryDirectory() as folder, chdir(folder):
        yield Path(folder, "home")


@contextmanager
def model_server(seconds: float = CALL_SECONDS) -> Iterator[tuple[Server, StandIn]]:
    with (
        scratch_home() as home,
        slow_vendor(seconds) as vendor,
        Server(environment(home, **vendor.environment("openai"))) as server,
    ):
        yield server, vendor

"""1,000 analyses, some scheduled, while parts are killed at random and the model often fails."""

import argparse
import asyncio
import json
import os
import random
import re
import signal
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median
from typing import get_args

import httpx2
from temporalio.api.enums.v1 import EventType
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter

from advisor.domain.analysis import FinalStatus
from advisor.local_programs.shared_server import free_ports
from advisor.market import ecb_history
from advisor.settings import Settings
from advisor.store import tallies
from advisor.store.database import open_database
from advisor.store.records import Store
from benchmarks.rig import scratch_home
from tests.support.postgres import Postgres
from tests.support.serving import ANALYSES, Command, Server, environment
from tests.support.standins.models import APPROVAL, PLAN, STEP, StandIn, error
from tests.support.standins.webhook import Webhook

RUNS, SCHEDULED = 1000, 100
FAILING = 0.2
ARRIVAL_SECONDS = 0.5
MINUTES = int((RUNS - SCHEDULED) * ARRIVAL_SECONDS // 60)
SCHEDULES = "/api/v1/schedules"
KILL_SECONDS, DOWN_SECONDS = (3, 9), (0.5, 4)
PATIENCE = 600
CURRENCIES = ("USD", "EUR", "GBP", "CHF", "CAD")
ENDINGS = get_args(FinalStatus)
ROLES = {"plan": "planner", "write": "writer", "verify": "verifier"}


def subject(number: int) -> tuple[str, int]:
    return CURRENCIES[number % 5], 2010 + number // 5 % 15


def truth(number: int) -> float:
    """Straight from the ECB's table."""
    (currency, year), table = subject(number), ecb_history.bundled_history()
    rates = (table["BRL"] / (1 if currency == "EUR" else table[currency])).dropna()
    return (rates.loc[str(year)].iloc[-1] / rates.loc[str(year - 1)].iloc[-1] - 1) * 100


class Model:
    """Notes when each call came, by the number in its question."""

    def __init__(self, seed: int) -> None:
        self.calls: dict[tuple[int, str], list[float]] = defaultdict(list)
        self._random = random.Random(seed)

    def __call__(self, call):
        number = int(re.search(r"Pedido (\d+)", call.user)[1])
        self.calls[number, call.role].append(time.time())
        time.sleep(1)
        if self._random.random() < FAILING:
            return error("openai", 503, "overloaded_error")
        currency, year = subject(number)
        period = {"start": f"{year}-01-01", "end": f"{year}-12-31"}
        step = STEP | {"args": STEP["args"] | {"asset": f"{currency}/BRL", "period": period}}
        draft = "{{s1.change}}"
        return {"planner": PLAN | {"steps": [step]}, "writer": draft}.get(call.role, APPROVAL)


class Supervised:
    """A process that is started again whenever it has ended, as a container would be."""

    def __init__(self, launch) -> None:
        self._launch, self._lock = launch, threading.Lock()
        self.process, self.is_down = launch(), False

    def keep_up(self) -> None:
        with self._lock:
            if not self.is_down and self.process.poll() is not None:
                self.process = self._launch()

    def kill(self) -> None:
        with self._lock:
            self.is_down = True
            self.process.kill()
            self.process.wait()

    def start(self) -> None:
        self.is_down = False


class EmbeddedTemporal:
    """Only the product starts it again."""

    def __init__(self, home: Path) -> None:
        self._record = home / "temporal" / "server.json"

    @property
    def address(self) -> str:
        return f"127.0.0.1:{json.loads(self._record.read_text())['ports']['port']}"

    def kill(self) -> None:
        with suppress(FileNotFoundError, ProcessLookupError):
            os.killpg(json.loads(self._record.read_text())["pid"], signal.SIGKILL)

    def start(self) -> None:
        pass


def cluster(stack: ExitStack, home: Path, **settings: str) -> tuple[dict, str, list[str]]:
    """Its parts by name, its database, and the addresses of the API."""
    ports = free_ports("api 1", "api 2")
    postgres = stack.enter_context(Postgres())
    env = environment(home, DATABASE_URL=postgres.new_database(), **settings)

    def launcher(name: str):
        if name in ports:
            return lambda: Server(env, "--no-worker", port=ports[name]).process
        return lambda: Command(env, "worker").process

    parts = {name: Supervised(launcher(name)) for name in (*ports, "worker 1", "worker 2")}
    stop = threading.Event()

    def supervise() -> None:
        while not stop.wait(0.2):
            for part in parts.values():
                part.keep_up()

    threading.Thread(target=supervise, daemon=True).start()
    for part in parts.values():
        stack.callback(part.kill)
    stack.callback(stop.set)
    urls = [f"http://127.0.0.1:{port}" for port in ports.values()]
    others = {"postgres": postgres, "temporal": EmbeddedTemporal(home)}
    return parts | others, env["DATABASE_URL"], urls


def insist(urls: list[str], method: str, path: str, **options) -> dict:
    """As a client should: try either API until one replies."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            reply = HTTP.request(method, random.choice(urls) + path, **options)
            if reply.is_success:
                return reply.json()
            assert reply.status_code in (429, 503), reply.text
        time.sleep(0.5)
    raise TimeoutError(f"{method} {path} is stuck")


HTTP = httpx2.Client(timeout=30, trust_env=False, limits=httpx2.Limits(max_connections=None))


def question(number: int) -> str:
    currency, year = subject(number)
    return f"Quanto {currency}/BRL variou em {year}? Pedido {number}"


def analyse(urls: list[str], number: int) -> dict:
    """The analysis once it has ended, or as it stands when patience does."""
    time.sleep((number - SCHEDULED) * ARRIVAL_SECONDS)
    body, key = {"question": question(number)}, {"Idempotency-Key": str(number)}
    accepted = insist(urls, "POST", ANALYSES, json=body, headers=key)
    with suppress(TimeoutError):
        return insist(urls, "GET", f"{ANALYSES}/{accepted['id']}?wait=true")
    return insist(urls, "GET", f"{ANALYSES}/{accepted['id']}")


def schedule(urls: list[str], number: int) -> str:
    """It fires once, in one of the coming minutes."""
    at = datetime.now(UTC) + timedelta(minutes=1 + number % MINUTES, seconds=15)
    body = {"name": f"Aviso {number}", "question": question(number), "channels": ["mesa"]}
    timing = {"cron": f"{at.minute} {at.hour} {at.day} {at.month} *", "timezone": "UTC"}
    return insist(urls, "POST", SCHEDULES, json=body | timing)["id"]


def notified(urls: list[str], schedule_id: str) -> dict:
    """Its analysis, once the delivery of its notice is on record."""
    for _ in range(PATIENCE):
        run = insist(urls, "GET", f"{SCHEDULES}/{schedule_id}")["last_run"]
        if run and run["deliveries"]:
            return insist(urls, "GET", f"{ANALYSES}/{run['analysis_id']}")
        time.sleep(1)
    raise TimeoutError(f"Schedule {schedule_id} is stuck")


def wreak(parts: dict, seed: int, done: threading.Event, notices: list) -> Counter:
    chance, kills, victims = random.Random(seed), Counter(), []
    while True:
        # A notice's arrival brings the next kill forward, to while it awaits its reply.
        known, due = len(notices), time.monotonic() + chance.uniform(*KILL_SECONDS)
        while not (in_a_notice := len(notices) > known) and time.monotonic() < due:
            if done.wait(0.05):
                return kills
        # Each part in turn, in a random order.
        victims = victims or chance.sample([name for name in parts if name != "api 2"], 5)
        parts[name := victims.pop()].kill()
        time.sleep(chance.uniform(*DOWN_SECONDS))
        parts[name].start()
        kills.update([name, *[f"{name}, in a notice"] * in_a_notice])


async def repeated_calls(address: str, analyses: list[dict], model: Model) -> int:
    """Calls that came after the history had recorded that role's last activity as finished."""
    client, repeated = await Client.connect(address, data_converter=pydantic_data_converter), 0
    for number, analysis in enumerate(analyses):
        events = (await client.get_workflow_handle(analysis["id"]).fetch_history()).events
        if analysis["status"] not in ENDINGS:
            show_history(analysis["id"], events)
        finished = defaultdict(list)
        for event in events:
            if scheduled := event.activity_task_completed_event_attributes.scheduled_event_id:
                name = events[scheduled - 1].activity_task_scheduled_event_attributes.activity_type
                finished[ROLES.get(name.name)].append(event.event_time.ToMicroseconds() / 1e6)
        # Every draft here is approved, so a role that finished once has nothing left to do.
        for role in ROLES.values():
            first = min(finished[role], default=float("inf"))
            repeated += sum(moment > first for moment in model.calls[number, role])
    return repeated


def show_history(id: str, events) -> None:
    print(f"{id} is stuck:")
    for event in events:
        print(f"  {event.event_time.ToDatetime():%X} {EventType.Name(event.event_type)}")


def is_right(number: int, analysis: dict) -> bool:
    changes = [f["value"] for f in analysis["answer"]["facts"] if f["id"].endswith(".change")]
    return bool(changes) and all(abs(value - truth(number)) < 1e-6 for value in changes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed, done = parser.parse_args().seed, threading.Event()
    with scratch_home() as home, StandIn() as vendor, Webhook() as webhook, ExitStack() as stack:
        model, notices, webhook.seconds = Model(seed), webhook.received["mesa"], 1
        vendor.script(planner=[model], writer=[model], verifier=[model])
        settings = vendor.environment("openai") | {
            "NOTIFY_CHANNELS": f"mesa={webhook.channel('mesa')}"
        }
        parts, database, urls = cluster(stack, home, **settings)
        for url in urls:
            insist([url], "GET", "/health")
        schedules = [schedule(urls, number) for number in range(SCHEDULED)]
        with ThreadPoolExecutor(RUNS) as pool:
            kills = pool.submit(wreak, parts, seed, done, notices)
            try:
                posted = list(pool.map(partial(analyse, urls), range(SCHEDULED, RUNS)))
                analyses = [*(notified(urls, id) for id in schedules), *posted]
            finally:
                done.set()
        insist(urls, "GET", "/health")
        repeated = asyncio.run(repeated_calls(parts["temporal"].address, analyses, model))
        store = Store(open_database(Settings(advisor_home=home, database_url=database)))
        stored = len(store.newest(2 * RUNS))
        counted = sum(tallies.read(store.engine)["runs"].values())
    told = len({re.search(r"Aviso \d+", notice["message"])[0] for notice in notices})
    endings = Counter(analysis["status"] for analysis in analyses)
    complete = [(n, a) for n, a in enumerate(analyses) if a["status"] == "complete"]
    right = sum(is_right(*pair) for pair in complete)
    fell_back = sum("builtin" in str(a["answer"]["limitations"]) for _, a in complete)
    print(f"kills: {dict(sorted(kills.result().items()))}")
    print(f"endings: {dict(endings)}; right: {right}, of which by the fallback: {fell_back}")
    for reason, count in Counter(a["reason"] for a in analyses if a["reason"]).items():
        print(f"  {count} × {reason}")
    seconds = sorted(analysis["seconds"] for _, analysis in complete)
    print(f"seconds to complete: median {median(seconds):.0f}, longest {seconds[-1]:.0f}")
    print(f"schedules that notified: {told}; notices sent again: {len(notices) - told}")
    print(f"stored: {stored}; endings counted: {counted:.0f}")
    print(
        f"model calls: {sum(map(len, model.calls.values()))}; repeated after finishing: {repeated}"
    )
    is_sound = right == len(complete) >= 0.99 * RUNS and endings.keys() <= {"complete", "partial"}
    is_whole = stored == counted == RUNS and told == SCHEDULED
    raise SystemExit(0 if is_sound and is_whole and not repeated else 1)


if __name__ == "__main__":
    main()

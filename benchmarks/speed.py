"""The ratios of `make bench`, each side by side in one run. Name parts to run only those."""

import asyncio
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

import httpx2
import psutil
import sqlalchemy as sa

from advisor.local_programs.shared_server import free_ports
from advisor.settings import Settings
from advisor.store.database import open_database
from advisor.store.schema import analyses
from advisor.wiring import open_services
from benchmarks.baselines import bare_temporal, langgraph
from benchmarks.rig import CALL_SECONDS, QUESTION, model_server, scratch_home
from cli.temporal_client import temporal_client
from cli.temporal_server import TUNING, temporal_binary
from tests.support.serving import ANALYSES, PROGRAM, ROOT, Server, environment

AS_OF = date(2025, 3, 14)
QUOTE = "Qual a cotação do dólar hoje?"
# The costliest that were found: to read, to compute, to store and to send.
HEAVIEST = (
    "1 2 3 4 5,5 " * 166,
    "Tabela dia a dia do dólar, euro, libra, iene, franco suíço e yuan de 2008 a 2024",
    "Backtest do cruzamento de médias de 2 e 3, 3 e 4, 4 e 5 do dólar, euro e libra de 2008 a 2024",
    "Ranking das moedas emergentes em 2015, 2016, 2017, 2018, 2019, 2020, 2021, 2022 e 2023",
)
BURST = 100
# Plan, tool, write, verify and store.
ACTIVITIES = 5

Work = Callable[[], Awaitable[object]]


def report(work: str, ours: float, theirs: float, unit: str, target: str) -> None:
    print(
        f"{work:44} {ours:8.3f} / {theirs:8.3f} {unit:6} = {ours / theirs:5.2f}  ({target})",
        flush=True,
    )


async def medians(rounds: int, *works: Work, warm_up: bool = True, rest: float = 0) -> list[float]:
    """Seconds of each, in turns. `rest` lets Temporal finish what the last turn left behind."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds + warm_up):
        for work, taken in zip(works, times, strict=True):
            await asyncio.sleep(rest)
            began = time.perf_counter()
            await work()
            taken.append(time.perf_counter() - began)
    return [median(taken[warm_up:]) for taken in times]


@dataclass
class Client:
    http: httpx2.AsyncClient

    async def analyse(self, question: str) -> dict:
        body = {"question": question, "as_of": str(AS_OF)}
        analysis = (await self.http.post(f"{ANALYSES}?wait=true", json=body)).json()
        # A run that was lost or late would not be complete.
        assert analysis.get("status") == "complete", analysis
        return analysis


@asynccontextmanager
async def client_of(server: Server) -> AsyncIterator[Client]:
    limits = httpx2.Limits(max_connections=None)
    async with httpx2.AsyncClient(
        base_url=server.url, timeout=300, limits=limits, trust_env=False
    ) as http:
        yield Client(http)


def settings_of(server: Server) -> Settings:
    return Settings(**{name.lower(): value for name, value in server.env.items()})


async def latency() -> None:
    with model_server() as (server, _):
        settings = settings_of(server)
        async with (
            client_of(server) as client,
            temporal_client(settings) as (temporal, _),
            bare_temporal(temporal) as chain,
            langgraph(open_services(settings), Path("checkpoints.db")) as graph,
        ):
            ours, theirs = await medians(
                7,
                partial(client.analyse, QUESTION),
                lambda: graph(settings.request(QUESTION, AS_OF)),
            )
            report(
                "Election analysis / its three model calls",
                ours,
                3 * CALL_SECONDS,
                "s",
                "at most 1.08",
            )
            report("Election analysis / LangGraph", ours, theirs, "s", "at most 1.03")
            ours, theirs = await medians(41, partial(client.analyse, QUOTE), partial(chain, 1))
            report("Simple quote / a one-activity workflow", ours, theirs, "s", "at most 2")


async def burst() -> None:
    def at_once(work: Work) -> Work:
        return lambda: asyncio.gather(*(work() for _ in range(BURST)))

    with model_server() as (server, _):
        async with (
            client_of(server) as client,
            temporal_client(settings_of(server)) as (temporal, _),
            bare_temporal(temporal) as chain,
        ):
            works = [partial(client.analyse, QUESTION), partial(chain, ACTIVITIES)]
            await asyncio.gather(*(work() for work in works))
            ours, empty = await medians(3, *map(at_once, works), warm_up=False, rest=3)
    report("100 at once / empty activities", BURST / ours, BURST / empty, "runs/s", "at least 0.6")


async def neighbours() -> None:
    """With no model, since it is the product's own work that is heavy."""
    with scratch_home() as home, Server(environment(home)) as server:
        async with client_of(server) as client:

            async def keep_asking(question: str, times: list[float]) -> None:
                body = {"question": question, "as_of": str(AS_OF)}
                while True:
                    began = time.perf_counter()
                    (await client.http.post(f"{ANALYSES}?wait=true", json=body)).raise_for_status()
                    times.append(time.perf_counter() - began)

            quote, health = partial(client.analyse, QUOTE), partial(client.http.get, "/health")
            [alone] = await medians(41, quote)
            taken: list[list[float]] = [[] for _ in HEAVIEST]
            asking = [
                asyncio.create_task(keep_asking(*each))
                for each in zip(HEAVIEST, taken, strict=True)
            ]
            await asyncio.sleep(5)
            [beside], slowest = await medians(101, quote, rest=0.1), 0.0
            for _ in range(100):
                slowest = max(slowest, *await medians(1, health, warm_up=False, rest=0.05))
            assert all(taken) and not any(task.done() for task in asking)
            for task in asking:
                task.cancel()
    report("Simple quote beside four heavy ones / alone", beside, alone, "s", "at most 4")
    print(f"  The slowest /health took {slowest:.2f} s. The heavy ones took", end=" ")
    print(", ".join(f"{median(times):.1f} s" for times in taken))


async def install() -> None:
    """Each in a fresh clone, with nothing cached but the Temporal program."""

    async def demo(*options: str) -> None:
        with scratch_home() as home:
            subprocess.run(["git", "clone", "--quiet", ROOT, "clone"], check=True)
            env = environment(home, UV_NO_CACHE="1", PIP_NO_CACHE_DIR="1", PYTHONPATH="")
            command = ["make", "-C", "clone", "demo", *options]
            subprocess.run(command, env=env, capture_output=True, check=True)

    ours, theirs = await medians(1, demo, partial(demo, "INSTALLER=pip"), warm_up=False)
    report("A fresh make demo / the same with pip", ours, theirs, "s", "at most 0.4")


def fill(server: Server, id: str, count: int) -> None:
    """Copies of one stored analysis, a second apart."""
    with open_database(settings_of(server)).begin() as connection:
        row = connection.execute(sa.select(analyses)).mappings().one()
        for first in range(1, count, 1000):
            copies = [
                {**row, "id": f"{id}_{n}", "created_at": datetime.now(UTC) - timedelta(seconds=n)}
                for n in range(first, min(first + 1000, count))
            ]
            connection.execute(analyses.insert(), copies)


async def history() -> None:
    with (
        scratch_home() as home,
        Server(environment(home)) as small,
        Server(environment(home.with_name("large"))) as large,
    ):
        works: dict[str, list[Work]] = {"Reading": [], "Listing": [], "Listing from the middle": []}
        for server, count in ((large, 100_000), (small, 1000)):
            fill(server, id := server.start(QUOTE, wait=True)["id"], count)
            middle = f"{id}_{count // 2}"
            for found, path in zip(
                works.values(), [f"/{middle}", "", f"?cursor={middle}"], strict=True
            ):
                found.append(partial(asyncio.to_thread, _get, server, ANALYSES + path))
        for name, pair in works.items():
            ours, theirs = await medians(101, *pair)
            report(f"{name}, 100,000 / 1,000", ours * 1000, theirs * 1000, "ms", "at most 2")


def _get(server: Server, path: str) -> None:
    server.http.get(path).raise_for_status()


async def memory() -> None:
    with model_server() as (server, _):
        async with client_of(server) as client:

            async def megabytes_after(count: int) -> float:
                async def several() -> None:
                    for _ in range(count // 50):
                        await client.analyse(QUESTION)

                await asyncio.gather(*(several() for _ in range(50)))
                return psutil.Process(server.process.pid).memory_info().rss / 1e6

            early, late = await megabytes_after(200), await megabytes_after(1800)
    report("Memory after 2,000 / after 200", late, early, "MB", "at most 1.15, and 600 MB")


async def cold() -> None:
    with scratch_home() as home:

        async def ask() -> None:
            command = [*PROGRAM, "ask", QUESTION, "--offline"]
            subprocess.run(command, env=environment(home), capture_output=True, check=True)

        async def floor() -> None:
            subprocess.run(
                [sys.executable, "-c", "import pandas, temporalio.client, temporalio.worker"],
                check=True,
            )
            options = [f"--{name}={port}" for name, port in free_ports("port", "ui-port").items()]
            command = [
                temporal_binary(),
                "server",
                "start-dev",
                "--db-filename=floor.db",
                *TUNING,
                *options,
            ]
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as server:
                assert any(b"Metrics:" in line for line in server.stdout)
                server.kill()

        ours, theirs = await medians(7, ask, floor)
    report("Cold ask / imports and starting Temporal", ours, theirs, "s", "at most 1.4")


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (latency, burst, neighbours, history, memory, cold, install)
    }
    for name in sys.argv[1:] or parts:
        asyncio.run(parts[name]())

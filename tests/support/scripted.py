"""Roles and tools that follow a script, for running the real workflow on a real server."""

import asyncio
import sys
import threading
from collections import defaultdict
from contextlib import asynccontextmanager
from datetime import date
from types import SimpleNamespace

from activities.analysis import AnalysisActivities
from advisor.domain.analysis import Usage
from advisor.domain.fact import Fact
from advisor.domain.plan import Findings, Plan, Step, StepResult
from advisor.domain.run import Reply
from advisor.domain.statement import Statement
from advisor.domain.verdict import Marks
from advisor.settings import DIMENSIONS, Settings
from advisor.side_processes import SideProcesses
from advisor.store.database import open_database
from advisor.store.payloads import Payloads
from advisor.store.records import Store
from worker import build_worker
from workflows import client as workflows
from workflows.analysis import AnalysisWorkflow

# Only a broken test waits this long.
PATIENCE = 120
MODEL = "openai:scripted"
RATES = {"USD": 5.785, "EUR": 6.3039, "GBP": 7.5101}
DRAFT = "{{s1.quote}} Foi um dia calmo."


def step(id, currency="USD", after=()):
    return Step(
        id=id,
        action="DATA_FETCH",
        description="Cotação",
        dependencies=list(after),
        tool="quote",
        args={"asset": f"{currency}/BRL"},
    )


def plan(*steps):
    writer = Step(id=99, action="SYNTHESIZE", description="Redação")
    return Plan(task_understanding="Cotações", complexity="low", steps=[*steps, writer])


def marks(mark, issues=(), **others):
    return Marks(dimensions=dict.fromkeys(DIMENSIONS, mark) | others, issues=list(issues))


def request(**changes):
    """A request whose limits no test meets unless it lowers them."""
    asked = Settings().request("Qual foi a cotação?", date(2024, 11, 5))
    models = dict.fromkeys(asked.settings.models, MODEL)
    changes = {"timeout": 600, "model_timeout": 600, "models": models, **changes}
    return asked.with_settings(**changes)


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not (await met if asyncio.iscoroutine(met := condition()) else met):
            await asyncio.sleep(0.02)


class Script:
    """Each role gives its replies in turn and repeats the last. An exception is raised.

    `failures` maps a step id to the exceptions of its first attempts. A role or step id in `hold`
    waits until `release`.
    """

    def __init__(self, plans=None, drafts=(DRAFT,), verdicts=None, failures=None, hold=()):
        self._replies = {
            "plan": plans or [plan(step(1))],
            "write": drafts,
            "verify": verdicts or [marks(1)],
        }
        self._failures = {id: list(errors) for id, errors in (failures or {}).items()}
        self._held = {name: threading.Event() for name in hold}
        self.briefs = defaultdict(list)
        self.steps = []
        self.interrupted = []

    def release(self):
        for gate in self._held.values():
            gate.set()

    async def plan(self, brief):
        return await self._reply("plan", brief)

    async def write(self, brief):
        return await self._reply("write", brief)

    async def verify(self, brief, answer):
        return await self._reply("verify", brief)

    async def _reply(self, role, brief):
        replies = self._replies[role]
        reply = replies[min(len(self.briefs[role]), len(replies) - 1)]
        self.briefs[role].append(brief)
        if role in self._held:
            try:
                await until(self._held[role].is_set)
            except asyncio.CancelledError:
                self.interrupted.append(role)
                raise
        if isinstance(reply, Exception):
            raise reply
        return Reply(value=reply, usage=Usage(model_calls=1, input_tokens=90, output_tokens=10))

    def run_tool(self, call):
        id, asset = call.step.id, call.step.args["asset"]
        self.steps.append(id)
        if id in self._held:
            self._held[id].wait(PATIENCE)
        if self._failures.get(id):
            raise self._failures[id].pop(0)
        fact = Fact(
            id=f"s{id}.quote",
            label=f"Cotação {asset}",
            value=RATES[asset[:3]],
            unit="BRL",
            decimals=4,
            asset=asset,
            source="ecb",
            method="roteiro",
        )
        reference = "{{" + fact.id + "}}"
        findings = Findings(
            reading=f"cotação de {asset}",
            summary=reference,
            facts=[fact],
            statements=[Statement(id=fact.id, text=f"{asset} valia {reference}.")],
        )
        return StepResult(step_id=id, status="success", result=findings)

    def activities(self, store):
        executor = SimpleNamespace(run=self.run_tool, store=store)
        return AnalysisActivities(lambda _: self, store, executor, SideProcesses(executor))

    @asynccontextmanager
    async def worker(self, client, task_queue, store):
        async with build_worker(client, task_queue, self.activities(store)):
            try:
                yield
            finally:
                self.release()


async def progress(handle):
    return await handle.query(AnalysisWorkflow.progress, 0)


async def steps_ended(handle):
    return [result.step_id for result in (await progress(handle)).analysis.executions]


async def ended(handle):
    await asyncio.wait_for(handle.result(), PATIENCE)


async def run_past_deadline(client, task_queue, store):
    """A run whose deadline falls after step 1 has ended and while step 2 hangs."""
    # A busy machine may not get that far in time; then it gets more.
    for timeout in (1, 4, 16, 64):
        script = Script([plan(step(1), step(2, "EUR"))], hold=[2])
        async with script.worker(client, f"{task_queue}-{timeout}", store):
            handle = await workflows.start(
                client, request(timeout=timeout), f"{task_queue}-{timeout}"
            )
            await ended(handle)
        if store.analysis(handle.id).executions:
            break
    return handle


async def _work_until_killed(address, task_queue):
    store = Store(open_database(Settings()))
    client = await workflows.connect(address, Payloads(lambda: store.engine))
    script = Script([plan(step(1), step(2, "EUR", after=[1]))], hold=[2])
    async with script.worker(client, task_queue, store):
        await until(lambda: 2 in script.steps)
        print("in step 2", flush=True)
        await asyncio.sleep(PATIENCE)


if __name__ == "__main__":
    asyncio.run(_work_until_killed(*sys.argv[1:]))

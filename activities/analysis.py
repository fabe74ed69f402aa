import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from temporalio import activity

from activities.heartbeats import in_thread, when_due, with_heartbeats
from advisor.answers.closing import deliver
from advisor.domain.plan import Plan, StepResult
from advisor.domain.program import Program
from advisor.domain.run import (
    Brief,
    Closing,
    CodeAttempt,
    Outcome,
    Reply,
    Request,
    Review,
    StepCall,
)
from advisor.domain.thread import Context
from advisor.executor import Executor
from advisor.roles import planning, review
from advisor.roles.interface import Roles
from advisor.store.records import Store
from advisor.understanding.conversation import context_if_due, with_query

TOOL_THREADS = 32


class AnalysisActivities:
    def __init__(self, roles: Callable[[str], Roles], store: Store, executor: Executor) -> None:
        self._roles, self._store, self._executor = roles, store, executor
        # The default pool has six threads on two cores: slow tools would queue behind each other
        # there, and hold up the storing of an answer whose deadline has passed.
        self._tool_threads = ThreadPoolExecutor(TOOL_THREADS, thread_name_prefix="tool")

    @activity.defn
    async def take_turn(self, request: Request) -> Context:
        return await when_due(partial(context_if_due, request, self._store))

    @activity.defn
    async def plan(self, brief: Brief) -> Reply[Plan]:
        async with with_heartbeats():
            brief.request = await asyncio.to_thread(
                with_query, brief.request, self._store, brief.user_feedback
            )
            return await planning.make_plan(self._roles(brief.model), brief)

    @activity.defn
    async def run_step(self, call: StepCall) -> StepResult:
        if not call.request.query:
            # Release 0.1.0 planned this run, and its question may name a source.
            call.request = await asyncio.to_thread(with_query, call.request, self._store)
        return await in_thread(self._tool_threads, self._executor.run, call)

    @activity.defn
    async def describe_data(self, call: StepCall) -> str:
        return await in_thread(self._tool_threads, self._executor.describe_data, call)

    @activity.defn
    async def write_code(self, brief: Brief) -> Reply[Program]:
        async with with_heartbeats():
            return await self._roles(brief.model).code(brief)

    @activity.defn
    async def run_code(self, call: StepCall) -> CodeAttempt:
        abandoned = threading.Event()
        try:
            return await in_thread(self._tool_threads, self._executor.try_code, call, abandoned)
        finally:
            abandoned.set()

    @activity.defn
    async def write(self, brief: Brief) -> Reply[str]:
        async with with_heartbeats():
            return await self._roles(brief.model).write(brief)

    @activity.defn
    async def verify(self, brief: Brief) -> Reply[Review]:
        async with with_heartbeats():
            return await review.review_draft(self._roles(brief.model), brief)

    @activity.defn
    async def finish(self, closing: Closing) -> Outcome:
        return await in_thread(None, deliver, closing, self._store)

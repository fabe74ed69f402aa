import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from temporalio import activity

from activities.heartbeats import in_thread, with_heartbeats
from activities.waking import due_or_retry, wake_next
from advisor.answers import long_tables
from advisor.answers.closing import deliver
from advisor.domain.plan import Plan, StepResult
from advisor.domain.program import Program
from advisor.domain.run import (
    LONG_MESSAGE,
    Brief,
    Closing,
    CodeAttempt,
    Outcome,
    Reading,
    Reply,
    Request,
    Review,
    StepCall,
)
from advisor.domain.thread import Context
from advisor.executor import Executor
from advisor.roles import planning, review
from advisor.roles.interface import Roles
from advisor.side_processes import SideProcesses
from advisor.store.records import Store
from advisor.tools import TOOLS
from advisor.understanding.conversation import context_if_due, with_query

T = TypeVar("T")

TOOL_THREADS = 32


class AnalysisActivities:
    def __init__(
        self, roles: Callable[[str], Roles], store: Store, executor: Executor, aside: SideProcesses
    ) -> None:
        self._roles, self._store, self._executor, self._aside = roles, store, executor, aside
        # The default pool has six threads on two cores: slow tools would queue behind each other
        # there, and hold up the storing of an answer whose deadline has passed.
        self._tool_threads = ThreadPoolExecutor(TOOL_THREADS, thread_name_prefix="tool")

    @activity.defn
    async def look_at_turn(self, request: Request) -> Context | None:
        """None while an earlier turn is open."""
        return await self._compute(len(request.question) > LONG_MESSAGE, _context, request)

    @activity.defn
    async def take_turn(self, request: Request) -> Context:
        """For runs begun under release 0.1.0."""
        return due_or_retry(await self.look_at_turn(request))

    @activity.defn
    async def read_question(self, brief: Brief) -> Reading:
        """Its query, and its plan if that needs no model."""
        brief.request = await self._with_query(brief)
        return Reading(query=brief.query, plan=await planning.make_simple_plan(brief))

    @activity.defn
    async def plan(self, brief: Brief) -> Reply[Plan]:
        brief.request = await self._with_query(brief)
        async with with_heartbeats():
            return await planning.make_plan(self._roles(brief.model), brief)

    @activity.defn
    async def run_step(self, call: StepCall) -> StepResult:
        if not call.request.query:
            # Release 0.1.0 planned this run, and its question may name a source.
            call.request = await self._compute(False, _read, call.request, [])
        if (tool := TOOLS.get(call.step.tool or "")) and tool.is_heavy:
            return await self._compute(True, _run, call)
        return await in_thread(self._tool_threads, _run, self._executor, call)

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
        outcome = await self._compute(closing.analysis.is_large, _deliver, closing)
        if thread_id := closing.analysis.thread_id:
            await wake_next(activity.client(), self._store.threads, thread_id)
        return outcome

    async def _with_query(self, brief: Brief) -> Request:
        if brief.request.query and not brief.user_feedback:
            return brief.request
        return await self._compute(brief.is_long, _read, brief.request, brief.user_feedback)

    async def _compute(self, is_heavy: bool, work: Callable[..., T], *args: object) -> T:
        async with with_heartbeats():
            return await self._aside.run(work, *args, is_heavy=is_heavy)


def _context(executor: Executor, request: Request) -> Context | None:
    return context_if_due(request, executor.store)


def _read(executor: Executor, request: Request, comments: list[str]) -> Request:
    return with_query(request, executor.store, comments)


def _run(executor: Executor, call: StepCall) -> StepResult:
    return long_tables.shelve(executor.run(call), executor.store)


def _deliver(executor: Executor, closing: Closing) -> Outcome:
    return deliver(closing, executor.store)

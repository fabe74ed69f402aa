import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from temporalio import activity

from activities.attendance import attended, in_thread, when_due
from activities.names import (
    DESCRIBE_DATA,
    FINISH,
    ROLE_ACTIVITIES,
    RUN_CODE,
    RUN_STEP,
    TAKE_TURN,
)
from advisor.agent import delivery, planning, review
from advisor.agent.conversation import context_if_due, with_query
from advisor.agent.roles import Roles
from advisor.models.plan import Plan, StepResult
from advisor.models.program import Program
from advisor.models.run import (
    Brief,
    Closing,
    CodeAttempt,
    Outcome,
    Reply,
    Request,
    Review,
    StepCall,
)
from advisor.models.thread import Context
from advisor.tools import registry
from advisor.tools.toolbox import Toolbox

TOOL_THREADS = 32


class AnalysisActivities:
    def __init__(
        self,
        roles: Callable[[str], Roles],
        toolbox: Toolbox,
        run_tool: Callable[[StepCall, Toolbox], StepResult] = registry.run_tool,
    ) -> None:
        self._roles = roles
        self._run_tool = run_tool
        self._toolbox = toolbox
        # The default pool has six threads on two cores: slow tools would queue behind each other
        # there, and hold up the storing of an answer whose deadline has passed.
        self._tool_threads = ThreadPoolExecutor(TOOL_THREADS, thread_name_prefix="tool")

    def all(self) -> list[Callable[..., Any]]:
        return [
            self.take_turn,
            self.plan,
            self.run_step,
            self.describe_data,
            self.write_code,
            self.run_code,
            self.write,
            self.verify,
            self.finish,
        ]

    @activity.defn(name=TAKE_TURN)
    async def take_turn(self, request: Request) -> Context:
        return await when_due(partial(context_if_due, request, self._toolbox.store))

    @activity.defn(name=ROLE_ACTIVITIES["planner"])
    async def plan(self, brief: Brief) -> Reply[Plan]:
        async with attended():
            brief.request = await asyncio.to_thread(
                with_query, brief.request, self._toolbox.store, brief.user_feedback
            )
            return await planning.make_plan(self._roles(brief.model), brief)

    @activity.defn(name=RUN_STEP)
    async def run_step(self, call: StepCall) -> StepResult:
        if not call.request.query:
            # Release 0.1.0 planned this run, and its question may name a source.
            call.request = await asyncio.to_thread(with_query, call.request, self._toolbox.store)
        return await in_thread(self._tool_threads, self._run_tool, call, self._toolbox)

    @activity.defn(name=DESCRIBE_DATA)
    async def describe_data(self, call: StepCall) -> str:
        return await in_thread(self._tool_threads, registry.describe_data, call, self._toolbox)

    @activity.defn(name=ROLE_ACTIVITIES["coder"])
    async def write_code(self, brief: Brief) -> Reply[Program]:
        async with attended():
            return await self._roles(brief.model).code(brief)

    @activity.defn(name=RUN_CODE)
    async def run_code(self, call: StepCall) -> CodeAttempt:
        abandoned = threading.Event()
        try:
            return await in_thread(
                self._tool_threads, registry.try_code, call, self._toolbox, abandoned
            )
        finally:
            abandoned.set()

    @activity.defn(name=ROLE_ACTIVITIES["writer"])
    async def write(self, brief: Brief) -> Reply[str]:
        async with attended():
            return await self._roles(brief.model).write(brief)

    @activity.defn(name=ROLE_ACTIVITIES["verifier"])
    async def verify(self, brief: Brief) -> Reply[Review]:
        async with attended():
            return await review.review_draft(self._roles(brief.model), brief)

    @activity.defn(name=FINISH)
    async def finish(self, closing: Closing) -> Outcome:
        return await in_thread(None, delivery.deliver, closing, self._toolbox.store)

"""What the product is measured against: bare Temporal, and the same roles in LangGraph."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path
from typing import TypedDict

from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import StateGraph
from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from advisor.answers.closing import deliver
from advisor.domain.run import Brief, Closing, Request, StepCall
from advisor.llm.connect import open_model
from advisor.roles.model import ModelRoles
from advisor.roles.planning import make_plan
from advisor.roles.review import review_draft
from advisor.wiring import Services

QUEUE = "baseline"


class State(TypedDict):
    brief: dict


@activity.defn
async def empty() -> None:
    pass


@workflow.defn
class Chain:
    @workflow.run
    async def run(self, length: int) -> None:
        for _ in range(length):
            await workflow.execute_activity(empty, start_to_close_timeout=timedelta(minutes=1))


@asynccontextmanager
async def bare_temporal(client: Client) -> AsyncIterator[Callable[[int], Awaitable[None]]]:
    """Runs so many empty activities, one after another, as fast as the SDK can."""

    async def run(length: int) -> None:
        id = f"baseline-{uuid.uuid4()}"
        await client.execute_workflow(
            Chain.run, length, id=id, task_queue=QUEUE, request_eager_start=True
        )

    async with Worker(
        client,
        task_queue=QUEUE,
        workflows=[Chain],
        activities=[empty],
        workflow_runner=UnsandboxedWorkflowRunner(),
        max_concurrent_activities=500,
    ):
        yield run


@asynccontextmanager
async def langgraph(
    services: Services, file: Path
) -> AsyncIterator[Callable[[Request], Awaitable[None]]]:
    """The product's own roles, tools, gates and store, with a checkpoint after each node."""
    roles = ModelRoles(open_model(services.settings.default_model, services.settings), False)

    def node(step: Callable[[Brief], Awaitable[None]]):
        async def run(state: State) -> State:
            brief = Brief.model_validate(state["brief"])
            await step(brief)
            return {"brief": brief.model_dump(mode="json")}

        return step.__name__, run

    async def plan(brief: Brief) -> None:
        brief.plan = (await make_plan(roles, brief)).value

    async def execute(brief: Brief) -> None:
        calls = [StepCall(request=brief.request, step=s, inputs=[]) for s in brief.plan.tool_steps]
        brief.results = await asyncio.gather(
            *(asyncio.to_thread(services.executor.run, c) for c in calls)
        )

    async def write(brief: Brief) -> None:
        brief.draft = (await roles.write(brief)).value

    async def verify_and_store(brief: Brief) -> None:
        analysis = brief.request.queued()
        analysis.executions = brief.results
        analysis.verifications = [(await review_draft(roles, brief)).value.verification]
        closing = Closing(
            ending="approved", analysis=analysis, brief=brief, limitations=[], events=[]
        )
        assert analysis.verifications[0].can_deliver
        await asyncio.to_thread(deliver, closing, services.store)

    graph = StateGraph(State).add_sequence([*map(node, (plan, execute, write, verify_and_store))])
    async with AsyncSqliteSaver.from_conn_string(str(file)) as checkpoints:
        compiled = graph.set_entry_point("plan").compile(checkpoints)

        async def run(request: Request) -> None:
            state = {"brief": Brief(request=request).model_dump(mode="json")}
            await compiled.ainvoke(
                state, {"configurable": {"thread_id": request.id}}, durability="sync"
            )

        yield run

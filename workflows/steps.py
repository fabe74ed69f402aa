import asyncio
from collections.abc import Awaitable, Callable

from temporalio import workflow
from temporalio.exceptions import ActivityError

from activities.names import RUN_STEP
from advisor.models.plan import Plan, Step, StepResult
from advisor.models.run import Request, StepCall
from workflows.failures import explain
from workflows.policies import TOOL


async def run_steps(
    request: Request,
    plan: Plan,
    kept: dict[int, StepResult],
    checkpoint: Callable[[], Awaitable[None]],
    report: Callable[[StepResult], None],
) -> None:
    """Run each tool step that has no kept result, as soon as its dependencies have ended."""
    done = dict(kept)

    async def run(step: Step) -> None:
        await workflow.wait_condition(lambda: all(needed in done for needed in step.dependencies))
        await checkpoint()
        done[step.id] = await _run_step(request, step, [done[n] for n in step.dependencies])
        report(done[step.id])

    # With return_exceptions, a cancellation waits for every step to stop.
    pending = [run(step) for step in plan.tool_steps if step.id not in kept]
    for error in await asyncio.gather(*pending, return_exceptions=True):
        if error:
            raise error


async def _run_step(request: Request, step: Step, inputs: list[StepResult]) -> StepResult:
    if failed := [str(result.step_id) for result in inputs if not result.result]:
        reason = f"A etapa {step.id} não rodou porque a etapa {', '.join(failed)} falhou."
        return StepResult(step_id=step.id, status="skipped", stderr=reason)
    facts = [fact for result in inputs if result.result for fact in result.result.facts]
    call = StepCall(request=request, step=step, inputs=facts)
    try:
        return await TOOL.execute(RUN_STEP, call, StepResult, f"Etapa {step.id}: {step.tool}")
    except ActivityError as error:
        reason = explain(error, unforeseen=f"A etapa {step.id} ({step.tool}) falhou: {{}}.")
        return StepResult(step_id=step.id, status="error", stderr=reason)

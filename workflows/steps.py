import asyncio
from collections.abc import Callable

from temporalio import workflow
from temporalio.exceptions import ActivityError

from activities.analysis import AnalysisActivities
from advisor.domain.plan import Plan, Step, StepResult
from advisor.domain.run import Brief, CodeTask, Request, StepCall
from workflows.failures import explain
from workflows.policies import TOOL, code_policy
from workflows.roles import Checkpoint, RoleCaller

CODE_ATTEMPTS = 3
NO_CODE_WRITER = "Um cálculo pedia código, e nenhum modelo pôde escrevê-lo."


async def run_steps(
    request: Request,
    plan: Plan,
    roles: RoleCaller,
    kept: dict[int, StepResult],
    checkpoint: Checkpoint,
    report: Callable[[StepResult], None],
) -> None:
    """Run each tool step that has no kept result, as soon as its dependencies have ended."""
    done = dict(kept)

    async def run(step: Step) -> None:
        await workflow.wait_condition(lambda: all(needed in done for needed in step.dependencies))
        await checkpoint()
        inputs = [done[n] for n in step.dependencies]
        done[step.id] = await _run_step(
            request, step, inputs, roles, checkpoint, plan.is_one_lookup
        )
        report(done[step.id])

    # With return_exceptions, a cancellation waits for every step to stop.
    pending = [run(step) for step in plan.tool_steps if step.id not in kept]
    for error in await asyncio.gather(*pending, return_exceptions=True):
        if error:
            raise error


async def _run_step(
    request: Request,
    step: Step,
    inputs: list[StepResult],
    roles: RoleCaller,
    checkpoint: Checkpoint,
    is_quick: bool,
) -> StepResult:
    if failed := [str(result.step_id) for result in inputs if not result.result]:
        reason = f"A etapa {step.id} não rodou porque a etapa {', '.join(failed)} falhou."
        return StepResult(step_id=step.id, status="skipped", stderr=reason)
    facts = [fact for result in inputs if result.result for fact in result.result.facts]
    call = StepCall(request=request, step=step, inputs=facts)
    try:
        if step.action == "CODE" and not request.rerun:
            return await _write_and_run(call, roles, checkpoint)
        execute = TOOL.execute_soon if is_quick and not roles.has_model("writer") else TOOL.execute
        return await execute(AnalysisActivities.run_step, call, f"Etapa {step.id}: {step.tool}")
    except ActivityError as error:
        reason = explain(error, unforeseen=f"A etapa {step.id} ({step.tool}) falhou: {{}}.")
        return StepResult(step_id=step.id, status="error", stderr=reason)


async def _write_and_run(call: StepCall, roles: RoleCaller, checkpoint: Checkpoint) -> StepResult:
    """A model writes the step's code, and gets each error back for repair."""
    step, title = call.step, f"Etapa {call.step.id}"
    task = CodeTask(
        step=step,
        shape=await TOOL.execute(AnalysisActivities.describe_data, call, f"{title}: dados"),
    )
    policy = code_policy(call.request.settings.code_timeout)
    result = StepResult(step_id=step.id, status="error", stderr=NO_CODE_WRITER)
    for _ in range(CODE_ATTEMPTS):
        brief = Brief(request=call.request, code_task=task)
        call.program = (
            await roles.call("coder", AnalysisActivities.write_code, brief)
            if roles.has_model("coder")
            else None
        )
        if not call.program:
            break
        await checkpoint()
        attempt = await policy.execute(AnalysisActivities.run_code, call, f"{title}: código")
        result, task.failed, task.error = attempt.result, call.program, attempt.error
        if not attempt.error:
            break
    return result

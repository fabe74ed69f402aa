"""Every tool that a plan can call, and how one is run."""

from threading import Event
from typing import Any

from advisor.errors import CodeFailedError, NoDataError
from advisor.models.plan import StepResult
from advisor.models.run import CodeAttempt, StepCall
from advisor.store.records import Store, artifact_id
from advisor.tools import (
    about,
    backtest,
    candles,
    code,
    compare,
    compare_amounts,
    convert,
    correlation,
    daily_moves,
    event_series,
    event_study,
    exchange_variation,
    glossary,
    indicator,
    level_crossing,
    news,
    news_on_moves,
    official_rate,
    period_stats,
    prices,
    quote,
    record_since,
    scenario,
    technical_summary,
    versus_past,
)
from advisor.tools.tape import NOT_KEPT
from advisor.tools.toolbox import Toolbox
from advisor.tools.workbench import Tool, Workbench

TOOLS: dict[str, Tool[Any]] = {
    module.TOOL.name: module.TOOL
    for module in (
        quote,
        prices,
        candles,
        official_rate,
        convert,
        exchange_variation,
        scenario,
        period_stats,
        compare,
        compare_amounts,
        versus_past,
        daily_moves,
        record_since,
        level_crossing,
        correlation,
        indicator,
        technical_summary,
        event_study,
        event_series,
        backtest,
        news,
        news_on_moves,
        glossary,
        about,
        code,
    )
}


def run_tool(call: StepCall, toolbox: Toolbox) -> StepResult:
    if rerun := call.request.rerun:
        original = toolbox.store.analysis(rerun.of)
        ran = {step.step_id: step for step in original.executions} if original else {}
        first = ran.get(call.step.id)
        if not (first and first.result and first.tape):
            raise NoDataError(first.stderr if first and first.stderr else NOT_KEPT)
        call = call.model_copy(update={"replayed": first.tape, "program": first.result.program})
    return _run(Workbench(call, toolbox), toolbox.store)


def describe_data(call: StepCall, toolbox: Toolbox) -> str:
    """The shape of what a CODE step's program will get."""
    arguments = code.CodeArguments.model_validate(call.step.args)
    return code.data_shape(arguments, Workbench(call, toolbox))


def try_code(call: StepCall, toolbox: Toolbox, cancelled: Event) -> CodeAttempt:
    bench = Workbench(call, toolbox, cancelled)
    try:
        return CodeAttempt(result=_run(bench, toolbox.store))
    except CodeFailedError as error:
        failed = StepResult(step_id=call.step.id, status="error", stderr=str(error))
        return CodeAttempt(result=failed, error=error.detail)


def _run(bench: Workbench, store: Store) -> StepResult:
    """Run a step, and store its charts and the data that it used."""
    step = bench.call.step
    tool = TOOLS[step.tool or ""]
    tool.run(tool.arguments.model_validate(step.args), bench)
    findings = bench.findings()
    charts = [chart.model_dump_json().encode() for chart in bench.charts]
    tape = bench.tape.content
    store.keep([*charts, tape, *bench.tape.series, *(prices.packed for prices in bench.used)])
    return StepResult(
        step_id=step.id,
        status="partial" if findings.gaps else "success",
        result=findings,
        stdout=bench.stdout,
        tape=artifact_id(tape),
        artifacts=[artifact_id(chart) for chart in charts],
    )

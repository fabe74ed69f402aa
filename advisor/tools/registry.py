"""Every tool that a plan can call, and how one is run."""

from typing import Any

from advisor.market.market import Market
from advisor.models.plan import StepResult
from advisor.models.run import StepCall
from advisor.store.records import Store, artifact_id
from advisor.tools import (
    backtest,
    candles,
    compare,
    convert,
    correlation,
    daily_moves,
    event_series,
    event_study,
    exchange_variation,
    indicator,
    level_crossing,
    official_rate,
    period_stats,
    prices,
    quote,
    record_since,
    scenario,
    technical_summary,
)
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
        daily_moves,
        record_since,
        level_crossing,
        correlation,
        indicator,
        technical_summary,
        event_study,
        event_series,
        backtest,
    )
}


def run_tool(call: StepCall, market: Market, store: Store) -> StepResult:
    """Run a step, and store its charts and the quotes that it used."""
    tool = TOOLS[call.step.tool or ""]
    bench = Workbench(call, market)
    findings = bench.findings(tool.run(tool.arguments.model_validate(call.step.args), bench))
    charts = [chart.model_dump_json().encode() for chart in bench.charts]
    store.keep([*charts, *(prices.packed for prices in bench.used)])
    return StepResult(
        step_id=call.step.id,
        status="partial" if findings.gaps else "success",
        result=findings,
        artifacts=[artifact_id(chart) for chart in charts],
    )

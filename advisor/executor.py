"""Runs a plan's steps, and stores their charts and the data that they used."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from math import isclose
from threading import Event

from advisor.answers.closing import NOT_REPRODUCED
from advisor.domain.plan import Findings, StepResult
from advisor.domain.run import CodeAttempt, StepCall
from advisor.errors import CodeFailedError, NoDataError
from advisor.market.market import Market
from advisor.news.newsroom import Newsroom
from advisor.sandbox.base import Sandbox
from advisor.store.database import OUTAGES
from advisor.store.records import Store, artifact_id
from advisor.toolkit.tape import NOT_KEPT, Tape
from advisor.toolkit.workbench import Workbench
from advisor.tools import TOOLS, code

logger = logging.getLogger(__name__)


@dataclass
class Executor:
    store: Store
    market: Market
    newsroom: Newsroom
    sandbox: Callable[[], Sandbox | None]

    def workbench(self, call: StepCall, cancelled: Event | None = None) -> Workbench:
        tape = Tape(self.store, self.market, self.newsroom, call.replayed)
        return Workbench(call, tape, self.sandbox, cancelled)

    def run(self, call: StepCall) -> StepResult:
        rerun = call.request.rerun
        return self._run_again(call, rerun.of) if rerun else self._run(self.workbench(call))

    def describe_data(self, call: StepCall) -> str:
        """The shape of what a CODE step's program will get."""
        arguments = code.CodeArguments.model_validate(call.step.args)
        return code.data_shape(arguments, self.workbench(call))

    def try_code(self, call: StepCall, cancelled: Event) -> CodeAttempt:
        try:
            return CodeAttempt(result=self._run(self.workbench(call, cancelled)))
        except CodeFailedError as error:
            failed = StepResult(step_id=call.step.id, status="error", stderr=str(error))
            return CodeAttempt(result=failed, error=error.detail)

    def _run_again(self, call: StepCall, analysis_id: str) -> StepResult:
        """On the stored data. If today's tool gives other figures, the stored ones stand."""
        original = self.store.analysis(analysis_id)
        ran = {step.step_id: step for step in original.executions} if original else {}
        first = ran.get(call.step.id)
        if not (first and first.result):
            raise NoDataError(first.stderr if first and first.stderr else NOT_KEPT)
        call = call.model_copy(update={"replayed": first.tape, "program": first.result.program})
        if first.tape:
            bench = self.workbench(call)
            try:
                again = self._run(bench)
            except OUTAGES:
                raise
            except Exception as error:
                # Today's tool may fail in any way on data that was kept for another method.
                logger.warning("A rerun of %s failed: %s", call.step.tool, type(error).__name__)
            else:
                if _reproduces(bench, first.result):
                    return again
        first.result.limitations.append(NOT_REPRODUCED)
        return first

    def _run(self, bench: Workbench) -> StepResult:
        step = bench.call.step
        tool = TOOLS[step.tool or ""]
        tool.run(tool.arguments.model_validate(step.args), bench)
        findings, tape = bench.findings(), bench.tape.content
        charts = [chart.model_dump_json().encode() for chart in bench.charts]
        self.store.keep([*charts, tape, *bench.tape.series, *(used.packed for used in bench.used)])
        return StepResult(
            step_id=step.id,
            status="partial" if findings.gaps else "success",
            result=findings,
            stdout=bench.stdout,
            tape=artifact_id(tape),
            artifacts=[artifact_id(chart) for chart in charts],
        )


def _reproduces(bench: Workbench, first: Findings) -> bool:
    now = bench.facts
    if bench.articles != first.articles or (bench.tape.fell_short and len(now) > len(first.facts)):
        return False
    return all(fact.id in now and isclose(now[fact.id].value, fact.value) for fact in first.facts)

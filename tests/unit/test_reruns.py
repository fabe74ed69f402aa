"""A stored analysis reruns to its own figures, whatever has become of its tools."""

from dataclasses import replace
from datetime import timedelta

import pytest

from advisor.domain.run import StepCall
from advisor.executor import NOT_REPRODUCED
from advisor.settings import Settings
from advisor.toolkit import workbench
from advisor.tools import TOOLS, quote
from advisor.wiring import open_services
from tests.support.answers import Asked


@pytest.fixture
def rerun(store):
    """Gives a stored step's findings, and then those of its rerun."""
    brief = Asked(store, "cotação do dólar").brief
    ended = {"status": "complete", "plan": brief.plan, "executions": brief.results}
    analysis = brief.request.queued().model_copy(update=ended)
    store.close(brief.request, analysis, [])
    request = brief.request.model_copy(update={"rerun": analysis.as_rerun()})
    executor = open_services(Settings(), store).executor
    executor.market = None
    call = StepCall(request=request, step=brief.plan.steps[0], inputs=[])
    return lambda: (brief.findings[0], executor.run(call).result)


def test_a_tool_that_now_looks_further_back_computes_the_same_again(rerun, monkeypatch):
    monkeypatch.setattr(quote, "PREVIOUS_REACH", timedelta(days=6))
    first, again = rerun()
    assert again == first


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: patch.setattr(workbench, "change", lambda old, new: (1 - old / new) * 100),
        lambda patch: patch.setattr("advisor.executor.TOOLS", {}),
    ],
    ids=["another method", "no such tool"],
)
def test_figures_that_cannot_be_computed_again_stand_and_say_so(rerun, monkeypatch, change):
    change(monkeypatch)
    first, again = rerun()
    assert again.facts == first.facts
    assert again.limitations == [*first.limitations, NOT_REPRODUCED]


def test_a_figure_that_needs_days_that_were_not_kept_is_not_made_up(rerun, monkeypatch):
    def with_a_count(arguments, bench):
        quote.quote(arguments, bench)
        [year] = bench.load([arguments.asset], bench.as_of - timedelta(365), bench.as_of)
        bench.count("year", "Cotações no ano", len(year.closes), year)

    monkeypatch.setitem(TOOLS, "quote", replace(quote.TOOL, run=with_a_count))
    first, again = rerun()
    assert again.facts == first.facts and NOT_REPRODUCED in again.limitations

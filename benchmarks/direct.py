"""The builtin plan and its tools, run in process, for checks that are not about the loop."""

from datetime import date

from advisor.agent.planning import checked
from advisor.builtin.planner import plan_question
from advisor.errors import AdvisorError
from advisor.market.market import Market
from advisor.models.plan import Plan, StepResult
from advisor.models.run import Brief, StepCall
from advisor.settings import Settings
from advisor.store.records import Store
from advisor.tools.registry import run_tool
from advisor.tools.toolbox import Toolbox


def research(
    question: str,
    as_of: date,
    store: Store,
    *,
    plan: Plan | None = None,
    market: Market | None = None,
    source: str | None = None,
    live: bool = False,
) -> Brief:
    """The brief that a writer would get. Offline, unless `market` holds stand-ins."""
    settings = Settings(live_data=live)
    toolbox = Toolbox(settings, store, market)
    brief = Brief(request=settings.request(question, as_of, source))
    brief.plan = checked(plan or plan_question(brief), brief)
    for step in brief.plan.tool_steps:
        call = StepCall(request=brief.request, step=step, inputs=brief.facts)
        try:
            brief.results.append(run_tool(call, toolbox))
        except AdvisorError as error:
            brief.results.append(StepResult(step_id=step.id, status="error", stderr=str(error)))
    return brief

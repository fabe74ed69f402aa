"""The builtin plan and its tools, run in process, for checks that are not about the loop."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from advisor.domain.plan import Plan, StepResult
from advisor.domain.query import Query
from advisor.domain.run import Brief, StepCall
from advisor.errors import AdvisorError
from advisor.market.market import Market
from advisor.roles.builtin_planner import plan_query
from advisor.roles.planning import checked
from advisor.settings import Settings
from advisor.store.imports import Imports
from advisor.store.records import Store
from advisor.understanding.conversation import read_request
from advisor.wiring import open_services


def research(
    question: str,
    as_of: date,
    store: Store,
    *,
    plan: Plan | None = None,
    market: Market | None = None,
    source: str | None = None,
    book: str | None = None,
    live: bool = False,
    previous: Sequence[str] = (),
) -> Brief:
    """The brief that a writer would get. Offline, unless `market` holds stand-ins."""
    settings = Settings(live_data=live)
    services = open_services(settings, store, market)
    queries: list[Query] = []
    files = Imports(store.engine).assets()
    for last, message in pairwise(["", *previous, question]):
        request = settings.request(message, as_of, source, book=book)
        queries.append(read_request(request, queries, files, store, last))
    brief = Brief(request=request.model_copy(update={"query": queries[-1]}))
    brief.plan = checked(plan or plan_query(brief), brief)
    for step in brief.plan.tool_steps:
        call = StepCall(request=brief.request, step=step, inputs=brief.facts)
        try:
            brief.results.append(services.executor.run(call))
        except AdvisorError as error:
            brief.results.append(StepResult(step_id=step.id, status="error", stderr=str(error)))
    return brief

"""Simple mode: a short quote or conversion that `builtin` understands completely needs no model."""

from advisor.domain.answer import Answer
from advisor.domain.plan import Plan, writer_step
from advisor.domain.program import Program
from advisor.domain.run import BUILTIN, Brief, Reply
from advisor.domain.verdict import Marks
from advisor.roles.builtin_planner import plan_query
from advisor.roles.interface import Roles

SIMPLE_TOOLS = ("quote", "convert", "about")
MAX_WORDS = 25
DISABLED = (
    "O agente está desligado (AGENT_ENABLED=false), e só respondo a uma cotação ou conversão "
    "simples, como “Qual a cotação do dólar hoje?”"
)


class SimpleFirst:
    """Tries simple mode before any planner, `builtin` too, since the writer may be a model."""

    def __init__(self, roles: Roles) -> None:
        self._roles = roles

    async def plan(self, brief: Brief) -> Reply[Plan]:
        settings = brief.request.settings
        if not settings.agent_enabled:
            return Reply(value=simple_plan(brief) or _declined(), simple=True)
        if set(settings.models.values()) != {BUILTIN} and (plan := simple_plan(brief)):
            return Reply(value=plan, simple=True)
        return await self._roles.plan(brief)

    async def code(self, brief: Brief) -> Reply[Program]:
        return await self._roles.code(brief)

    async def write(self, brief: Brief) -> Reply[str]:
        return await self._roles.write(brief)

    async def verify(self, brief: Brief, answer: Answer) -> Reply[Marks]:
        return await self._roles.verify(brief, answer)


def simple_plan(brief: Brief) -> Plan | None:
    # With no agent to hand it to, a fair reading will do.
    is_sure = brief.query.certainty == "sure" or not brief.request.settings.agent_enabled
    if brief.user_feedback or len(brief.request.question.split()) > MAX_WORDS or not is_sure:
        return None
    plan = plan_query(brief)
    is_one_lookup = len(plan.tool_steps) == 1 and plan.tool_steps[0].tool in SIMPLE_TOOLS
    return plan if is_one_lookup and not (plan.gaps or plan.assumptions) else None


def _declined() -> Plan:
    return Plan(
        task_understanding="Nada a calcular",
        complexity="low",
        steps=[writer_step(1, [])],
        gaps=[DISABLED],
    )

"""Simple mode: a short quote or conversion that `builtin` understands completely needs no model."""

from advisor.domain.plan import Plan, writer_step
from advisor.domain.run import BUILTIN, Brief
from advisor.roles.builtin_planner import plan_query

MAX_WORDS = 25
DISABLED = (
    "O agente está desligado (AGENT_ENABLED=false), e só respondo a uma cotação ou conversão "
    "simples, como “Qual a cotação do dólar hoje?”"
)


def plan_without_a_model(brief: Brief) -> Plan | None:
    """Tried before any planner, `builtin` too, since the writer may be a model."""
    settings = brief.request.settings
    if not settings.agent_enabled:
        return simple_plan(brief) or _declined()
    if brief.query.requests == ["proposal"]:
        return plan_query(brief)
    return simple_plan(brief) if set(settings.models.values()) != {BUILTIN} else None


def simple_plan(brief: Brief) -> Plan | None:
    # With no agent to hand it to, a fair reading will do.
    is_sure = brief.query.certainty == "sure" or not brief.request.settings.agent_enabled
    if brief.user_feedback or len(brief.request.question.split()) > MAX_WORDS or not is_sure:
        return None
    plan = plan_query(brief)
    return plan if plan.is_one_lookup and not (plan.gaps or plan.assumptions) else None


def _declined() -> Plan:
    return Plan(
        task_understanding="Nada a calcular",
        complexity="low",
        steps=[writer_step(1, [])],
        gaps=[DISABLED],
    )

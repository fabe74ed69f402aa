"""The builtin planner: it plans what it understands, and says what it doesn't."""

from itertools import groupby

from pydantic import ValidationError

from advisor.agent.refusals import EXAMPLE, refusal
from advisor.builtin import scope
from advisor.builtin.clauses import ASSET_KINDS, EVENT_KINDS, Clause, split_clauses
from advisor.builtin.money_rules import is_money
from advisor.builtin.news_rules import explain_moves, headline_request, plan_headlines
from advisor.builtin.reading import Reading
from advisor.builtin.rules import plan_clause
from advisor.builtin.scanner import Token, scan
from advisor.builtin.technical_rules import INDICATORS
from advisor.language.text import fold
from advisor.models.plan import Plan, Step
from advisor.models.run import Brief
from advisor.tools.registry import TOOLS

RECENT_QUOTES = 60
_ABOUT_THE_FUTURE = {"advice", "forecast"}


def plan_question(brief: Brief) -> Plan:
    reading = Reading(fold(brief.user_text), brief.request.as_of)
    tokens = scan(brief.user_text, reading.today)
    scope.flag_unknown_assets(tokens, reading)
    question, refused = Clause(tokens), scope.refused_parts(tokens, reading.text, reading.today)

    if bad_dates := question.of("bad_date"):
        reading.gaps.append(f"A data “{bad_dates[0].text}” não existe. Escreva dia/mês/ano.")
    elif _ABOUT_THE_FUTURE & refused.keys():
        if question.of(*ASSET_KINDS) or "unknown_asset" not in refused:
            _offer_facts(question, reading)
    elif about_news := headline_request(question, reading):
        rest = Clause([token for token in tokens if token not in about_news])
        refused = scope.refused_parts(rest.tokens, reading.text, reading.today)
        if any(token.kind != "break" for token in rest.tokens):
            if not rest.of(*ASSET_KINDS, "official_rate", "figure"):
                rest.tokens += Clause(about_news).of(*ASSET_KINDS)
            if not rest.of("span", "latest"):
                rest.tokens += Clause(about_news).of("span", "latest")
            _plan_figures(rest, reading, refused)
        plan_headlines(Clause(about_news), rest, reading)
    else:
        _plan_figures(question, reading, refused)
        if "news" in refused and explain_moves(reading):
            del refused["news"]
    reading.gaps[:0] = [refusal(kind, excerpts) for kind, excerpts in refused.items()]
    return _finished(reading, brief.request.settings.max_steps)


def _plan_figures(question: Clause, reading: Reading, refused: dict[str, list[str]]) -> None:
    if scope.has_subject(question, reading, refused):
        for clause in split_clauses(question.tokens):
            plan_clause(clause, reading)
        scope.report_unread(question, reading)


def _offer_facts(question: Clause, reading: Reading) -> None:
    """In place of advice or a forecast: what the rest asks, and the recent quotes."""
    held = [token.value.unit for token in question.figures(is_money)]
    foreign = [f"{code}/BRL" for code in held if code != "BRL"]
    rest: list[Token] = []
    for _, group in groupby(question.tokens, lambda token: token.kind == "break"):
        part = Clause(list(group))
        is_refused = any(token.value in _ABOUT_THE_FUTURE for token in part.of("refusal"))
        if is_refused or any(token.value.first > reading.today for token in part.of("span")):
            part.tokens = [t for t in part.tokens if t.kind in ASSET_KINDS or t.value in INDICATORS]
        rest += part.tokens
    for clause in split_clauses(rest):
        if (
            clause.measures
            or clause.of("span", "official_rate", *EVENT_KINDS)
            or clause.figures(is_money)
        ):
            plan_clause(clause, reading)
    recent = {"end": reading.today, "last_quotes": RECENT_QUOTES}
    for asset in foreign if foreign and not question.of(*ASSET_KINDS) else reading.assets(question):
        reading.call("quote", asset=asset, day=reading.today)
        reading.call("period_stats", asset=asset, period=recent, measures=["change", "max", "min"])


def _finished(reading: Reading, max_steps: int) -> Plan:
    steps: list[Step] = []
    for step in reading.steps[: max_steps - 1]:
        try:
            TOOLS[step.tool or ""].arguments.model_validate(step.args)
        except ValidationError:
            reading.gaps.append(
                f"{step.description}: o pedido passa dos limites aceitos. {EXAMPLE}"
            )
        else:
            if set(step.dependencies) <= {kept.id for kept in steps}:
                steps.append(step)
    if len(reading.steps) >= max_steps:
        reading.gaps.append(
            f"A pergunta pede {len(reading.steps)} cálculos, e o limite é {max_steps - 1}. "
            "Divida-a em perguntas menores."
        )
    if not steps and not reading.gaps:
        reading.gaps.append(refusal("not_understood", []))
    writer = Step(
        id=len(reading.steps) + 1,
        action="SYNTHESIZE",
        description="Redação da resposta",
        dependencies=[step.id for step in steps],
        expected_output="Texto que cita os fatos",
    )
    return Plan(
        task_understanding="; ".join(step.description for step in steps) or "Nada a calcular",
        complexity="low" if len(steps) <= 1 else "medium" if len(steps) <= 3 else "high",
        steps=[*steps, writer],
        gaps=list(dict.fromkeys(reading.gaps)),
        assumptions=list(dict.fromkeys(reading.assumptions)),
    )

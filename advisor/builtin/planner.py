"""The builtin planner: it plans what it understands, and says what it doesn't."""

from pydantic import ValidationError

from advisor.agent.refusals import EXAMPLE, refusal
from advisor.builtin.clauses import split_clauses
from advisor.builtin.reading import Reading
from advisor.builtin.rules import plan_clause
from advisor.builtin.scanner import Token, scan
from advisor.language.text import fold
from advisor.models.plan import Plan, Step
from advisor.models.run import Brief
from advisor.tools.registry import TOOLS

_ASSET_KINDS = ("pair", "currency")


def plan_question(brief: Brief) -> Plan:
    text, today = brief.user_text, brief.request.as_of
    tokens = scan(text, today)
    reading = Reading(fold(text), today)
    refused: dict[str, list[str]] = {}
    for token in tokens:
        if token.kind == "refusal":
            refused.setdefault(token.value, []).append(token.text)
    reading.gaps += [refusal(kind, excerpts) for kind, excerpts in refused.items()]

    if bad_dates := [token.text for token in tokens if token.kind == "bad_date"]:
        reading.gaps.append(f"A data “{bad_dates[0]}” não existe. Escreva dia/mês/ano.")
    elif "advice" in refused or "forecast" in refused:
        _offer_facts(tokens, reading)
    elif _has_subject(tokens, reading, refused):
        for clause in split_clauses(tokens):
            plan_clause(clause, reading)
        _report_unused(tokens, reading)
    return _finished(reading, brief.request.settings.max_steps)


def _has_subject(tokens: list[Token], reading: Reading, refused: dict[str, list[str]]) -> bool:
    """Whether there is a currency to answer about. The dollar is assumed only if nothing else is."""
    unknown = [token for token in tokens if token.kind == "word"]
    named = [token for token in tokens if token.kind in _ASSET_KINDS]
    if any(token.kind == "pair" or not token.value.is_counterpart for token in named):
        return True
    if "unknown_asset" in refused:
        return False
    asks = any(token.kind in ("measure", "event", "named_event") for token in tokens)
    has_money = any(token.kind == "figure" and token.value.unit for token in tokens)
    if (
        has_money
        or (not unknown and (asks or named or refused))
        or "cambio" in reading.text.split()
    ):
        return True
    if asks and unknown:
        reading.gaps.append(refusal("unknown_currency", [token.text for token in unknown]))
    else:
        reading.gaps.append(refusal("off_topic", []))
    return False


def _offer_facts(tokens: list[Token], reading: Reading) -> None:
    """In place of advice or a forecast: what the question asks of the past, and the recent range."""
    past = [
        token
        for token in tokens
        if token.kind != "span"
        or token.value.last < reading.today
        or token.value.grain == "rolling"
    ]
    clauses = split_clauses(past)
    if any(t.value == "unknown_asset" for t in tokens) and not any(
        c.of(*_ASSET_KINDS) for c in clauses
    ):
        return
    for clause in clauses:
        for asset in reading.assets(clause):
            reading.call("quote", asset=asset, day=reading.today)
            recent = {"start": reading.today, "end": reading.today, "last_quotes": 60}
            reading.call(
                "period_stats", asset=asset, period=recent, measures=["change", "max", "min"]
            )
        if any(not token.used for token in clause.measures):
            plan_clause(clause, reading)


def _report_unused(tokens: list[Token], reading: Reading) -> None:
    silent = ("break", "word", "refusal")
    unused = [token for token in tokens if not token.used and token.kind not in silent]
    # With no explicit measure, an unknown word may be the very thing asked for.
    explicit = any(
        t.kind in ("event", "named_event", "figure")
        or (t.kind == "measure" and t.value not in ("quote", "overview"))
        for t in tokens
    )
    if not explicit:
        unused += [token for token in tokens if token.kind == "word"]
    if unused:
        reading.gaps.append(refusal("not_understood", [token.text for token in unused]))


def _finished(reading: Reading, max_steps: int) -> Plan:
    steps = []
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

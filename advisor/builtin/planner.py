"""The builtin planner: it plans what it understands, and says what it doesn't."""

import re
from itertools import pairwise

from pydantic import ValidationError

from advisor.agent.refusals import EXAMPLE, refusal
from advisor.builtin.clauses import (
    ASSET_KINDS,
    EVENT_KINDS,
    TIME_KINDS,
    WEAK_MEASURES,
    split_clauses,
)
from advisor.builtin.money_rules import is_money
from advisor.builtin.reading import Reading
from advisor.builtin.rules import plan_clause
from advisor.builtin.scanner import Token, scan
from advisor.builtin.technical_rules import INDICATORS
from advisor.language.text import fold
from advisor.models.plan import Plan, Step
from advisor.models.run import Brief
from advisor.tools.registry import TOOLS

RECENT_QUOTES = 60
_SUPERLATIVES = ("maior", "menor", "melhor", "pior", "maiores", "menores")
_ASKS_A_PRICE = re.compile(
    r"cotac|cambio|valor|preco|taxa|fech|\b(?:quanto|qn?to?)\b|rate|price|close|ptax"
)
_JOINS_ASSETS = re.compile(r",? (?:e|ou|x|vs|com|contra|frente) (?:d?[oa] |ao )?|/")
_NATIONALITY = re.compile(r"\w+(?:an[oa]|ense|es|esa|in[oa]|en[oa]|ian)s?$")


def plan_question(brief: Brief) -> Plan:
    reading = Reading(fold(brief.user_text), brief.request.as_of)
    tokens = scan(brief.user_text, reading.today)
    _flag_unknown_assets(tokens, reading)
    refused = refused_parts(tokens, reading)
    if not any(token.kind in (*ASSET_KINDS, "measure", "figure") for token in tokens):
        # "Férias" is a period only in a question about prices.
        refused.pop("unknown_period", None)
    reading.gaps += [refusal(kind, excerpts) for kind, excerpts in refused.items()]

    if bad_dates := [token.text for token in tokens if token.kind == "bad_date"]:
        reading.gaps.append(f"A data “{bad_dates[0]}” não existe. Escreva dia/mês/ano.")
    elif "advice" in refused or "forecast" in refused:
        _offer_facts(tokens, reading, refused)
    elif _has_subject(tokens, reading, refused):
        for clause in split_clauses(tokens):
            plan_clause(clause, reading)
        _report_unused(tokens, reading)
    return _finished(reading, brief.request.settings.max_steps)


def refused_parts(tokens: list[Token], reading: Reading) -> dict[str, list[str]]:
    """The words behind each kind of refusal."""
    is_future = any(t.kind == "span" and t.value.first > reading.today for t in tokens)
    is_arithmetic = _has_money(tokens) or any(token.value == "what_if" for token in tokens)
    refused: dict[str, list[str]] = {}
    for token in tokens:
        if token.kind != "refusal":
            continue
        # "Quanto vai custar US$ 100?" asks for a sum, not for a forecast.
        is_sum = is_arithmetic and not is_future and re.search("custar|ficar|valer", token.text)
        # "Qual ano" needs no search when the question lists the candidates.
        is_choice = re.match(r"qu\w+ ", fold(token.text)) and " ou " in reading.text
        if not (token.value == "forecast" and is_sum and "quanto" in reading.text) and not (
            token.value == "unknown_measure" and is_choice
        ):
            refused.setdefault(token.value, []).append(token.text)
    return refused


def _has_money(tokens: list[Token]) -> bool:
    return any(token.kind == "figure" and is_money(token.value.unit) for token in tokens)


def _flag_unknown_assets(tokens: list[Token], reading: Reading) -> None:
    """An unknown word that stands like a currency is one: "dólar e kwanza", "libra libanesa"."""
    named = [token for token in tokens if token.kind != "break"]
    for left, right in pairwise(named):
        link = reading.text[left.end : right.start]
        if left.kind == "currency" and right.kind == "word":
            if link == " " and _NATIONALITY.match(right.value):
                left.kind, left.value, left.text = (
                    "refusal",
                    "unknown_asset",
                    f"{left.text} {right.text}",
                )
                right.used = True
            elif _JOINS_ASSETS.fullmatch(link) and re.search(r"[oa] $|/", link):
                right.kind, right.value = "refusal", "unknown_asset"


def _has_subject(tokens: list[Token], reading: Reading, refused: dict[str, list[str]]) -> bool:
    """Whether there is something to answer. The dollar is assumed only if nothing else is named."""
    named = [token for token in tokens if token.kind in ASSET_KINDS]
    has_measure = any(t.kind == "measure" and t.value not in WEAK_MEASURES for t in tokens)
    # Better no figure than one for another period or measure.
    if "unknown_period" in refused or ("unknown_measure" in refused and not has_measure):
        return False
    if "unknown_asset" in refused:
        return any(
            t.kind == "pair" or not (t.value.is_counterpart or t.value.code == "BRL") for t in named
        )
    unknown = [token for token in tokens if token.kind == "word"]
    is_subject = (
        any(t.kind == "pair" or not t.value.is_counterpart for t in named) or len(named) > 1
    )
    is_subject |= any(token.kind == "official_rate" or token.value == "source" for token in tokens)
    if is_subject or _has_money(tokens) or re.search(r"\bcambi(?:o|al)\b", reading.text):
        return True
    asks = any(token.kind in ("measure", *EVENT_KINDS) for token in tokens)
    if (named and not asks) or (not unknown and (asks or refused)):
        return True
    if asks and unknown:
        reading.gaps.append(refusal("unknown_currency", [token.text for token in unknown]))
    else:
        reading.gaps.append(refusal("off_topic", []))
    return False


def _offer_facts(tokens: list[Token], reading: Reading, refused: dict[str, list[str]]) -> None:
    """In place of advice or a forecast: what is asked about the past, and the recent range."""
    if "unknown_asset" in refused and not any(token.kind in ASSET_KINDS for token in tokens):
        return

    def is_past(token: Token) -> bool:
        if token.kind == "span":
            return bool(token.value.last < reading.today or token.value.grain == "rolling")
        return token.kind not in ("figure", "length", *EVENT_KINDS)

    held = [t.value.unit for t in tokens if t.kind == "figure" and is_money(t.value.unit)]
    foreign = [f"{code}/BRL" for code in held if code != "BRL"]
    for clause in split_clauses([token for token in tokens if is_past(token)]):
        if clause.of("span") or any(
            token.value in (*INDICATORS, "technical") for token in clause.measures
        ):
            plan_clause(clause, reading)
        for asset in foreign if foreign and not clause.of(*ASSET_KINDS) else reading.assets(clause):
            reading.call("quote", asset=asset, day=reading.today)
            recent = {"end": reading.today, "last_quotes": RECENT_QUOTES}
            reading.call(
                "period_stats", asset=asset, period=recent, measures=["change", "max", "min"]
            )


def _report_unused(tokens: list[Token], reading: Reading) -> None:
    silent = ("break", "word", "refusal", "remark", "cost")
    unused = [token for token in tokens if not token.used and token.kind not in silent]
    # Where the measure or the period had to be assumed, an unknown word may have been it.
    measures = {t.value for t in tokens if t.kind == "measure"} - set(WEAK_MEASURES)
    times = [token for token in tokens if token.kind in (*TIME_KINDS, "length")]
    on_days = all(token.kind == "span" and token.value.grain == "day" for token in times)
    is_clear = (
        any(token.kind in (*EVENT_KINDS, "figure") for token in tokens)
        or (times and any(token.kind == "official_rate" for token in tokens))
        or measures & {*INDICATORS, "technical", "record_since"}
        or (times and (measures or (on_days and _ASKS_A_PRICE.search(reading.text))))
    )
    if not is_clear:
        unused += [token for token in tokens if token.kind == "word" and not token.used]
    elif all(step.tool in ("period_stats", "quote") for step in reading.steps):
        # With nothing to rank, a superlative asks for an extreme that was not understood.
        unused += [t for t in tokens if t.kind == "word" and t.value in _SUPERLATIVES]
    if unused:
        reading.gaps.append(refusal("not_understood", [token.text for token in unused]))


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

"""Reads indicators and backtests, with the lengths that follow their names."""

import re
from math import inf
from typing import Any

from advisor.analytics.backtest import OVERBOUGHT, OVERSOLD
from advisor.builtin.clauses import Clause, use, value_of
from advisor.builtin.reading import Reading, days_in
from advisor.builtin.scanner import Token
from advisor.models.fact import PERCENT

INDICATORS = ("sma", "ema", "rsi", "bollinger", "macd")
# Numbers that only restate how the indicator is defined here.
_FIXED = {"macd": (12, 26, 9), "bollinger": (2,), "rsi": (OVERSOLD, OVERBOUGHT)}


def plan_backtest(clause: Clause, reading: Reading) -> bool:
    simulates = reading.hints("simulation") and any(map(clause.says, INDICATORS))
    if not (clause.asks("backtest") or simulates):
        return False
    clause.asks("change", "drawdown", "mean", "max", "history")
    if clause.asks("ema", "macd"):
        reading.gaps.append(
            "Só simulo cruzamento de médias simples, reversão pelo RSI e bandas de Bollinger."
        )
        clause.take("pair", "currency", "span", "figure", "length", "lengths")
        return True
    arguments: dict[str, Any] = {}
    is_cost = clause.take("cost") or reading.hints("per_trade")
    if is_cost and (percents := clause.figures(lambda unit: unit == PERCENT)):
        arguments["cost_percent"] = value_of(use(percents[:1])[0])
    lengths = [n for token in clause.asks("sma") for n in map(int, re.findall(r"\d+", token.text))]
    lengths += [n for token in clause.tokens for n in _whole_numbers(token)]
    strategies: list[dict[str, Any]] = []
    for name, strategy in (("rsi", "rsi_reversal"), ("bollinger", "bollinger_bounce")):
        if clause.asks(name):
            own = [n for n in lengths if n not in _FIXED[name]]
            if len(own) > 1:
                reading.gaps.append("Só o número de pregões pode mudar nessa estratégia.")
                return True
            strategies.append({"strategy": strategy, "length": own[0] if own else 0})
    if not strategies:
        if len(lengths) % 2:
            reading.gaps.append("Um cruzamento precisa de duas médias, como em “20 e 50”.")
            return True
        if not lengths:
            reading.assumptions.append("A pergunta não dá as médias; usei as de 20 e 50 pregões.")
        for pair in zip(lengths[::2] or [20], lengths[1::2] or [50], strict=True):
            strategies.append({"strategy": "sma_crossover", "fast": min(pair), "slow": max(pair)})
    for chosen in strategies:
        reading.over_periods(clause, "backtest", **chosen, **arguments)
    return True


def plan_indicators(clause: Clause, reading: Reading) -> None:
    asked = [(token, _lengths(token, clause)) for token in clause.asks(*INDICATORS)]
    summary = clause.asks("technical")
    if not (asked or summary):
        return
    # "Acima da média": the indicator's own paragraph answers that.
    clause.asks("crossing")
    if clause.has_period and clause.unread("max", "min", "mean"):
        reading.gaps.append("Calculo indicadores em um dia; máxima, mínima e média são da cotação.")
    if summary:
        reading.on_days(clause, "technical_summary")
    for token, lengths in asked:
        # To the tool 0 means "the usual"; a typed 0 is as invalid as 1.
        for length in [max(n, 1) for n in lengths] or [0]:
            reading.on_days(clause, "indicator", indicator=token.value, length=length)


def _lengths(indicator: Token, clause: Clause) -> list[int]:
    """The whole numbers in an indicator's name and after it, up to the next measure."""
    next_measure = min((t.start for t in clause.measures if t.start > indicator.start), default=inf)
    lengths = [int(n) for n in re.findall(r"\d+", indicator.text)]
    for token in clause.tokens:
        # "200-day moving average"
        leads = token.kind == "length" and not token.used and token.end + 1 == indicator.start
        if leads or indicator.end <= token.start < next_measure:
            if indicator.value in ("sma", "ema") and not lengths:
                _read_as_length(token)
            lengths += _whole_numbers(token)
    # "RSI de 30" is a length, but "RSI abaixo de 30" is not.
    is_length = indicator.value == "rsi" and lengths == [OVERSOLD] and not clause.says("crossing")
    return [n for n in lengths if is_length or n not in _FIXED.get(indicator.value, ())]


def _read_as_length(token: Token) -> None:
    """In "média móvel dos últimos 20 dias", the period is the average's length."""
    if token.kind == "span" and token.value.grain == "rolling" and "dia" in token.text:
        token.kind, token.value = "lengths", [(token.value.last - token.value.first).days + 1]
    elif token.kind == "latest":
        token.kind = "length"


def _whole_numbers(token: Token) -> list[int]:
    if token.kind == "lengths":
        numbers: list[int] = token.value
    elif token.kind == "length" and days_in(token.value.unit or "dias") == 1:
        numbers = [token.value.size]
    elif token.kind == "figure" and token.text.isdigit():
        numbers = [int(token.text)]
    else:
        return []
    token.used = True
    return numbers

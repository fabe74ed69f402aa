"""Reads indicators and backtests, with the lengths that follow their names."""

import re

from advisor.analytics.backtest import OVERBOUGHT, OVERSOLD
from advisor.builtin.clauses import Clause, use, value_of
from advisor.builtin.reading import Reading, days_in
from advisor.builtin.scanner import Token
from advisor.models.fact import PERCENT

INDICATORS = ("sma", "ema", "rsi", "bollinger", "macd")
# Numbers that only restate how the indicator is defined here.
_FIXED = {"macd": (12, 26, 9), "bollinger": (2,), "rsi": (OVERSOLD, OVERBOUGHT)}


def plan_backtest(clause: Clause, reading: Reading) -> bool:
    simulates = re.search(r"\b(?:simul|test[ae])", reading.text) and any(
        map(clause.says, INDICATORS)
    )
    if not (clause.asks("backtest") or simulates):
        return False
    clause.asks("change", "drawdown", "mean", "max", "history")
    if clause.asks("ema", "macd"):
        reading.gaps.append(
            "Só simulo cruzamento de médias simples, reversão pelo RSI e bandas de Bollinger."
        )
        clause.take("pair", "currency", "span", "figure", "length", "lengths")
        return True
    arguments: dict[str, object] = {}
    is_cost = clause.take("cost") or re.search(
        r"(?:por|cada|per) (?:operac|trade|ordem)", reading.text
    )
    if is_cost and (percents := clause.figures(lambda unit: unit == PERCENT)):
        arguments["cost_percent"] = value_of(use(percents[:1])[0])
    lengths = [n for token in clause.asks("sma") for n in map(int, re.findall(r"\d+", token.text))]
    lengths += [n for token in clause.tokens for n in _whole_numbers(token)]
    strategies: list[dict[str, object]] = []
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
    for asset in reading.assets(clause):
        for period in reading.periods(clause):
            for chosen in strategies:
                reading.call("backtest", asset=asset, period=period, **chosen, **arguments)
    return True


def plan_indicators(clause: Clause, reading: Reading) -> None:
    asked = [(token, _lengths(token, clause)) for token in clause.asks(*INDICATORS)]
    summary = clause.asks("technical")
    if not (asked or summary):
        return
    # "Acima da média", "RSI alto": the indicator's own paragraph answers these.
    clause.asks("crossing")
    has_stretch = any(token.value.grain != "day" and not token.used for token in clause.of("span"))
    others = any(not token.used for token in clause.measures)
    unread = Clause(
        [
            token
            for token in clause.of("span")
            if not (token.used and token.value.grain == "rolling")
        ]
    )
    if has_stretch and any(token.value in ("max", "min", "mean") for token in clause.measures):
        reading.assumptions.append(
            "Indicadores valem para um dia; as outras medidas são da cotação."
        )
    days = (
        [reading.today]
        if others and has_stretch and unread.tokens[-1].value.last >= reading.today
        else reading.days(unread)
    )
    for asset in reading.assets(clause):
        for day in days:
            if summary:
                reading.call("technical_summary", asset=asset, day=day)
            for token, lengths in asked:
                # To the tool 0 means "the usual"; a typed 0 is as invalid as 1.
                for length in [max(n, 1) for n in lengths] or [0]:
                    reading.call(
                        "indicator", asset=asset, indicator=token.value, length=length, day=day
                    )


def _lengths(indicator: Token, clause: Clause) -> list[int]:
    """The whole numbers in an indicator's name and after it, up to the next measure."""
    later = [t.start for t in clause.measures if t.start > indicator.start]
    first = not any(t.start < indicator.start and t.value in INDICATORS for t in clause.measures)
    lengths = [int(n) for n in re.findall(r"\d+", indicator.text)]
    for token in clause.tokens:
        follows = indicator.end <= token.start < min(later, default=10**9)
        # "200-day moving average"
        leads = first and token.kind == "length" and 0 <= indicator.start - token.end <= 1
        if follows or leads:
            lengths += _whole_numbers(token)
            is_average = indicator.value in ("sma", "ema") and not lengths
            if is_average and token.kind == "last_quotes":
                lengths.append(use([token])[0].value.size)
            elif (
                is_average
                and token.kind == "span"
                and token.value.grain == "rolling"
                and "dia" in token.text
            ):
                lengths.append((use([token])[0].value.last - token.value.first).days + 1)
    fixed = _FIXED.get(indicator.value, ())
    keeps_first = (
        indicator.value == "rsi"
        and not clause.says("crossing")
        and len(lengths) == 1
        and lengths[0] != OVERBOUGHT
    )
    return lengths if keeps_first else [n for n in lengths if n not in fixed]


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

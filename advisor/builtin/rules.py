"""Turns each clause into tool calls."""

import re
from itertools import combinations

from advisor.builtin.clauses import ASSET_KINDS, WEAK_MEASURES, Clause, use, value_of
from advisor.builtin.event_rules import study_events
from advisor.builtin.money_rules import is_money, plan_money
from advisor.builtin.reading import Reading
from advisor.builtin.technical_rules import plan_backtest, plan_indicators
from advisor.tools.measures import MEASURES

_OVERVIEW = ["change", "max", "min", "mean", "volatility"]
_COMPARISON = ["change", "volatility"]
_DAILY = {"daily_rise": "rise", "daily_fall": "fall", "daily_moves": "both"}
_DOWNWARDS = re.compile(r"abaixo|furou|menor|baix[oa]|barat|minim|low")


def plan_clause(clause: Clause, reading: Reading) -> None:
    if _official_rates(clause, reading) and not clause.of(*ASSET_KINDS):
        return
    if clause.asks("candles"):
        clause.asks("max", "min", "history")
        _candles(clause, reading)
    if plan_backtest(clause, reading) or study_events(clause, reading):
        return
    plan_indicators(clause, reading)
    _crossings(clause, reading)
    _records(clause, reading)
    has_money = plan_money(clause, reading)
    _daily_moves(clause, reading)
    _correlations(clause, reading)
    if clause.asks("history"):
        for asset in reading.assets(clause):
            for period in reading.periods(clause):
                reading.call("prices", asset=asset, period=period)
    _statistics(clause, reading, answered=has_money)


def _statistics(clause: Clause, reading: Reading, *, answered: bool) -> None:
    """Period measures, and the quote or overview that a question with no measure wants."""
    vague = not answered and all(token.value in WEAK_MEASURES for token in clause.measures)
    asked = [token for token in clause.measures if token.value in MEASURES and not token.used]
    names = list(dict.fromkeys(token.value for token in use(asked)))
    days = {token.value.first for token in clause.of("span") if token.value.grain == "day"}
    stretches = [token for token in clause.of("span") if token.value.grain != "day"]
    has_period = bool(
        stretches
        or [t for t in clause.of("last_quotes", "length") if not t.used]
        or clause.says("all_time")
    )
    wants_quote = not answered and (bool(clause.asks("quote")) or not clause.measures)

    if vague and (has_period or (clause.says("overview") and len(days) != 1)):
        is_comparison = len(reading.assets(clause)) > 1 or len(stretches) > 1
        names = _COMPARISON if is_comparison and not clause.asks("quote") else _OVERVIEW
    elif names and len(days) == 1 and not has_period and not _until(clause, reading):
        # One day has a quote and a change, but no high, low or mean of its own.
        if {"max", "min", "range"} & set(names):
            _candles(clause, reading)
        names, wants_quote = [name for name in names if name in ("volatility", "drawdown")], True
    elif names and wants_quote and has_period and not days:
        names = list(dict.fromkeys([*names, "change"]))

    if ((wants_quote or vague) and not has_period) or (days and has_period and names):
        for asset in reading.assets(clause):
            for day in reading.days(Clause([t for t in clause.of("span") if t not in stretches])):
                reading.call("quote", asset=asset, day=day)
    if not names:
        return
    assets = reading.assets(clause)
    periods = reading.periods(clause, all_time="recorde" in reading.words_of(clause))
    if len(assets) * len(periods) > 1:
        reading.call("compare", assets=assets, periods=periods, measures=names)
    else:
        premise = reading.premise(clause)
        reading.call("period_stats", asset=assets[0], period=periods[0], measures=names, **premise)


def _official_rates(clause: Clause, reading: Reading) -> bool:
    rates = clause.take("official_rate")
    if not rates:
        return False
    accumulates = clause.says("change")
    if not clause.of(*ASSET_KINDS):
        clause.asks("change", "history")
    has_period = clause.of("length") or any(t.value.grain != "day" for t in clause.of("span"))
    for rate in rates:
        if has_period or (accumulates and rate.value != "IPCA"):
            for period in reading.periods(clause):
                reading.call(
                    "official_rate", rate=rate.value, start=period.get("start"), end=period["end"]
                )
        else:
            for day in reading.days(clause):
                reading.call("official_rate", rate=rate.value, end=day)
    return True


def _candles(clause: Clause, reading: Reading) -> None:
    """Bars come only from Yahoo, so a single day also gets its quote from wherever there is one."""
    has_period = clause.of("last_quotes", "length") or any(
        t.value.grain != "day" for t in clause.of("span")
    )
    for asset in reading.assets(clause):
        if has_period:
            for period in reading.periods(clause):
                reading.call("candles", asset=asset, period=period)
            continue
        for day in reading.days(clause):
            reading.call("candles", asset=asset, period={"start": day, "end": day})
            reading.call("quote", asset=asset, day=day)


def _until(clause: Clause, reading: Reading) -> bool:
    """The clause's day only ends a period: "o recorde até hoje"."""
    return "recorde" in reading.words_of(clause) or any(
        reading.text[: token.start].endswith("ate ") for token in clause.of("span")
    )


def _crossings(clause: Clause, reading: Reading) -> None:
    verbs = [token for token in clause.measures if token.value == "crossing" and not token.used]
    if clause.says("what_if"):
        return
    for verb in verbs:
        figures = clause.figures(lambda unit: not unit or is_money(unit))
        if levels := use([token for token in figures if token.start > verb.start][:1]):
            verb.used = True
            clause.asks("change", "record_since")
            side = "below" if _DOWNWARDS.search(verb.text.lower()) else "above"
            for asset in reading.assets(clause):
                for period in reading.periods(clause, all_time=True):
                    reading.call(
                        "level_crossing",
                        asset=asset,
                        period=period,
                        level=value_of(levels[0]),
                        side=side,
                    )


def _records(clause: Clause, reading: Reading) -> None:
    if not any(token.value == "record_since" and not token.used for token in clause.measures):
        return
    clause.asks("record_since", "max", "min")
    direction = "lowest" if _DOWNWARDS.search(reading.text) else "highest"
    for asset in reading.assets(clause):
        for day in reading.days(clause):
            reading.call("record_since", asset=asset, direction=direction, day=day)


def _daily_moves(clause: Clause, reading: Reading) -> None:
    asked = [token for token in clause.measures if token.value in _DAILY]
    if not asked:
        return
    is_daily = re.search(
        r"\bdia|pregao|pregoes|da(?:il)?y",
        reading.words_of(clause) + " ".join(t.text for t in asked),
    )
    assets, periods = reading.assets(clause), reading.periods(clause)
    if not is_daily and len(assets) * len(periods) > 1:
        # "Qual teve a maior alta, dólar ou euro?" ranks changes over the period.
        for token in asked:
            token.value = "change"
        return
    if not is_daily:
        reading.assumptions.append("Li a maior alta ou queda como a de um pregão para o outro.")
    directions = {_DAILY[token.value] for token in use(asked)}
    counts = use([t for t in clause.figures(lambda unit: not unit) if t.text.isdigit()][:1])
    for asset in assets:
        for period in periods:
            reading.call(
                "daily_moves",
                asset=asset,
                period=period,
                direction=next(iter(directions)) if len(directions) == 1 else "both",
                count=int(counts[0].text) if counts else 5,
            )


def _correlations(clause: Clause, reading: Reading) -> None:
    if not clause.asks("correlation"):
        return
    # "Correlação dos retornos" asks for no change.
    use([t for t in clause.measures if t.text.lower() in ("retornos", "variações", "returns")])
    assets, periods = reading.assets(clause), reading.periods(clause)
    if len(assets) < 2:
        reading.gaps.append("Uma correlação precisa de dois ativos com dados, como dólar e euro.")
    for first, second in combinations(assets, 2):
        for period in periods:
            reading.call("correlation", asset=first, other_asset=second, period=period)

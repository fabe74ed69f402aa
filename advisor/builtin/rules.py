"""Turns each clause into tool calls. A rule marks the tokens that it has understood."""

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
        reading.over_periods(clause, "prices")
    is_vague = not has_money and all(t.value in WEAK_MEASURES for t in clause.measures)
    if is_vague:
        _quote_or_overview(clause, reading)
    elif names := list(dict.fromkeys(token.value for token in use(clause.unread(*MEASURES)))):
        _measures(clause, reading, names)
    elif clause.asks("quote") and not (has_money or clause.has_period):
        reading.on_days(clause, "quote")


def _quote_or_overview(clause: Clause, reading: Reading) -> None:
    """What a question with no measure wants: on a day the quote, over a period a summary."""
    if clause.days or not clause.has_period:
        reading.on_days(Clause(clause.of(*ASSET_KINDS) + clause.days), "quote")
    if clause.has_period or (clause.says("overview") and len(clause.days) != 1):
        has_sides = len(reading.assets(clause)) > 1 or len(clause.stretches) > 1
        _statistics(
            clause, reading, _COMPARISON if has_sides and not clause.asks("quote") else _OVERVIEW
        )


def _measures(clause: Clause, reading: Reading, names: list[str]) -> None:
    days = clause.days
    ends_a_period = reading.hints("record") or any(reading.follows("ate ", day) for day in days)
    is_one_day = len({day.value.first for day in days}) == 1 and not (
        clause.has_period or ends_a_period
    )
    if is_one_day:
        # One day has a quote and a change, but no high, low or mean of its own.
        if {"max", "min", "range"} & set(names):
            _candles(clause, reading)
        if "mean" in names and days[0].value.is_vague:
            reading.gaps.append(f"Para uma média, dê as datas de “{days[0].text}”.")
        names = [name for name in names if name in ("volatility", "drawdown")]
    wants_quote = bool(clause.asks("quote"))
    if is_one_day or (days and clause.has_period) or (wants_quote and not clause.has_period):
        reading.on_days(Clause(clause.of(*ASSET_KINDS) + days), "quote")
    elif wants_quote:
        # The change says which quote the period ended on.
        names = list(dict.fromkeys([*names, "change"]))
    if names:
        _statistics(clause, reading, names)


def _statistics(clause: Clause, reading: Reading, names: list[str]) -> None:
    assets, periods = (
        reading.assets(clause),
        reading.periods(clause, all_time=reading.hints("record")),
    )
    if len(assets) * len(periods) > 1:
        reading.call(
            "compare",
            assets=assets,
            periods=periods,
            measures=names,
            lowest_first=reading.hints("lowest_first"),
        )
    else:
        premise = reading.premise(clause)
        reading.call("period_stats", asset=assets[0], period=periods[0], measures=names, **premise)


def _official_rates(clause: Clause, reading: Reading) -> bool:
    rates = clause.take("official_rate")
    if rates and not clause.of(*ASSET_KINDS):
        clause.asks("change", "history")
    for rate in rates:
        if rate.value == "SELIC" and clause.has_period and not reading.hints("yields"):
            # "A Selic em 2024" is the target, as the period began and ended.
            for period in reading.periods(clause):
                for day in filter(None, [period.get("start"), min(period["end"], reading.today)]):
                    reading.call("official_rate", rate=rate.value, end=day)
        elif clause.has_period or (reading.hints("yields") and rate.value != "IPCA"):
            for period in reading.periods(clause):
                reading.call(
                    "official_rate", rate=rate.value, start=period.get("start"), end=period["end"]
                )
        else:
            for day in reading.days(clause):
                reading.call("official_rate", rate=rate.value, end=day)
    return bool(rates)


def _candles(clause: Clause, reading: Reading) -> None:
    if clause.has_period:
        reading.over_periods(clause, "candles")
        return
    for asset in reading.assets(clause):
        for day in reading.days(clause):
            reading.call("candles", asset=asset, period={"start": day, "end": day})
    # Bars come only from Yahoo; a quote may be had without it.
    reading.on_days(clause, "quote")


def _crossings(clause: Clause, reading: Reading) -> None:
    for verb in [] if clause.says("what_if") else clause.unread("crossing"):
        figures = clause.figures(lambda unit: not unit or is_money(unit))
        if level := next((token for token in figures if token.start > verb.start), None):
            use([verb, level])
            clause.asks("change", "record_since")
            side = "below" if reading.hints("downwards", verb) else "above"
            reading.over_periods(
                clause, "level_crossing", all_time=True, level=value_of(level), side=side
            )


def _records(clause: Clause, reading: Reading) -> None:
    if clause.unread("record_since"):
        clause.asks("record_since", "max", "min")
        direction = "lowest" if reading.hints("downwards") else "highest"
        reading.on_days(clause, "record_since", direction=direction)


def _daily_moves(clause: Clause, reading: Reading) -> None:
    if not (asked := clause.unread(*_DAILY)):
        return
    if not reading.hints("daily", *asked, *clause.of("remark")):
        if len(reading.assets(clause)) * len(reading.periods(clause)) > 1:
            # "Qual teve a maior alta, dólar ou euro?" ranks changes over the period.
            for token in asked:
                token.value = "change"
            return
        reading.assumptions.append("Li a maior alta ou queda como a de um pregão para o outro.")
    directions = {_DAILY[token.value] for token in use(asked)}
    counts = use([t for t in clause.figures(lambda unit: not unit) if t.text.isdigit()][:1])
    reading.over_periods(
        clause,
        "daily_moves",
        direction=directions.pop() if len(directions) == 1 else "both",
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

"""Turns each clause into tool calls."""

from advisor.builtin.clauses import Clause
from advisor.builtin.event_rules import study_events
from advisor.builtin.reading import Reading
from advisor.tools.measures import MEASURES

_OVERVIEW = ["change", "max", "min", "mean", "volatility"]


def plan_clause(clause: Clause, reading: Reading) -> None:
    if study_events(clause, reading):
        return
    if clause.asks("history"):
        for asset in reading.assets(clause):
            for period in reading.periods(clause):
                reading.call("prices", asset=asset, period=period)
    measures = list(dict.fromkeys(token.value for token in clause.asks(*MEASURES)))
    has_period = clause.of("last_quotes") or any(t.value.grain != "day" for t in clause.of("span"))
    if not measures and not clause.asks("history"):
        if has_period or clause.asks("overview"):
            measures = _OVERVIEW
    if (clause.asks("quote") or not clause.measures) and not has_period:
        for asset in reading.assets(clause):
            for day in reading.days(clause):
                reading.call("quote", asset=asset, day=day)
    if measures:
        for asset in reading.assets(clause):
            for period in reading.periods(clause):
                reading.call("period_stats", asset=asset, period=period, measures=measures)

"""Decides whether a figure is a fact's value, rounded honestly."""

import re

from advisor.agent.claims import Claim
from advisor.language.figures import Reading
from advisor.models.fact import Fact

_HEDGE = re.compile(
    r"\b(?:(?P<under>quase|(?:pouco )?menos (?:de|que|do que|d[oa])|abaixo d[eo]s?|inferior a|almost|nearly)"
    r"|(?P<over>mais (?:de|que|do que|d[oa])|acima d[eo]s?|superior a|over|more than)"
    r"|cerca de|aproximadamente|em torno de|perto d[eo]s?|proxim[oa] (?:de|a|dos)|por volta de|uns"
    r"|na casa d[eo]s?|praticamente|about|around)(?: [oa])? $|[~≈] ?$"
)
# How far rounding may move a value: 0,5% may stand for 0,47%, but R$ 6 not for R$ 5,7850.
_DRIFT = 0.1
_MONEY_DRIFT = 0.05
_RATE_DRIFT = 0.01
_HEDGED_MULTIPLE_DRIFT = 0.34


def shows(claim: Claim, fact: Fact, value: float | None = None) -> bool:
    """Whether the figure is the fact's magnitude (or `value`), in its unit."""
    figure = claim.figure
    if figure.unit not in (None, fact.unit):
        return False
    size = abs(fact.value if value is None else value)
    hedge = _HEDGE.search(claim.text[max(figure.start - 25, 0) : figure.start])
    # "R$ 5.785" is thousands to a Brazilian; only English prose may mean 5,785 by it.
    readings = figure.readings
    if fact.is_money and figure.unit and not re.search(r"\b(?:the|was|at|of)\b", claim.text):
        readings = readings[:1]
    return any(_rounds_to(size, reading, fact, hedge, figure.in_words) for reading in readings)


def _rounds_to(
    size: float, shown: Reading, fact: Fact, hedge: re.Match[str] | None, in_words: bool
) -> bool:
    error = abs(shown.value - size)
    rounds = error <= shown.step / 2 + size * 1e-11
    if rounds and shown.step <= 10**-fact.decimals * 1.001:
        return True
    is_rate = fact.is_money and fact.kind == "level" and fact.measure != "other"
    drift = _RATE_DRIFT if is_rate else _MONEY_DRIFT if fact.is_money else _DRIFT
    if not hedge:
        return rounds and error <= drift * size
    if (hedge["under"] and size > shown.value) or (hedge["over"] and size < shown.value):
        return False
    # Under a hedge, trailing zeros are not digits shown: "cerca de R$ 14.400".
    step = shown.step
    while shown.value and step * 10 <= shown.value and _is_multiple(shown.value, step * 10):
        step *= 10
    reach = step if hedge["under"] or hedge["over"] else max(step / 2, shown.step * 0.6)
    drift = _HEDGED_MULTIPLE_DRIFT if in_words and hedge["over"] else max(drift, _MONEY_DRIFT)
    return error <= reach and error <= (drift if fact.is_money else max(drift, 0.15)) * size


def _is_multiple(value: float, step: float) -> bool:
    return abs(value / step - round(value / step)) < 1e-9

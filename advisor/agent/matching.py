"""Decides whether a figure is a fact's value, rounded honestly."""

import re

from advisor.agent.claims import Claim, preceded_by
from advisor.language.figures import Reading
from advisor.language.text import words
from advisor.models.fact import Fact

_UNDER = r"quase|menos (?:de|que|do que|d[oa])|abaixo d[eo]s?|inferior a|almost|nearly"
_OVER = (
    r"mais (?:de|que|do que|d[oa])|acima d[eo]s?|superior a|(?:super|ultrapass)(?:ou|ando|ar)"
    r"|over|more than"
)
_ABOUT = (
    r"cerca de|aproximadamente|em torno d[eo]s?|perto d[eo]s?|proxim[oa] (?:de|a|dos)|por volta de"
    r"|uns|na casa d[eo]s?|praticamente|about|around"
)
HEDGE = re.compile(rf"\b(?:(?P<under>{_UNDER})|(?P<over>{_OVER})|{_ABOUT})(?: [oa]s?)? $|[~≈] ?$")
_ENGLISH = words("the|was|at|of")

# How far rounding may move a value: 0,5% may stand for 0,47%, but R$ 6 not for R$ 5,7850.
_DRIFT = {"rate": 0.01, "money": 0.05, "other": 0.1}
_ABOUT_DRIFT = {"rate": 0.02, "money": 0.05, "other": 0.15}
_BOUND_DRIFT = {"rate": 0.05, "money": 0.05, "other": 0.15}
# "Mais que dobrou" holds all the way to three times.
_MULTIPLE_DRIFT = 0.34


def shows(claim: Claim, fact: Fact, value: float | None = None) -> bool:
    """Whether the figure is the fact's magnitude (or `value`), in its unit."""
    figure = claim.figure
    if figure.unit not in (None, fact.unit):
        return False
    size = abs(fact.value if value is None else value)
    readings = figure.readings
    # "R$ 5.785" is thousands to a Brazilian; only English prose may mean 5,785 by it.
    if len(readings) > 1 and fact.is_money and figure.unit and not _ENGLISH.search(claim.text):
        readings = readings[:1]
    hedge = preceded_by(HEDGE, claim.text, figure.start)
    return any(_fits(size, reading, fact, hedge, figure.in_words) for reading in readings)


def is_rate(fact: Fact) -> bool:
    """The price of a currency, as against an amount of one."""
    return fact.is_money and fact.kind == "level" and fact.measure != "other"


def _fits(
    size: float, shown: Reading, fact: Fact, hedge: re.Match[str] | None, in_words: bool
) -> bool:
    error = abs(shown.value - size)
    # Printing keeps twelve digits, so a value just under a half may have been rounded up.
    rounds = error <= shown.step / 2 + min(size * 1e-11, shown.step / 4)
    # "Dois dígitos" is a range, wider than its own middle.
    if shown.step > shown.value > 1:
        return rounds
    is_full_precision = shown.step <= 10**-fact.decimals * 1.001
    if rounds and is_full_precision:
        return True
    sort = "rate" if is_rate(fact) else "money" if fact.is_money else "other"
    is_plain = rounds and error <= _DRIFT[sort] * size
    # "Abaixo dos R$ 5,78 de ontem" names a value, where "abaixo de R$ 6" gives a bound.
    if not hedge or (is_plain and hedge[0].endswith(" dos ")):
        return is_plain
    step = _last_significant_step(shown)
    if not (hedge["under"] or hedge["over"]):
        return error <= min(max(step / 2, shown.step * 0.6), _ABOUT_DRIFT[sort] * size)
    on_its_side = size <= shown.value if hedge["under"] else size >= shown.value
    drift = _MULTIPLE_DRIFT if in_words and hedge["over"] else _BOUND_DRIFT[sort]
    return on_its_side and error <= min(step, drift * size)


def _last_significant_step(shown: Reading) -> float:
    """Under a hedge, trailing zeros are not digits shown: "cerca de R$ 14.400"."""
    step = shown.step
    while step * 10 <= shown.value and _is_whole(shown.value / (step * 10)):
        step *= 10
    # "Mais de 25%" counts in fives.
    return 5 if step == 1 and shown.value > 10 and _is_whole(shown.value / 5) else step


def _is_whole(value: float) -> bool:
    return abs(value - round(value)) < 1e-9

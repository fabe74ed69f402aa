"""The size of a figure, and which figures are parts of an amount rather than amounts."""

import re
from itertools import pairwise

from advisor.domain.fact import PERCENT
from advisor.understanding.message import Message
from advisor.understanding.scanner import Token

RATES = ("rate", "booked", "budget", "target", "level", "market")
COUNTS = ("times", "split")
_DENOMINATORS = {"terco": 3, "quarto": 4, "quinto": 5, "decimo": 10}
FRACTIONS = {
    "metade": ("share", 50, PERCENT),
    **{name + s: ("split", n, None) for name, n in _DENOMINATORS.items() for s in ("", "s")},
    "dobro": ("times", 2, None),
    "triplo": ("times", 3, None),
}
_SHARES = ("part", "share", "discount", "quantity", "number")
_SETTLING = re.compile(
    r"pag(?:uei|ou|amos|aram|os?|as?)|receb(?:i|eu|emos|eram|id[oa]s?)|vend(?:i|eu|emos|eram|a|id[oa]s?)"
    r"|entr(?:ou|aram)|ca(?:iu|iram)"
    r"|(?:liquid|quit|amortiz|resgat)(?:ei|ou|amos|aram|ad[oa]s?)"
)


def size(token: Token) -> float:
    """Of a rate or a percentage: "5.785" is no five thousand."""
    if token.kind == "length":
        return float(token.value.size)
    if token.role in (*COUNTS, "fee", "less", "part") and token.value.unit != PERCENT:
        return whole_size(token)
    return float(min(reading.value for reading in token.value.readings))


def whole_size(token: Token) -> float:
    """Money has no third decimal, so "1,200" and "1.200" are both over a thousand."""
    readings = token.value.readings
    return float(next((each.value for each in readings if each.step >= 0.01), readings[0].value))


def is_a_fraction(token: Token) -> bool:
    return token.value in FRACTIONS and token.role in ("quantity", "share", "part", *COUNTS)


def is_settled(message: Message, token: Token) -> bool:
    """Whether the words that lead to it say that it was paid, received or sold."""
    after = max((each.start for each in message.amounts if each.start < token.start), default=-1)
    leading = (each for each in message.clause_of(token) if after < each.start < token.start)
    return any(_SETTLING.fullmatch(str(each.value)) for each in leading)


def settle_parts(message: Message) -> None:
    _settle_fractions(message)
    if message.says("gain_loss") and message.amounts:
        _settle_payments(message, *message.amounts)
    amounts, figures = message.amounts, message.of("figure")
    parts = [token for token in figures if token.role == "part"]
    percents = [t for t in figures if t.value.unit == PERCENT and t.role in _SHARES]
    if len(percents) > 1 and sum(map(size, percents)) == 100:
        for token in percents:
            token.role = "part"
    elif len(parts) == 1 and parts[0].value.unit != PERCENT and not message.says("gain_loss"):
        # With no rate or day of its own, it is only taken off.
        has_its_own = any(
            t.role in RATES or t.kind == "period" for t in message.clause_of(parts[0])
        )
        parts[0].role = "part" if has_its_own else "less"
    for token in figures if message.says("total") and amounts else []:
        # Between two amounts, it may be about either or both.
        if (
            token.role in ("share", "discount", "markup")
            and amounts[0].start < token.start < amounts[-1].start
        ):
            token.role = "quantity"


def _settle_fractions(message: Message) -> None:
    tokens = message.tokens
    for token, after in pairwise(t for t in tokens if t.value not in ("de", "do", "da")):
        is_of_time = after.kind == "period" or after.value in ("ano", "mes")
        if token.value == "metade" and message.amounts and not is_of_time:
            token.role = "part" if message.says("gain_loss", "total") else "share"
    for count, word, link, whole in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False):
        # "Dois terços de US$ 900"
        is_of_it = link.value in ("de", "dos") and whole in message.amounts
        if is_of_it and str(word.value).removesuffix("s") in _DENOMINATORS:
            count.role, word.role = "times" if count.kind == "figure" else "plain", "split"


def _settle_payments(message: Message, item: Token, *others: Token) -> None:
    """After an item, an amount that was paid is a payment of it, unless it is a sale for more."""
    is_paid = False
    for token in [] if is_settled(message, item) else others:
        is_paid = (is_paid or is_settled(message, token)) and token.value.unit in (
            None,
            item.value.unit,
        )
        has_a_rate = any(each.role in RATES for each in message.clause_of(token))
        if is_paid and (has_a_rate or whole_size(token) <= whole_size(item)):
            token.role = "part"

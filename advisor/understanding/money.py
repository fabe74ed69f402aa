"""The amounts and other numbers of a message, each amount with its own dates and rates."""

import re
from itertools import groupby, pairwise
from typing import Literal

from advisor.domain.fact import PERCENT
from advisor.domain.query import Amount, Number, Query, Unread
from advisor.portuguese.currencies import CODES
from advisor.understanding.message import Message
from advisor.understanding.scanner import Token

RATES = ("rate", "booked", "budget", "target", "level")
MOVES = ("rise", "fall", "swing")
_SIDES: dict[str, Literal["paid", "received"]] = {"pagar": "paid", "receber": "received"}
_COUNTS = ("times", "split")
_LINKING_WORDS = {
    "e",
    "se",
    "for",
    "fosse",
    "com",
    "a",
    "de",
    "pra",
    "para",
    "em",
    "agora",
    "?",
    ".",
}


def read_numbers(message: Message, earlier: Query) -> list[Number]:
    """A number replaces the earlier ones of its kind, and the others stay."""
    _recast_bare_number(message, earlier)
    for before, token in pairwise(message.of("figure")):
        # "Se subir 5%, 10% ou 20%"
        is_listed = message.text[before.end : token.start].strip() in (",", "e", "ou")
        if is_listed and token.role == "swing" and before.role in MOVES and not before.value.sign:
            token.role = before.role
        # "De 6,20 pra 6,60"
        is_a_path = message.text[before.end : token.start].strip() in ("pra", "para")
        if is_a_path and before.role in RATES and token.role in RATES:
            before.role = "booked"
    numbers = []
    for token in message.of("figure", "length", "period"):
        details = {"of": _owner(message, token), "bound": _bound(message, token)}
        numbers += [number.model_copy(update=details) for number in _numbers(token)]
    if any(number.role in MOVES and number.unit == PERCENT for number in earlier.numbers):
        # "E se subir 3?"
        for number in numbers:
            number.unit = number.unit or (PERCENT if number.role in MOVES else None)
    gone = {number.role for number in numbers if not message.says("adds")}
    gone |= {
        token.value for token in message.tokens if token.role == "without" and token.kind == "cost"
    }
    if gone & {*RATES, *MOVES} or (message.of("source", "period") and earlier.asks("convert")):
        # What a contract or a budget fixed stays, unless another is given.
        stays = set() if earlier.asks("convert") else {"booked", "budget"} - gone
        gone |= {*RATES, *MOVES} - stays
    if message.of("indicator"):
        gone.add("length")
    kept = [number for number in earlier.numbers if number.role not in gone]
    kept = [number.model_copy(update={"is_inherited": True}) for number in kept]
    for number in kept:
        if number.role in MOVES and message.says("up") != message.says("down"):
            number.role = "rise" if message.says("up") else "fall"
    return [*kept, *numbers]


def _owner(message: Message, token: Token) -> str | None:
    if token.role in (*RATES, *MOVES):
        # "Com o dólar a 5,20", "se o euro cair 5%"
        position = message.tokens.index(token)
        near = [t for t in message.tokens[max(position - 3, 0) : position] if t.kind == "currency"]
        return near[-1].value if near and near[-1].role == "plain" else None
    # "SMA de 50", or "200-day moving average"
    near = [each for each in message.of("indicator") if each.start <= token.end + 1]
    return near[-1].value if near else None


def _bound(message: Message, token: Token) -> str:
    before = " ".join(message.words_before(token, 2))
    if before in ("mais de", "mais que", "pelo menos", "acima de", "no minimo"):
        return "at_least"
    return "at_most" if before in ("menos de", "menos que", "no maximo") else "exactly"


def read_amounts(message: Message, query: Query, currency: str | None) -> list[Amount]:
    """`currency` is that of an amount that has none, and follows no other."""
    amounts = {}
    named = [token.value.unit for token in message.amounts if token.value.unit in CODES]
    currency = next(iter(named), currency)
    for token in message.amounts:
        currency = token.value.unit if token.value.unit in CODES else currency
        if not token.value.unit and "brasil" in message.words_before(token, 4):
            currency = "BRL"
        if (
            token.value.sign < 0 and (len(message.amounts) == 1 or message.says("total"))
        ) or token.value.unit == PERCENT:
            query.unread.append(Unread(kind="bad_number", text=token.text))
        else:
            amounts[token] = Amount(value=_whole_size(token), currency=currency)
    rates = [token for token in message.of("figure") if token.role in ("rate", "booked")]
    query.unread += [Unread(kind="bad_number", text=t.text) for t in rates if not _size(t)]
    if all(_owner(message, token) for token in rates):
        rates = []
    # A purchase that a follow-up adds brings its own rate.
    is_added = message.says("adds") and len(amounts) == len(rates) == 1
    for token, own in (
        zip(amounts, rates, strict=True) if is_added else _pairs(list(amounts), rates, query)
    ):
        amounts[token].rates += _numbers(own)
    for token, own in _pairs(list(amounts), message.of("period"), query):
        amounts[token].periods.append(own.value)
    sides = [
        t for t in message.tokens if str(t.value) in _SIDES and message.words_before(t) == ["a"]
    ]
    if len({token.value for token in sides}) > 1:
        # A position: some to pay and some to receive.
        for token, own in _pairs(list(amounts), sides, query):
            amounts[token].role = _SIDES[own.value]
    return list(amounts.values())


def _pairs(amounts: list[Token], details: list[Token], query: Query) -> list[tuple[Token, Token]]:
    """Each amount with the dates, or rates, that go with it. None if all of them share one."""
    if len(amounts) < 2 or not details:
        return []
    in_order = sorted([*amounts, *details], key=lambda token: token.start)
    runs = [list(run) for _, run in groupby(in_order, lambda token: token in amounts)]
    if len(runs) == 2 and (len(details) == 1 or details[0].kind == "period"):
        return []
    if len(details) == len(amounts):
        return list(zip(amounts, details, strict=True))
    pairs = []
    # Whichever comes first in the message comes first in each of its parts.
    for first, second in zip(runs[::2], runs[1::2], strict=False):
        held, own = (first, second) if first[0] in amounts else (second, first)
        if len(held) > 1 and len(own) > 1:
            query.unread.append(Unread(kind="unpaired"))
        pairs += [(amount, detail) for amount in held for detail in own]
    if len(runs) % 2 and runs[-1][0] in details:
        pairs += [(runs[-2][-1], detail) for detail in runs[-1]]
    return pairs


def _numbers(token: Token) -> list[Number]:
    if token.role == "length":
        unit = token.value.unit if token.kind == "length" else None
        sizes = re.findall(r"\d+", token.text) if token.kind == "period" else [_size(token)]
        return [Number(role="length", value=size, unit=unit, text=token.text) for size in sizes]
    if token.kind == "length" and token.role in _COUNTS:
        return [Number(role=token.role, value=token.value.size, text=token.text)]
    if token.kind != "figure" or token.role == "amount":
        return []
    role = token.role
    if role in MOVES and token.value.sign:
        role = "rise" if token.value.sign > 0 else "fall"
    return [Number(role=role, value=_size(token), unit=token.value.unit, text=token.text)]


def _size(token: Token) -> float:
    """Of a rate or a percentage: "5.785" is no five thousand."""
    if token.kind == "length":
        return float(token.value.size)
    if token.role in (*_COUNTS, "fee"):
        return _whole_size(token)
    return float(min(reading.value for reading in token.value.readings))


def _whole_size(token: Token) -> float:
    """Money has no third decimal, so "1,200" and "1.200" are both over a thousand."""
    readings = token.value.readings
    return float(next((each.value for each in readings if each.step >= 0.01), readings[0].value))


def _recast_bare_number(message: Message, earlier: Query) -> None:
    """With no words to give it a role, "e 3%?" or "e 50?" is the like of an earlier number."""
    rest = [token for token in message.tokens if str(token.value) not in _LINKING_WORDS]
    if len(rest) != 1 or rest[0].kind not in ("figure", "length"):
        return
    unit = rest[0].value.unit if rest[0].kind == "figure" else None
    if unit != PERCENT and rest[0].role == "amount" and earlier.amounts:
        return
    alike = {n.role for n in earlier.numbers if (n.unit == PERCENT) == (unit == PERCENT)}
    if rest[0].kind == "length":
        alike &= {"length"}
    if len(alike) == 1 and unit in (None, PERCENT, "BRL"):
        rest[0].role, message.requests = alike.pop(), ["same"]

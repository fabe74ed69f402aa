"""The amounts and other numbers of a message, each amount with its own dates and rates."""

import re
from datetime import date
from itertools import groupby, pairwise
from typing import Literal

from advisor.domain.fact import PERCENT
from advisor.domain.query import Amount, Number, Query, Span, Unread
from advisor.portuguese.currencies import CODES
from advisor.portuguese.text import fold, words
from advisor.understanding.message import Message, counted_amount
from advisor.understanding.parts import (
    COUNTS,
    FRACTIONS,
    RATES,
    is_a_fraction,
    is_settled,
    settle_parts,
    size,
    whole_size,
)
from advisor.understanding.scanner import Token

MOVES = ("rise", "fall", "swing")
_SIDES: dict[str, Literal["paid", "received"]] = {
    **dict.fromkeys(("pagar", "fornecedores", "passivo", "passivos"), "paid"),
    **dict.fromkeys(("receber", "clientes", "recebiveis", "ativo", "ativos", "caixa"), "received"),
}
_LINKING_WORDS = {*"?.", "e", "se", "for", "fosse", "com", "a", "de", "pra", "para", "em", "agora"}
_COSTS = {"tarifa": "fee", "tarifas": "fee", "spread": "spread"}
_WAIVED = re.compile(
    r"\b(iof|spread) (?:e )?(?:zero|isento)|(?:ignor|desconsider|esquec)\w+ (?:o )?(iof|spread)"
)
_SAME_RATE = words(r"(?:mesm[oa]|ess[ea]) (?:cotacao|taxa|cambio|dolar|euro)")
_BY_THE_YEAR = {"year_to_month": "split", "month_to_year": "times"}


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
    settle_parts(message)
    costs = [token for token in message.of("figure") if token.role in ("spread", "iof")]
    if len(costs) == 1 and [token.value for token in message.of("cost")] == ["iof"]:
        # "E com o IOF do cartão, 5,38%?"
        is_its = (
            0 < message.tokens.index(costs[0]) - message.tokens.index(message.of("cost")[0]) < 5
        )
        costs[0].role = (
            "iof" if is_its and "e" not in message.words_before(costs[0], 3) else costs[0].role
        )
    points = [t for t in message.of("figure", "period") if t.kind == "period" or t.role in RATES]
    is_first = points and points[0].role == "rate" and not (earlier.periods or earlier.numbers)
    if is_first and message.says("gain_loss") and not any(t.role == "booked" for t in points):
        points[0].role = "booked"
    numbers = []
    for token in message.tokens:
        if (
            message.says("better_offer")
            and token.value in _COSTS
            and message.words_before(token) == ["sem"]
        ):
            # It tells where one offer's costs end.
            numbers.append(Number(role=_COSTS[token.value], value=0, text=token.text))
        details = {"of": _owner(message, token), "bound": _bound(message, token)}
        if token not in message.of("figure", "length", "period", "word"):
            continue
        numbers += [
            number.model_copy(update={**details, "day": _day_beside(message, token)})
            for number in _numbers(token)
        ]
    for trait, role in _BY_THE_YEAR.items():
        if message.says(trait) and not any((n.role, n.value) == (role, 12) for n in numbers):
            numbers.append(Number(role=role, value=12, text="12 meses"))
    if any(number.role in MOVES and number.unit == PERCENT for number in earlier.numbers):
        # "E se subir 3?"
        for number in numbers:
            number.unit = number.unit or (PERCENT if number.role in MOVES else None)
    # "O outro banco fez 5,83" is a second offer.
    is_another = message.says("better_offer") and not (
        message.amounts or earlier.asks("better_offer")
    )
    is_another &= sum(number.role in RATES for number in numbers) < 2
    gone = {number.role for number in numbers if not (message.says("adds") or is_another)}
    if any(number.role == "part" for number in earlier.numbers) and gone <= set(RATES):
        # Each part keeps its rate, and a new one is for the last.
        return [*_inherited(_without_last_rate(earlier) if gone else earlier.numbers), *numbers]
    gone |= waived(message)
    is_redated = message.of("source", "period") and not _SAME_RATE.search(fold(message.text))
    if gone & {*RATES, *MOVES} or (is_redated and earlier.asks("convert")):
        # What a contract or a budget fixed stays, unless another is given.
        stays = set() if earlier.asks("convert") else {"booked", "budget"} - gone
        if earlier.asks("my_rate") or message.says("my_rate", "gain_loss"):
            stays = {"rate", "market", "booked", "budget"} - gone
        gone |= {*RATES, *MOVES} - stays
    if message.of("indicator"):
        gone.add("length")
    kept = _inherited([number for number in earlier.numbers if number.role not in gone])
    for number in kept:
        if number.role in MOVES and message.says("up") != message.says("down"):
            number.role = "rise" if message.says("up") else "fall"
    return [*kept, *numbers]


def waived(message: Message) -> set[str]:
    """The costs that it leaves out."""
    named = {t.value for t in message.tokens if t.role == "without" and t.kind == "cost"}
    return named | {
        cost for either in _WAIVED.findall(fold(message.text)) for cost in either if cost
    }


def _inherited(numbers: list[Number]) -> list[Number]:
    return [number.model_copy(update={"is_inherited": True}) for number in numbers]


def _without_last_rate(query: Query) -> list[Number]:
    rates = [number for number in query.numbers if number.role in RATES]
    is_the_rests = len(rates) > 1
    return [number for number in query.numbers if not (is_the_rests and number is rates[-1])]


def _day_beside(message: Message, token: Token) -> date | None:
    """The day of a rate, a part or a value in reais: "lançado em 12/11 a 5,77"."""
    if not (dated := message.of("period")):
        return None
    clause = message.clause_of(token)
    # Beside a booked rate, a month is when it was booked, unless it is the only period.
    takes_any = token.role == "booked" and len(dated) > 1
    days = [t for t in clause if t in dated and (takes_any or t.value.grain == "day")]
    if token.role in RATES:
        alike = [each for each in clause if each.kind == "figure" and each.role in RATES]
    else:
        alike = [each for each in clause if each.role == token.role == "part" or each is token]
    return (
        days[alike.index(token)].value.last if token in alike and len(days) == len(alike) else None
    )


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
    taken_off = (t.value.unit for t in message.of("figure") if t.role in ("fee", "less", "part"))
    currency = currency or next(
        (unit for unit in taken_off if unit in CODES and unit != "BRL"), None
    )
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
            amounts[token] = Amount(
                value=whole_size(token), currency=currency, is_settled=is_settled(message, token)
            )
    for count in [t for t in message.of("figure") if t.role == "times" and len(amounts) > 1]:
        if (counted := counted_amount(message.tokens, count)) in amounts and message.says("total"):
            amounts[counted].times = whole_size(count)
            query.numbers = [n for n in query.numbers if (n.role, n.text) != ("times", count.text)]
    rates = [token for token in message.of("figure") if token.role in ("rate", "booked")]
    query.unread += [Unread(kind="bad_number", text=t.text) for t in rates if not size(t)]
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
    for token, amount in amounts.items() if message.says("gain_loss") else []:
        if amount.currency == "BRL":
            when = _day_beside(message, token)
            amount.periods = [Span(when, when, "day")] if when else []
    sides = [
        token
        for token in message.of("word")
        if token.value in _SIDES
        and (token.value[-1] != "r" or message.words_before(token) == ["a"])
    ]
    if len({_SIDES[token.value] for token in sides}) > 1:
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
    if token.kind == "word":
        if not is_a_fraction(token):
            return []
        role, value, unit = FRACTIONS[token.value]
        role = "part" if token.role == "part" and unit else role
        return [Number(role=role, value=value, unit=unit, text=token.text)]
    if token.role == "length":
        unit = token.value.unit if token.kind == "length" else None
        sizes = re.findall(r"\d+", token.text) if token.kind == "period" else [size(token)]
        return [Number(role="length", value=size, unit=unit, text=token.text) for size in sizes]
    if token.kind == "length" and token.role in COUNTS:
        return [Number(role=token.role, value=token.value.size, text=token.text)]
    if token.kind != "figure" or token.role == "amount":
        return []
    role = token.role
    if role in MOVES and token.value.sign:
        role = "rise" if token.value.sign > 0 else "fall"
    return [Number(role=role, value=size(token), unit=token.value.unit, text=token.text)]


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
        # "E em 12 meses?"
        is_a_sum = earlier.amounts and earlier.asks("convert", "scenario")
        is_a_sum = is_a_sum and all(span.grain == "day" for span in earlier.periods)
        alike = alike & {"length", *COUNTS} or ({"times"} if is_a_sum else set())
    if len(alike) == 1 and unit in (None, PERCENT, "BRL"):
        rest[0].role, rest[0].lead, message.requests = alike.pop(), 1, ["same"]

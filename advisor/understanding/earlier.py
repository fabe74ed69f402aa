"""Chooses the earlier turn that a message leans on."""

from collections.abc import Sequence

from advisor.domain.query import Query
from advisor.portuguese.glossary import find_terms
from advisor.portuguese.text import fold
from advisor.understanding.message import Message
from advisor.understanding.parts import RATES
from advisor.understanding.requests import ABOUT_AMOUNTS, REFUSED, SMALL_TALK
from advisor.understanding.traits import purposes_of


def completes(message: Message, earlier: Query) -> bool:
    """Whether what it names joins what came before: one purchase alone has no mean."""
    is_a_contest = (
        message.says("whether")
        and message.says("up", "down")
        and earlier.asks("volatility", "mean")
    )
    if is_a_contest and len(message.of("currency")) == 1:
        return True  # "A do iene é maior?"
    is_in_reais = [token.value.unit for token in message.amounts] == ["BRL"]
    if is_in_reais and message.says("gain_loss", "my_rate"):
        return bool(earlier.amounts) and all(each.currency != "BRL" for each in earlier.amounts)
    is_of_several = earlier.asks("average_rate") or (earlier.amounts and message.says("total"))
    is_in_parts = message.says("each_month") or any(t.role == "part" for t in message.tokens)
    return bool(is_of_several) and len(message.amounts) == 1 and not is_in_parts


def leaned_on(message: Message, history: Sequence[Query]) -> Query:
    """The turn that the message leans on, or else an empty query."""
    names_a_subject = message.of("currency", "pair", "family", "official_rate") or any(
        token.value.unit for token in message.amounts
    )
    stands_alone = names_a_subject or message.says("off_topic", "explain", *SMALL_TALK, *REFUSED)
    lacks_its_dates = message.requests == ["gain_loss"] and not message.of("period")
    if _goes_on(message, history[-1] if history else Query()):
        message.traits.append("continues")
    if stands_alone and not (message.says("same", "continues") or lacks_its_dates):
        return Query()
    asked = [query for query in history if set(query.requests) - SMALL_TALK - {"off_topic"}]
    fitting = (query for query in reversed(asked) if _can_change(message, query))
    found = next(fitting, asked[-1] if asked else Query())
    is_of_both = message.says("total", "better_offer") and not message.of("figure")
    if is_of_both and len(asked) > 1 and not found.asks("total", "better_offer"):
        return _joined(asked[-2], found)
    return found


def _goes_on(message: Message, last: Query) -> bool:
    """A sum with no amount of its own, or no date, is most likely about the last one."""
    held = {"BRL", *last.subjects, *(amount.currency for amount in last.amounts)}
    if not message.amounts or completes(message, last):
        is_of_money = message.says(*ABOUT_AMOUNTS, "legal_rate") or "reais" in fold(message.text)
        is_same_money = {token.value for token in message.of("currency", "pair")} <= held
        is_of_money |= message.says("table") and last.asks("gain_loss")
        return bool(last.amounts) and is_of_money and is_same_money
    points_back = any(token.value in ("mesma", "mesmo") for token in message.tokens)
    has_its_purpose = last.asks(*purposes_of(message))
    # The turn before gave the rule's rate, and this one the amount to use it on.
    has_its_purpose |= last.asks("legal_rate") and not (last.amounts or purposes_of(message))
    has_a_rate = any(token.role in RATES for token in message.of("figure"))
    if last.asks("my_rate") and not (last.amounts or has_a_rate or message.of("period")):
        return message.says("my_rate", "gain_loss")
    return (
        (points_back or has_its_purpose)
        and message.says("convert", "legal_rate")
        and not message.of("period")
    )


def _joined(first: Query, second: Query) -> Query:
    """ "Soma os dois": the amounts of two turns, or their two offers for one amount."""
    if len(first.amounts) != 1 or len(second.amounts) != 1:
        return second
    if len({(q.amounts[0].value, q.amounts[0].currency, *q.periods) for q in (first, second)}) == 1:
        return second.model_copy(update={"numbers": [*first.numbers, *second.numbers]})
    sums, other_sums = (
        [query.asks("card"), *((n.role, n.value) for n in query.numbers if n.role not in RATES)]
        for query in (first, second)
    )
    if sums != other_sums or any(n.role not in (*RATES, "spread", "iof") for n in first.numbers):
        return second  # A list has one set of costs for all its lines.
    amounts = [
        query.amounts[0].model_copy(
            update={
                "periods": query.periods,
                "rates": [n for n in query.numbers if n.role in RATES],
            }
        )
        for query in (first, second)
    ]
    return second.model_copy(update={"amounts": amounts})


def _can_change(message: Message, query: Query) -> bool:
    """A refused turn is passed over, unless the message changes something that it gave."""
    if query.asks("explain"):
        return bool(find_terms(message.text))
    if any(part.kind == "unknown_asset" for part in query.unread):
        return bool(message.of("currency", "pair"))
    if not REFUSED & set(query.requests) or query.asks(*ABOUT_AMOUNTS):
        return True
    if query.asks("advice", "forecast"):
        return False
    if message.of("figure", "cost"):
        return bool(query.amounts or query.numbers)
    return bool(query.subjects or query.amounts or query.periods)

"""The currencies that a message is about, and the amounts in them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from babel.numbers import get_territory_currencies

from advisor.domain.query import Amount, Query, Unread
from advisor.portuguese.currencies import CODES, currency_name
from advisor.portuguese.printing import sentence
from advisor.portuguese.text import fold
from advisor.understanding.message import Message
from advisor.understanding.money import read_amounts
from advisor.understanding.parts import RATES, whole_size
from advisor.understanding.requests import OVER_TIME
from advisor.understanding.scanner import Token

_OF_A_CURRENCY = ("quote", "convert", "scenario", "same", "versus_past", *OVER_TIME)
_ARTICLES = {"o", "a", "do", "da"}
_LIKEWISE = {"igual", "mesmo", "mesma"}
_REMOVING = {"tira", "tire", "tirando", "exclui", "remove", "sem", "desconsidera"}
_COMMON = ["USD", "EUR", "GBP", "BRL"]


def read_subjects(message: Message, query: Query, earlier: Query) -> None:
    _resolve_places(message, query, earlier)
    if removed := _removed(message, earlier):
        query.amounts = [each.model_copy() for each in earlier.amounts if each not in removed]
        query.against = earlier.against
        return
    named = message.of("currency", "pair")
    for token in named[1:-1]:
        # "O dólar contra real, peso e rand"
        is_versus = {"contra", "frente", "ante"} & set(message.words_before(token, 2))
        token.role = "against" if is_versus and named[0].role != "against" else token.role
    for before, token in pairwise(named):
        link = fold(message.text[before.end : token.start]).replace(",", " ").split()
        is_listed = token.start - before.end > 1 and set(link) <= {"e", "o", "a", "ao", "do", "da"}
        # A list of counterparts, unless the subjects are still to come.
        if (
            before.role == "against"
            and is_listed
            and (named[0].role != "against" or message.amounts)
        ):
            token.role = "against"
        elif link[-1:] == ["por"] and (len(link) == 1 or link[-2].isdigit()):
            # "Ienes por dólar", "o iene passou de 130 por dólar"
            before.role, token.role = "against", "plain"
    for token in named if earlier.amounts and message.says("same") and not message.amounts else []:
        # After dollars into euros, another currency takes the euro's place.
        is_a_cross = set(earlier.against) - {"BRL"} and len(named) == 1 and token.value != "BRL"
        is_into = message.words_before(token) in (["em"], ["pra"], ["para"], ["por"])
        if is_a_cross or (is_into and not _LIKEWISE & set(message.words_before(token, 3))):
            token.role = "against"
    for token in named[1:]:
        token.role = "against" if "paridade" in message.words_before(token, 3) else token.role
    is_foreign = {token.value.unit for token in message.amounts} - {None, "BRL"}
    for token in named if is_foreign else []:
        token.role = "against" if token.text.lower() in ("reais", "r$") else token.role
    if not named and {token.value.unit for token in message.amounts} == {"BRL"}:
        # Reais are converted into the one currency that is named, even in passing.
        named = [t for t in message.tokens if t.kind == "currency" and t.value != "BRL"][:1]
    subjects = [token.value for token in named if token.role != "against"]
    # In "SMA 50 dólar" the scanner took the currency for the number's unit.
    subjects += [n.unit for n in query.numbers if n.role == "length" and n.unit in CODES]
    against = [token.value for token in named if token.role == "against"]
    if message.says(*_OF_A_CURRENCY) and not (subjects or message.amounts or query.unread):
        # The dollar must not stand in for "o kwacha".
        strange = [t for t in message.strange if _ARTICLES.intersection(message.words_before(t))]
        query.unread += [Unread(kind="unknown_asset", text=t.text) for t in strange]
    is_unknown = any(part.kind in ("unknown_asset", "which_currency") for part in query.unread)
    is_replaced = (subjects or is_unknown) and not message.says("adds")
    query.subjects = list(dict.fromkeys([*([] if is_replaced else earlier.subjects), *subjects]))
    is_of_reais = all(token.value.unit == "BRL" for token in message.amounts)
    keeps_counterpart = message.says("same") or (is_of_reais and not subjects)
    query.against = list(dict.fromkeys(against or (earlier.against if keeps_counterpart else [])))

    held = [amount.currency for amount in earlier.amounts]
    usual = next(iter([*subjects, *held[-1:], *query.subjects, *against[1:]]), None)
    usual = None if is_unknown or not usual else usual.partition("/")[0]
    if (
        not (usual or is_unknown)
        and set(against) - {"BRL"}
        and not any(t.value.unit for t in message.amounts)
    ):
        usual = "BRL"
    if not (usual or is_unknown) and message.says("average_rate"):
        usual = "USD"
        if not any(token.value.unit for token in message.amounts):
            query.assumptions.append("A pergunta não cita a moeda; usei o dólar.")
    query.amounts = read_amounts(message, query, usual)
    if message.amounts and not (is_unknown or any(a.currency for a in query.amounts)):
        first = message.amounts[0].start
        query.currency_options = _options(_COMMON, message.text[:first], f" {message.text[first:]}")
    if not (query.subjects or query.amounts or query.against or is_unknown):
        # "Comprei 500 euros ontem. Quanto estava a cotação?"
        units = (token.value.unit for token in message.tokens if token.kind == "figure")
        query.subjects = [unit for unit in dict.fromkeys(units) if unit in CODES and unit != "BRL"]
    if not subjects and {amount.currency for amount in query.amounts} - {"BRL", usual}:
        query.subjects = []
    if message.says("adds") and message.amounts and message.of("period"):
        for amount in query.amounts:
            amount.periods = amount.periods or [token.value for token in message.of("period")]
        held_before = [
            amount.model_copy(update={"periods": amount.periods or earlier.periods})
            for amount in earlier.amounts
        ]
        query.amounts[:0] = held_before
    elif message.says("adds") or not message.amounts:
        query.amounts[:0] = [amount.model_copy(deep=True) for amount in earlier.amounts]
    is_a_position = {"paid", "received"} <= {amount.role for amount in query.amounts}
    for amount in query.amounts:
        if query.asks("paying", "receiving") and not is_a_position:
            amount.role = "paid" if query.asks("paying") else "received"
        if message.amounts:
            continue
        if message.of("period"):
            amount.periods = []
        if message.of("period", "source") or any(
            n.role in RATES for n in query.numbers if not n.is_inherited
        ):
            amount.rates = []
        # "E o euro?" changes the foreign side of a conversion, whichever that is.
        if is_replaced and amount.currency == "BRL":
            query.against = against
        elif is_replaced and len(set(held)) == 1 and usual != "BRL":
            amount.currency = usual
    if (_currencies(query) or {"USD"}) != (_currencies(earlier) or {"USD"}):
        # A stated rate was that of the other pair.
        query.numbers = [n for n in query.numbers if not (n.is_inherited and n.role in RATES)]
        for amount in [] if message.amounts else query.amounts:
            amount.rates = []


def _removed(message: Message, earlier: Query) -> list[Amount]:
    """ "Tira o de euro", after a list."""
    gone = [t for t in message.tokens if _REMOVING & set(message.words_before(t, 4))]
    codes = {token.value for token in gone if token.kind == "currency"}
    sizes = {whole_size(token) for token in gone if token.kind == "figure"}
    found = [a for a in earlier.amounts if (a.value in sizes if sizes else a.currency in codes)]
    return found if len(found) < len(earlier.amounts) else []


def _currencies(query: Query) -> set[str | None]:
    return {*query.subjects, *query.against, *(each.currency for each in query.amounts)} - {"BRL"}


def resolve_families(message: Message, history: Sequence[Query]) -> None:
    """With no country beside them, "coroas" are those that the thread last spoke of."""
    spoken = [
        code
        for query in reversed(history)
        for code in (*query.subjects, *query.against, *(a.currency for a in query.amounts))
    ]
    for token in [] if message.of("place") else message.of("family"):
        if meant := next((code for code in spoken if code in token.value.split()), None):
            _settle_family(message, token, meant)


def _settle_family(message: Message, token: Token, meant: str | None) -> None:
    for amount in [each for each in message.amounts if each.value.unit == token.value]:
        amount.value = replace(amount.value, unit=meant)
    if meant:
        token.kind, token.value = "currency", meant


def _resolve_places(message: Message, query: Query, earlier: Query) -> None:
    """A country tells which "pesos" are meant, or stands for its currency if none is named."""
    places = [token for token in message.tokens if token.kind == "place"]
    local = {token: next(iter(get_territory_currencies(token.value)), "") for token in places}
    units = {token.value.unit for token in message.amounts}
    is_named = bool(
        {t.value for t in message.of("currency", "pair")} - {"BRL"} or units - {None, "BRL"}
    )
    # In the singular, beside another currency, "peso" is a weight.
    families = [t for t in message.of("family") if t.text.lower()[-1] == "s" or not is_named]
    for token in families:
        options = token.value.split()
        known = [*local.values(), *(other.value for other in message.of("currency")), *units]
        meant = next((code for code in known if code in options), None)
        _settle_family(message, token, meant)
        if meant:
            continue
        query.unread.append(Unread(kind="which_currency", text=token.text))
        before, after = message.text[: token.start], message.text[token.end :]
        query.currency_options = _options(options, before, after)
    for token in [] if families else places:
        is_asked = earlier.currency_options or "moeda" in message.words_before(token, 3)
        # "Dólar, libra e canadense", "3.400 australianos"
        led_by = [each for each in message.words_before(token, 2) if each not in (",", "e", "o")]
        is_a_dollar = local[token] in ("CAD", "AUD", "NZD")
        is_listed = led_by[-1:] in (["<currency>"], ["<number>"]) and token.text.islower()
        is_listed |= message.words_before(token) == ["o"] and token.text.islower()
        is_asked = is_asked or (is_listed and is_a_dollar)
        if not is_asked and (is_named or not message.says(*_OF_A_CURRENCY)):
            if "USD" in units and is_a_dollar:
                query.assumptions.append(
                    f"Usei o dólar americano, e não {currency_name(local[token])}."
                )
        elif local[token] in CODES:
            token.kind, token.value = "currency", local[token]
            query.assumptions.append(f"Para “{token.text}”, usei {currency_name(token.value)}.")
        else:
            query.unread.append(Unread(kind="unknown_asset", text=token.text))


def _options(codes: list[str], before: str, after: str) -> dict[str, str]:
    return {sentence(currency_name(code)[2:]): f"{before}{code}{after}" for code in codes}

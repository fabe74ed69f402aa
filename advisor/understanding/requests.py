"""Refusals and choices. Code writes them, for every planner."""

import tomllib
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from importlib.resources import files

from advisor.language import glossary
from advisor.language.currencies import of_pair
from advisor.language.printing import day, listed, number
from advisor.models.answer import Choice
from advisor.models.query import Query

_REQUESTS = tomllib.loads(files(__package__).joinpath("requests.toml").read_text("utf-8"))
SERVED: dict[str, dict[str, str]] = _REQUESTS["served"]
REFUSED: frozenset[str] = frozenset(_REQUESTS["refused"])
_DECLINED = _REQUESTS["refused"] | _REQUESTS["unread"]
REFUSALS: dict[str, str] = {kind: entry["refusal"] for kind, entry in _DECLINED.items()}
SMALL_TALK = frozenset({"greeting", "thanks", "help", "currencies"})
ABOUT_AMOUNTS = ("convert", "compare_amounts", "gain_loss", "scenario")
# The user's words are echoed only to name a thing, never at the length of a sentence.
MAX_ECHO_WORDS = 4
MAX_ECHOES = 4
MAX_CHOICES = 4


def refusal(kind: str, excerpts: Iterable[str] = ()) -> str:
    short = [text for text in dict.fromkeys(excerpts) if 0 < len(text.split()) <= MAX_ECHO_WORDS]
    quoted = [f"“{text[:40]}”" for text in short[:MAX_ECHOES]]
    return REFUSALS[kind].format(subject=listed(quoted) if quoted else "um dos itens pedidos")


def nearest(kinds: Iterable[str]) -> list[str]:
    return [request for kind in kinds for request in _DECLINED[kind].get("nearest", [])]


def choices(requests: Iterable[str], query: Query, today: date) -> list[Choice]:
    """Each request as a question that stands alone, unless the query lacks what it needs."""
    fields, found = _fields(query, today), []
    for request in dict.fromkeys(requests):
        with suppress(KeyError):
            found.append(
                Choice(**{k: text.format(**fields) for k, text in SERVED[request].items()})
            )
    return found[:MAX_CHOICES]


def _fields(query: Query, today: date) -> dict[str, str]:
    past = [span for span in query.periods if span.first <= today and not span.quotes]
    fields = {"of_asset": "do dólar", "on_day": "hoje", "period": "nos últimos 12 meses"}
    if query.subjects:
        against = [code for code in query.against if "/" not in query.subjects[0]]
        fields["of_asset"] = of_pair("/".join([query.subjects[0], *against[:1]]))
    for span in past[:1]:
        last = min(span.last, today)
        fields["on_day"] = f"em {day(last)}" if last < today else "hoje"
        if span.first < today:
            end = today if span.grain == "day" else last
            fields["period"] = f"de {day(span.first)} a {day(end)}"
    for amount in [amount for amount in query.amounts if amount.currency][:1]:
        fields["amount"] = f"{amount.currency} {number(amount.value, 2)}"
        if amount.currency != "BRL" and not query.subjects:
            fields["of_asset"] = of_pair(str(amount.currency))
    for level in [each for each in query.numbers if each.role == "level"][:1]:
        fields["rate"] = number(level.value, 4)
    for term in query.named("term")[:1]:
        fields["term"] = glossary.TERMS[term].name
    return fields

"""The requests that a message can make, and each served one as a choice."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from advisor.answers.refusals import NARROW
from advisor.domain.answer import Choice
from advisor.domain.query import Query
from advisor.portuguese import glossary
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day, number
from advisor.tools import TOOLS

SERVED = {request: offer for tool in TOOLS.values() for request, offer in tool.serves.items()}
REFUSED = NARROW.difference(SERVED)
SMALL_TALK = frozenset(TOOLS["about"].serves)
OVER_TIME, _WITH_AMOUNTS, WITH_LENGTHS = (
    [request for tool in TOOLS.values() if part in tool.reads for request in tool.serves]
    for part in ("period", "amount", "length")
)
ON_A_BOOK = [k for name, tool in TOOLS.items() if name.startswith("book_") for k in tool.serves]
ABOUT_AMOUNTS = (*_WITH_AMOUNTS, "compare_amounts")
TAKING_OVER = {
    k: tool.takes_over for tool in TOOLS.values() if tool.takes_over for k in tool.serves
}
"""As with a refused request, no plainer answer may pass for these."""
MAX_CHOICES = 4


def choices(requests: Iterable[str], query: Query, today: date) -> list[Choice]:
    """Each request as a question that stands alone, unless the query lacks what it needs."""
    fields, found = _fields(query, today), []
    for label, question in filter(None, map(SERVED.get, dict.fromkeys(requests))):
        with suppress(KeyError):
            found.append(Choice(label=label.format(**fields), question=question.format(**fields)))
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
    for document in query.named("document")[:1]:
        fields["document"] = document
    for term in query.named("term")[:1]:
        fields["term"] = glossary.TERMS[term].name
    return fields

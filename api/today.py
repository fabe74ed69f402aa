"""The cards on which the page opens. Tools compute them, so each figure has its origin."""

from typing import Any

from advisor.domain.answer import Answer
from advisor.domain.schedule import Schedule
from advisor.errors import AdvisorError, NotFoundError
from advisor.portuguese.currencies import CODES, currency_name
from advisor.portuguese.printing import escape_markdown, fact_text
from advisor.reports import html
from advisor.reports.origin import all_quotes
from advisor.store.books import Books
from advisor.store.schedules import ScheduleTables
from api.service import Service
from api.tool_calls import call_alone

USUAL = ("USD", "EUR")
MAX_CURRENCIES, MAX_BOOKS = 4, 3


def usual_currencies(service: Service) -> list[str]:
    """Those of the user's books and alerts, until the user picks others."""
    engine = service.store.engine
    own = [code for book in Books(engine).all() for code in book.currencies]
    own += [s.condition.asset[:3] for s in ScheduleTables(engine).newest(None) if s.condition]
    codes = [code for code in dict.fromkeys([USUAL[0], *own, *USUAL]) if code in CODES]
    return [code for code in codes if code != "BRL"][:MAX_CURRENCIES]


def currency(code: str, service: Service) -> str:
    if code not in CODES or code == "BRL":
        raise NotFoundError("Não conheço essa moeda.")
    answer = _computed(service, "to_date", {"asset": f"{code}/BRL"})
    # With their signs, which the tool's sentences say in words.
    facts = {
        f.id.partition(".")[2]: f.model_copy(update={"text": fact_text(f)}) for f in answer.facts
    }
    return html.today_fragment(
        "currency",
        service.store,
        name=currency_name(code),
        answer=answer,
        facts=facts,
        quotes=all_quotes(answer, service.store),
    )


def agenda(schedules: list[Schedule], service: Service) -> str:
    names = [book.name for book in Books(service.store.engine).all()][:MAX_BOOKS]
    return html.today_fragment(
        "agenda",
        service.store,
        copom=_computed(service, "meetings", {"kind": "copom"}, ["next"]),
        alerts=[each for each in schedules if each.condition],
        books={
            n: _computed(service, "book_open", {}, ["total", "overdue", "nothing"], n)
            for n in names
        },
    )


def _computed(
    service: Service,
    tool: str,
    args: dict[str, Any],
    statements: list[str] | None = None,
    book: str | None = None,
) -> Answer:
    request = service.settings.request("Hoje", book=book)
    try:
        return call_alone(service.executor, request, tool, args, statements)[1]
    except AdvisorError as error:
        return Answer(markdown=escape_markdown(str(error)))

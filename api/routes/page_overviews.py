"""The page's other views: today, the history, the quality, and what a schedule would do."""

import asyncio
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from advisor.domain.schedule import Definition
from advisor.portuguese.currencies import CODES, currency_name
from advisor.portuguese.printing import sentence
from advisor.reports.quality import Quality, quality
from advisor.schedules import conditions
from advisor.settings import SAO_PAULO, today
from advisor.store.history import Entry, History, Trouble
from advisor.store.imports import Imports
from advisor.store.schedules import ScheduleTables
from api import today as cards
from api.fields import TEXT, Id, QueryName
from api.page_files import HEADERS
from api.service import Served

router = APIRouter(prefix="/ui")

PAGE = 20
FAR_OFF = "O limite está muito longe da cotação de agora. Confira o valor e o par."
Days = Annotated[int | None, Query(ge=1, le=3660)]


@router.get("/today")
def what_today_shows(service: Served) -> dict[str, Any]:
    names = {code: sentence(currency_name(code).split(" ", 1)[1]) for code in CODES}
    del names["BRL"]
    return {"currencies": names, "usual": cards.usual_currencies(service)}


@router.get("/today/currencies/{code}")
def currency_card(code: Id, service: Served) -> Response:
    return HTMLResponse(cards.currency(code, service), headers=HEADERS)


@router.get("/today/agenda")
async def agenda_cards(service: Served) -> Response:
    shown = await asyncio.to_thread(cards.agenda, await service.schedules.newest(), service)
    return HTMLResponse(shown, headers=HEADERS)


@router.get("/history")
def history(
    service: Served,
    q: Annotated[str, Query(max_length=200, pattern=TEXT)] = "",
    schedule: QueryName = None,
    only: Trouble | None = None,
    days: Days = None,
    before: datetime | None = None,
) -> dict[str, list[Entry] | bool]:
    found = History(service.store.engine).newest(
        PAGE + 1,
        before=before and before.astimezone(UTC),
        since=_midnight(_first_of(days)) if days else None,
        search=q,
        schedule_id=schedule,
        trouble=only,
    )
    return {"items": found[:PAGE], "has_more": len(found) > PAGE}


@router.get("/quality")
def quality_of(service: Served, days: Days = None) -> Quality:
    first = _first_of(days or 30)
    return quality(History(service.store.engine).outcomes(_midnight(first)), first, today())


@router.post("/schedules/check")
def check_schedule(draft: Definition, service: Served, id: QueryName = None) -> dict[str, Any]:
    """What saving it would refuse, and else what its owner should know first."""
    found: dict[str, Any] = {"notes": service.schedules.notes_on(draft, id)}
    if draft.condition:
        request = service.settings.request(draft.question, source=draft.source)
        found["condition"] = conditions.in_words(draft.condition)
        reading = conditions.check(draft.condition, request, datetime.now(UTC), service.executor)
        found["reading"] = reading
        found["notes"] += [FAR_OFF] * conditions.is_far_off(draft.condition, reading)
    return found


@router.get("/schedules/using/{field}/{name}")
def schedules_using(field: Literal["source", "book"], name: Id, service: Served) -> list[str]:
    engine = service.store.engine
    names = Imports(engine).existing(name).sources if field == "source" else [name]
    return ScheduleTables(engine).using(field, *names)


def _first_of(days: int) -> date:
    return today() - timedelta(days - 1)


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), SAO_PAULO).astimezone(UTC)

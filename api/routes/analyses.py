import asyncio
import hashlib
from collections.abc import AsyncIterator
from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import BaseModel, Field, StrictInt
from sse_starlette import EventSourceResponse

from advisor.domain.analysis import Analysis
from advisor.errors import ConflictError
from api.fields import TEXT, Body, Id, Limit, Name, QueryName, Question
from api.relay import while_connected
from api.service import Served, Service

router = APIRouter(prefix="/api/v1/analyses", tags=["analyses"])

Wait = Annotated[bool, Query(description="Reply 200 with the finished analysis.")]
Words = Annotated[str, Query(max_length=200, pattern=TEXT, description="Words of the question.")]


class NewAnalysis(Body):
    question: Question = Field(examples=["Analise o impacto da eleição americana de 2024 no dólar"])
    as_of: date | None = Field(None, description="Nothing later exists.", examples=["2025-01-23"])
    source: Name | None = Field(None, description="A source or an import.", examples=["ecb"])
    book: Name | None = Field(None, description="An imported book. A lone one needs no naming.")
    thread_id: Name | None = Field(None, description="Any name; its turns run in order.")
    max_iterations: StrictInt | None = Field(None, ge=1, le=20)
    timeout: float | None = Field(None, gt=0, le=86_400, description="Seconds.")


class Page(BaseModel):
    items: list[Analysis]
    next: str | None = Field(description="Pass it as `cursor` for the next page.")


class Feedback(Body):
    message: Question = Field(examples=["Compare também com o euro."])


class Rating(Body):
    stars: StrictInt = Field(ge=1, le=5, examples=[5])


class Accepted(BaseModel):
    id: str
    status: Literal["accepted"] = "accepted"


@router.post("", status_code=202, responses={200: {"model": Analysis}})
async def start_analysis(
    asked: NewAnalysis,
    service: Served,
    http: Request,
    response: Response,
    wait: Wait = False,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=255)] = None,
) -> Analysis:
    """The same `Idempotency-Key` gives the same analysis; with another request, 409."""
    request = service.settings.request(
        asked.question, asked.as_of, asked.source, asked.thread_id, asked.book
    )
    limits = asked.model_dump(include={"max_iterations", "timeout"}, exclude_none=True)
    request = request.with_settings(**limits)
    if idempotency_key:
        # As the id, the key is unique in the store and in Temporal alike.
        digest = hashlib.sha256(idempotency_key.encode()).hexdigest()
        request = request.model_copy(update={"id": f"an_{digest[:20]}"})
        first = await asyncio.to_thread(service.store.request, request.id)
        if first and not asked.as_of:
            request = request.model_copy(update={"as_of": first.as_of})
    return await _reply(await service.runs.start(request), service, http, response, wait)


@router.get("")
async def list_analyses(
    service: Served,
    limit: Limit = 20,
    cursor: QueryName = None,
    q: Words = "",
    schedule_id: QueryName = None,
    thread_id: QueryName = None,
) -> Page:
    """Newest first. A run in flight is `queued`, `executing` or `paused`; read it for more."""
    found = await asyncio.to_thread(
        service.store.newest,
        limit + 1,
        after=cursor,
        search=q,
        schedule_id=schedule_id,
        thread_id=thread_id,
    )
    items = await asyncio.gather(*map(service.runs.current, found[:limit]))
    return Page(items=items, next=items[-1].id if len(found) > limit else None)


@router.get("/{id}")
async def read_analysis(id: Id, service: Served, http: Request, wait: Wait = False) -> Analysis:
    analysis = await service.runs.stored(id)
    if wait:
        return await while_connected(http, service.runs.finished(analysis))
    return await service.runs.current(analysis, in_detail=True)


@router.delete("/{id}", status_code=204)
async def remove_analysis(id: Id, service: Served) -> None:
    """With its turn in a conversation, and its history in Temporal. 409 until it has ended."""
    await service.runs.remove(id)


@router.get(
    "/{id}/events",
    response_class=Response,
    responses={200: {"description": "Progress", "content": {"text/event-stream": {}}}},
)
async def follow_analysis(
    id: Id, service: Served, last_event_id: Annotated[int, Header(ge=0)] = 0
) -> Response:
    """Server-sent events with data `{phase, data}`. The last has the phase `complete`."""
    await service.runs.stored(id)

    async def frames() -> AsyncIterator[dict[str, str]]:
        async for number, event in service.runs.events(id, after=last_event_id):
            yield {"id": str(number), "data": event.model_dump_json()}

    return EventSourceResponse(frames(), sep="\n")


@router.post("/{id}/pause", status_code=202)
async def pause_analysis(id: Id, service: Served) -> Accepted:
    """What is in flight finishes, nothing new starts, and the deadline's clock stops."""
    await service.runs.signal(id, "pause")
    return Accepted(id=id)


@router.post("/{id}/resume", status_code=202)
async def resume_analysis(id: Id, service: Served) -> Accepted:
    await service.runs.signal(id, "resume")
    return Accepted(id=id)


@router.post("/{id}/cancel", status_code=202)
async def cancel_analysis(id: Id, service: Served) -> Accepted:
    await service.runs.signal(id, "cancel")
    return Accepted(id=id)


@router.post("/{id}/feedback", status_code=202)
async def send_feedback(id: Id, feedback: Feedback, service: Served) -> Accepted:
    """The plan is amended with the message, and the next draft sees it."""
    await service.runs.send_feedback(id, feedback.message)
    return Accepted(id=id)


@router.post("/{id}/rating")
def rate_analysis(id: Id, rating: Rating, service: Served) -> Analysis:
    """A later rating replaces an earlier one."""
    analysis = service.store.existing(id)
    if not analysis.has_ended:
        raise ConflictError("A análise ainda não terminou.")
    service.store.rate(id, rating.stars)
    return analysis.model_copy(update={"rating": rating.stars})


@router.post("/{id}/rerun", status_code=202, responses={200: {"model": Analysis}})
async def rerun_analysis(
    id: Id, service: Served, http: Request, response: Response, wait: Wait = False
) -> Analysis:
    """The same plan on the stored quotes and articles, as a new analysis."""
    return await _reply(await service.runs.rerun(id), service, http, response, wait)


async def _reply(
    analysis: Analysis, service: Service, http: Request, response: Response, wait: bool
) -> Analysis:
    response.headers["Location"] = f"{router.prefix}/{analysis.id}"
    if not wait:
        return analysis
    response.status_code = 200
    return await while_connected(http, service.runs.finished(analysis))

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from advisor.domain.schedule import BusinessDay, Channels, Condition, Definition, Line, Schedule
from api.fields import Body, Id, Limit, QueryName, Question, edits
from api.service import Served

router = APIRouter(prefix="/api/v1", tags=["schedules"])


class NewSchedule(Definition):
    question: Question = Field(examples=["Quanto o dólar variou nos últimos 7 dias?"])


class ScheduleChanges(Body):
    """Null removes `source`, `book`, `business_day` or `condition`, and changes no other field."""

    name: Line | None = None
    question: Question | None = None
    cron: Line | None = Field(None, examples=["30 17 * * 1-5"])
    timezone: Line | None = Field(None, examples=["America/Manaus"])
    source: Line | None = None
    book: Line | None = None
    business_day: BusinessDay | None = None
    condition: Condition | None = None
    channels: Channels | None = None


class SchedulePage(BaseModel):
    items: list[Schedule]
    next: str | None = Field(description="Pass it as `cursor` for the next page.")


class ChannelNames(BaseModel):
    items: list[str] = Field(examples=[["tesouraria", "ti"]])


@router.post("/schedules", status_code=201)
async def create_schedule(asked: NewSchedule, service: Served, response: Response) -> Schedule:
    """With a condition it is an alert. Past `MAX_SCHEDULES`, 429."""
    schedule = await service.schedules.create(asked)
    response.headers["Location"] = f"{router.prefix}/schedules/{schedule.id}"
    return schedule


@router.get("/schedules")
async def list_schedules(
    service: Served, limit: Limit = 20, cursor: QueryName = None
) -> SchedulePage:
    """Newest first."""
    found = await service.schedules.newest(limit + 1, cursor)
    return SchedulePage(items=found[:limit], next=found[limit - 1].id if found[limit:] else None)


@router.get("/schedules/{id}")
async def read_schedule(id: Id, service: Served) -> Schedule:
    """Its analyses are at `GET /api/v1/analyses?schedule_id=`."""
    return await service.schedules.read(id)


@router.patch("/schedules/{id}")
async def edit_schedule(id: Id, changes: ScheduleChanges, service: Served) -> Schedule:
    """Another condition or source arms an alert again."""
    return await service.schedules.edit(
        id, edits(changes, "source", "book", "business_day", "condition")
    )


@router.delete("/schedules/{id}", status_code=204)
async def remove_schedule(id: Id, service: Served) -> None:
    """Its analyses stay."""
    await service.schedules.remove(id)


@router.post("/schedules/{id}/pause")
async def pause_schedule(id: Id, service: Served) -> Schedule:
    return await service.schedules.pause(id)


@router.post("/schedules/{id}/resume")
async def resume_schedule(id: Id, service: Served) -> Schedule:
    """Times that passed during the pause are not made up."""
    return await service.schedules.resume(id)


@router.post("/schedules/{id}/trigger", status_code=202)
async def trigger_schedule(id: Id, service: Served) -> Schedule:
    """Fire now, even if paused. An alert still runs only if its condition has turned true."""
    return await service.schedules.trigger(id)


@router.get("/channels")
async def list_channels(service: Served) -> ChannelNames:
    """The names that the operator gave in `NOTIFY_CHANNELS`."""
    return ChannelNames(items=list(service.settings.notify_channels))

"""Recurring analyses and alerts. These persist in the store and in Temporal histories."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from advisor.domain.analysis import FinalStatus
from advisor.domain.fact import Fact
from advisor.domain.run import Request

DEFAULT_ZONE = "America/Sao_Paulo"

Line = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=128, pattern=r"^[^\x00-\x1f\x7f]+$"
    ),
]
# PostgreSQL stores no NUL.
Text = Annotated[str, StringConstraints(min_length=1, pattern=r"^[^\x00]*$")]
Channels = Annotated[list[Line], Field(max_length=10)]
BusinessDay = Literal["first", "last"]
Silence = Literal["not_met", "still_met", "no_data", "missed"]


class _Condition(BaseModel, extra="forbid", allow_inf_nan=False):
    asset: Line = Field("USD/BRL", description="A pair or an instrument.")


class PriceCondition(_Condition):
    kind: Literal["price"]
    direction: Literal["above", "below"]
    threshold: float = Field(ge=1e-9, le=1e9, strict=True, examples=[6.2])


class ChangeCondition(_Condition):
    kind: Literal["change"]
    direction: Literal["up", "down", "either"]
    threshold: float = Field(ge=1e-4, le=1000, strict=True, description="In percent.", examples=[1])
    quotes: int = Field(1, ge=1, le=500, strict=True, description="How far back; 1 is a day.")


class RsiCondition(_Condition):
    kind: Literal["rsi"]
    direction: Literal["above", "below"]
    threshold: float = Field(ge=1, le=99, strict=True, examples=[70])
    quotes: int = Field(14, ge=2, le=500, strict=True, description="The RSI's length.")


Condition = Annotated[PriceCondition | ChangeCondition | RsiCondition, Field(discriminator="kind")]


class Definition(BaseModel, extra="forbid"):
    """What to ask, when, and whom to tell."""

    name: Line = Field(examples=["Abertura"])
    question: Text = Field(examples=["Quanto o dólar variou nos últimos 7 dias?"])
    cron: Line = Field(
        description="Minute, hour, day of month, month, weekday. With both a day of month and a "
        "weekday, a day must match both.",
        examples=["0 9 * * 1-5"],
    )
    timezone: Line = Field(DEFAULT_ZONE, description="An IANA name.", examples=[DEFAULT_ZONE])
    source: Line | None = Field(None, description="A source or an import.", examples=["ecb"])
    book: Line | None = Field(None, description="An imported book. A lone one needs no naming.")
    business_day: BusinessDay | None = Field(
        None, description="Only on that business day of a month. The cron's days are then `*`."
    )
    condition: Condition | None = Field(None, description="Run only when it turns true.")
    channels: Channels = Field([], description="Names from `GET /api/v1/channels`.")


class Reading(BaseModel):
    """What a check of a condition found."""

    met: bool | None = Field(description="Null: the data is missing.")
    text: str
    fact: Fact | None = None
    checked_at: datetime


class Delivery(BaseModel):
    channel: str
    error: str | None = Field(None, description="Null: delivered.")


class ScheduleRun(BaseModel):
    scheduled_at: datetime
    outcome: Literal["running"] | FinalStatus | Silence = Field(
        description="The analysis's ending, or why there was no analysis."
    )
    analysis_id: str | None = None
    deliveries: list[Delivery] = []


class StoredSchedule(Definition):
    id: str
    created_at: datetime
    condition_state: Reading | None = Field(None, description="Null until it is first checked.")
    last_run: ScheduleRun | None = None
    last_analysis: ScheduleRun | None = Field(None, description="The last run with an analysis.")


class Schedule(StoredSchedule):
    paused: bool
    next_runs: list[datetime] = Field(description="In its time zone; none while paused.")
    condition_text: str | None
    notes: list[str]
    is_firing: bool = False
    undelivered: list[str] = Field([], description="Channels to which a notice is still owed.")


class Slot(BaseModel):
    """One time at which a schedule fired."""

    schedule_id: str
    scheduled_at: datetime
    analysis_id: str
    """The id that its analysis gets, if it comes to one."""


class Firing(BaseModel):
    slot: Slot
    definition: Definition
    revision: int
    """Counts the edits of the condition, so that a check of an earlier one changes nothing."""
    request: Request
    delivery_attempts: int
    reading: Reading | None = None


class Dispatch(BaseModel):
    firing: Firing
    channel: str


class RunRecord(BaseModel):
    firing: Firing
    run: ScheduleRun

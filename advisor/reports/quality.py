"""How many questions were answered, and what their askers thought, period by period."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from statistics import fmean

from pydantic import BaseModel

from advisor.calendars.units import Unit, bounds
from advisor.settings import SAO_PAULO
from advisor.store.history import BAD_RATING, UNANSWERED, Outcome


class Summary(BaseModel):
    """Cancelled and unfinished questions are left out."""

    start: date
    asked: int
    endings: dict[str, int]
    ratings: int
    mean_rating: float | None
    badly_rated: int


class Quality(BaseModel):
    whole: Summary
    unit: Unit
    periods: list[Summary]
    """Newest first, and only those with a question."""


def quality(outcomes: Sequence[Outcome], start: date, last: date) -> Quality:
    ended = [each for each in outcomes if each.status in ("complete", *UNANSWERED)]
    days = (last - start).days
    unit: Unit = "day" if days < 14 else "week" if days < 100 else "month"
    groups = defaultdict(list)
    for each in ended:
        asked_on = each.created_at.astimezone(SAO_PAULO).date()
        groups[max(bounds(asked_on, unit)[0], start)].append(each)
    periods = [_summary(first, groups[first]) for first in sorted(groups, reverse=True)]
    return Quality(whole=_summary(start, ended), unit=unit, periods=periods)


def _summary(start: date, outcomes: Sequence[Outcome]) -> Summary:
    stars = [each.rating for each in outcomes if each.rating]
    return Summary(
        start=start,
        asked=len(outcomes),
        endings=Counter(each.status for each in outcomes),
        ratings=len(stars),
        mean_rating=fmean(stars) if stars else None,
        badly_rated=sum(each <= BAD_RATING for each in stars),
    )

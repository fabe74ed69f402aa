"""A window cut into the calendar's units, and the unit that a query goes by."""

from functools import partial
from typing import Literal

from advisor.analytics.stretches import Stretch, split
from advisor.calendars import business_days
from advisor.calendars.named_periods import term_of
from advisor.calendars.units import UNITS, Unit, bounds
from advisor.portuguese.period_phrases import rolling
from advisor.portuguese.units import name_of
from advisor.toolkit.outline import Outline
from advisor.toolkit.window import Window

Step = Literal[Unit, "term"]


def stretches_of(window: Window, step: Step) -> list[Stretch]:
    closes = window.prices.closes
    if step == "term":
        return split(
            closes, window.first, window.last, lambda d: (term_of(d).first, term_of(d).last)
        )
    return split(closes, window.first, window.last, partial(bounds, unit=step))


def label_of(stretch: Stretch, step: Step) -> str:
    return term_of(stretch.final.day).name if step == "term" else name_of(step, stretch.first)


def is_cut_short(stretch: Stretch, window: Window) -> bool:
    """It has business days after the window's end."""
    return stretch.last > window.last and business_days.shifted(window.last, 1) <= stretch.last


def asked_unit(outline: Outline, *kinds: str) -> Unit | None:
    """The first that the query names, among these kinds of name."""
    named = (name for kind in kinds for name in outline.query.named(kind) if name in UNITS)
    return next(named, None)


def is_to_date(outline: Outline) -> bool:
    """A summary of one day, or the change in several of the week, month and year so far."""
    query, today, stretches = outline.query, outline.today, outline.stretches
    current = {bounds(today, "week"), bounds(today, "month"), bounds(today, "year")}
    current.add((rolling(12, "meses", today).first, today))
    if len(outline.named_days) > 1 or query.numbers or query.asks("whether", "all_time", "reasons"):
        return False
    if not stretches:
        return query.asks("overview") and len(outline.assets()) == 1
    return len(stretches) > 1 and {(span.first, span.last) for span in stretches} <= current

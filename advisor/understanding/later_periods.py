"""A query's periods: the message's own, with those that a follow-up keeps from the turn before."""

from datetime import date

from advisor.domain.query import NO_END, Query, Span
from advisor.portuguese.printing import between_days
from advisor.understanding.due_periods import due_periods
from advisor.understanding.leftovers import unread_time
from advisor.understanding.message import Message
from advisor.understanding.timing import each_month, read_periods

_BOOKING = ("lanc", "registr", "emi", "fatur", "compr", "contrat")


def _corrects_the_start(message: Message) -> bool:
    return any(str(token.value).startswith(_BOOKING) for token in message.of("word"))


def _is_a_reference(query: Query) -> bool:
    has_a_rate = query.asks("quote", "mean") and not query.amounts
    is_one_stretch = [span.grain for span in query.periods] == ["calendar"]
    return (has_a_rate and is_one_stretch) or query.requests in (["max"], ["min"])


def settle_periods(message: Message, query: Query, earlier: Query, today: date) -> None:
    if query.asks("book_due"):
        is_new = message.says("overdue") or not earlier.asks("book_due")
        query.periods = due_periods(message, today) or ([] if is_new else earlier.periods)
        if query.periods == [Span(today, NO_END)] and " e " not in message.text:
            query.traits = [trait for trait in query.traits if trait != "overdue"]
        query.unread += unread_time(message, query, earlier, today)
        return
    spans = read_periods(message, earlier.periods, today)
    ends = sorted({day for span in earlier.periods for day in (span.first, span.last)})
    is_one_day = [span.grain for span in spans] == ["day"] and query.asks("gain_loss")
    is_of_a_period = [span.grain for span in spans] == ["calendar"] and query.asks("gain_loss")
    booked = [span for span in earlier.periods if span.grain == "day"]
    counts_from_it = [t.value for t in message.of("shift")] == ["until_now"] or (
        message.means_that_rate and not message.amounts and all(s.last == today for s in spans)
    )
    if query.asks("each_month"):
        spans = each_month(message, spans, earlier.periods, today)
    elif is_one_day and message.says("same") and len(ends) == 2 and _corrects_the_start(message):
        spans.append(Span(ends[1], ends[1], "day"))
    elif is_one_day and ends and ends[0] < spans[0].first < today:
        # Another day of payment, for the same invoice.
        spans.insert(0, Span(ends[0], ends[0], "day"))
    elif is_one_day and len(ends) == 1 and spans[0].first < ends[0] < today:
        # Its value on an earlier day, against the day that was asked about.
        spans.append(Span(ends[0], ends[0], "day"))
    elif is_of_a_period and booked and spans[0].first < booked[0].first < spans[0].last:
        # The quarter's result, of an item that was booked within it.
        spans.insert(0, booked[0])
    elif counts_from_it and _is_a_reference(earlier):
        # "De lá pra cá", after a month's rate or a high, counts from that rate.
        spans = earlier.periods
        if query.asks("change", "versus_past") and not query.amounts:
            query.requests = ["versus_past", *(k for k in earlier.requests if k in ("max", "min"))]
    elif message.says("adds") or (
        query.asks("gain_loss", "versus_past")
        and [(span.first, span.grain) for span in spans] == [(today, "day")]
    ):
        spans = list(dict.fromkeys([*earlier.periods, *spans]))
    asks_now = query.requests == ["quote"] and not message.says("same", "continues")
    if any(span.grain == "between_days" for span in spans):
        # "No governo Lula, de 01/01/2023 até hoje"
        query.unread = [part for part in query.unread if part.kind != "unknown_period"]
    is_replaced = message.of("event") or message.says("all_time") or asks_now
    # Due dates are no period for another request.
    is_replaced = is_replaced or earlier.asks("book_due")
    query.periods = spans or ([] if is_replaced else earlier.periods)
    query.assumptions += [
        f"Para “{token.text}”, usei "
        f"{between_days(span.first, min(span.last, today)).removeprefix('em ')}."
        for token in message.of("period")
        if (span := token.value).name and span.first > date.min
    ]
    query.unread += unread_time(message, query, earlier, today)

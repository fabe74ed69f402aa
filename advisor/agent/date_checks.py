"""Whether the dates beside a figure fit the fact's."""

import re
from datetime import date, timedelta

from advisor.agent.claims import Claim
from advisor.language.periods import in_year
from advisor.models.fact import POINTS, TIMES, Fact
from advisor.models.query import Span

# A period's base is the quote before it, and a closed market moves a date by a few days.
_CLOSURE = timedelta(days=5)
_VAGUENESS = timedelta(days=45)
_EVENT_REACH = timedelta(days=180)
# These introduce a date that the figure is counted from or compared with, not its own.
_ANCHOR = re.compile(
    r"\b(?:apos|depois|antes|seguintes?|anterior(?:es)?|eleic\w+|turno|copom|fed|decisao|evento"
    r"|pleito|votacao|vespera|ate|base|relacao|frente|ante|sobre|que|acima|abaixo)\b[^,;:|]{0,45}$"
)


# "R$ 6,18 um ano depois": any date nearby is the one counted from.
_COUNTED_ON = re.compile(r" \w+ (?:anos?|mes|meses) (?:depois|antes|mais tarde)\b")


def wrong_date(claim: Claim, fact: Fact) -> str | None:
    # A difference or a ratio is about two periods at once.
    if not (fact.start and fact.end) or fact.unit in (POINTS, TIMES):
        return None
    if _COUNTED_ON.match(claim.trail):
        return None
    start, end = fact.start, fact.end
    own = [span for span in claim.own(claim.spans) if _is_explicit(claim, span, fact)]
    anchors = [s for s in own if _ANCHOR.search(claim.text[claim.start : s.start])]
    firm = [span for span in own if span not in anchors]

    def fits(span: Span) -> bool:
        versions = [span] if span.has_year else [in_year(span, d.year) for d in (start, end)]
        return any(_fits(version, fact, start, end) for version in versions)

    days = [span for span in firm if span.grain == "day"]
    stretches = [span for span in firm if span.grain != "day"]
    if any(group and not any(map(fits, group)) for group in (days, stretches)):
        return "a data é outra"
    dated = [span for span in anchors if span.has_year and not span.is_relative]
    if fact.side and dated and not firm:
        event = fact.asked[0] if fact.asked else start
        if not (any(map(fits, dated)) or _is_near(event, dated)):
            return "a data do evento é outra"
    return None


def _is_near(event: date, spans: list[Span]) -> bool:
    reach = _CLOSURE if all(span.grain == "day" for span in spans) else _EVENT_REACH
    return any(span.first - event <= reach and event - span.last <= reach for span in spans)


def _is_explicit(claim: Claim, span: Span, fact: Fact) -> bool:
    text = claim.text[span.start : span.end]
    if text.startswith("desde") and (fact.start == fact.end or fact.side):
        return False
    if span.grain == "rolling":
        return bool(fact.asked) and not fact.window and fact.start != fact.end
    # "No ano" may be the year under discussion rather than the current one.
    return not span.is_relative or (text in ("hoje", "ontem") and fact.start == fact.end)


def _fits(span: Span, fact: Fact, start: date, end: date) -> bool:
    if span.edge_of:
        return any(abs(span.first - day) <= _VAGUENESS for day in (start, end))
    stand_ins = {d for d in fact.asked if start != end or abs(d - end) <= _CLOSURE}
    if span.grain == "day":
        return span.first in {start, end, *stand_ins}
    contained = span.first - _CLOSURE <= start and end <= span.last
    if start == end:
        return contained
    if span.grain == "rolling":
        return abs((span.last - span.first) - (end - start)) <= _CLOSURE + timedelta(days=1)
    begins_alike = span.first in stand_ins or start <= span.first <= start + _CLOSURE
    if span.grain == "between_days" and fact.asked:
        return begins_alike and span.last in {end, *stand_ins}
    if fact.side:
        return span.first <= end and start <= span.last
    # November's change is not "em 2024", but a drawdown inside the year is.
    return (begins_alike and end <= span.last) if fact.asked else contained

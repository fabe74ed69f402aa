"""A plan in the making, and the query's fields as tool arguments."""

from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

from advisor.domain.asset import Asset
from advisor.domain.query import Number, Query, Span
from advisor.portuguese.currencies import INSTRUMENT_UNITS, currency_name
from advisor.portuguese.period_phrases import days_in, rolling
from advisor.portuguese.periods import in_year
from advisor.portuguese.printing import day, quotes

Period = dict[str, Any]


class Call(NamedTuple):
    tool: str
    args: dict[str, Any]
    after: tuple[int, ...]


@dataclass
class Outline:
    query: Query
    today: date
    steps: list[Call] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    offers: list[str] = field(default_factory=list)
    """Requests to offer as choices."""
    used: list[Number] = field(default_factory=list)
    measures: list[str] = field(default_factory=list)
    """The requests that a tool has taken over."""

    def call(self, tool: str, after: tuple[int, ...] = (), /, **args: Any) -> int:
        """Add a step, unless the same one exists, and return its id."""
        if (step := Call(tool, args, after)) not in self.steps:
            self.steps.append(step)
        return self.steps.index(step) + 1

    def over_periods(self, tool: str, *, all_time: bool = False, **args: Any) -> None:
        for asset in self.assets():
            for period in self.periods(all_time=all_time):
                self.call(tool, asset=asset, period=period, **args)

    def on_days(self, tool: str, **args: Any) -> None:
        for asset in self.assets():
            for asked in self.days():
                self.call(tool, asset=asset, day=asked, **args)

    def take(self, *roles: str, unit: str | None = None) -> list[Number]:
        """The numbers in these roles, now counted as used."""
        found = [n for n in self.query.numbers if n.role in roles and unit in (None, n.unit)]
        self.used += found
        return found

    def assets(self) -> list[Asset]:
        """A lone foreign currency is priced in reais; the real, in dollars."""
        query = self.query
        held = [a.currency for a in query.amounts if a.currency not in (None, "BRL")]
        subjects, against = query.subjects or list(filter(None, held)), query.against
        if not subjects:
            subjects, against = [code for code in against if code != "BRL"], []
        if not subjects:
            self.assumptions.append("A pergunta não cita a moeda; usei o dólar em reais.")
        assets = []
        for code in subjects or ["USD"]:
            others = [other for other in against if other != code and "/" not in other]
            if code in INSTRUMENT_UNITS:
                assets.append(code)
                if len(subjects) == 1 and set(others) - {INSTRUMENT_UNITS[code]}:
                    self.gaps.append(f"Não tenho {currency_name(code)} em {others[0]}.")
            elif "/" in code:
                others = [other for other in others if other not in code]
                assets += [f"{code[:3]}/{other}" for other in others] or [code]
            else:
                assets += [f"{code}/{c}" for c in others or ["USD" if code == "BRL" else "BRL"]]
        return list(map(Asset, dict.fromkeys(assets)))

    @property
    def named_days(self) -> list[date]:
        return [span.first for span in self.query.periods if span.grain == "day"]

    @property
    def stretches(self) -> list[Span]:
        return [span for span in self.query.periods if span.grain != "day"]

    @property
    def this_year(self) -> list[Span]:
        """The periods, for what is known ahead: "em dezembro" may be still to come."""
        return [
            s if s.has_year else in_year(s, max(s.last.year, self.today.year))
            for s in self.query.periods
        ]

    def periods(self, *, all_time: bool = False) -> list[Period]:
        """The periods asked about; by default the last twelve months."""
        days = sorted(set(self.named_days))
        if self.stretches:
            return list(map(as_period, self.stretches))
        if len(days) > 1:
            return intervals(days)
        if all_time or self.query.asks("all_time"):
            return [{"end": days[0] if days else self.today}]
        if edges := [span.edge_of for span in self.query.periods if span.edge_of]:
            return [as_period(Span(*edges[0]))]
        year = rolling(12, "meses", end=days[0] if days else self.today)
        self.assumptions.append(
            f"A pergunta não dá o período; usei os 12 meses desde {day(year.first)}."
        )
        return [as_period(year)]

    def days(self, spans: list[Span] | None = None, *, and_today: bool = True) -> list[date]:
        """The days asked about. Where none is named, a period stands for its last day."""
        spans = self.query.periods if spans is None else spans
        days = []
        for span in spans:
            if span.grain in ("day", "between_days"):
                days += [span.first, span.last]
            elif span.first > self.today:
                days.append(span.first)
            else:
                days.append(min(span.last, self.today))
                if days[-1] < self.today:
                    self.assumptions.append(f"Para o período pedido, usei o dia {day(days[-1])}.")
        if and_today and len(spans) == 1 and spans[0].grain == "calendar" and not spans[0].has_year:
            # A lone "em novembro" may be that of a trip to come.
            days.append(self.today)
        return list(dict.fromkeys(days)) or [self.today]

    def in_quotes(self, length: Number) -> int:
        days = days_in(length.unit) if length.unit and length.unit.islower() else 1
        size = int(length.value) * (
            1 if days == 1 else round(days * 5 / 7) if days < 30 else days // 30 * 21
        )
        if days > 1:
            self.assumptions.append(f"Li “{length.text}” como {quotes(size)}.")
        return size

    def direction(self, up: str, down: str) -> str | None:
        return up if self.query.asks("up") else down if self.query.asks("down") else None

    def premise(self) -> dict[str, Any]:
        """The change that the question takes for granted, or asks to confirm."""
        claims = self.take("claim", unit="%")
        if not (claims or self.query.asks("whether", "reasons")):
            return {}
        return {
            "assumed_direction": self.direction("rise", "fall") or "none",
            "assumed_percent": claims[0].value if claims else None,
            "assumed_bound": claims[0].bound if claims else "exactly",
            "yes_or_no": self.query.asks("whether"),
        }


def as_period(span: Span) -> Period:
    if span.quotes:
        return {"end": span.last, "last_quotes": span.quotes}
    start = None if span.first == date.min else span.first
    return {"start": start, "end": span.last, "between_days": span.grain == "between_days"}


def intervals(days: list[date]) -> list[Period]:
    """From each day to the next, and from the first to the last."""
    ends = dict.fromkeys([*pairwise(days), (days[0], days[-1])])
    return [as_period(Span(first, last, "between_days")) for first, last in ends]

from datetime import date
from itertools import product
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from advisor.analytics.risk import share_at_least, window_changes
from advisor.analytics.series import at, log_returns, position_on, volatility
from advisor.calendars.events import CALENDAR_ENDS, KIND_NAMES, CalendarEvent, find_events
from advisor.domain.fact import POINTS, TIMES, Fact
from advisor.errors import NoDataError
from advisor.market.closing_hours import last_day_before
from advisor.market.prices import Prices
from advisor.portuguese.currencies import of_pair, pair_name
from advisor.portuguese.printing import day, listed, quotes, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Day
from advisor.toolkit.events import ANY_DATE, asked_events
from advisor.toolkit.measures import VOLATILITY_METHOD
from advisor.toolkit.outline import Outline
from advisor.toolkit.premise import WithPremise, verdict_on
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import apart, asset_moved, by_sign, cite, moved, size
from advisor.toolkit.workbench import Workbench

CHART_MARGIN = 5
NOT_A_CAUSE = "Coincidir no tempo não prova que o evento causou o movimento."
MAX_NEIGHBOURS = 6
# With fewer windows than this, a share of them says nothing.
MIN_WINDOWS = 100

Side = Literal["before", "after"]


def _known_kind(kind: str) -> str:
    if kind.lower() not in (*KIND_NAMES, ANY_DATE):
        raise ValueError(f"use um destes: {', '.join(KIND_NAMES)}, {ANY_DATE}")
    return kind.lower()


EventKind = Annotated[
    str,
    AfterValidator(_known_kind),
    Field(
        description="; ".join(f"{kind}: {name}" for kind, name in KIND_NAMES.items()),
        json_schema_extra={"enum": [*KIND_NAMES, ANY_DATE]},
    ),
]


class EventStudyArguments(WithPremise):
    asset: AnyAsset
    kind: EventKind
    day: Day | None = Field(
        None,
        description="Vale o último evento desse tipo até este dia (vazio: o mais recente). "
        "Com kind=date, é o próprio dia a estudar.",
    )
    window: int = Field(5, ge=1, le=250, description="Pregões antes e depois; o padrão é 5.")


def event_study(arguments: EventStudyArguments, bench: Workbench) -> None:
    event, length = _event(arguments, bench), arguments.window
    bench.reading = (
        f"{arguments.asset} em torno d{event.name} ({day(event.day)}), "
        f"com janela de {quotes(length)}"
    )
    [prices] = bench.load([arguments.asset], None, bench.as_of)
    base = position_on(prices.closes, eve := last_day_before(event, prices))
    if eve < event.day:
        bench.limitations.append(
            f"A notícia saiu antes do fechamento de {day(event.day)} nessa série, e por isso esse "
            "dia já conta como posterior ao evento."
        )
    if base < 0 or event.day - at(prices.closes, base).day > prices.longest_closure:
        raise NoDataError(
            f"Não há cotação {of_pair(prices.asset)} para {event.name} ({day(event.day)}): "
            f"a série vai de {day(prices.first_day)} a {day(prices.last_day)}."
        )
    study = _Study(bench, prices, event, base, length)
    for side in ("before", "after"):
        study.measure(side)
    study.draw()
    bench.limitations.append(NOT_A_CAUSE)
    after = study.facts.get("after")
    study.tell(verdict_on(arguments, after) if after else "")
    bench.text.end_paragraph()
    study.tell_context()


def _event(arguments: EventStudyArguments, bench: Workbench) -> CalendarEvent:
    if arguments.kind == ANY_DATE:
        return CalendarEvent(bench.past_day(arguments.day), ANY_DATE, "a data indicada")
    until = arguments.day or bench.as_of
    found = find_events([arguments.kind], date.min, min(until, CALENDAR_ENDS))
    if not found:
        raise NoDataError(f"O calendário não traz {KIND_NAMES[arguments.kind]} até {day(until)}.")
    if found[-1].day > bench.as_of:
        # A planner may bound the search by the end of a year that is still running.
        same_year = date(found[-1].day.year, 1, 1)
        found = find_events([arguments.kind], same_year, bench.as_of) or found
    event = found[-1]
    bench.past_day(event.day)
    if until > CALENDAR_ENDS:
        bench.limitations.append(f"O calendário de eventos termina em {day(CALENDAR_ENDS)}.")
    if not event.is_confirmed:
        bench.limitations.append(
            f"A data de {day(event.day)} vem da agenda oficial; não confirmei que o evento ocorreu."
        )
    return event


class _Study:
    def __init__(
        self, bench: Workbench, prices: Prices, event: CalendarEvent, base: int, length: int
    ) -> None:
        self._bench, self._prices, self._event = bench, prices, event
        self._position, self._length = base, length
        self._name = of_pair(prices.asset)
        self._base = at(prices.closes, base)
        named = f"{event.name} ({day(event.day)})"
        self._to_event = f" {'ao' if named[0] == 'o' else 'à'}{named[1:]}"
        self._context = (self._to_event, f" {self._name}", f" {pair_name(prices.asset)}")
        self.facts = {
            "base": bench.rate(
                "base", f"Cotação-base {self._name}", prices, self._base, asked=(event.day,)
            )
        }

    def _span(self, side: Side) -> str:
        if self._length == 1:
            return "no pregão anterior" if side == "before" else "no pregão seguinte"
        return f"nos {self._length} pregões {'anteriores' if side == 'before' else 'seguintes'}"

    def measure(self, side: Side) -> None:
        bench, prices, facts, span = self._bench, self._prices, self.facts, self._span(side)
        first = self._position - self._length if side == "before" else self._position
        stretch = prices.closes.iloc[max(first, 0) : first + self._length + 1]
        if side == "after" and len(stretch) > 1:
            facts["next"] = bench.change(
                "next",
                f"Variação {self._name} no pregão seguinte ao evento",
                prices,
                self._base,
                at(stretch, 1),
                window=1,
                side=side,
                asked=(self._event.day,),
            )
        if len(stretch) <= self._length:
            bench.gaps.append(
                f"Faltam cotações {span} ao evento: a série {self._name} vai de "
                f"{day(prices.first_day)} a {day(prices.last_day)}."
            )
            return
        old, new = at(stretch, 0), at(stretch, -1)
        where = {"window": self._length, "side": side, "asked": (self._event.day,)}
        label = f"Variação {self._name} {span} ao evento"
        facts[side] = bench.change(side, label, prices, old, new, **where)
        edge, word = (old, "antes") if side == "before" else (new, "depois")
        label = f"Cotação {self._name} {quotes(self._length)} {word} do evento"
        facts[f"{side}_quote"] = bench.rate(f"{side}_quote", label, prices, edge)
        if self._length > 1:
            facts[f"volatility_{side}"] = bench.fact(
                f"volatility_{side}",
                f"Volatilidade anualizada {self._name} {span} ao evento",
                volatility(log_returns(stretch)),
                VOLATILITY_METHOD,
                prices,
                measure="volatility",
                start=old.day,
                end=new.day,
                **where,
            )

    def draw(self) -> None:
        facts, prices = self.facts, self._prices
        sides = {side: facts[side] for side in ("before", "after") if side in facts}
        title = f"{sentence(pair_name(prices.asset))} em torno d{self._event.name}"
        rows: list[list[str | Fact]] = []
        for side, fact in sides.items():
            assert fact.start and fact.end
            ends = [facts[f"{side}_quote"], facts["base"]]
            rows.append(
                [
                    f"{'Antes' if side == 'before' else 'Depois'}: "
                    f"{day(fact.start)} a {day(fact.end)}",
                    *(ends if side == "before" else reversed(ends)),
                    fact,
                    facts.get(f"volatility_{side}", "–"),
                ]
            )
        if rows:
            self._bench.table(title, ["Janela", "De", "Para", "Variação", "Volatilidade"], rows)
        reach = self._length + CHART_MARGIN
        shown = prices.closes.iloc[max(self._position - reach, 0) : self._position + reach + 1]
        points = [(self._base, f"Base: {facts['base'].text}")]
        for side, fact in sides.items():
            step, word = (-1, "Antes") if side == "before" else (1, "Depois")
            quote = at(prices.closes, self._position + step * self._length)
            points.append((quote, f"{word}: {fact.text}"))
        layers = [
            charts.price_line(prices, shown),
            *charts.day_marker(self._event.day, f"Evento: {day(self._event.day)}"),
            *charts.callouts(points),
        ]
        self._bench.chart(title, [prices], layers)

    def tell(self, verdict: str) -> None:
        facts, say, to_event = self.facts, self._bench.text.say, self._to_event
        asset, after, before = self._prices.asset, self._span("after"), self._span("before")
        self._bench.text.names += [
            name.split(" ", 1)[1]
            for name in (self._event.name, after, before, f"a janela de {quotes(self._length)}")
        ]
        base = cite(facts["base"]) + f" ({day(self._base.day)})" * (
            self._base.day != self._event.day
        )
        if "after" in facts:
            text = f"{verdict}{sentence(asset_moved(asset, facts['after']))} {after}{to_event}"
            path = f"de {base} para {cite(facts['after_quote'])}"
            say("after", f"{text}, {path}.", *self._context)
        else:
            text = f"A cotação-base {self._name}, anterior{to_event}, é {base}."
            say("base", text, *self._context)
        if "next" in facts and self._length > 1:
            text = f"No primeiro pregão posterior{to_event}, {pair_name(asset)}"
            say("next", f"{text} {moved(facts['next'])}.", *self._context)
        if change := facts.get("before"):
            had = by_sign(change, "subido", "caído", "variado")
            text = f"{before}{to_event}, {pair_name(asset)} tinha {had} {size(change)}."
            say("before", text, *self._context)
        if "volatility_before" in facts and "volatility_after" in facts:
            self._tell_volatility(facts["volatility_before"], facts["volatility_after"])

    def tell_context(self) -> None:
        """How unusual the move was, and what else happened meanwhile."""
        say, closes = self._bench.text.say, self._prices.closes
        changes = window_changes(closes, self._length)
        if "after" in self.facts and len(changes) >= MIN_WINDOWS:
            share = self._bench.fact(
                "share_as_large",
                f"Parcela das janelas de {quotes(self._length)} com movimento igual ou maior",
                share_at_least(changes, self.facts["after"].value),
                "valor absoluto da variação, entre todas as janelas de mesmo tamanho",
                self._prices,
                start=self._prices.first_day,
                end=self._prices.last_day,
            )
            rarity = "raro" if share.value < 5 else "incomum" if share.value < 20 else "comum"
            text = (
                f"O tamanho do movimento {self._name} {self._span('after')}{self._to_event} foi "
                f"{rarity}: na série inteira, {cite(share)} das janelas de "
                f"{quotes(self._length)} tiveram um deslocamento igual ou maior."
            )
            say("share_as_large", text, *self._context)
        first = at(closes, max(self._position - self._length, 0)).day
        last = at(closes, min(self._position + self._length, len(closes) - 1)).day
        others = [
            each
            for each in find_events(KIND_NAMES, first, last)
            if first <= last_day_before(each, self._prices) < last and each != self._event
        ]
        if others:
            named = [f"{event.name} ({day(event.day)})" for event in others[:MAX_NEIGHBOURS]]
            named += ["outros"] * (len(others) > MAX_NEIGHBOURS)
            self._bench.text.names += [event.name[2:] for event in others[:MAX_NEIGHBOURS]]
            text = f"Os pregões vizinhos{self._to_event} também incluem {listed(named)}."
            say("neighbours", text, *self._context)

    def _tell_volatility(self, before: Fact, after: Fact) -> None:
        subject = f"A volatilidade anualizada {self._name}"
        sides = f"{self._span('before')}{self._to_event}"
        text = f"{subject} passou de {cite(before)} {sides} para {cite(after)} nos seguintes."
        self._bench.text.say("volatility", text, *self._context)
        shared = {"measure": "volatility", "start": before.start, "end": after.end}
        change = self._bench.fact(
            "volatility_change",
            "Diferença entre a volatilidade depois e antes do evento",
            after.value - before.value,
            "volatilidade depois − volatilidade antes",
            self._prices,
            unit=POINTS,
            kind="change",
            **shared,
        )
        text = f"{subject} {self._span('after')}{self._to_event} ficou {apart(change)} da anterior"
        if before.value:
            ratio = self._bench.fact(
                "volatility_ratio",
                "Razão entre a volatilidade depois e antes do evento",
                after.value / before.value,
                "volatilidade depois ÷ volatilidade antes",
                self._prices,
                unit=TIMES,
                **shared,
            )
            text += f", ou {cite(ratio)} o valor dela"
        self._bench.text.offer("volatility_change", f"{text}.", *self._context)


def plan(outline: Outline) -> None:
    asked = asked_events(outline)
    # Every study reports the next quote too.
    windows = [window for window in asked.windows if window > 1] or asked.windows
    for window, event, asset in product(windows, asked.single, outline.assets()):
        args = {"kind": event.kind, "day": event.day, **outline.premise()}
        outline.call("event_study", asset=asset, window=window, **args)


TOOL = Tool(
    name="event_study",
    title="Estudo de evento",
    description="Variação e volatilidade antes e depois de um evento do calendário ou de uma data.",
    arguments=EventStudyArguments,
    run=event_study,
    sample={"asset": "USD/BRL", "kind": "us_election"},
    position=120,
    serves={
        "event": Offer("A reação ao último Copom", "Qual foi a reação {of_asset} ao último Copom?")
    },
    helps_with=("event_series",),
    reads=("length",),
    plan=plan,
)

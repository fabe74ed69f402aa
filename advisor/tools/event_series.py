from datetime import date
from functools import partial
from itertools import product
from statistics import fmean

from pydantic import Field

from advisor.analytics.risk import window_changes
from advisor.analytics.series import Quote, at, change, position_on
from advisor.calendars.events import CALENDAR_ENDS, KIND_NAMES, CalendarEvent, find_events
from advisor.domain.fact import Fact
from advisor.errors import NoDataError
from advisor.market.closing_hours import last_day_before
from advisor.market.prices import Prices
from advisor.portuguese.currencies import of_pair, pair_name
from advisor.portuguese.printing import between_days, day, quotes, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Day
from advisor.toolkit.events import ANY_DATE, asked_events
from advisor.toolkit.outline import Outline
from advisor.toolkit.tables import Figures
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite, moved
from advisor.toolkit.workbench import Workbench
from advisor.tools.event_study import NOT_A_CAUSE, EventKind

FEW_EVENTS = 10


class EventSeriesArguments(Arguments):
    asset: AnyAsset
    kind: EventKind
    start: Day | None = Field(None, description="Vazio: desde o primeiro evento.")
    end: Day | None = Field(None, description="Vazio: até a data de referência.")
    window: int = Field(5, ge=1, le=250, description="Pregões após cada evento.")


def event_series(arguments: EventSeriesArguments, bench: Workbench) -> None:
    if arguments.kind == ANY_DATE:
        raise NoDataError("Um estudo de vários eventos precisa de um tipo do calendário.")
    asset, length, names = arguments.asset, arguments.window, KIND_NAMES[arguments.kind]
    until = min(arguments.end or bench.as_of, bench.as_of)
    [prices] = bench.load([asset], None, bench.as_of)
    closes, events = (
        prices.closes,
        find_events([arguments.kind], arguments.start or date.min, until),
    )
    moves = []
    for event in events:
        base = position_on(closes, last_day_before(event, prices))
        if (
            0 <= base < len(closes) - length
            and event.day - at(closes, base).day <= prices.longest_closure
        ):
            moves.append((event, at(closes, base), at(closes, base + length)))
    if not moves:
        raise NoDataError(f"Não há cotações para estudar {names} no período pedido.")
    changes = [change(old.value, new.value) for _, old, new in moves]
    first, last = moves[0][0].day, moves[-1][0].day
    bench.reading = (
        f"{asset} após {names}, {between_days(first, last)}, com janela de {quotes(length)}"
    )

    title = f"{sentence(pair_name(asset))} {quotes(length)} após {names}"
    _show(bench, title, prices, moves, length)

    start, end = moves[0][1].day, moves[-1][2].day
    fact = partial(bench.fact, start=start, end=end)
    count_of = partial(bench.count, start=start, end=end)
    label = "Variação média após os eventos"
    mean = fact("mean", label, fmean(changes), "média simples", prices, kind="change")
    label, method = "Tamanho médio do movimento", "média dos valores absolutos"
    typical = fact(
        "mean_size", f"{label} após os eventos", fmean(map(abs, changes)), method, prices
    )
    anywhere = float(window_changes(closes.loc[str(start) : str(end)], length).abs().mean())
    method += " de todas as janelas de mesmo tamanho"
    usual = fact("usual_size", f"{label} em qualquer janela", anywhere, method, prices)
    count = count_of("count", "Eventos estudados", len(moves), prices)
    rises = count_of("rises", "Eventos seguidos de alta", sum(c > 0 for c in changes), prices)

    bench.limitations.append(NOT_A_CAUSE)
    if len(moves) < len(events):
        bench.limitations.append("Ficaram de fora os eventos sem cotações em toda a janela.")
    if len(moves) < FEW_EVENTS:
        bench.limitations.append("São poucos eventos: a média diz pouco sobre um padrão.")
    if until > CALENDAR_ENDS:
        bench.limitations.append(f"O calendário de eventos termina em {day(CALENDAR_ENDS)}.")
    bench.text.names.append(names.split(" ", 1)[1])
    after = f"Em {quotes(length)} após {names}, {between_days(first, last)}, "
    subject, context = pair_name(asset), (after, f" {of_pair(asset)}")
    bench.text.say("mean", f"{after}{subject} {moved(mean)} em média.", *context)
    tally = f"{cite(rises)} de {cite(count)} {'caso' if len(moves) == 1 else 'casos'}"
    text = f"{after}a cotação {of_pair(asset)} terminou mais alta em {tally}."
    bench.text.say("rises", text, *context)
    text = (
        f"{after}o tamanho médio do movimento {of_pair(asset)} foi de {cite(typical)}, contra "
        f"{cite(usual)} em uma janela qualquer do mesmo período."
    )
    bench.text.say("mean_size", text, *context)


def _show(
    bench: Workbench,
    title: str,
    prices: Prices,
    moves: list[tuple[CalendarEvent, Quote, Quote]],
    length: int,
) -> None:
    """Every event in the table; the last ones in the chart, and as facts in a table of any size."""
    figures = Figures(bench, len(moves), 1, change_method="cotação final ÷ cotação inicial − 1")
    rows = [
        (
            day(event.day),
            (bench.change if n >= len(moves) - charts.MAX_BARS else figures.change)(
                f"after_{event.day:%Y%m%d}",
                f"Variação {of_pair(prices.asset)} após {event.name}",
                prices,
                old,
                new,
                window=length,
                side="after",
                asked=(event.day,),
            ),
        )
        for n, (event, old, new) in enumerate(moves)
    ]
    figures.table(title, ["Evento", "Variação"], rows)
    last = [(when, fact) for when, fact in rows[-charts.MAX_BARS :] if isinstance(fact, Fact)]
    bench.chart(title + " (só as últimas)" * (len(last) < len(rows)), [prices], charts.bars(last))


def plan(outline: Outline) -> None:
    asked = asked_events(outline)
    for (kind, start, end), asset, window in product(asked.runs, outline.assets(), asked.windows):
        outline.call("event_series", asset=asset, window=window, kind=kind, start=start, end=end)


TOOL = Tool(
    name="event_series",
    title="Estudo de eventos",
    description="A variação após cada evento de um tipo e a média, contra uma janela qualquer.",
    arguments=EventSeriesArguments,
    run=event_series,
    sample={"asset": "USD/BRL", "kind": "copom"},
    position=110,
    is_heavy=True,
    serves={
        "event_series": Offer(
            "A reação habitual ao Copom",
            "Qual costuma ser a reação {of_asset} às decisões do Copom?",
        )
    },
    helps_with=("event",),
    reads=("length",),
    plan=plan,
)

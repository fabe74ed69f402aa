from datetime import date, timedelta

from pydantic import Field

from advisor.analytics.series import at, position_on
from advisor.calendars.business_days import on_or_after
from advisor.calendars.units import bounds, unit_of
from advisor.domain.asset import Asset
from advisor.errors import NoDataError
from advisor.portuguese.printing import day
from advisor.portuguese.units import name_of
from advisor.toolkit import charts
from advisor.toolkit.arguments import Arguments, Day
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

NOT_OURS = (
    "É a expectativa das instituições que o Banco Central ouve, e não uma previsão "
    "minha. Ela muda a cada semana, e costuma errar."
)
WEEK = timedelta(days=7)
_EARLIER = {"week": (1, "Uma semana antes"), "month": (4, "Quatro semanas antes")}


class FocusArguments(Arguments):
    year: int = Field(ge=2000, le=2199, description="O ano a cujo fim a expectativa se refere.")
    month: int | None = Field(None, ge=1, le=12, description="Para o fim de um mês desse ano.")
    day: Day | None = Field(None, description="Vale a pesquisa publicada até esse dia.")


def focus(arguments: FocusArguments, bench: Workbench) -> None:
    year, month = arguments.year, arguments.month
    target = f"o fim de {name_of('month', date(year, month, 1)) if month else year}"
    bench.reading = f"mediana da pesquisa Focus para o dólar n{target}"
    ends = bounds(date(year, month or 12, 1), "month")[1]
    until = min(_last_published(bench.past_day(arguments.day)), ends)
    asset = Asset(f"FOCUS.{year}" + (f"-{month:02}" if month else ""))
    [prices] = bench.load([asset], until - 52 * WEEK, until, only="focus")
    if until - prices.last_day > 2 * WEEK:
        raise NoDataError(
            f"A última pesquisa Focus que tenho para {target} é de {day(prices.last_day)}."
        )
    rows = []
    for name, (weeks, words) in {"median": (0, "A mais recente"), **_EARLIER}.items():
        if (position := position_on(prices.closes, prices.last_day - weeks * WEEK)) >= 0:
            quote = at(prices.closes, position)
            label, method = (
                f"Mediana do Focus para o dólar n{target}",
                "mediana das respostas dos últimos 30 dias",
            )
            fields = {
                "unit": "BRL",
                "decimals": 2,
                "asset": "USD/BRL",
                "start": quote.day,
                "end": quote.day,
            }
            rows.append(
                (
                    words,
                    day(quote.day),
                    bench.fact(name, label, quote.value, method, prices, **fields),
                )
            )
    (_, when, median), *earlier = rows
    text = (
        f"Na pesquisa Focus de {when}, a mediana das expectativas para o dólar n{target} "
        f"era de {cite(median)}"
    )
    text += "".join(f"; {words.lower()}, de {cite(fact)}" for words, _, fact in earlier)
    # One statement, so that no writer can give the figure without saying whose it is.
    bench.text.say("median", f"{text}. {NOT_OURS}")
    title = f"Mediana do Focus para o dólar n{target}"
    bench.table(title, ["Pesquisa", "Data", "Mediana"], rows)
    bench.chart(title, [prices], [charts.lines({"Mediana": prices.closes}, "R$ por USD")])


def _last_published(as_of: date) -> date:
    """The Friday of the last week whose medians are out: they come on the next business day."""
    friday = bounds(as_of, "week")[0] - timedelta(days=3)
    return friday if on_or_after(friday + timedelta(days=3)) <= as_of else friday - WEEK


def plan(outline: Outline) -> None:
    query, today = outline.query, outline.today
    if query.named("official_rate") or set(query.subjects) - {"USD", "BRL", "USD/BRL"}:
        outline.gaps.append("Da pesquisa Focus, só tenho a mediana para o dólar.")
        if "USD" not in query.subjects:
            return
    targets, survey = [], None
    for span in outline.this_year:
        unit = unit_of(*(span.edge_of or (span.first, span.last)))
        if span.last < today and any(other.first > span.last for other in query.periods):
            survey = span.last
        elif unit == "year" or (span.last > today and unit not in ("day", "week")):
            is_a_month = span.last.month != 12
            targets.append((span.last.year, span.last.month if is_a_month else None))
        elif span.last < today:
            survey = span.last
    year = (survey or today).year
    for each, month in targets or [(year, None), (year + 1, None)]:
        outline.call("focus", year=each, month=month, day=survey)


TOOL = Tool(
    name="focus",
    action="DATA_FETCH",
    title="Pesquisa Focus",
    description="A mediana da pesquisa Focus para o dólar no fim de um ano ou mês: a "
    "expectativa de outros.",
    arguments=FocusArguments,
    run=focus,
    sample={"year": 2025},
    stands_alone=False,
    position=226,
    serves={
        "focus": Offer("A pesquisa Focus", "Qual a mediana do Focus para o dólar no fim do ano?")
    },
    plan=plan,
)

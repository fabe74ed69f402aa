from datetime import date

from dateutil.relativedelta import relativedelta
from pydantic import Field

from advisor.analytics.series import at, position_on
from advisor.calendars.business_days import ONE_DAY
from advisor.calendars.units import bounds
from advisor.portuguese.currencies import currency_name, of_pair, pair_name
from advisor.portuguese.printing import day, listed, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Day
from advisor.toolkit.tool import Tool
from advisor.toolkit.wording import cite, moved
from advisor.toolkit.workbench import Workbench


class ToDateArguments(Arguments):
    asset: AnyAsset
    day: Day | None = Field(None, description="Vazio: a data de referência.")


def to_date(arguments: ToDateArguments, bench: Workbench) -> None:
    asset, asked = arguments.asset, bench.past_day(arguments.day)
    bench.reading = f"variação de {asset} no dia, na semana, no mês e no ano, até {day(asked)}"
    [prices] = bench.load([asset], asked - relativedelta(years=1, days=7), asked)
    now = bench.quote_on(prices, asked)
    rate = bench.rate("quote", f"Cotação {of_pair(asset)}", prices, now, asked=(asked,))
    rows = []
    for name, (words, first) in _starts(now.day).items():
        position = position_on(prices.closes, first - ONE_DAY)
        if (
            position < 0
            or first - (old := at(prices.closes, position)).day > prices.longest_closure
        ):
            bench.gaps.append(f"Falta a cotação de partida para a variação {words}.")
            continue
        base = bench.rate(f"{name}_from", f"Cotação de partida {of_pair(asset)}", prices, old)
        change = bench.change(name, f"Variação {of_pair(asset)} {words}", prices, old, now)
        rows.append((sentence(words), change, base, day(old.day)))
    text = f"{currency_name(asset.base)} valia {cite(rate)} em {day(now.day)} {prices.credit}."
    bench.text.say("quote", text)
    if rows:
        moves = listed(f"{moved(change)} {words.lower()}" for words, change, *_ in rows)
        bench.text.say("changes", f"Até {day(now.day)}, {pair_name(asset)} {moves}.")
        title = f"{sentence(pair_name(asset))} até {day(now.day)}"
        bench.table(title, ["Período", "Variação", "Partida", "Data da partida"], rows)
        bench.chart(title, [prices], charts.bars([(words, change) for words, change, *_ in rows]))


def _starts(last: date) -> dict[str, tuple[str, date]]:
    return {
        "day": ("no dia", last),
        "week": ("na semana", bounds(last, "week")[0]),
        "month": ("no mês", bounds(last, "month")[0]),
        "year": ("no ano", bounds(last, "year")[0]),
        "twelve_months": ("em 12 meses", last - relativedelta(years=1) + ONE_DAY),
    }


TOOL = Tool(
    name="to_date",
    title="Dia, semana, mês e ano",
    description="A cotação e a sua variação no dia, na semana, no mês, no ano e em 12 meses.",
    arguments=ToDateArguments,
    run=to_date,
    sample={"asset": "USD/BRL"},
    position=55,
)

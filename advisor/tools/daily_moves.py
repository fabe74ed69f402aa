from datetime import date
from typing import Literal

from pydantic import Field

from advisor.analytics.risk import window_changes
from advisor.analytics.series import Quote, Series, at, between, position_on
from advisor.errors import NoDataError
from advisor.market.prices import Prices
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Period
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import Window, open_windows
from advisor.toolkit.wording import size
from advisor.toolkit.workbench import Workbench


class DailyMovesArguments(Arguments):
    asset: AnyAsset
    period: Period
    direction: Literal["rise", "fall", "both"] = "both"
    count: int = Field(5, ge=1, le=20, description="Quantos dias listar em cada sentido.")


def daily_moves(arguments: DailyMovesArguments, bench: Workbench) -> None:
    [window] = open_windows(bench, [arguments.asset], arguments.period)
    prices, name = window.prices, of_pair(arguments.asset)
    bench.reading = f"maiores variações diárias de {arguments.asset} {window.phrase}"
    changes = daily_changes(window)
    sides = {
        "rise": ("alta", changes[changes > 0].nlargest(arguments.count)),
        "fall": ("queda", changes[changes < 0].nsmallest(arguments.count)),
    }
    bars = []
    for key, (word, moves) in sides.items():
        if arguments.direction not in (key, "both"):
            continue
        rows = []
        for place in range(1, len(moves) + 1):
            old, new = move_on(prices, at(moves, place - 1).day)
            label = f"{place}ª maior {word} diária {name} {window.phrase}"
            fact = bench.change(f"{key}_{place}", label, prices, old, new, start=new.day)
            close = bench.rate(f"{key}_{place}_quote", f"Cotação {name}", prices, new)
            rows.append((day(new.day), fact, close))
        if not rows:
            bench.text.say(key, f"Não houve {word} diária {name} {window.phrase}.", *window.context)
            continue
        bench.table(f"Maiores {word}s diárias {name}", ["Data", "Variação", "Cotação"], rows)
        bars += [(when, fact) for when, fact, _ in rows]
        when, largest, _ = rows[0]
        text = f"A maior {word} diária {name} {window.phrase} foi de {size(largest)}, em {when}."
        bench.text.say(f"{key}_1", text, *window.context)
    if not bars:
        raise NoDataError(" ".join(each.text for each in bench.text.statements.values()))
    title = f"Maiores variações diárias {name} {window.phrase}"
    bars.sort(key=lambda bar: -bar[1].value)
    bench.chart(title, [prices], charts.bars(bars))


def daily_changes(window: Window) -> Series:
    closes = window.prices.closes
    changes = window_changes(closes, 1)
    # A move across a hole in the series is no daily move.
    is_daily = changes.index - closes.index[:-1] <= window.prices.longest_closure
    return between(changes[is_daily], window.first, window.last)


def move_on(prices: Prices, when: date) -> tuple[Quote, Quote]:
    """The quote before that day's, and that day's."""
    position = position_on(prices.closes, when)
    return at(prices.closes, position - 1), at(prices.closes, position)


def plan(outline: Outline) -> None:
    counts = [int(number.value) for number in outline.take("count")]
    direction = outline.direction("rise", "fall") or "both"
    outline.over_periods("daily_moves", direction=direction, count=max(counts, default=5))


TOOL = Tool(
    name="daily_moves",
    title="Maiores variações diárias",
    description="As maiores altas e quedas de um pregão para o outro em um período.",
    arguments=DailyMovesArguments,
    run=daily_moves,
    sample={"asset": "USD/BRL", "period": {"end": "2025-06-18"}},
    position=170,
    serves={
        "daily_moves": Offer(
            "As maiores variações diárias",
            "Quais foram as maiores variações diárias {of_asset} {period}?",
        )
    },
    reads=("period",),
    plan=plan,
)

import pandas as pd
from pydantic import Field

from advisor.analytics.series import Quote
from advisor.analytics.stretches import Stretch
from advisor.calendars.units import UNITS, Unit, unit_of
from advisor.domain.fact import Fact
from advisor.errors import NoDataError
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day, sentence
from advisor.portuguese.units import WORDS, name_of, within
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Day, Period
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.units import asked_unit, is_cut_short, stretches_of
from advisor.toolkit.window import open_windows
from advisor.toolkit.wording import asset_moved, by_sign, cite
from advisor.toolkit.workbench import Workbench

LISTED = 5
MIN_SHOWN = 24


class RecordChangeArguments(Arguments):
    asset: AnyAsset
    unit: Unit
    day: Day | None = Field(None, description="O último dia do período. Vazio: o período em curso.")


def record_change(arguments: RecordChangeArguments, bench: Workbench) -> None:
    asset, unit, words = arguments.asset, arguments.unit, WORDS[arguments.unit]
    end = min(arguments.day or bench.as_of, bench.as_of)
    [window] = open_windows(bench, [asset], Period(end=end))
    prices = window.prices
    bench.quote_on(prices, end)
    if len(found := [each for each in stretches_of(window, unit) if each.has_base]) < 2:
        raise NoDataError(f"A série {of_pair(asset)} é curta demais para essa comparação.")
    *earlier, now = found

    def fact(stretch: Stretch) -> Fact:
        label = f"Variação {of_pair(asset)} {within(name_of(unit, stretch.first))}"
        name = "change" if stretch is now else f"change_{stretch.final.day:%Y%m%d}"
        return bench.change(name, label, prices, stretch.base, stretch.final)

    when = within(name_of(unit, now.first)) + f" (até {day(now.final.day)})" * is_cut_short(
        now, window
    )
    bench.reading = f"desde quando a variação de {asset} {when} é a maior"
    own, sign = fact(now), 1 if now.change > 0 else -1
    opening = f"{asset_moved(asset, own)} {when}"
    if not (way := by_sign(own, "alta", "queda", "")):
        bench.text.say("record", f"{opening}, o que não é recorde.")
        return
    larger = [each for each in earlier if each.change * sign >= now.change * sign]

    def since(rivals: list[Stretch], kind: str) -> str:
        if not rivals:
            return f"a maior {kind} de toda a série, que começa em {day(prices.first_day)}"
        then = name_of(unit, rivals[-1].first)
        article = {"n": f"{words.ending} "}.get(within(then)[0], "")
        change = cite(fact(rivals[-1]))
        return f"a maior {kind} desde {article}{then}, quando a variação foi de {change}"

    claim = since(larger, f"{way} {words.adjective}")
    if larger and larger[-1] is earlier[-1]:
        before = within(name_of(unit, earlier[-1].first))
        claim = (
            f"o que não é recorde: {before} a {way} já tinha sido maior, com "
            f"{cite(fact(earlier[-1]))}"
        )
    bench.text.say("record", f"{opening}, {claim}.")
    alike = [each for each in larger if each.first.month == now.first.month]
    if unit in ("month", "quarter", "half") and alike[-1:] != larger[-1:]:
        kind = f"{way} para um {name_of(unit, now.first).rpartition(' de ')[0]}"
        text = since(alike, kind)
        bench.text.say("same_slot", f"A variação {of_pair(asset)} {when} é {text}.")
    place = bench.count("place", f"Posição entre as {way}s", len(larger) + 1, prices)
    text = (
        f"Na série, que começa em {day(prices.first_day)}, é a {cite(place)}ª maior "
        f"{way} {words.adjective} {of_pair(asset)}."
    )
    bench.text.say("place", text)

    top = sorted(found, key=lambda each: -each.change * sign)[:LISTED]
    rows = [(sentence(name_of(unit, each.first)), fact(each)) for each in top]
    bench.table(
        f"Maiores {way}s {of_pair(asset)}, por {words.one}", [sentence(words.one), "Variação"], rows
    )
    reach = len(found) - found.index(larger[-1]) if larger else len(found)
    shown = {pd.Timestamp(each.first): each.change for each in found[-max(reach + 2, MIN_SHOWN) :]}
    marks = [(Quote(each.first, each.change), fact(each).text) for each in [*larger[-1:], now]]
    title = f"Variação {words.adjective} {of_pair(asset)}"
    bench.chart(title, [prices], charts.columns(pd.Series(shown), "Variação (%)", marks))


def plan(outline: Outline) -> None:
    """Of the periods, the shortest is the move's, and a longer one only bounds the record."""
    own = [(unit, s.last) for s in outline.query.periods if (unit := unit_of(s.first, s.last))]
    own.sort(key=lambda each: UNITS.index(each[0]))
    named = [*filter(None, [asked_unit(outline, "unit")]), *(each for each, _ in own)]
    if outline.stretches and not (named or outline.query.named("step")):
        outline.gaps.append(
            "Só procuro recordes de um dia, semana, mês, trimestre, semestre ou ano."
        )
        outline.over_periods("period_stats", measures=["change"])
        return
    unit = asked_unit(outline, "step") or min(named or [UNITS[0]], key=UNITS.index)
    ends = [last for each, last in own if each == unit] or outline.named_days
    for asset in outline.assets():
        outline.call("record_change", asset=asset, unit=unit, day=max(ends, default=outline.today))
    outline.take("claim", "length", "number")


TOOL = Tool(
    name="record_change",
    title="Maior variação desde",
    description="Desde quando a variação de um dia, semana, mês, trimestre, semestre ou "
    "ano é a maior.",
    arguments=RecordChangeArguments,
    run=record_change,
    sample={"asset": "USD/BRL", "unit": "month"},
    position=152,
    serves={
        "record_change": Offer(
            "Desde quando é a maior variação",
            "A variação {of_asset} neste mês é a maior desde quando?",
        )
    },
    takes_over=("change", "daily_moves"),
    plan=plan,
)

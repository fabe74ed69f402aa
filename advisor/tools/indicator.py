from typing import Literal, Self

from pydantic import Field, model_validator

from advisor.analytics.backtest import OVERBOUGHT, OVERSOLD
from advisor.models.fact import Fact
from advisor.tools.arguments import Arguments, Asset, Day
from advisor.tools.gauges import Gauges, rsi_zone
from advisor.tools.premise import yes_or_no
from advisor.tools.wording import (
    apart,
    cite,
)
from advisor.tools.workbench import Tool, Workbench

USUAL_LENGTHS = {"sma": 20, "ema": 20, "rsi": 14, "bollinger": 20}


class IndicatorArguments(Arguments):
    asset: Asset
    indicator: Literal["sma", "ema", "rsi", "bollinger", "macd"]
    length: int = Field(0, ge=0, le=2000, description="Em pregões. 0: o usual (e sempre no MACD).")
    day: Day | None = Field(None, description="Vazio: a data de referência.")
    asks_if: Literal["above", "below"] | None = Field(
        None,
        description="Sim ou não: se está acima ou abaixo da média, das bandas, da faixa neutra.",
    )

    @model_validator(mode="after")
    def _usable_length(self) -> Self:
        if self.length == 1 or (self.length and self.indicator == "macd"):
            raise ValueError("length deve ser 0 ou ao menos 2; o MACD é sempre (12, 26, 9)")
        return self


def indicator(arguments: IndicatorArguments, bench: Workbench) -> None:
    gauges, kind = Gauges(bench, arguments.asset, arguments.day), arguments.indicator
    length = arguments.length or USUAL_LENGTHS.get(kind, 0)
    name, when, facts = gauges.name, f"em {gauges.day}", list[Fact]()
    title = "bandas de Bollinger" if kind == "bollinger" else kind.upper()
    span = f" ({length} pregões)" if length else ""
    bench.reading = f"{title}{span} de {arguments.asset} {when}"
    if kind == "rsi":
        facts = [rsi := gauges.rsi(length)]
        value, low, high = rsi.value, float(OVERSOLD), float(OVERBOUGHT)
        text = f"O RSI de {length} pregões {name} estava em {cite(rsi)} {when}, {rsi_zone(rsi)}."
    elif kind == "bollinger":
        upper, middle, lower = facts = gauges.bollinger(length)
        value, low, high = gauges.price.value, lower.value, upper.value
        place = f"{'acima' if value > high else 'abaixo' if value < low else 'dentro'} delas"
        text = (
            f"As bandas de Bollinger {name} {when} iam de {cite(lower)} a {cite(upper)}, com "
            f"centro em {cite(middle)}. A cotação, de {cite(gauges.price)}, estava {place}."
        )
    elif kind == "macd":
        line, signal, histogram = facts = gauges.macd()
        value, low, high = line.value, signal.value, signal.value
        text = (
            f"A linha do MACD {name} estava em {cite(line)} {when}, "
            f"{'acima' if value > high else 'abaixo'} do sinal ({cite(signal)}), "
            f"com o histograma em {cite(histogram)}."
        )
    else:
        average, distance = gauges.average(kind, length)
        facts = [average]
        value, low, high = gauges.price.value, average.value, average.value
        text = (
            f"A {average.label[0].lower()}{average.label[1:]} estava em {cite(average)} {when}. "
            f"A cotação, de {cite(gauges.price)}, estava {apart(distance)} dela."
        )
    gauges.show(facts)
    holds = value > high if arguments.asks_if == "above" else value < low
    bench.text.say(kind, yes_or_no(holds) * bool(arguments.asks_if) + text, *gauges.context)


TOOL = Tool(
    name="indicator",
    action="INDICATOR_CALC",
    title="Indicador técnico",
    description="SMA (“média móvel”), EMA, RSI, bandas de Bollinger ou MACD em um dia.",
    arguments=IndicatorArguments,
    run=indicator,
)

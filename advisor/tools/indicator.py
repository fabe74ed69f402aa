from typing import Literal, Self

from pydantic import Field, model_validator

from advisor.analytics.backtest import OVERBOUGHT, OVERSOLD
from advisor.models.fact import Fact
from advisor.tools.arguments import Arguments, Asset, Day
from advisor.tools.gauges import Gauges
from advisor.tools.premise import yes_or_no
from advisor.tools.workbench import Tool, Workbench, cite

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


def indicator(arguments: IndicatorArguments, bench: Workbench) -> str:
    gauges, kind = Gauges(bench, arguments.asset, arguments.day), arguments.indicator
    length = arguments.length or USUAL_LENGTHS.get(kind, 0)
    name, when, facts = gauges.name, f"em {gauges.day}", list[Fact]()
    title = "bandas de Bollinger" if kind == "bollinger" else kind.upper()
    span = f" ({length} pregões)" if length else ""
    bench.reading = f"{title}{span} de {arguments.asset} {when}"
    if kind == "rsi":
        facts = [rsi := gauges.rsi(length)]
        value, low, high = rsi.value, float(OVERSOLD), float(OVERBOUGHT)
        zone = "na faixa neutra"
        if not OVERSOLD <= rsi.value <= OVERBOUGHT:
            zone = f"na faixa chamada de {'sobrevenda' if rsi.value < OVERSOLD else 'sobrecompra'}"
        text = f"O RSI de {length} pregões {name} estava em {cite(rsi)} {when}, {zone}."
    elif kind == "bollinger":
        upper, middle, lower = facts = gauges.bollinger(length)
        value, low, high = gauges.price.value, lower.value, upper.value
        inside = low <= value <= high
        text = (
            f"A banda superior de Bollinger {name} estava em {cite(upper)} {when}; a inferior, em "
            f"{cite(lower)}; e a central, em {cite(middle)}. A cotação, de {cite(gauges.price)}, "
            f"estava {'dentro' if inside else 'fora'} das bandas."
        )
    elif kind == "macd":
        line, signal, histogram = facts = gauges.macd()
        value, low, high = line.value, signal.value, signal.value
        text = (
            f"A linha do MACD {name} estava em {cite(line)} {when}; o sinal, em {cite(signal)}; "
            f"e o histograma, em {cite(histogram)}."
        )
    else:
        facts = [average := gauges.average(kind, length)]
        value, low, high = gauges.price.value, average.value, average.value
        side = "acima" if value > high else "abaixo"
        text = (
            f"A {average.label[0].lower()}{average.label[1:]} estava em {cite(average)} {when}. "
            f"A cotação, de {cite(gauges.price)}, estava {side} dela."
        )
    gauges.show(facts)
    holds = value > high if arguments.asks_if == "above" else value < low
    return yes_or_no(holds) * bool(arguments.asks_if) + text


TOOL = Tool(
    name="indicator",
    action="INDICATOR_CALC",
    title="Indicador técnico",
    description="SMA (“média móvel”), EMA, RSI, bandas de Bollinger ou MACD em um dia.",
    arguments=IndicatorArguments,
    run=indicator,
)

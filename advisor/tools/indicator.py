from typing import Literal, Self

from pydantic import Field, model_validator

from advisor.analytics.backtest import OVERBOUGHT, OVERSOLD
from advisor.domain.fact import Fact
from advisor.toolkit.arguments import AnyAsset, Arguments, Day
from advisor.toolkit.indicators import Indicators, rsi_zone
from advisor.toolkit.outline import Outline
from advisor.toolkit.premise import yes_or_no
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import apart, cite
from advisor.toolkit.workbench import Workbench

USUAL_LENGTHS = {"sma": 20, "ema": 20, "rsi": 14, "bollinger": 20}

# Numbers that only restate how an indicator is defined here.
_FIXED = {"macd": (12, 26, 9), "bollinger": (2,)}


class IndicatorArguments(Arguments):
    asset: AnyAsset
    indicator: Literal["sma", "ema", "rsi", "bollinger", "macd"]
    length: int | None = Field(None, ge=0, le=2000, description="Em pregões. Vazio: o usual.")
    day: Day | None = Field(None, description="Vazio: a data de referência.")
    asks_if: Literal["above", "below"] | None = Field(
        None,
        description="Sim ou não: se está acima ou abaixo da média, das bandas, da faixa neutra.",
    )

    @model_validator(mode="after")
    def _usable_length(self) -> Self:
        if self.length == 1 or (self.length and self.indicator == "macd"):
            raise ValueError("length deve ser ao menos 2; o MACD é sempre (12, 26, 9)")
        return self


def indicator(arguments: IndicatorArguments, bench: Workbench) -> None:
    indicators, kind = Indicators(bench, arguments.asset, arguments.day), arguments.indicator
    length = arguments.length or USUAL_LENGTHS.get(kind, 0)
    name, when, facts = indicators.name, f"em {indicators.day}", list[Fact]()
    title = "bandas de Bollinger" if kind == "bollinger" else kind.upper()
    span = f" ({length} pregões)" if length else ""
    bench.reading = f"{title}{span} de {arguments.asset} {when}"
    if kind == "rsi":
        facts = [rsi := indicators.rsi(length)]
        value, low, high = rsi.value, float(OVERSOLD), float(OVERBOUGHT)
        text = f"O RSI de {length} pregões {name} estava em {cite(rsi)} {when}, {rsi_zone(rsi)}."
    elif kind == "bollinger":
        upper, middle, lower = facts = indicators.bollinger(length)
        value, low, high = indicators.price.value, lower.value, upper.value
        place = f"{'acima' if value > high else 'abaixo' if value < low else 'dentro'} delas"
        text = (
            f"As bandas de Bollinger {name} {when} iam de {cite(lower)} a {cite(upper)}, com "
            f"centro em {cite(middle)}. A cotação, de {cite(indicators.price)}, estava {place}."
        )
    elif kind == "macd":
        line, signal, histogram = facts = indicators.macd()
        value, low, high = line.value, signal.value, signal.value
        text = (
            f"A linha do MACD {name} estava em {cite(line)} {when}, "
            f"{'acima' if value > high else 'abaixo'} do sinal ({cite(signal)}), "
            f"com o histograma em {cite(histogram)}."
        )
    else:
        average, distance = indicators.average(kind, length)
        facts = [average]
        value, low, high = indicators.price.value, average.value, average.value
        text = (
            f"A {average.label[0].lower()}{average.label[1:]} estava em {cite(average)} {when}. "
            f"A cotação, de {cite(indicators.price)}, estava {apart(distance)} dela."
        )
    indicators.show(facts)
    holds = value > high if arguments.asks_if == "above" else value < low
    bench.text.say(kind, yes_or_no(holds) * bool(arguments.asks_if) + text, *indicators.context)


def plan(outline: Outline) -> None:
    query = outline.query
    names, lengths = query.named("indicator"), outline.take("length")
    if lengths and not names:
        names = ["sma"]
    if not names:
        outline.on_days("technical_summary")
    levels = {number.value for number in outline.take("level")}
    usual_level = OVERBOUGHT if query.asks("up") else OVERSOLD
    is_plain = len(names) == 1 and len(lengths) < 2 and levels <= {usual_level}
    side = outline.direction("above", "below") if query.asks("whether") and is_plain else None
    for name in names:
        # Beside an average, a length is the average's unless it was written next to the other.
        own = [n for n in lengths if n.of in (name, None) and n.value not in _FIXED.get(name, ())]
        # The tool takes 0 for no length; a typed 0 is as invalid as 1.
        for length in [max(outline.in_quotes(n), 1) for n in own] or (None,):
            outline.on_days("indicator", indicator=name, length=length, asks_if=side)


TOOL = Tool(
    name="indicator",
    title="Indicador técnico",
    description="SMA (“média móvel”), EMA, RSI, bandas de Bollinger ou MACD em um dia.",
    arguments=IndicatorArguments,
    run=indicator,
    sample={"asset": "USD/BRL", "indicator": "macd"},
    position=190,
    serves={"technical": Offer("A análise técnica", "Análise técnica {of_asset}")},
    reads=("length",),
    plan=plan,
)

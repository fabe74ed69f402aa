from pydantic import Field

from advisor.analytics.indicators import classify
from advisor.tools.arguments import Arguments, Asset, Day
from advisor.tools.gauges import Gauges
from advisor.tools.workbench import Tool, Workbench, cite

_EXPLANATIONS = {
    "Alta Volatilidade": "a cotação estava fora das bandas de Bollinger",
    "Tendência de Alta": "a cotação estava bem acima da média longa, com RSI firme, sem exagero",
    "Tendência de Baixa": "a cotação estava bem abaixo da média longa, com RSI fraco, sem exagero",
    "Neutro": "a cotação estava dentro das bandas, e a média e o RSI não concordavam em um sentido",
}


class TechnicalSummaryArguments(Arguments):
    asset: Asset
    day: Day | None = Field(None, description="Vazio: a data de referência.")


def technical_summary(arguments: TechnicalSummaryArguments, bench: Workbench) -> str:
    gauges = Gauges(bench, arguments.asset, arguments.day)
    bench.reading = f"resumo técnico de {arguments.asset} em {gauges.day}"
    sma20, sma50 = gauges.average("sma", 20), gauges.average("sma", 50)
    rsi = gauges.rsi(14, drawn=False)
    upper, _, lower = gauges.bollinger(20)
    gauges.show([sma20, sma50, rsi, upper, lower])
    label = classify(gauges.price.value, sma50.value, rsi.value, lower.value, upper.value)
    return (
        f"A classificação técnica {gauges.name} em {gauges.day} era **{label}**: "
        f"{_EXPLANATIONS[label]}. A cotação era de {cite(gauges.price)}; a média móvel de 50 "
        f"pregões, de {cite(sma50)}; e o RSI, de {cite(rsi)}. As bandas iam de {cite(lower)} a "
        f"{cite(upper)}."
    )


TOOL = Tool(
    name="technical_summary",
    action="INDICATOR_CALC",
    title="Resumo técnico",
    description="Classifica o quadro técnico de um dia por médias, RSI e bandas de Bollinger.",
    arguments=TechnicalSummaryArguments,
    run=technical_summary,
)

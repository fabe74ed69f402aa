from pydantic import Field

from advisor.analytics.indicators import classify
from advisor.tools.arguments import Arguments, Asset, Day
from advisor.tools.gauges import Gauges, rsi_zone
from advisor.tools.wording import (
    apart,
    cite,
)
from advisor.tools.workbench import Tool, Workbench

_EXPLANATIONS = {
    "Alta Volatilidade": "a cotação estava fora das bandas de Bollinger",
    "Tendência de Alta": "a cotação estava bem acima da média longa, com RSI firme, sem exagero",
    "Tendência de Baixa": "a cotação estava bem abaixo da média longa, com RSI fraco, sem exagero",
    "Neutro": "a cotação estava dentro das bandas, e a média e o RSI não concordavam em um sentido",
}


class TechnicalSummaryArguments(Arguments):
    asset: Asset
    day: Day | None = Field(None, description="Vazio: a data de referência.")


def technical_summary(arguments: TechnicalSummaryArguments, bench: Workbench) -> None:
    gauges = Gauges(bench, arguments.asset, arguments.day)
    bench.reading = f"resumo técnico de {arguments.asset} em {gauges.day}"
    (sma20, _), (sma50, distance) = gauges.average("sma", 20), gauges.average("sma", 50)
    rsi = gauges.rsi(14, drawn=False)
    upper, _, lower = gauges.bollinger(20)
    gauges.show([sma20, sma50, rsi, upper, lower])
    label = classify(gauges.price.value, sma50.value, rsi.value, lower.value, upper.value)
    where = "".join(gauges.context)
    statements = {
        "classification": f"A classificação técnica{where} era “{label}”: {_EXPLANATIONS[label]}.",
        "sma50": f"A cotação{where}, de {cite(gauges.price)}, estava {apart(distance)} da média "
        f"móvel de 50 pregões ({cite(sma50)}).",
        "rsi": f"O RSI de 14 pregões{where} estava em {cite(rsi)}, {rsi_zone(rsi)}.",
        "bollinger": f"As bandas de Bollinger{where} iam de {cite(lower)} a {cite(upper)}.",
    }
    for name, text in statements.items():
        bench.text.say(name, text, *gauges.context)


TOOL = Tool(
    name="technical_summary",
    action="INDICATOR_CALC",
    title="Resumo técnico",
    description="Classifica o quadro técnico de um dia por médias, RSI e bandas de Bollinger.",
    arguments=TechnicalSummaryArguments,
    run=technical_summary,
)

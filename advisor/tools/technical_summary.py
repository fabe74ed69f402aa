from pydantic import Field

from advisor.analytics.indicators import classify
from advisor.toolkit.arguments import AnyAsset, Arguments, Day
from advisor.toolkit.indicators import Indicators, rsi_zone
from advisor.toolkit.tool import Tool
from advisor.toolkit.wording import apart, cite
from advisor.toolkit.workbench import Workbench

_EXPLANATIONS = {
    "Alta Volatilidade": "a cotação estava fora das bandas de Bollinger",
    "Tendência de Alta": "a cotação estava bem acima da média longa, com RSI firme, sem exagero",
    "Tendência de Baixa": "a cotação estava bem abaixo da média longa, com RSI fraco, sem exagero",
    "Neutro": "a cotação estava dentro das bandas, e a média e o RSI não concordavam em um sentido",
}


class TechnicalSummaryArguments(Arguments):
    asset: AnyAsset
    day: Day | None = Field(None, description="Vazio: a data de referência.")


def technical_summary(arguments: TechnicalSummaryArguments, bench: Workbench) -> None:
    indicators = Indicators(bench, arguments.asset, arguments.day)
    bench.reading = f"resumo técnico de {arguments.asset} em {indicators.day}"
    (sma20, _), (sma50, distance) = indicators.average("sma", 20), indicators.average("sma", 50)
    rsi = indicators.rsi(14, drawn=False)
    upper, _, lower = indicators.bollinger(20)
    indicators.show([sma20, sma50, rsi, upper, lower])
    label = classify(indicators.price.value, sma50.value, rsi.value, lower.value, upper.value)
    where = "".join(indicators.context)
    statements = {
        "classification": f"A classificação técnica{where} era “{label}”: {_EXPLANATIONS[label]}.",
        "sma50": f"A cotação{where}, de {cite(indicators.price)}, estava {apart(distance)} da "
        f"média móvel de 50 pregões ({cite(sma50)}).",
        "rsi": f"O RSI de 14 pregões{where} estava em {cite(rsi)}, {rsi_zone(rsi)}.",
        "bollinger": f"As bandas de Bollinger{where} iam de {cite(lower)} a {cite(upper)}.",
    }
    for name, text in statements.items():
        bench.text.say(name, text, *indicators.context)


TOOL = Tool(
    name="technical_summary",
    title="Resumo técnico",
    description="Classifica o quadro técnico de um dia por médias, RSI e bandas de Bollinger.",
    arguments=TechnicalSummaryArguments,
    run=technical_summary,
    sample={"asset": "USD/BRL"},
    position=200,
)

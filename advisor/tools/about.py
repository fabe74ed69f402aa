from typing import Literal

from advisor.language.currencies import CODES, CRYPTO, INSTRUMENT_UNITS, ONLINE_ONLY, currency_name
from advisor.language.printing import listed
from advisor.tools.arguments import Arguments
from advisor.tools.workbench import Tool, Workbench

_HELP = """Respondo a perguntas sobre câmbio com números calculados de dados, cada um com data, \
fonte e método. Você pode pedir:

- a cotação de hoje ou de qualquer dia;
- a conversão de valores, também com spread e IOF, e a variação cambial de uma fatura;
- a conta de uma hipótese sua sobre a cotação;
- variação, média, máxima, mínima e volatilidade de um período, com gráfico;
- comparações entre moedas ou períodos, indicadores técnicos e a reação a eventos;
- notícias, Selic, CDI e IPCA, e o significado de um termo.

Uso a PTAX do Banco Central ou, na falta dela, o Banco Central Europeu ou o Yahoo Finance, e cada \
resposta diz qual usei. Não emito comprovantes, não faço operações e não guardo \
preferências. Cada resposta pode ser baixada em HTML, xlsx ou Markdown.

Em uma conversa, basta dizer o que muda, como em “e o euro?”. Não recomendo operações e não faço \
previsões."""


class AboutArguments(Arguments):
    topic: Literal["greeting", "thanks", "help", "currencies"]


def about(arguments: AboutArguments, bench: Workbench) -> str:
    match arguments.topic:
        case "greeting":
            return "Olá! Pergunte por uma cotação, uma conversão ou o que houve com uma moeda."
        case "thanks":
            return "Às ordens! Se surgir outra dúvida sobre câmbio, é só perguntar."
        case "help":
            return _HELP
    online = [*ONLINE_ONLY, *CRYPTO, *INSTRUMENT_UNITS]
    offline = [code for code in CODES if code not in online]
    return (
        f"Tenho o histórico diário destas moedas, mesmo sem internet: {_names(offline)}.\n\n"
        f"Com os dados ao vivo ligados, tenho também {_names(online)}, além de Selic, CDI e IPCA."
    )


def _names(codes: list[str]) -> str:
    return listed(currency_name(code).split(" ", 1)[1] for code in codes)


TOOL = Tool(
    name="about",
    action="DATA_FETCH",
    title="Sobre o Forex Advisor",
    description="Responde a uma saudação ou agradecimento; diz o que sei fazer e que moedas tenho.",
    arguments=AboutArguments,
    run=about,
)

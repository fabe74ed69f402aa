from typing import Literal

from advisor.portuguese.currencies import (
    CODES,
    CRYPTO,
    INSTRUMENT_UNITS,
    ONLINE_ONLY,
    currency_name,
)
from advisor.portuguese.printing import listed
from advisor.toolkit.arguments import Arguments
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.workbench import Workbench

_SMALL_TALK = {
    "greeting": "Olá! Pergunte por uma cotação, uma conversão ou o que houve com uma moeda.",
    "thanks": "Às ordens! Se surgir outra dúvida sobre câmbio, é só perguntar.",
    "help": "Respondo a perguntas sobre câmbio com números calculados de dados, cada um com data, "
    "fonte e método.",
    "book_help": "Envie um CSV ou xlsx na aba Planilhas da página, que tem um modelo, ou com "
    "“forex-advisor book import”. Cada linha precisa de data, valor e moeda, e pode ter documento, "
    "contraparte, tipo, vencimento, taxa e liquidação. Um novo envio com o mesmo nome substitui o "
    "anterior, e na mesma aba você a exclui.",
}
_ABILITIES = (
    "Dou a cotação de hoje ou de qualquer dia.",
    "Converto e somo valores, também com spread, IOF e tarifa, e comparo a sua taxa à do mercado.",
    "Calculo o ganho ou a perda de uma fatura, e dou a PTAX do carnê-leão, do Siscomex e "
    "do balanço.",
    "Leio a sua planilha de faturas, e dou o que está em aberto e o fechamento do mês.",
    "Faço a conta de uma hipótese sua sobre a cotação.",
    "Calculo variação, média, máxima, mínima e volatilidade de um período, com gráfico.",
    "Comparo moedas ou períodos, e mostro indicadores técnicos e a reação a eventos.",
    "Monto tabelas por dia, mês ou ano, rankings, sequências e recordes, e corrijo pelo IPCA.",
    "Trago notícias, Selic, CDI, IPCA, a pesquisa Focus e as datas do Copom, e explico termos.",
)
_MANNERS = {
    "sources": "Uso a PTAX do Banco Central ou, na falta dela, o Banco Central Europeu ou o Yahoo "
    "Finance, e cada resposta diz qual usei.",
    "reports": "Cada resposta pode ser baixada em HTML, xlsx ou Markdown.",
    "follow_ups": "Em uma conversa, basta dizer o que muda, como em “e o euro?”.",
    "limits": "Não recomendo operações e não faço previsões. Também não emito comprovantes, não "
    "faço operações e não guardo preferências.",
}

_EXAMPLES = ("quote", "overview", "versus_past", "event")


class AboutArguments(Arguments):
    topic: Literal["greeting", "thanks", "help", "currencies", "book_help"]


def about(arguments: AboutArguments, bench: Workbench) -> None:
    if arguments.topic == "currencies":
        online = [*ONLINE_ONLY, *CRYPTO, *INSTRUMENT_UNITS]
        offline = _names([code for code in CODES if code not in online])
        text = f"Tenho o histórico diário destas moedas, mesmo sem internet: {offline}."
        bench.text.say("offline", text)
        bench.text.end_paragraph()
        text = f"Com os dados ao vivo ligados, tenho também {_names(online)}"
        bench.text.say("online", f"{text}, além de Selic, CDI e IPCA.")
        return
    bench.text.say(arguments.topic, _SMALL_TALK[arguments.topic])
    if arguments.topic == "help":
        for number, text in enumerate(_ABILITIES, 1):
            bench.text.item(f"ability_{number}", text)
        for name, text in _MANNERS.items():
            bench.text.say(name, text)


def _names(codes: list[str]) -> str:
    return listed(currency_name(code).split(" ", 1)[1] for code in codes)


def plan(outline: Outline) -> None:
    outline.call("about", topic=outline.query.requests[0])
    outline.offers += _EXAMPLES * (not outline.query.asks("thanks", "book_help"))


TOOL = Tool(
    name="about",
    action="DATA_FETCH",
    title="Sobre o Forex Advisor",
    description="Responde a uma saudação ou agradecimento; diz o que sei fazer e que moedas tenho.",
    arguments=AboutArguments,
    run=about,
    sample={"topic": "currencies"},
    position=10,
    serves={
        "greeting": Offer("Só um oi", "Oi"),
        "thanks": Offer("Só agradecer", "Obrigado"),
        "help": Offer("O que posso perguntar", "O que você sabe fazer?"),
        "currencies": Offer("As moedas que tenho", "Quais moedas você tem?"),
        "book_help": Offer("Como enviar uma planilha", "Como envio a minha planilha de faturas?"),
    },
    plan=plan,
)

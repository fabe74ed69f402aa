"""Why a part of a question is not answered. Code writes these sentences for every planner."""

from advisor.language.printing import listed

EXAMPLE = "Exemplo do que respondo: “Qual foi a variação do dólar em 2024?”"

REFUSALS = {
    "advice": "Não recomendo comprar, vender, esperar ou travar câmbio, nem digo quanto manter em "
    "cada moeda. Posso mostrar o que os dados registram.",
    "forecast": "Não faço previsões de câmbio. Posso mostrar o que já aconteceu.",
    "tourist_rate": "Não tenho o dólar turismo nem o paralelo, que variam de uma casa de câmbio "
    "para outra. Só tenho taxas de referência e de mercado.",
    "time_of_day": "Tenho valores por dia, não por horário.",
    "news": "Só procuro notícias sobre um assunto ou sobre a variação de um ativo em um período, "
    "e não comento textos de fora. Os dados mostram só o que aconteceu.",
    "unknown_asset": "Não tenho série de dados para {subject}. " + EXAMPLE,
    "unknown_currency": "Não reconheci {subject} como moeda, e só respondo sobre câmbio. "
    + EXAMPLE,
    "unknown_measure": "Não sei calcular {subject}. " + EXAMPLE,
    "unknown_period": "Não sei a que datas {subject} se refere. "
    "Dê o período, como em “de 01/03/2020 a 30/06/2020”.",
    "not_understood": "Não entendi {subject} na pergunta e deixei essa parte de fora. " + EXAMPLE,
    "off_topic": "Só respondo sobre câmbio, e não reconheci uma moeda na pergunta. " + EXAMPLE,
}
# The user's words are echoed only to name a thing, never at the length of a sentence.
MAX_ECHO_WORDS = 3
MAX_ECHOES = 4


def refusal(kind: str, excerpts: list[str]) -> str:
    short = [text for text in dict.fromkeys(excerpts) if 0 < len(text.split()) <= MAX_ECHO_WORDS]
    quoted = [f"“{text[:40]}”" for text in short[:MAX_ECHOES]]
    return REFUSALS[kind].format(subject=listed(quoted) if quoted else "um dos itens pedidos")

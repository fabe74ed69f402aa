from datetime import timedelta
from typing import Literal

from pydantic import Field

from advisor.analytics.series import between
from advisor.language.currencies import currency_name, find_currencies, of_pair
from advisor.language.printing import day
from advisor.language.text import fold
from advisor.tools.arguments import Asset, Period
from advisor.tools.daily_moves import daily_changes, move_on
from advisor.tools.news import NO_PROOF, AboutNews, bullets
from advisor.tools.window import open_windows
from advisor.tools.workbench import Tool, Workbench, cite

HEADLINES = 6


class NewsOnMovesArguments(AboutNews):
    asset: Asset
    period: Period
    count: int = Field(3, ge=1, le=5, description="Quantos dias examinar.")
    direction: Literal["rise", "fall"] | None = Field(
        None, description="Só se a pergunta é sobre as maiores altas ou quedas diárias."
    )


def news_on_moves(arguments: NewsOnMovesArguments, bench: Workbench) -> str:
    [window] = open_windows(bench, [arguments.asset], arguments.period)
    prices, name = window.prices, of_pair(arguments.asset)
    bench.reading = f"notícias dos dias de maior variação de {arguments.asset} {window.phrase}"
    changes = daily_changes(window)
    changes = between(changes, window.base.day + timedelta(days=1), window.last)
    # The days that made the period's move, whichever way the question supposed it went.
    rose = window.final.value >= window.base.value
    rose = arguments.direction == "rise" if arguments.direction else rose
    largest = (changes if rose else -changes).nlargest(arguments.count).sort_index()
    query = _query(arguments.asset)
    paragraphs = []
    for place, moment in enumerate(largest.index, 1):
        old, new = move_on(prices, moment.date())
        label = f"Variação {name} no dia"
        moved = bench.change(f"move_{place}", label, prices, old, new, start=new.day)
        # A daily rate is fixed early, so its move spans the day before too.
        cited = bench.headlines(query, old.day, new.day, HEADLINES // len(largest))
        text = f"Em {day(new.day)}, a variação {name} foi de {cite(moved)}."
        paragraphs.append(f"{text} Noticiou-se então:\n\n{bullets(cited)}" if cited else text)
    if not bench.articles and (cited := bench.headlines(query, window.first, window.last, 5)):
        paragraphs.append(f"Não achei notícias desses dias. De outros:\n\n{bullets(cited)}")
    missing = bench.gaps if arguments.essential else bench.limitations
    if bench.articles:
        bench.limitations.append(NO_PROOF)
        told = fold(" | ".join(f"{a.title} | {a.summary}" for a in bench.articles.values()))
        named = {"USD", "BRL", *(mention.code for mention in find_currencies(told))}
        if others := [code for code in arguments.asset.split("/") if code not in named]:
            missing.append(f"As notícias encontradas não citam {currency_name(others[0])}.")
    else:
        missing.append(
            f"Não encontrei notícias sobre a variação {name} {window.phrase}; "
            "os dados mostram só o que aconteceu."
        )
    if len(largest) > 1 and not arguments.direction:
        paragraphs.insert(0, "Estes foram os dias que mais pesaram no período.")
    return ("\n\n" if bench.articles else " ").join(paragraphs)


def _query(asset: str) -> str:
    """Brazilian reports on the real speak of the dollar, and so do most that say "câmbio"."""
    foreign = [code for code in asset.split("/") if code != "BRL"]
    return currency_name(foreign[0]).split(" ", 1)[1] + " câmbio" * (foreign == ["USD"])


TOOL = Tool(
    name="news_on_moves",
    action="RAG_SEARCH",
    title="Notícias das maiores variações",
    description="Os dias que mais pesaram na variação de um período, e as manchetes de cada um. "
    "Serve a perguntas sobre por que um ativo subiu ou caiu.",
    arguments=NewsOnMovesArguments,
    run=news_on_moves,
)

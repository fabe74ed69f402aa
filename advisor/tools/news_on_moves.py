from datetime import timedelta
from typing import Literal

from pydantic import Field

from advisor.analytics.series import between
from advisor.language.currencies import currency_name, find_currencies, of_pair
from advisor.language.printing import day
from advisor.language.text import fold
from advisor.tools.arguments import Asset, Period
from advisor.tools.daily_moves import daily_changes, move_on
from advisor.tools.news import NO_PROOF, AboutNews, list_articles
from advisor.tools.window import open_windows
from advisor.tools.wording import (
    asset_moved,
)
from advisor.tools.workbench import Tool, Workbench

HEADLINES = 6


class NewsOnMovesArguments(AboutNews):
    asset: Asset
    period: Period
    count: int = Field(3, ge=1, le=5, description="Quantos dias examinar.")
    direction: Literal["rise", "fall"] | None = Field(
        None, description="Só se a pergunta é sobre as maiores altas ou quedas diárias."
    )


def news_on_moves(arguments: NewsOnMovesArguments, bench: Workbench) -> None:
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
    weighed = f", um dos dias que mais pesaram na variação {window.of_period}"
    weighed *= len(largest) > 1 and not arguments.direction
    for place, moment in enumerate(largest.index, 1):
        old, new = move_on(prices, moment.date())
        label = f"Variação {name} no dia"
        change = bench.change(f"move_{place}", label, prices, old, new, start=new.day)
        # A daily rate is fixed early, so its move spans the day before too.
        cited = bench.headlines(query, old.day, new.day, HEADLINES // len(largest))
        if cited:
            bench.text.end_paragraph()
        text = f"Em {day(new.day)}, {asset_moved(arguments.asset, change)}{weighed}."
        bench.text.say(f"move_{place}", text, weighed)
        list_articles(bench, cited)
    if not bench.articles and (cited := bench.headlines(query, window.first, window.last, 5)):
        bench.text.end_paragraph()
        text = f"Não achei notícias dos dias de maior variação {name}; estas são de outros dias."
        bench.text.say("other_days", text)
        list_articles(bench, cited)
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

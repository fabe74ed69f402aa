from datetime import timedelta

from pydantic import Field

from advisor.errors import NoDataError
from advisor.portuguese.period_phrases import rolling
from advisor.portuguese.printing import between_days, day
from advisor.toolkit.arguments import Arguments, Period
from advisor.toolkit.outline import Outline, as_period
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.workbench import Workbench

NO_PROOF = "As manchetes mostram o que se noticiou na época; não provam a causa de um movimento."


class AboutNews(Arguments):
    essential: bool = Field(
        False, description="Verdadeiro se a pergunta pede notícias ou motivos; falso se é contexto."
    )


class NewsArguments(AboutNews):
    query: str = Field(min_length=1, max_length=200, description="O assunto, em poucas palavras.")
    period: Period
    count: int = Field(5, ge=1, le=10)


def news(arguments: NewsArguments, bench: Workbench) -> None:
    period = arguments.period
    first, last = period.start, min(period.end, bench.as_of)
    if period.last_quotes:
        first = last - timedelta(days=period.last_quotes * 7 // 5)
    elif first:
        bench.past_day(first)
    when = between_days(first, last) if first else f"até {day(last)}"
    bench.reading = f"notícias {when}"
    cited = bench.headlines(arguments.query, first, last, arguments.count)
    if not cited:
        nothing = f"Não encontrei notícias sobre o assunto {when}."
        if arguments.essential:
            raise NoDataError(nothing)
        bench.limitations.append(nothing)
        return
    bench.text.say("found", f"Estas foram as notícias sobre o assunto {when}.")
    list_articles(bench, cited)


def list_articles(bench: Workbench, ids: list[str]) -> None:
    for id in ids:
        bench.text.item(id.partition(".")[2], "{{" + id + "}}.")


def plan(outline: Outline) -> None:
    query, periods = outline.query, [as_period(span) for span in outline.query.periods]
    # The last month holds only chance matches for an event of another time.
    if not periods and set(query.named("event")) - {"copom", "fomc"}:
        periods = [{"end": outline.today}]
    elif not periods:
        outline.assumptions.append("A pergunta não dá o período; procurei no último mês.")
        periods = [as_period(rolling(1, "mes", end=outline.today))]
    for period in periods:
        outline.call("news", query=query.topic or "dólar câmbio", period=period, essential=True)


TOOL = Tool(
    name="news",
    action="RAG_SEARCH",
    title="Notícias",
    description="As notícias mais relevantes sobre um assunto, publicadas em um período.",
    arguments=NewsArguments,
    run=news,
    sample={"query": "Copom", "period": {"end": "2025-06-18"}},
    position=240,
    serves={"headlines": Offer("As notícias", "Notícias {of_asset} {period}")},
    plan=plan,
)

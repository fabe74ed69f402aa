from datetime import timedelta

from pydantic import Field

from advisor.errors import NoDataError
from advisor.language.printing import between_days, day
from advisor.tools.arguments import Arguments, Period
from advisor.tools.workbench import Tool, Workbench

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


TOOL = Tool(
    name="news",
    action="RAG_SEARCH",
    title="Notícias",
    description="As notícias mais relevantes sobre um assunto, publicadas em um período.",
    arguments=NewsArguments,
    run=news,
)

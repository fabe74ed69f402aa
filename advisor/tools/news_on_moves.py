from datetime import timedelta
from typing import Any, Literal

from pydantic import Field

from advisor.analytics.series import between
from advisor.portuguese.currencies import currency_name, find_currencies, of_pair
from advisor.portuguese.printing import day
from advisor.portuguese.text import fold
from advisor.toolkit.arguments import AnyAsset, Period
from advisor.toolkit.outline import Call, Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import open_windows
from advisor.toolkit.wording import asset_moved
from advisor.toolkit.workbench import Workbench
from advisor.tools.daily_moves import daily_changes, move_on
from advisor.tools.news import NO_PROOF, AboutNews, list_articles

HEADLINES = 6


class NewsOnMovesArguments(AboutNews):
    asset: AnyAsset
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


def plan(outline: Outline) -> None:
    """The news around each move that the other steps measure."""
    measured = [step for step in outline.steps if step.tool != "quote"] or outline.steps
    for step in list(measured):
        side = step.args.get("direction") if step.tool == "daily_moves" else None
        days = {"direction": side} if side in ("rise", "fall") else {}
        for asset, period in _moves(step):
            outline.call("news_on_moves", asset=asset, period=period, essential=True, **days)


def _moves(step: Call) -> list[tuple[str, dict[str, Any]]]:
    args = step.args
    match step.tool:
        case "period_stats" | "daily_moves" | "exchange_variation":
            return [(args["asset"], args["period"])]
        case "compare":
            return [(asset, period) for asset in args["assets"] for period in args["periods"]]
        case "quote":
            return [(args["asset"], {"end": args["day"], "last_quotes": 1})]
        case "event_study":
            end = args["day"] + timedelta(days=args["window"] * 7 // 5)
            return [(args["asset"], {"start": args["day"], "end": end, "between_days": True})]
    return []


TOOL = Tool(
    name="news_on_moves",
    action="RAG_SEARCH",
    title="Notícias das maiores variações",
    description="Os dias que mais pesaram na variação de um período, e as manchetes de cada um. "
    "Serve a perguntas sobre por que um ativo subiu ou caiu.",
    arguments=NewsOnMovesArguments,
    run=news_on_moves,
    sample={"asset": "USD/BRL", "period": {"end": "2025-06-18"}},
    position=230,
    serves={"reasons": Offer("O que se noticiou", "O que explica a variação {of_asset} {period}?")},
    plan=plan,
)

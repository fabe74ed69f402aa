"""Plans the search for news: on a topic, or around the moves that the other steps measure."""

from datetime import timedelta
from typing import Any

from advisor.builtin.clauses import ASSET_KINDS, EVENT_KINDS, Clause, use
from advisor.builtin.reading import Reading
from advisor.builtin.scanner import Length
from advisor.models.plan import Step

RECENT = Length(1, "mes")
_TOPIC_KINDS = ("word", "official_rate", *ASSET_KINDS, *EVENT_KINDS)
_TOPIC_REFUSALS = ("unknown_asset", "unknown_period")


def asks_for_headlines(question: Clause, reading: Reading) -> bool:
    """As in "notícias sobre o Copom": a topic, with nothing to compute or to explain."""
    asks = [token for token in question.of("refusal") if token.value == "news"]
    has_measure = any(token.value not in ("quote", "overview") for token in question.of("measure"))
    return bool(asks) and not has_measure and all(reading.hints("headlines", t) for t in asks)


def plan_headlines(question: Clause, reading: Reading) -> None:
    topic = [
        token
        for token in question.tokens
        if token.kind in _TOPIC_KINDS
        or (token.kind == "refusal" and token.value in _TOPIC_REFUSALS)
    ]
    query = " ".join(token.text for token in topic)[:200] or "dólar câmbio"
    days = [token.value.first for token in question.days]
    if len(days) == 1 and not question.has_period:
        periods = [{"start": days[0], "end": days[0]}]
    elif days or question.has_period:
        periods = reading.periods(question)
    else:
        periods = [reading.rolling(RECENT)]
        reading.assumptions.append("A pergunta não dá o período; procurei no último mês.")
    use(question.tokens)
    for period in periods:
        reading.call("news", query=query, period=period, essential=True)


def explain_moves(reading: Reading) -> bool:
    """Add the news around each move that is planned. False if there is no such move."""
    moves = [(asset, period) for step in reading.steps for asset, period in _moves(step)]
    for asset, period in moves:
        reading.call("news_on_moves", asset=asset, period=period, essential=True)
    return bool(moves)


def _moves(step: Step) -> list[tuple[str, dict[str, Any]]]:
    args = step.args
    match step.tool:
        case "period_stats" | "daily_moves":
            return [(args["asset"], args["period"])]
        case "compare":
            return [(asset, period) for asset in args["assets"] for period in args["periods"]]
        case "quote":
            return [(args["asset"], {"end": args["day"], "last_quotes": 1})]
        case "event_study":
            end = args["day"] + timedelta(days=args["window"] * 7 // 5)
            return [(args["asset"], {"start": args["day"], "end": end, "between_days": True})]
    return []

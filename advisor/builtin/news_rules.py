"""Plans the search for news: on a topic, or around the moves that the other steps measure."""

from datetime import timedelta
from typing import Any

from advisor.agent.refusals import refusal
from advisor.builtin.clauses import ASSET_KINDS, EVENT_KINDS, Clause, use
from advisor.builtin.money_rules import is_money
from advisor.builtin.reading import Reading
from advisor.builtin.scanner import Length, Token
from advisor.models.plan import Step

RECENT = Length(1, "mes")
_TIMES = ("span", "latest", "length")
_NO_TOPIC = (*_TIMES, "break", "modifier", "figure", "next")
_RECURRING = ("copom", "fomc")


def headline_request(question: Clause, reading: Reading) -> list[Token]:
    """The tokens that ask for news on a topic, as in "notícias sobre o Copom", if any do.

    They leave out a part that asks for a figure: "quanto está o euro, e quais as notícias?".
    """
    asks = [token for token in question.of("refusal") if token.value == "news"]
    if not (asks and all(reading.hints("headlines", token) for token in asks)):
        return []
    parts = _parts(question.tokens)
    request = Clause()
    for opens_at, part in parts:
        comes_first = part.tokens[-1].end <= asks[0].start
        is_another = comes_first or reading.text[opens_at:].lstrip().startswith(("qual", "quant"))
        computes = part.of("measure") or part.figures(is_money)
        if set(asks) & set(part.tokens) or not (is_another and computes):
            request.tokens += part.tokens
    # "Notícias sobre a alta do dólar" are those around its moves.
    measures = {token.value for token in request.of("measure")} - {"quote", "overview"}
    return [] if measures and request.of(*ASSET_KINDS) else request.tokens


def plan_headlines(request: Clause, rest: Clause, reading: Reading) -> None:
    """What the request leaves unsaid, the rest of the question says."""
    unplaced = [
        token.text
        for token in request.of("refusal")
        if token.value == "unknown_period"
        and reading.text[: token.start].endswith((" no ", " na "))
    ]
    if unplaced:
        reading.gaps.append(refusal("unknown_period", unplaced))
    if modifiers := request.of("modifier", "next"):
        reading.gaps.append(refusal("not_understood", [token.text for token in modifiers]))
    topic = [token for token in request.tokens if _is_topic(token, reading)]
    words = [token.text for token in topic or rest.of(*ASSET_KINDS)]
    query = " ".join(words)[:200] or "dólar câmbio"
    for period in _periods(request if request.of(*_TIMES) else rest, topic, reading):
        reading.call("news", query=query, period=period, essential=True)
    use(request.tokens)


def _parts(tokens: list[Token]) -> list[tuple[int, Clause]]:
    """The stretches between breaks, each with its offset in the text."""
    parts = [(0, Clause())]
    for token in tokens:
        if token.kind == "break":
            parts.append((token.end, Clause()))
        else:
            parts[-1][1].tokens.append(token)
    return [(start, part) for start, part in parts if part.tokens]


def _is_topic(token: Token, reading: Reading) -> bool:
    if token.kind in _NO_TOPIC or token.value in ("news", "overview"):
        return False
    return not reading.hints("latest_news", token)


def _periods(clause: Clause, topic: list[Token], reading: Reading) -> list[dict[str, Any]]:
    days = [token.value.first for token in clause.days]
    if len(days) == 1 and not clause.has_period:
        return [{"start": days[0], "end": days[0]}]
    if days or clause.has_period:
        return reading.periods(clause)
    # The last month holds only chance matches for an event of another time.
    if any(token.kind in EVENT_KINDS and token.value not in _RECURRING for token in topic):
        return [{"end": reading.today}]
    reading.assumptions.append("A pergunta não dá o período; procurei no último mês.")
    return [reading.rolling(RECENT)]


def explain_moves(reading: Reading) -> bool:
    """Add the news around each move that is planned. False if there is no such move."""
    moves = [(step, *move) for step in reading.steps for move in _moves(step)]
    for step, asset, period in moves:
        side = step.args.get("direction") if step.tool == "daily_moves" else None
        days = {"direction": side} if side in ("rise", "fall") else {}
        reading.call("news_on_moves", asset=asset, period=period, essential=True, **days)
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

"""Turns a request to be told something into a schedule, for the user to confirm."""

from collections.abc import Callable, Sequence
from datetime import date

from advisor.domain.proposal import Proposal, Threshold
from advisor.domain.query import Query
from advisor.domain.run import Request
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import listed, sentence
from advisor.portuguese.text import fold, words
from advisor.toolkit.outline import Outline
from advisor.understanding.recurrence import Recurrence, read_recurrence
from advisor.understanding.requests import REFUSED, SERVED, SMALL_TALK

TRADING_HOURS = "0 9-18"
MORNING, EVENING = (9, 0), (18, 0)
NAME_LENGTH = 60

# Requests that a currency and a period spell out in full.
_OFFERED = {
    *("quote", "overview", "history", "change", "mean", "max", "min", "volatility", "range"),
    *("technical", "headlines", "reasons", "focus"),
}
_ASKING = words(
    r"(?:me )?(?:mand|envi|pass|mostr|avis|lembr|inform|agend|program|cri|configur)(?:a|e|ar|asse)"
    r"(?: (?:pra|para) mim)?",
    r"receber|me (?:da|de|diz|diga|fala|traz)|quero|queria|preciso d[eoa]",
)
_AN_ASIDE = words(r"que (?:eu|ai)|porque|pq|pra (?:eu|mim)|por favor|pfv?|pode ser")
_THE_LAST_ANSWER = words(r"isso|isto|ess[ea]s?|est[ea]")
_SUMMARY = words(r"resum\w+|panorama|boletim|relatorio|balanco")
_A_MOVE_IN_CENTS = words(r"(?<!de )(?<!pra )(?<!para )(?<! a )(?<!em )(?<!e )\w+ centavos")
_A_LONGER_MOVE = words(r"(?:n[oa]|num|numa|em uma?|dess[ea]|nest[ea]) (?:semana|mes|ano)")
_LIMITS = ("level", "threshold", "rate", "rise", "fall", "swing")

_UNKNOWN_CURRENCY = ("unknown_asset", "which_currency")

Reader = Callable[[str], Query]


def with_proposal(
    query: Query, request: Request, history: Sequence[Query], last_message: str, read: Reader
) -> Query:
    """A request for an alert becomes one for a proposal, if a schedule can do what it asks."""
    if not query.asks("alert", "proposal"):
        return query
    earlier = history[-1] if history else Query()
    recurrence = read_recurrence(fold(request.question))
    # Beside a recurrence, a number with no side is its day or hour.
    is_an_alert = query.asks("up", "down") or not recurrence.days
    condition = _threshold(query, fold(request.question), request.as_of) if is_an_alert else None
    question = None
    if condition:
        question = _offered("quote", [condition.asset], "hoje")
    elif recurrence.days:
        rest = _without_the_asking(request.question, recurrence)
        is_the_last = last_message and _THE_LAST_ANSWER.search(fold(rest))
        if is_the_last and not (earlier.is_follow_up or REFUSED.intersection(earlier.requests)):
            question = last_message
        else:
            wanted = earlier if is_the_last else read(f"Quero saber {rest}")
            question = _question(wanted, query, rest, recurrence, request.as_of)
    proposal = None
    if question and not recurrence.is_beyond_cron:
        proposal = Proposal(
            name=" ".join(_name(condition, question).split())[:NAME_LENGTH],
            question=question,
            cron=_cron(recurrence, is_alert=bool(condition)),
            business_day=recurrence.business_day,
            condition=condition,
            source=request.source or next(iter(query.named("source")), None),
            book=request.book,
        )
    about_alerts = ("alert", "proposal", "other_alert") if proposal else ("alert", "proposal")
    # Beside a recurrence, the other requests are what is to be sent.
    now = [
        each for each in query.requests if each not in about_alerts and (condition or not proposal)
    ]
    requests = ["proposal" if proposal else "alert", *now]
    return query.model_copy(update={"requests": requests, "proposal": proposal})


def _threshold(query: Query, text: str, today: date) -> Threshold | None:
    limits = [n for n in query.numbers if n.role in _LIMITS and n.value > 0]
    limits = [n for n in limits if not n.is_inherited] or limits
    if len(limits) != 1 or any(part.kind in _UNKNOWN_CURRENCY for part in query.unread):
        return None
    outline, limit = Outline(query, today), limits[0]
    asset, *others = outline.assets()
    if others or _A_MOVE_IN_CENTS.search(text):
        return None
    if limit.unit == "%":
        if outline.stretches or _A_LONGER_MOVE.search(text):
            return None
        move = "up" if query.asks("up") else "down" if query.asks("down") else "either"
        return Threshold(kind="change", asset=asset, direction=move, threshold=limit.value)
    side = "above" if query.asks("up") else "below" if query.asks("down") else None
    if "rsi" in query.named("indicator"):
        side = side or ("above" if limit.value > 50 else "below")
        return Threshold(kind="rsi", asset=asset, direction=side, threshold=limit.value)
    return Threshold(kind="price", asset=asset, direction=side, threshold=limit.value)


def _without_the_asking(message: str, recurrence: Recurrence) -> str:
    """What is to be sent: "o resumo" in "toda segunda me manda o resumo, pode ser?"."""
    kept = list(message)
    for start, end in recurrence.spans:
        kept[start:end] = " " * (end - start)
    rest = "".join(kept)
    askings = list(_ASKING.finditer(fold(rest)))
    for asking in askings:
        after = _AN_ASIDE.split(fold(rest[asking.end() :]))[0]
        wanted = rest[asking.end() :][: len(after)].strip(" ,.?!:")
        if wanted and not _ASKING.match(fold(wanted)):
            return " ".join(wanted.replace("?", ".").partition(". ")[0].split()).strip(" ,")
    return " ".join(_ASKING.sub("", fold(rest)).split()).strip(" ,.?!")


def _question(wanted: Query, whole: Query, rest: str, recurrence: Recurrence, today: date) -> str:
    """One that stands alone, over a period that moves with the day on which it is asked."""
    requests = [each for each in wanted.requests if each in SERVED.keys() - SMALL_TALK]
    period = _period(recurrence)
    if wanted.certainty == "doubtful" or not requests:
        wanted, requests = whole, ["overview" if _SUMMARY.search(fold(rest)) else "quote"]
    elif "book_closing" in requests and not wanted.periods:
        return f"Faça o fechamento da planilha {period}"
    elif (
        wanted.periods
        or wanted.amounts
        or wanted.numbers
        or wanted.named("side")
        or not _OFFERED.issuperset(requests)
    ):
        return f"Quero saber {rest}" * (not wanted.is_follow_up)
    assets = Outline(wanted if wanted.subjects else whole, today).assets()
    # Beside a month's figures, a quote is its close.
    is_a_close = period == "no mês passado" and requests != ["quote"]
    day = "no último dia útil do mês passado" if is_a_close else "hoje"
    return " ".join(_offered(each, assets, period, day) for each in requests)


def _period(recurrence: Recurrence) -> str:
    day_of_month, _, weekdays = recurrence.days.split()
    if recurrence.business_day == "last":
        return "neste mês"
    if recurrence.business_day or day_of_month != "*":
        return "no mês passado"
    return "hoje" if weekdays == "*" or "-" in weekdays else "nos últimos 7 dias"


def _offered(request: str, assets: Sequence[str], period: str, day: str = "hoje") -> str:
    fields = {"of_asset": listed(map(of_pair, assets)), "period": period, "on_day": day}
    return SERVED[request].question.format(**fields)


def _name(condition: Threshold | None, question: str) -> str:
    return f"Alerta {of_pair(condition.asset)}" if condition else sentence(question.rstrip("?"))


def _cron(recurrence: Recurrence, *, is_alert: bool) -> str:
    if is_alert and not recurrence.time:
        return f"{TRADING_HOURS} {recurrence.days or '* * 1-5'}"
    hour, minute = recurrence.time or (EVENING if recurrence.business_day == "last" else MORNING)
    return f"{minute} {hour} {recurrence.days or '* * 1-5'}"

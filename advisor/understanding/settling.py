"""Settles what a message asks, from its labels and its findings, and how certain that is."""

from datetime import date

from advisor.answers.refusals import NARROW
from advisor.calendars.business_days import ONE_DAY
from advisor.domain.query import Query, Unread
from advisor.understanding.message import Message
from advisor.understanding.money import MOVES
from advisor.understanding.requests import ABOUT_AMOUNTS, REFUSED

_OWN_SUMS = ("total", "arithmetic", "better_offer", "my_rate", "average_rate", "other")
_OF_A_SUM = {"quantity", "times", "split", "share", "markup", "discount", "fee", "less"}
# What an answer about an amount shows anyway is no rival to it.
_ALSO_GIVES = {
    "convert": ("quote", "iof"),
    "legal_rate": ("quote", "convert"),
    "gain_loss": ("convert", "change", "my_rate", "scenario"),
    "scenario": ("convert", "gain_loss"),
    "my_rate": ("quote", "convert", "gain_loss"),
    "better_offer": ("convert", "arithmetic"),
    "average_rate": ("convert", "total"),
    "total": ("convert", "average_rate"),
    "forward": ("convert", "gain_loss", "scenario"),
}
# Of doubt: under the first no model is needed, and over the second the answer says that it doubts.
SURE = -1.0
DOUBTFUL = 0.3
CLEAR_ROLE = 0.2
# Beside the conversion at a past day, the change since then only adds a sentence.
LIKELY_GAIN = -0.7


def settle(message: Message, query: Query, earlier: Query, today: date) -> None:
    _imply(message, query, earlier, today)
    if query.has_two_plain_amounts and query.asks("better_offer"):
        others = [each for each in query.requests if each not in ("better_offer", "convert")]
        query.requests = ["compare_amounts", *others]
    is_served = any(each not in NARROW for each in query.requests)
    if query.asks("table") and query.asks("gain_loss"):
        query.traits.append("monthly")
    ruled_out = _ruled_out(message, query, today) if is_served else set()
    query.requests = [each for each in query.requests if each not in ruled_out]
    is_about_its_result = query.asks(*ABOUT_AMOUNTS) or not message.of("currency", "period")
    if earlier.amounts and is_about_its_result and not message.says("same"):
        # Its "isso" is the result that the turn before did not give.
        query.requests += [k for k in earlier.requests if k in _OWN_SUMS and not query.asks(k)]
    settled = {*query.requests, *message.requests, *ruled_out, "same"}
    settled |= {
        k for request in query.requests if query.amounts for k in _ALSO_GIVES.get(request, ())
    }
    rivals = {k: margin for k, margin in message.margins.items() if k not in settled}
    # Doubt grows as the rivals come near, a refused one twice, and as the first request is weak.
    doubt = sum(max(margin + 1, 0) for margin in rivals.values()) - max(message.margins.values())
    doubt += max(margin for k, margin in rivals.items() if k in REFUSED)
    leans_on_doubt = earlier.certainty == "doubtful" and message.says("same", "continues")
    # In a sum, one number in the wrong role spoils the result.
    figures = [token for token in message.tokens if token.kind == "figure"] + message.of("length")
    is_a_guess = query.amounts and any(token.lead < CLEAR_ROLE for token in figures)
    if doubt > DOUBTFUL or leans_on_doubt or is_a_guess or not query.requests:
        query.certainty, query.candidates = "doubtful", list(rivals)[:6]
    elif doubt < SURE and not message.strange:
        query.certainty = "sure"


def _ruled_out(message: Message, query: Query, today: date) -> set[str]:
    """Refused requests that differ from a served one only in what the message spells out."""
    figures = len(query.amounts) + len(query.numbers)
    terms = len(query.amounts) + sum(n.role in (*_OF_A_SUM, "number") for n in query.numbers)
    is_dated = query.asks("mean") or any("day" in span.grain for span in query.periods)
    has_only_costs = any(number.role in ("spread", "iof") for number in query.numbers)
    has_a_sum = any(n.role in (*_OF_A_SUM, "number") and not n.is_inherited for n in query.numbers)
    has_a_sum |= message.says("same")
    has_both_sides = sorted(amount.currency == "BRL" for amount in query.amounts) == [False, True]
    is_in_parts = query.asks("each_month") or any(n.role == "part" for n in query.numbers)
    is_past = any(span.first < today for span in query.periods)
    needs_a_base = any(number.role in ("booked", "budget") for number in query.numbers)
    reasons = {
        "table": len(query.periods) > 2 or (query.asks("gain_loss") and len(query.amounts) == 1),
        "ranking": len({*query.subjects, *query.against} - {"USD", "BRL"}) > 1,
        "legal_rate": is_dated
        and message.margins["legal_rate"] < 0
        and not any(t.startswith("for_") for t in query.traits),
        "total": len(query.amounts) < 2
        and (terms < 2 or query.asks("convert"))
        and not ((query.is_follow_up and terms < 2) or is_in_parts or len(query.periods) > 1),
        "better_offer": figures < 2 or query.asks("compare_amounts"),
        "arithmetic": is_in_parts
        or (not has_a_sum and message.margins["arithmetic"] < 0.3 * has_only_costs)
        or (len(query.amounts) > 1 and not query.numbers and message.margins["arithmetic"] < 0.5),
        "gain_loss": (query.asks("scenario") and not (is_past or needs_a_base))
        or (query.asks("legal_rate") and figures < 2 and len(query.periods) < 2)
        or (
            has_both_sides
            and message.margins["my_rate"] > message.margins["gain_loss"]
            and query.asks("my_rate")
        ),
        "tourist_rate": any(n.role == "rate" for n in query.numbers) and bool(query.amounts),
        "iof": query.asks("headlines"),
        "calendar": query.asks("quote") and not query.named("event"),
    }
    return {request for request, holds in reasons.items() if holds}


def _imply(message: Message, query: Query, earlier: Query, today: date) -> None:
    """What the findings ask for by themselves, so that none of them goes unanswered."""
    requests = query.requests
    is_about_money = query.asks(*ABOUT_AMOUNTS, *NARROW, "explain")
    moves = [n for n in query.numbers if n.role in MOVES and not n.is_inherited]
    if moves and not query.asks("scenario", *NARROW):
        requests[:] = [*(each for each in requests if each != "convert"), "scenario"]
    elif message.says("same") and query.amounts and message.of("figure", "cost"):
        if not is_about_money:
            requests[:] = ["convert", *(each for each in requests if each == "mean")]
    elif message.amounts and not is_about_money and message.requests:
        requests.append("gain_loss" if query.asks("change") else "convert")
    elif earlier.asks(*ABOUT_AMOUNTS) and not (is_about_money or message.of("currency", "pair")):
        # A follow-up about a day or a change may well mean that of the amount.
        meant = (
            {"quote": "convert", "change": "gain_loss"} if query.amounts and query.periods else {}
        )
        requests += [meant[each] for each in requests if each in meant]
    if query.is_follow_up and requests == ["gain_loss"] and earlier.asks("scenario"):
        requests[:] = requests if message.of("figure") or earlier.periods else ["scenario"]
    others = NARROW - {"advice", "forecast"}
    if message.of("indicator") and not query.asks("technical", "backtest", "explain", *others):
        requests[:] = ["technical"] if message.says("same") else [*requests, "technical"]
    is_a_start = any(span.grain == "between_days" for span in query.periods)
    if (
        message.of("event")
        and not is_a_start
        and set(requests) & {"quote", "change", "overview", "volatility"}
    ):
        requests += ["event"] * (not query.asks("event", "event_series", "headlines", *NARROW))
    elif message.of("event") and not query.periods and set(requests) <= {"mean", "max", "min"}:
        query.unread += [Unread(kind="unknown_period", text=t.text) for t in message.of("event")]
    if query.asks("than") and requests == ["versus_past"] and not query.periods:
        requests[:] = ["quote"] if len(message.of("currency")) > 1 else requests
    parts = [n.role for n in query.numbers if not n.is_inherited]
    if query.asks("convert") and _OF_A_SUM & set(parts) and not query.asks(*NARROW):
        requests.append("arithmetic")
    is_in_parts = query.asks("each_month") or "part" in [n.role for n in query.numbers]
    if (
        is_in_parts
        and query.asks("convert", "scenario")
        and not query.asks("total", "average_rate", "gain_loss")
    ):
        requests.append("total")
    has_costs = any(number.role in ("fee", "spread", "iof") for number in query.numbers)
    is_foreign = [amount.currency != "BRL" for amount in query.amounts] == [True]
    if is_foreign and (requests == ["iof"] or (has_costs and requests == ["my_rate"])):
        requests.append("convert")
    if query.amounts and query.asks("gain_loss") and query.asks("mean", "max", "min"):
        requests += ["convert"] * (not query.asks("convert"))
    is_a_position = {"paid", "received"} <= {amount.role for amount in query.amounts}
    if is_a_position and requests == ["convert"]:
        requests.append("total")
    has_two_offers = max(parts.count("spread"), parts.count("fee")) > 1 and len(query.amounts) == 1
    if has_two_offers and query.asks("convert") and not query.asks("better_offer"):
        requests.append("better_offer")
    has_a_purpose = any(trait.startswith("for_") for trait in query.traits)
    is_a_closing = any((span.last + ONE_DAY).day == 1 for span in query.periods)
    if message.margins["legal_rate"] > 0 and is_a_closing and not has_a_purpose:
        query.traits.append("for_balance")
    has_own_rate = any(number.role in ("rate", "booked") for number in query.numbers)
    if (
        has_a_purpose
        and query.asks("convert", "quote")
        and not (has_own_rate or query.asks("legal_rate"))
    ):
        # The day's rate must not pass for the one that the law asks for.
        requests.append("legal_rate")
    elif has_a_purpose and query.asks("gain_loss", "my_rate") and not query.asks("for_balance"):
        requests[:] = [each for each in requests if each not in ("convert", "legal_rate")]
        requests.append("legal_rate")
    is_near = query.periods and message.margins["gain_loss"] > LIKELY_GAIN
    if requests == ["convert"] and len(query.amounts) == 1 and (is_a_start or is_near):
        is_past = any(span.first < today for span in query.periods)
        if is_past and not query.numbers and query.amounts[0].currency != "BRL":
            requests.append("gain_loss")
    if message.says("same") and message.of("official_rate"):
        requests[:] = ["interest"]
    elif requests == ["interest"] and set(query.subjects) - {"BRL"} and message.of("currency"):
        requests.append("change" if any(s.grain != "day" for s in query.periods) else "quote")
    if message.says("same") and not requests and (query.subjects or query.unread):
        is_a_stretch = any(span.grain != "day" for span in query.periods)
        requests.append("overview" if is_a_stretch else "quote")

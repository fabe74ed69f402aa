"""Settles what a message asks, from its labels and its findings, and how certain that is."""

from datetime import date

from advisor.answers.refusals import NARROW
from advisor.domain.query import Query
from advisor.understanding.implied import OF_A_SUM, Reading, imply
from advisor.understanding.message import Message
from advisor.understanding.requests import ABOUT_AMOUNTS, ON_A_BOOK, REFUSED, TAKING_OVER

_OWN_SUMS = ("total", "arithmetic", "better_offer", "my_rate", "average_rate", "other")
# They cover what a plainer request gives for the periods or currencies that a message lists.
_GENERAL = ("table", "ranking")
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
DOUBTFUL = 0.6
CLEAR_ROLE = 0.1


def settle(message: Message, query: Query, earlier: Query, today: date) -> None:
    reading = Reading(message, query, earlier, today)
    imply(reading)
    if query.has_two_plain_amounts and query.asks("better_offer"):
        reading.drop("better_offer", "convert")
        query.requests.insert(0, "compare_amounts")
    if query.amounts and query.asks(*ABOUT_AMOUNTS):
        # It brings its own amounts.
        reading.drop(*ON_A_BOOK)
    elif query.asks(*ON_A_BOOK) and not query.named("term"):
        reading.drop("explain")
    has_a_plain_one = any(each not in (*NARROW, *_GENERAL) for each in query.requests)
    ruled_out = _ruled_out(reading) if has_a_plain_one else set()
    reading.drop(*ruled_out)
    is_about_its_result = query.asks(*ABOUT_AMOUNTS) or not message.of("currency", "period")
    if earlier.amounts and is_about_its_result and not message.says("same"):
        # Its "isso" is the result that the turn before did not give.
        query.requests += [k for k in earlier.requests if k in _OWN_SUMS and not query.asks(k)]
    _weigh(reading, ruled_out)


def _weigh(reading: Reading, ruled_out: set[str]) -> None:
    message, query = reading.message, reading.query
    settled = {*query.requests, *message.requests, *ruled_out, "same"}
    settled |= {k for each in query.requests if query.amounts for k in _ALSO_GIVES.get(each, ())}
    settled |= {k for each in query.requests for k in TAKING_OVER.get(each, ())}
    rivals = {k: margin for k, margin in message.margins.items() if k not in settled}
    # Doubt grows as the rivals come near, a refused one twice, and as the first request is weak.
    doubt = sum(max(margin + 1, 0) for margin in rivals.values()) - max(message.margins.values())
    grave = {*REFUSED, *TAKING_OVER} - set(ON_A_BOOK if query.asks(*ON_A_BOOK) else ())
    doubt += max(margin for k, margin in rivals.items() if k in grave)
    leans_on_doubt = reading.earlier.certainty == "doubtful" and message.says("same", "continues")
    # In a sum, one number in the wrong role spoils the result.
    figures = [token for token in message.tokens if token.kind == "figure"] + message.of("length")
    is_a_guess = query.amounts and any(token.lead < CLEAR_ROLE for token in figures)
    if doubt > DOUBTFUL or leans_on_doubt or is_a_guess or not query.requests:
        query.certainty, query.candidates = "doubtful", list(rivals)[:6]
    elif doubt < SURE and not message.strange:
        query.certainty = "sure"


def _ruled_out(reading: Reading) -> set[str]:
    """Requests that differ from a plainer one only in what the message spells out."""
    query, margins = reading.query, reading.message.margins
    is_dated = query.asks("mean") or any("day" in span.grain for span in query.periods)
    has_a_purpose = any(trait.startswith("for_") for trait in query.traits)
    # "Em janeiro, fevereiro e março"; "na semana, no mês e no ano"
    is_listed = len(query.periods) > 2 or len(set(query.named("unit"))) > 2
    reasons = {
        "table": (query.asks("monthly") and bool(query.amounts))
        or (is_listed and not (query.asks("each_month") or query.named("step"))),
        "ranking": len({*query.subjects, *query.against} - {"USD", "BRL"}) > 1
        and not query.named("group"),
        "legal_rate": is_dated and margins["legal_rate"] < 0 and not has_a_purpose,
        "tourist_rate": reading.has("rate") and bool(query.amounts),
        "event": query.asks("meetings")
        and margins["event"] < margins["meetings"]
        and not query.subjects,
        "iof": query.asks("headlines"),
        "business_days": query.asks("quote") and margins["business_days"] < 0,
    }
    return {request for request, holds in (reasons | _needless_sums(reading)).items() if holds}


def _needless_sums(reading: Reading) -> dict[str, bool]:
    query, margins = reading.query, reading.message.margins
    amounts, figures = len(query.amounts), len(query.amounts) + len(query.numbers)
    terms = amounts + sum(number.role in (*OF_A_SUM, "number") for number in query.numbers)
    has_a_sum = {*OF_A_SUM, "number"} & set(reading.new_roles) or reading.message.says("same")
    has_lines = amounts > 1 or reading.is_in_parts or len(query.periods) > 1
    is_one_deal = sorted(amount.currency == "BRL" for amount in query.amounts) == [False, True]
    has_a_base = reading.looks_back or reading.has("booked", "budget")
    roles = [number.role for number in query.numbers]
    is_one_offer = query.asks("convert") and not has_lines and sorted(roles) == ["iof", "spread"]
    return {
        "total": not has_lines and (query.asks("convert") if terms > 1 else not query.is_follow_up),
        "better_offer": figures < 2 or query.asks("compare_amounts") or is_one_offer,
        "arithmetic": reading.is_in_parts
        or (not has_a_sum and margins["arithmetic"] < 0.3 * reading.has("spread", "iof"))
        or (amounts > 1 and not query.numbers and margins["arithmetic"] < 0.5),
        "gain_loss": (
            query.asks("scenario", "better_offer", "my_rate") and not has_a_base and not is_one_deal
        )
        or (query.asks("legal_rate") and figures < 2 and len(query.periods) < 2)
        or (query.asks("my_rate") and is_one_deal and margins["my_rate"] > margins["gain_loss"]),
    }

"""What in a question is out of scope, or was left unread."""

import re
from datetime import date
from itertools import pairwise

from advisor.agent.refusals import refusal
from advisor.builtin.clauses import ASSET_KINDS, EVENT_KINDS, TIME_KINDS, WEAK_MEASURES, Clause
from advisor.builtin.money_rules import is_money
from advisor.builtin.reading import Reading
from advisor.builtin.scanner import Token
from advisor.builtin.technical_rules import INDICATORS
from advisor.language.text import fold

_JOINS_ASSETS = re.compile(r",? (?:e|ou|x|vs|com|contra|frente) (?:d?[oa]|ao) |/")
_NATIONALITY = re.compile(r"\w+(?:an[oa]|ense|es|esa|in[oa]|en[oa]|ian)s?$")
# "Quanto sobra depois do spread" shifts no period.
_HAVE_A_BEFORE_AND_AFTER = ("convert", "backtest", "event_study", "event_series")
_NEED_NO_PERIOD = {*INDICATORS, "technical", "record_since"}


def flag_unknown_assets(tokens: list[Token], reading: Reading) -> None:
    """An unknown word that stands like a currency is one: "dólar e o kwanza", "libra libanesa"."""
    for left, right in pairwise(token for token in tokens if token.kind != "break"):
        if (left.kind, right.kind) != ("currency", "word"):
            continue
        link = reading.text[left.end : right.start]
        if link == " " and _NATIONALITY.match(right.value):
            left.kind, left.value, right.used = "refusal", "unknown_asset", True
            left.text += f" {right.text}"
        elif _JOINS_ASSETS.fullmatch(link):
            right.kind, right.value = "refusal", "unknown_asset"


def refused_parts(tokens: list[Token], text: str, today: date) -> dict[str, list[str]]:
    """The words behind each kind of refusal. `text` is the folded question."""
    question = Clause(tokens)
    is_future = any(token.value.first > today for token in question.of("span"))
    is_sum = (
        "quanto" in text
        and not is_future
        and (question.figures(is_money) or question.says("what_if"))
    )

    def stands(token: Token) -> bool:
        match token.value:
            case "forecast":  # "Quanto vai custar US$ 100?" asks for a sum.
                return not (is_sum and re.search("custar|ficar|valer", token.text))
            case "unknown_measure":  # "Qual ano" needs no search if the candidates are listed.
                return not (re.match(r"qu\w+ ", fold(token.text)) and " ou " in text)
            case "unknown_period":  # "Férias" is a period only in a question about prices.
                return bool(question.of(*ASSET_KINDS, "measure", "figure"))
        return True

    refused: dict[str, list[str]] = {}
    for token in filter(stands, question.of("refusal")):
        refused.setdefault(token.value, []).append(token.text)
    return refused


def has_subject(question: Clause, reading: Reading, refused: dict[str, list[str]]) -> bool:
    """Whether there is something to answer. The dollar is assumed only if nothing else is named."""
    # Better no figure than one for another period or measure.
    if "unknown_period" in refused or ("unknown_measure" in refused and not _measures(question)):
        return False
    named, unknown = question.of(*ASSET_KINDS), question.of("word")
    subjects = [t for t in named if t.kind == "pair" or not t.value.is_counterpart]
    if "unknown_asset" in refused:
        return any(token.kind == "pair" or token.value.code != "BRL" for token in subjects)
    is_on_topic = (
        question.of("official_rate") or question.says("source") or reading.hints("exchange")
    )
    if subjects or len(named) > 1 or question.figures(is_money) or is_on_topic:
        return True
    asks = question.of("measure", *EVENT_KINDS)
    if (named and not asks) or (not unknown and (asks or refused)):
        return True
    kind = "unknown_currency" if asks else "off_topic"
    reading.gaps.append(refusal(kind, [token.text for token in unknown]))
    return False


def report_unread(question: Clause, reading: Reading) -> None:
    silent = ("break", "word", "refusal", "remark", "cost")
    unread = [token for token in question.tokens if not token.used and token.kind not in silent]
    if any(step.tool in _HAVE_A_BEFORE_AND_AFTER for step in reading.steps):
        unread = [token for token in unread if token.value != "around"]
    unknown = [token for token in question.of("word") if not token.used]
    if not _is_clear(question, reading):
        unread += unknown
    elif all(step.tool in ("period_stats", "quote") for step in reading.steps):
        # With nothing to rank, a superlative asks for an extreme that was not understood.
        unread += [token for token in unknown if reading.hints("superlative", token)]
    if unread:
        reading.gaps.append(refusal("not_understood", [token.text for token in unread]))


def _is_clear(question: Clause, reading: Reading) -> bool:
    """Where the measure or the period had to be assumed, an unknown word may have been it."""
    measures = _measures(question)
    if question.of(*EVENT_KINDS, "figure") or measures & _NEED_NO_PERIOD:
        return True
    times = question.of(*TIME_KINDS, "length")
    asks_a_quote = times == question.days and reading.hints("asks_price")
    return bool(times and (measures or question.of("official_rate") or asks_a_quote))


def _measures(question: Clause) -> set[str]:
    return {token.value for token in question.of("measure")} - set(WEAK_MEASURES)

"""Finds the words that matter and that no field of the query holds."""

import re
from collections import defaultdict
from datetime import date
from itertools import groupby, pairwise

from advisor.domain.query import Query, Unread
from advisor.understanding.message import Message
from advisor.understanding.parts import is_a_fraction
from advisor.understanding.requests import OVER_TIME

_UNREAD_ROLES = {
    "asset": "unknown_asset",
    "period": "unknown_period",
    "event": "unknown_event",
    "condition": "condition",
    **dict.fromkeys(("quantity", "times", "split", "share", "part", "less"), "condition"),
}
_TIME_WORDS = {"dia", "desde", "na", "no", "durante", "quando", "apos", "antes", "depois", "epoca"}
_BEFORE_A_FRACTION = re.compile(r"(?<![\d,])\d,$")
_COUNTED_FROM = ("seguinte", "anterior")
_UNITS = {"semana", "quinzena", "mes", "bimestre", "trimestre", "semestre", "ano", "epoca"}
_DEFINITE = {"no", "na", "do", "da", "nesse", "nessa", "neste", "nesta", "naquele", "naquela"}
# Their answer is a day, which the query doesn't hold.
_FINDING_A_DAY = ("max", "min", "record_since", "level", "daily_moves", "drawdown")


def unread_words(message: Message) -> list[Unread]:
    found = [Unread(kind=token.value, text=token.text) for token in message.of("unread")]
    for role, tokens in groupby(message.tokens, lambda t: t.role if t.kind == "word" else None):
        if role not in _UNREAD_ROLES:
            continue
        run, kind = list(tokens), _UNREAD_ROLES[role]
        # The "noites" of "5 noites"
        is_a_noun = any(
            t.role == role and 0 <= run[0].start - t.end <= 1 for t in message.of("figure")
        )
        if is_a_noun or any(map(is_a_fraction, run)):
            continue
        if role == "event" and not message.says("event", "event_series", "same"):
            # Where no reaction is asked for, an event can only bound the period.
            is_a_bound = _TIME_WORDS & {run[0].value, *message.words_before(run[0], 4)}
            is_dated = any(t.value.grain in ("day", "between_days") for t in message.of("period"))
            if is_dated or not is_a_bound:
                continue
            kind = "unknown_period"
        if not (role == "event" and message.of("event")):
            found.append(Unread(kind=kind, text=" ".join(token.text for token in run)))
    for token, after in pairwise(message.tokens):
        # "Na segunda seguinte" is not last Monday.
        is_a_near_day = (
            token.kind == "period" and token.value.is_relative and token.value.grain == "day"
        )
        if is_a_near_day and token.role != "context" and after.value in _COUNTED_FROM:
            found += [Unread(kind="unknown_period", text=f"{token.text} {after.text}")]
    for token in [] if message.says("technical", "backtest") else message.of("length"):
        # "1,5 meses" is not five, though "médias de 9,21 dias" are two.
        if whole := _BEFORE_A_FRACTION.search(message.text[: token.start]):
            found += [Unread(kind="unknown_period", text=whole[0] + token.text)]
    return found + _unread_lines(message)


def _unread_lines(message: Message) -> list[Unread]:
    """In a pasted list, a line that begins like the others and has no amount."""
    lines = defaultdict(list)
    for token in message.tokens:
        lines[message.text.count("\n", 0, token.start) + 1].append(token)
    listed = {n for n, tokens in lines.items() if any(t in message.amounts for t in tokens)}
    openings = {lines[n][0].kind for n in listed} - {"word"}
    return [
        Unread(kind="bad_line", text=str(n))
        for n, tokens in (lines.items() if len(listed) > 1 else [])
        if n not in listed
        and (min(listed) < n < max(listed) or (n > max(listed) and tokens[0].kind in openings))
        and any(token.kind in ("period", "currency") for token in tokens)
    ]


def unread_time(message: Message, query: Query, earlier: Query, today: date) -> list[Unread]:
    """Words about time that gave no period, so that a default would pass for what they mean."""
    first, tokens, found = next(iter(query.requests), None), message.tokens, []
    if query.unread or first not in ("quote", "convert", *OVER_TIME):
        return []
    has_start = query.asks("all_time") or any(s.first < today <= s.last for s in query.periods)
    has_start |= query.is_follow_up and any(s.grain == "between_days" for s in query.periods)
    # "Do balanço até hoje" is not the whole history.
    is_open = any(s.first == date.min for s in query.periods) and not query.asks("all_time")
    is_open &= not any(number.role in ("booked", "budget") for number in query.numbers)
    found_a_day = earlier.asks(*_FINDING_A_DAY) and not earlier.asks("quote")
    # An amount is converted at the high or the low itself.
    found_a_day &= not (
        message.amounts and message.means_that_rate and earlier.requests in (["max"], ["min"])
    )
    for n, token in enumerate(tokens):
        is_a_unit = token.kind == "word" and token.value in _UNITS and first in OVER_TIME
        is_a_unit &= not query.asks("table")
        is_that_day = token.value == "until_now" or token.text.endswith(("dia", "data"))
        if token.value == "desde" and first in OVER_TIME and not has_start:
            found.append(tokens[n : n + 4])
        elif is_open and first in ("change", "gain_loss") and token.value in ("ate", "until_now"):
            found.append(tokens[n : n + 2] if token.value == "ate" else [token])
        elif is_a_unit and not query.periods and _DEFINITE & set(message.words_before(token)):
            found.append(tokens[n - 1 : n + 1])
        elif token.kind == "shift" and is_that_day and found_a_day:
            found.append([token])
    texts = [" ".join(token.text for token in run).strip(" ?,.") for run in found]
    return [Unread(kind="unknown_period", text=text) for text in texts]

"""Reads a message into a query. A follow-up or a comment changes the fields that it names."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from types import MappingProxyType

from advisor.domain.query import Query, Span, Unread
from advisor.portuguese.glossary import find_terms
from advisor.portuguese.text import fold
from advisor.understanding.earlier import completes, leaned_on
from advisor.understanding.leftovers import unread_time, unread_words
from advisor.understanding.message import Message, labelled
from advisor.understanding.money import read_numbers
from advisor.understanding.requests import SMALL_TALK
from advisor.understanding.settling import settle
from advisor.understanding.subjects import read_subjects, resolve_families
from advisor.understanding.timing import each_month, read_periods, with_unit
from advisor.understanding.traits import named_operations, read_traits

Files = Mapping[str, str]
"""The asset of each imported file, by its name."""
NO_FILES: Files = MappingProxyType({})

_SIDE = re.compile(
    r"(?:p-?tax|taxa|cotacao|dolar|euro)\b[^?.]*?(?:\bde|,|(?<=tax)|\() ?(compra|venda)\b"
    r"(?: e (?:a )?(?:de )?(compra|venda))?"
)
_WAIVED = re.compile(
    r"\b(iof|spread) (?:e )?(?:zero|isento)|(?:ignor|desconsider|esquec)\w+ (?:o )?(iof|spread)"
)
_IN_PERCENT = re.compile(r"%|por ?cent|percent")
_WITH_A_PERCENT = ("gain_loss", "my_rate", "scenario", "change", "versus_past", "better_offer")
_NO_TOPIC = {
    *("noticia", "noticias", "manchetes", "imprensa", "jornais", "materias", "ultimas", "saiu"),
    *("sobre", "que", "quais", "o", "a", "os", "as", "de", "do", "da", "em", "no", "na", "e"),
}


def read(text: str, today: date, history: Sequence[Query] = (), files: Files = NO_FILES) -> Query:
    """`history` holds the queries of the thread's earlier turns, oldest first."""
    text = with_unit(text, history[-1].periods if history else [])
    message = labelled(text, today, files)
    earlier = leaned_on(message, history)
    if earlier.requests and (message.says("same", "continues") or not message.requests):
        # What "e isso em %?" asks depends on what was asked before.
        message = labelled(text, today, files, earlier.requests)
    if completes(message, earlier):
        message.traits.append("adds")
    resolve_families(message, history)
    return _query(message, earlier, today, files)


def with_comment(query: Query, comment: str, today: date, files: Files = NO_FILES) -> Query:
    """A comment on a run corrects its query, or adds to what it asks."""
    message = labelled(comment, today, files)
    if message.says("off_topic", "accounting", *SMALL_TALK) or not message.requests:
        message.requests = ["same"]
    changed = _query(message, query, today, files)
    if not changed.requests:
        changed = query.model_copy(update={"unread": [*query.unread, Unread(kind="comment")]})
    is_turned = changed.asks("up", "down")
    asked_before = {"whether", "than", "now", "up", "down"} & set(query.traits)
    kept = {
        "requests": list(dict.fromkeys([*query.requests, *changed.requests])),
        "traits": changed.traits if is_turned else sorted({*asked_before, *changed.traits}),
        "against": changed.against or query.against,
        "is_follow_up": query.is_follow_up,
        "comments": query.comments + 1,
    }
    return changed.model_copy(update=kept)


def _query(message: Message, earlier: Query, today: date, files: Files) -> Query:
    query = Query(is_follow_up=bool(earlier.requests))
    query.unread = unread_words(message)
    query.assumptions = [f"Li “{a}” como “{b}”." for a, b in sorted(message.corrections.items())]
    query.numbers = read_numbers(message, earlier)
    is_same = message.says("same")
    query.requests = list(earlier.requests if is_same else message.requests)
    query.traits = read_traits(message, earlier)
    if is_same and earlier.asks("event", "event_series"):
        message.traits.append("event")
    message.traits += ["for_income"] * query.asks("for_income")
    _read_periods(message, query, earlier, today)
    _read_names(message, query, earlier)
    read_subjects(message, query, earlier)
    if not (query.subjects or query.amounts):
        query.subjects = [files[name] for name in query.named("source") if name in files]
    if is_same:
        given = (
            {"unknown_asset", "which_currency"}
            if message.of("currency", "pair", "figure")
            else set()
        )
        given |= {"unknown_period", "bad_date"} if message.of("period") else set()
        given |= {"unknown_event"} if message.of("period", "event") else set()
        given |= {part.kind for part in query.unread}
        query.unread += [part for part in earlier.unread if part.kind not in given]
    settle(message, query, earlier, today)
    if (
        query.asks("arithmetic")
        and message.says("arithmetic")
        and query.numbers
        and all(n.is_inherited for n in query.numbers)
    ):
        # Its sum is in words, and the earlier numbers would pass for it.
        query.unread += [Unread(kind="arithmetic")] * (not query.unread)
    says_nothing_new = is_same and all(
        getattr(query, name) == getattr(earlier, name)
        for name in ("requests", "traits", "subjects", "against", "periods", "amounts", "names")
    )
    has_findings = any(
        t.kind not in ("word", "mark") and t.role != "context" for t in message.tokens
    )
    has_findings |= earlier.asks(*_WITH_A_PERCENT) and bool(_IN_PERCENT.search(message.text))
    if says_nothing_new and not (has_findings or query.unread):
        query.requests, query.candidates = [], list(message.margins)[:6]
    return query


def _is_a_reference(query: Query) -> bool:
    has_a_rate = query.asks("quote", "mean") and not query.amounts
    is_one_stretch = [span.grain for span in query.periods] == ["calendar"]
    return (has_a_rate and is_one_stretch) or query.requests in (["max"], ["min"])


def _read_periods(message: Message, query: Query, earlier: Query, today: date) -> None:
    spans = read_periods(message, earlier.periods, today)
    ends = sorted({day for span in earlier.periods for day in (span.first, span.last)})
    is_one_day = [span.grain for span in spans] == ["day"] and query.asks("gain_loss")
    is_of_a_period = [span.grain for span in spans] == ["calendar"] and query.asks("gain_loss")
    booked = [span for span in earlier.periods if span.grain == "day"]
    if query.asks("each_month"):
        spans = each_month(message, spans, earlier.periods, today)
    elif is_one_day and ends and ends[0] < spans[0].first < today:
        # Another day of payment, for the same invoice.
        spans.insert(0, Span(ends[0], ends[0], "day"))
    elif is_of_a_period and booked and spans[0].first < booked[0].first < spans[0].last:
        # The quarter's result, of an item that was booked within it.
        spans.insert(0, booked[0])
    elif [t.value for t in message.of("shift")] == ["until_now"] and _is_a_reference(earlier):
        # "De lá pra cá", after a month's rate or a high, counts from that rate.
        spans = earlier.periods
        if query.asks("change", "versus_past") and not query.amounts:
            query.requests = ["versus_past", *(k for k in earlier.requests if k in ("max", "min"))]
    elif message.says("adds") or (
        query.asks("gain_loss", "versus_past")
        and [(span.first, span.grain) for span in spans] == [(today, "day")]
    ):
        spans = list(dict.fromkeys([*earlier.periods, *spans]))
    asks_now = query.requests == ["quote"] and not message.says("same", "continues")
    if any(span.grain == "between_days" for span in spans):
        # "No governo Lula, de 01/01/2023 até hoje"
        query.unread = [part for part in query.unread if part.kind != "unknown_period"]
    is_replaced = message.of("event") or message.says("all_time") or asks_now
    query.periods = spans or ([] if is_replaced else earlier.periods)
    query.unread += unread_time(message, query, earlier, today)


def _read_names(message: Message, query: Query, earlier: Query) -> None:
    names = {
        kind: [token.value for token in message.of(kind)]
        for kind in ("indicator", "event", "official_rate", "cost")
    }
    # The Banco Central is often only mentioned. Its rate, and the other sources, hardly ever are.
    names["source"] = [
        token.value
        for token in message.of("source", "file")
        if token.role == "source" or token.kind == "file" or "tax" in fold(token.text)
    ]
    names["side"] = [side for both in _SIDE.findall(fold(message.text)) for side in both if side]
    if message.says("same", "continues") and not (names["side"] or earlier.amounts):
        names["side"] = [t.value for t in message.tokens if t.value in ("compra", "venda")]
    names["operation"] = named_operations(message)
    names["term"] = find_terms(message.text)
    names["window"] = [t.text for t in message.of("shift") if t.value in ("back", "forward")]
    dropped = {token.value for token in message.tokens if token.role == "without"}
    dropped -= {token.value for token in message.of("cost")}
    dropped |= {cost for either in _WAIVED.findall(fold(message.text)) for cost in either}
    if "ptax" in dropped and not names["source"]:
        names["source"] = ["ecb"]
    inherited = earlier.names
    if not message.says("same"):
        lasting = ["source", "side", "indicator", *([] if message.of("period") else ["event"])]
        inherited = {kind: earlier.named(kind) for kind in lasting}
    for kind, found in names.items():
        kept = inherited.get(kind, []) if not found or message.says("adds") else []
        if values := [name for name in dict.fromkeys([*kept, *found]) if name not in dropped]:
            query.names[kind] = values
    if query.asks("headlines"):
        kinds = ("word", "currency", "pair", "event", "official_rate", "place", "source", "cost")
        topic = [token.text for token in message.of(*kinds) if token.value not in _NO_TOPIC]
        query.topic = " ".join(topic)[:200]

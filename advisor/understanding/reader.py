"""Reads a message into a query. A follow-up or a comment changes the fields that it names."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from types import MappingProxyType

from advisor.domain.query import Query, Unread
from advisor.portuguese.currency_groups import find_groups
from advisor.portuguese.text import fold
from advisor.understanding.earlier import completes, leaned_on
from advisor.understanding.later_periods import settle_periods
from advisor.understanding.leftovers import unread_words
from advisor.understanding.message import Message, labelled
from advisor.understanding.money import read_numbers
from advisor.understanding.names import read_names
from advisor.understanding.requests import SMALL_TALK
from advisor.understanding.settling import settle
from advisor.understanding.subjects import read_subjects, resolve_families
from advisor.understanding.timing import with_unit
from advisor.understanding.traits import read_traits

Files = Mapping[str, str]
"""The asset of each imported file, by its name."""
NO_FILES: Files = MappingProxyType({})

_AS_A_FILE = re.compile(r"\b(?:em|pro|para o|pra|no|como|num|numa) (?:excel|csv|xlsx|planilha)\b")
DOWNLOADS = "Cada tabela pode ser baixada em CSV, e a resposta em Excel, junto do relatório."
_IN_PERCENT = re.compile(r"%|por ?cent|percent")
_WITH_A_PERCENT = ("gain_loss", "my_rate", "scenario", "change", "versus_past", "better_offer")


def read(text: str, today: date, history: Sequence[Query] = (), files: Files = NO_FILES) -> Query:
    """`history` holds the queries of the thread's earlier turns, oldest first."""
    text = with_unit(text, history[-1].periods if history else [])
    message = labelled(text, today, files)
    if history and _AS_A_FILE.search(fold(text)) and not message.of("currency", "period", "figure"):
        return history[-1].model_copy(update={"assumptions": [DOWNLOADS], "is_follow_up": True})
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
    if message.says("ranking"):
        query.unread = [part for part in query.unread if not find_groups(fold(part.text))]
    query.numbers = read_numbers(message, earlier)
    is_same = message.says("same")
    query.requests = list(earlier.requests if is_same else message.requests)
    query.traits = read_traits(message, earlier)
    if is_same and earlier.asks("event", "event_series"):
        message.traits.append("event")
    message.traits += ["for_income"] * query.asks("for_income")
    settle_periods(message, query, earlier, today)
    read_names(message, query, earlier)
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
    # "Então lanço quanto em reais?" asks again for what a rule's answer gave.
    has_findings |= earlier.asks("legal_rate") and bool(earlier.amounts)
    if says_nothing_new and not (has_findings or query.unread):
        query.requests, query.candidates = [], list(message.margins)[:6]
    return query

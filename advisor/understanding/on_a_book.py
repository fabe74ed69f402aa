"""Reads a message when there is a book, whose counterparties and documents it may name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from advisor.book.names import MAX_WORDS, WORD, Words, runs_of, words_of
from advisor.classifiers.classifier import load
from advisor.domain.book import Book
from advisor.domain.query import Query
from advisor.portuguese.currencies import find_currencies
from advisor.portuguese.period_phrases import MONTHS
from advisor.portuguese.text import fold
from advisor.understanding.message import WEIGHTS
from advisor.understanding.reader import Files, read
from advisor.understanding.requests import ABOUT_AMOUNTS, ON_A_BOOK, OVER_TIME, REFUSED

# The words that stand for them in the examples.
_STAND_INS = {"counterparty": "Fulano", "document": "Tal"}
_COMMON = {
    *("cliente", "clientes", "fornecedor", "fornecedores", "empresa", "banco", "ltda", "inc"),
    *("ptax", "total", "brasil", "invoice", "fatura", "pagamento", "importacao", "exportacao"),
}
_BEFORE_A_NUMBER = re.compile(
    r"(?:\b(?:[dn]?a|pela|fatura|invoice|nota|nf|titulo|documento|doc|numero|n[oº°]?)|#)\W{0,2}$"
)
_AFTER_AN_AMOUNT = re.compile(r"[.,/]\d| ?(?:%|mil\b|k\b)")
_NEEDING_AN_AMOUNT = ("convert", "gain_loss", "total")


@dataclass(frozen=True)
class BookNames:
    counterparties: frozenset[Words]
    documents: frozenset[Words]

    @classmethod
    def of(cls, book: Book) -> "BookNames":
        parties = {item.counterparty for item in book.items}
        return cls(
            frozenset(run for name in parties for run in runs_of(name)),
            frozenset(run for item in book.items for run in runs_of(item.document)),
        )


def read_on_a_book(
    text: str,
    today: date,
    history: Sequence[Query],
    files: Files,
    names: BookNames,
    *,
    is_chosen: bool,
) -> Query:
    """With a book that the user chose, "o fechamento de maio" is the book's, not the dollar's."""
    masked, found = _without_names(text, names)
    query = read(masked, today, history, files)
    if found and _is_of_the_market(plain := read(text, today, history, files)):
        # A supplier may be called China, and an invoice numbered 100.
        return plain
    last = history[-1] if history and history[-1].asks(*ON_A_BOOK) else None
    is_named = is_chosen or bool(found)
    if not (query.asks(*ON_A_BOOK) or query.amounts) and _may_mean_it(query, is_named):
        other = read(f"Na minha planilha, {masked}", today, history, files)
        if last and not found and _adds_nothing(query, last, today):
            query = last.model_copy(update={"is_follow_up": True})
        elif other.asks(*ON_A_BOOK):
            query = (
                other if is_named or last else other.model_copy(update={"certainty": "doubtful"})
            )
    if found and not query.asks(*ON_A_BOOK, "book", "book_edit", "advice", "accounting"):
        if "document" in found and not query.amounts:
            query.requests = ["book_item"]
        elif not query.amounts:
            # The market's answer would not be about that counterparty.
            return plain.model_copy(update={"certainty": "doubtful"})
    if "document" in found and query.requests[:1] == ["book_item"]:
        # Its history answers most that can be asked of it.
        query.certainty = "fair"
    if found:
        kept = {kind: typed for kind, typed in query.names.items() if kind not in _STAND_INS}
        query.names = kept | found
    return query


def _is_of_the_market(query: Query) -> bool:
    is_clear = bool(query.requests) and query.certainty != "doubtful" and not query.unread
    is_own = query.asks(*ON_A_BOOK, *ABOUT_AMOUNTS, *REFUSED) or query.amounts
    return is_clear and not is_own


def _adds_nothing(query: Query, last: Query, today: date) -> bool:
    """As in "e isso em reais?", which the last answer gave."""
    is_now = all(span.first == today or span in last.periods for span in query.periods)
    return query.requests in (["convert"], ["total"]) and is_now and not query.numbers


def _may_mean_it(query: Query, is_likely: bool) -> bool:
    is_lost = not query.requests or query.certainty == "doubtful" or query.asks(*_NEEDING_AN_AMOUNT)
    if not is_likely:
        is_of_its_own = query.asks("paying", "receiving") or not set(query.subjects) - {"BRL"}
        return is_lost and is_of_its_own
    is_vague = query.asks("quote", "legal_rate", *OVER_TIME) and not query.subjects
    return not query.requests or is_vague or query.asks("scenario", *_NEEDING_AN_AMOUNT)


def _without_names(text: str, names: BookNames) -> tuple[str, dict[str, list[str]]]:
    """The text with a stand-in for each name, and the names as they were typed."""
    found: dict[str, list[str]] = {}
    words, parts, done = list(WORD.finditer(text)), [], 0
    for n, first in enumerate(words):
        for last in reversed(words[n : n + MAX_WORDS] if first.start() >= done else []):
            if kind := _kind(text, first.start(), last.end(), names):
                found.setdefault(kind, []).append(text[first.start() : last.end()])
                parts += [text[done : first.start()], _STAND_INS[kind]]
                done = last.end()
                break
    return "".join([*parts, text[done:]]), found


def _kind(text: str, start: int, end: int, names: BookNames) -> str | None:
    run = words_of(text[start:end])
    if run in names.documents and _is_a_number(text, start, end, run):
        return "document"
    if run in names.counterparties and min(len(run[0]), len(run[-1])) > 2:
        return "counterparty" if _is_a_name(text, start, end) else None
    return None


def _is_a_number(text: str, start: int, end: int, run: Words) -> bool:
    """Of a document, and no amount, day or year."""
    after = fold(text[end:])
    is_money = any(mention.start == 1 for mention in find_currencies(after[:20]))
    if not run[-1].isdecimal() or is_money or _AFTER_AN_AMOUNT.match(after):
        return False
    if not run[0].isdecimal():
        return not find_currencies(run[0]) and run[0] not in MONTHS
    is_a_year = len(run) == 1 and 1990 <= int(run[0]) <= 2100
    return end - start > 2 and not is_a_year and bool(_BEFORE_A_NUMBER.search(fold(text[:start])))


def _is_a_name(text: str, start: int, end: int) -> bool:
    """It has a word that is not an everyday one, or one with a capital in mid-sentence."""
    for word in WORD.finditer(text, start, end):
        folded = fold(word[0])
        is_capital = word[0].istitle() and text[: word.start()].rstrip()[-1:].isalnum()
        is_common = folded in _COMMON or folded in MONTHS or find_currencies(folded)
        is_strange = folded not in load(WEIGHTS).words
        if len(folded) > 2 and folded.isalpha() and not is_common and (is_capital or is_strange):
            return True
    return False

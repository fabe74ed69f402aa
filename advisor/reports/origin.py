"""The stored quotes and working papers behind an answer's facts."""

from dataclasses import dataclass

from advisor.analytics.series import Series, position_on
from advisor.answers.papers import as_table
from advisor.domain.answer import Answer, Source, Table
from advisor.domain.fact import Fact
from advisor.domain.paper import Paper
from advisor.store.books import Books
from advisor.store.packing import unpack
from advisor.store.records import Store


@dataclass(frozen=True)
class Quotes:
    source: Source
    closes: Series


def all_quotes(answer: Answer, store: Store) -> list[Quotes]:
    sources = {source.dataset: source for source in answer.sources if source.dataset}
    return [Quotes(source, unpack(store.artifact(id))) for id, source in sources.items()]


def papers_of(answer: Answer, store: Store) -> dict[str, Paper]:
    """By id, without those that were erased with their book."""
    books = Books(store.engine)
    return {t.paper: paper for t in answer.tables if t.paper and (paper := books.paper(t.paper))}


def whole_table(table: Table, papers: dict[str, Paper]) -> Table:
    return as_table(papers[table.paper], table.title) if table.paper in papers else table


def quotes_behind(fact: Fact, answer: Answer, store: Store) -> list[Quotes]:
    """Those of the fact's dates. A day's change or indicator also has the quotes before it."""
    found = []
    for quotes in all_quotes(answer, store):
        if quotes.source.dataset in fact.datasets:
            closes = quotes.closes
            first = position_on(closes, fact.start) if fact.start else 0
            last = position_on(closes, fact.end) if fact.end else len(closes) - 1
            if first == last:
                first -= fact.window - 1 if fact.window else fact.kind == "change"
            found.append(Quotes(quotes.source, closes.iloc[max(first, 0) : last + 1]))
    return found

"""The one door to the news: add, refresh, embed and search."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Self

from advisor.models.article import Article
from advisor.news import ranking
from advisor.news.terms import weighted_terms
from advisor.settings import Settings
from advisor.store.articles import Articles
from advisor.store.records import Store

# Short transactions leave the database to other writers, and survive an interruption.
BATCH = 500


@dataclass(frozen=True)
class Found:
    articles: list[Article]
    """Best first."""
    notes: list[str]
    """Sentences for an answer's limitations."""


@dataclass
class Report:
    new: int = 0
    repeated: int = 0
    undated: int = 0
    problems: list[str] = field(default_factory=list)


class Newsroom:
    def __init__(self, settings: Settings, articles: Articles) -> None:
        self._settings, self._articles = settings, articles

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        pass

    def search(
        self, query: str, first: date | None, last: date, *, limit: int = 5, live: bool = False
    ) -> Found:
        keywords = ranking.Keywords(query, self._articles)
        numbers = keywords.candidates(first or date.min, last, ranking.CANDIDATES + limit)
        found = self._articles.numbered(numbers).values()
        scores = {a: ranking.relevance(keywords.coverage(a), None) for a in found}
        return Found(ranking.best(scores, limit), [])

    def add(self, articles: Iterable[Article]) -> int:
        new, rest = 0, iter(articles)
        while batch := list(islice(rest, BATCH)):
            new += self._articles.add([(article, weighted_terms(article)) for article in batch])
        return new

    def refresh(self) -> Report:
        return Report()

    def embed_backlog(self, on_progress: Callable[[int, int], None] | None = None) -> None:
        pass

    def embed_in_background(self) -> None:
        pass

    def describe(self) -> str:
        return f"{self._articles.total()} notícias"


def open_newsroom(settings: Settings, store: Store) -> Newsroom:
    return Newsroom(settings, Articles(store.engine))

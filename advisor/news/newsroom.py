"""The one door to the news: add, refresh, embed and search."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Self

from advisor.domain.article import Article
from advisor.news import ranking
from advisor.news.cleaning import plain
from advisor.news.embedding_model import EmbeddingModel
from advisor.news.meaning import MeaningSearch, Progress
from advisor.news.terms import terms, weighted_terms
from advisor.news.vector_index import Nearby
from advisor.settings import Settings
from advisor.store.articles import Articles
from advisor.store.records import Store

# Short transactions leave the database to other writers, and survive an interruption.
BATCH = 500
FEED_SECONDS = 10
MAX_QUERY_LENGTH = 500
MEANING_OFF = "busca só por palavra-chave (EMBEDDING_MODEL=off)"


@dataclass(frozen=True)
class Found:
    articles: list[Article]
    """Best first."""
    notes: list[str]
    """Sentences for an answer's limitations."""


@dataclass
class RefreshReport:
    new: int = 0
    repeated: int = 0
    undated: int = 0
    problems: list[str] = field(default_factory=list)


class Newsroom:
    """Thread-safe. The store is the record; without a model, search is by keyword alone."""

    def __init__(self, settings: Settings, store: Store, model: EmbeddingModel | None) -> None:
        self._settings, self._store, self._articles = settings, store, Articles(store.engine)
        self._meaning = model and MeaningSearch(settings, self._articles, model)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._meaning:
            self._meaning.close()

    def search(
        self, query: str, first: date | None, last: date, *, limit: int = 5, live: bool = False
    ) -> Found:
        """Days are São Paulo's, inclusive. `live` first asks NEWS_SEARCH_URL."""
        query, first = plain(query[:MAX_QUERY_LENGTH]), first or date.min
        if not terms(query) or first > last:
            return Found([], [])
        notes = self._ask_service(query, first, last) if live else []
        if not self._articles.any_after(0, first, last):
            return Found([], notes)
        keywords = ranking.Keywords(query, self._articles)
        numbers = keywords.candidates(first, last, ranking.CANDIDATES + limit)
        nearby = Nearby()
        if self._meaning:
            nearby, limitations = self._meaning.near(query, first, last, numbers)
            notes += limitations
        similarities, size = nearby.similarities, nearby.period_size
        scores = {
            article: ranking.relevance(keywords.coverage(article), similarities.get(number), size)
            for number, article in self._articles.numbered({*numbers, *similarities}).items()
            if first <= article.day <= last
        }
        return Found(ranking.best(scores, limit), notes)

    def add(self, articles: Iterable[Article]) -> int:
        """Returns how many were new. They are found by keyword at once."""
        new, rest = 0, iter(articles)
        while batch := list(islice(rest, BATCH)):
            new += self._articles.add([(article, weighted_terms(article)) for article in batch])
        return new

    def refresh(self) -> RefreshReport:
        """Read NEWS_FEEDS. A feed that fails is a problem in the report."""
        from advisor.news.rss import FeedError, fetch_feed

        feeds = [url for url in self._settings.news_feeds if not _is_off(url)]
        if not feeds:
            return RefreshReport(problems=["Nenhum feed está configurado em NEWS_FEEDS."])
        if not self._settings.live_data:
            return RefreshReport(problems=["Nenhum feed foi consultado, pois LIVE_DATA=false."])
        report = RefreshReport()
        for position, url in enumerate(feeds, 1):
            try:
                batch = fetch_feed(url, FEED_SECONDS)
            except FeedError as error:
                # By its host alone, since the rest of an address may hold a key.
                host = re.sub(r"^\w+://(?:[^/]*@)?|[/?].*", "", url)
                report.problems.append(f"O feed {position} ({host}) falhou: {error}.")
                continue
            new = self.add(batch.articles)
            report.new += new
            report.repeated += len(batch.articles) - new
            report.undated += batch.undated
        return report

    def embed_backlog(self, on_progress: Progress | None = None) -> None:
        """Download the model if needed, and embed what lacks a vector. Raises AdvisorError."""
        if self._meaning:
            self._meaning.embed_backlog(on_progress)

    def embed_in_background(self) -> None:
        if self._meaning:
            self._meaning.embed_in_background()

    def describe(self) -> str:
        """One line. Raises AdvisorError if Chroma or the model is broken."""
        total = self._articles.total()
        size = {0: "nenhuma notícia", 1: "1 notícia"}.get(total, f"{total:_} notícias")
        search = self._meaning.describe() if self._meaning else MEANING_OFF
        return f"{size.replace('_', '.')}; {search}"

    def _ask_service(self, query: str, first: date, last: date) -> list[str]:
        url = self._settings.news_search_url
        if _is_off(url) or not self._settings.live_data:
            return []
        from advisor.news.search_service import SearchService
        from advisor.store.quotes import QuoteTables

        service = SearchService(url, self._articles, QuoteTables(self._store.engine))
        return service.ask(query, first, last, keep=self.add)


def open_newsroom(settings: Settings, store: Store) -> Newsroom:
    """Costs nothing: the model and the server wait for their first need."""
    name = settings.embedding_model
    return Newsroom(settings, store, None if _is_off(name) else EmbeddingModel(name))


def _is_off(setting: str) -> bool:
    return setting.strip().lower() == "off"

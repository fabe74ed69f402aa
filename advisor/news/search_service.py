"""Asks NEWS_SEARCH_URL for a query and period, once, and leaves a failing service alone."""

import math
import re
import time
from collections.abc import Callable
from datetime import date
from urllib.parse import quote_plus

from advisor.calendars.business_days import ONE_DAY
from advisor.domain.article import Article
from advisor.news.rss import FeedError, fetch_feed
from advisor.settings import today
from advisor.store.articles import Articles
from advisor.store.quotes import QuoteTables

NAME = "news"
TIMEOUT_SECONDS = 4.0
PAUSE_SECONDS = 3 * 60
RECENT_SECONDS = 30 * 60
# An empty reply may be the service's fault, so it is not believed for good.
EMPTY_SECONDS = 24 * 60 * 60


class SearchService:
    def __init__(self, url: str, articles: Articles, pauses: QuoteTables) -> None:
        self._url, self._articles, self._pauses = url, articles, pauses

    def ask(
        self, query: str, first: date, last: date, keep: Callable[[list[Article]], object]
    ) -> list[str]:
        """Hand the period's articles to `keep`. Returns notes."""
        address, now = self._address(query, first, last), time.time()
        if self._articles.was_asked(address, now):
            return []
        if cause := self._pauses.pause_cause(NAME, now):
            return [_note(cause)]
        try:
            batch = fetch_feed(address, TIMEOUT_SECONDS)
        except FeedError as error:
            self._pauses.pause(NAME, str(error), now + PAUSE_SECONDS)
            return [_note(str(error))]
        found = [article for article in batch.articles if first <= article.day <= last]
        keep(found)
        settled = math.inf if found else EMPTY_SECONDS
        is_recent = last >= today() - ONE_DAY
        self._articles.note_asked(address, now, RECENT_SECONDS if is_recent else settled)
        return []

    def _address(self, query: str, first: date, last: date) -> str:
        # A day's margin, since the service's days are not São Paulo's. `before:` alone leaks.
        after, before = max(first, date(1970, 1, 2)) - ONE_DAY, min(last, today()) + ONE_DAY
        words = " ".join(re.findall(r"\w+(?:[-.,]\w+)*", query.lower()))
        return self._url + quote_plus(f"{words} after:{after} before:{before}")


def _note(cause: str) -> str:
    return f"O serviço de notícias não respondeu ({cause}); a busca usou só as já guardadas."

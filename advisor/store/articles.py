"""The articles, their keyword index, and what the news service was already asked."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection
from datetime import date
from typing import Any

import sqlalchemy as sa

from advisor.domain.article import Article
from advisor.portuguese.text import fold
from advisor.settings import SAO_PAULO
from advisor.store.schema import article_count, article_terms, articles, news_requests, term_counts
from advisor.store.tables import Tables, add_to_totals, insert


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def article_id(article: Article) -> str:
    """The same for the same headline, outlet and day, whatever the case, accents or spacing."""
    title, source = (re.findall(r"[\w+%-]+", fold(s)) for s in (article.title, article.source))
    return digest(f"{' '.join(title)}|{' '.join(source)}|{article.day}")


class Articles(Tables):
    """Numbers have no gaps and are committed in order, so one count tells what an index lacks."""

    def add(self, batch: list[tuple[Article, dict[str, float]]]) -> int:
        """Store articles with the weights of their terms. Returns how many were new."""
        with self.engine.begin() as connection:
            # Writing the count first makes writers take turns, on either database.
            turn = article_count.update().values(total=article_count.c.total)
            total: int = connection.execute(turn.returning(article_count.c.total)).scalar_one()
            rows: list[dict[str, Any]] = []
            postings: list[dict[str, Any]] = []
            marks = [(article_id(a), a.url and digest(a.url)) for a, _ in batch]
            seen = _stored(connection, {mark for pair in marks for mark in pair if mark})
            for (article, terms), (id, link) in zip(batch, marks, strict=True):
                if id in seen or link in seen:
                    continue
                seen.update(filter(None, (id, link)))
                place = {"number": total + len(rows) + 1, "day": article.day}
                record = article.model_dump(mode="json")
                rows.append({**place, "id": id, "link": link, "article": record})
                postings += [{**place, "term": t, "weight": w} for t, w in terms.items()]
            if rows:
                connection.execute(articles.insert(), rows)
                connection.execute(article_count.update().values(total=total + len(rows)))
            if postings:
                connection.execute(article_terms.insert(), postings)
                counts = Counter(posting["term"] for posting in postings)
                totals = [{"term": term, "total": count} for term, count in counts.items()]
                add_to_totals(connection, term_counts, totals)
        return len(rows)

    def identity(self) -> str:
        return str(self._value(sa.select(article_count.c.id)))

    def total(self) -> int:
        return int(self._value(sa.select(article_count.c.total)))

    def numbered(self, numbers: Collection[int]) -> dict[int, Article]:
        query = sa.select(articles.c.number, articles.c.article)
        rows = self._run(query.where(articles.c.number.in_(numbers)))
        return {row.number: _article(row.article) for row in rows}

    def count_after(self, first: date, last: date) -> int:
        query = sa.select(sa.func.count()).where(articles.c.day.between(first, last))
        return int(self._value(query))

    def numbers_between(self, first: date, last: date) -> list[int]:
        query = sa.select(articles.c.number).where(articles.c.day.between(first, last))
        return [row[0] for row in self._run(query)]

    def any_after(self, number: int, first: date, last: date) -> bool:
        later = sa.exists().where(articles.c.number > number, articles.c.day.between(first, last))
        return bool(self._value(sa.select(later)))

    def only_between(self, numbers: Collection[int], first: date, last: date) -> set[int]:
        query = sa.select(articles.c.number, articles.c.day).where(articles.c.number.in_(numbers))
        return {row.number for row in self._run(query) if first <= row.day <= last}

    def term_totals(self, terms: Collection[str]) -> dict[str, int]:
        rows = self._run(term_counts.select().where(term_counts.c.term.in_(terms)))
        return {row.term: row.total for row in rows}

    def latest_with(self, term: str, first: date, last: date, limit: int) -> dict[int, float]:
        """The term's weight in each of the period's latest articles that have it."""
        index = article_terms.c
        query = (
            sa.select(index.number, index.weight)
            .where(index.term == term, index.day.between(first, last))
            .order_by(index.day.desc(), index.number.desc())
            .limit(limit)
        )
        return {row[0]: row[1] for row in self._run(query)}

    def was_asked(self, address: str, now: float) -> bool:
        asked = news_requests.c
        query = sa.select(asked.id).where(asked.id == digest(address), asked.expires > now)
        return bool(self._run(query))

    def note_asked(self, address: str, now: float, seconds: float) -> None:
        row = insert(self.engine, news_requests).values(id=digest(address), expires=now + seconds)
        expired = news_requests.delete().where(news_requests.c.expires <= now)
        self._run(expired, row.on_conflict_do_nothing())


def _stored(connection: sa.Connection, marks: set[str]) -> set[str]:
    columns = (articles.c.id, articles.c.link)
    return {mark for c in columns for mark in connection.scalars(sa.select(c).where(c.in_(marks)))}


def _article(record: Any) -> Article:
    article = Article.model_validate(record)
    return article.model_copy(update={"published": article.published.astimezone(SAO_PAULO)})

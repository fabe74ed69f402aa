"""Scores articles by keyword and by meaning, and keeps the relevant and distinct ones."""

import math
from collections import defaultdict
from datetime import date
from heapq import nlargest

from advisor.domain.article import Article
from advisor.news.terms import terms, weighted_terms
from advisor.store.articles import Articles

CANDIDATES = 60
MAX_QUERY_TERMS = 16
# Bounds the work on a common word, whatever the size of the index.
LATEST_PER_TERM = 1000

KEYWORD_SHARE = 0.5
KEYWORD_FLOOR = 0.45
HYBRID_FLOOR = 0.4
MEANING_FLOOR = 0.6
# The more articles, the nearer the nearest comes by chance, so those two rise with the period.
FLOORS_SET_AT, RISE_PER_TENFOLD = 4500, 0.02
SAME_STORY = 0.7
REPEAT_COST = 0.2
# A headline that is mostly prices tells less than one that gives a reason.
FIGURES_COST = 0.3


class Keywords:
    """A query's terms, each with its share of the query: the rarer, the larger."""

    def __init__(self, query: str, articles: Articles) -> None:
        self._articles = articles
        wanted = list(dict.fromkeys(terms(query)))[:MAX_QUERY_TERMS]
        total, counts = articles.total(), articles.term_totals(wanted)
        # The constants keep a small index from making one word all that matters.
        rarity = {term: math.log(1 + (total + 50) / (counts.get(term, 0) + 5)) for term in wanted}
        self._shares = {term: value / sum(rarity.values()) for term, value in rarity.items()}

    def candidates(self, first: date, last: date, count: int) -> list[int]:
        scores: dict[int, float] = defaultdict(float)
        for term, share in self._shares.items():
            latest = self._articles.latest_with(term, first, last, LATEST_PER_TERM)
            for number, weight in latest.items():
                scores[number] += share * weight
        return nlargest(count, scores, key=scores.__getitem__)

    def coverage(self, article: Article) -> float:
        """How much of the query the article holds, from 0 to 1."""
        weights = weighted_terms(article)
        return sum(share * weights.get(term, 0) for term, share in self._shares.items())


def relevance(coverage: float, similarity: float | None, period_size: int) -> float | None:
    """None for an article under the floor. One that has no vector yet has no similarity."""
    if similarity is None:
        return coverage if coverage >= KEYWORD_FLOOR else None
    score = KEYWORD_SHARE * coverage + (1 - KEYWORD_SHARE) * similarity
    rise = RISE_PER_TENFOLD * math.log10(period_size / FLOORS_SET_AT)
    passes = score >= HYBRID_FLOOR + rise or similarity >= MEANING_FLOOR + 2 * rise
    return score if passes else None


def best(scores: dict[Article, float | None], limit: int) -> list[Article]:
    """Best first, then latest first. A headline loses by what it repeats of a better one."""
    merits: dict[Article, float] = {}
    stories: dict[Article, set[str]] = {}
    for article, score in scores.items():
        if score is not None:
            title = terms(article.title)
            # Without figures, or each update of a price would count as another story.
            told = [term for term in title if not term[0].isdigit()]
            merits[article] = score - FIGURES_COST * (1 - len(told) / max(len(title), 1))
            stories[article] = set(told)
    chosen: list[Article] = []
    repeats = dict.fromkeys(merits, 0.0)
    while repeats and len(chosen) < limit:
        top = max(repeats, key=lambda a: (merits[a] - REPEAT_COST * repeats[a], a.published))
        chosen.append(top)
        overlaps = {a: max(r, _overlap(stories[a], stories[top])) for a, r in repeats.items()}
        repeats = {a: r for a, r in overlaps.items() if r <= SAME_STORY and a is not top}
    return chosen


def _overlap(story: set[str], other: set[str]) -> float:
    return len(story & other) / max(len(story | other), 1)

"""Keeps Chroma in step with the store, and finds the articles nearest in meaning to a query.

Articles are embedded in the order of their numbers, so Chroma's own count is the whole record of
progress: an empty collection, for whatever reason, is simply a full backlog.
"""

import math
from dataclasses import dataclass, field
from datetime import date
from itertools import islice

from advisor.locks import locked
from advisor.news.chroma import Chroma, Vectors
from advisor.news.embedding_model import EmbeddingModel
from advisor.settings import Settings
from advisor.store.articles import Articles, article_id, digest

BATCH = 32
NEIGHBOURS = 40


@dataclass(frozen=True)
class Nearby:
    similarities: dict[int, float] = field(default_factory=dict)
    embedded: int = 0
    """Articles with a higher number have no vector yet."""
    period_size: int = 0


class VectorIndex:
    def __init__(self, settings: Settings, articles: Articles, model: EmbeddingModel) -> None:
        self._model, self._articles, self._chroma = model, articles, Chroma(settings)
        self._turn = settings.advisor_home / "run" / "embedding.lock"

    def close(self) -> None:
        self._chroma.close()

    def embedded(self) -> int:
        return self._open()[1]

    def embed_batch(self) -> int:
        """Embed the next few articles, and return how many have a vector then."""
        # The lock only saves work: two machines that embed the same batch write the same vectors.
        with locked(self._turn):
            vectors, done = self._open()
            if batch := self._articles.numbered(range(done + 1, done + BATCH + 1)):
                texts = [". ".join(filter(None, (a.title, a.summary))) for a in batch.values()]
                marks = {number: article_id(article) for number, article in batch.items()}
                vectors.put(marks, self._model.encode(texts))
        return done + len(batch)

    def near(self, query: str, first: date, last: date, also: list[int]) -> Nearby:
        """The period's nearest articles, and the similarity of those in `also`."""
        vectors, done = self._open()
        if not done:
            return Nearby()
        [vector] = self._model.encode([query])
        # Chroma's range filters read every record. So a short period is given as a list, and a
        # long one is sifted from the nearest of all time; either grows as the root of the index.
        short = 4 * math.isqrt(NEIGHBOURS * done)
        size = self._articles.count_after(first, last)
        if size <= short:
            period = [n for n in self._articles.numbers_between(first, last) if n <= done]
            nearest = vectors.nearest(vector, NEIGHBOURS, period)
        else:
            wide = vectors.nearest(vector, max(NEIGHBOURS, NEIGHBOURS * done // size))
            inside = self._articles.only_between(wide, first, last)
            nearest = dict(islice(((n, s) for n, s in wide.items() if n in inside), NEIGHBOURS))
        rest = [number for number in also if number <= done and number not in nearest]
        return Nearby(nearest | vectors.nearest(vector, len(rest), rest), done, size)

    def _open(self) -> tuple[Vectors, int]:
        name = f"news-{digest(self._articles.identity() + self._model.name)}"
        vectors = Vectors(self._chroma, name)
        if done := vectors.count():
            latest = self._articles.numbered([done]).get(done)
            # A store restored from a backup gives old numbers to other articles.
            if not latest or vectors.mark(done) != article_id(latest):
                vectors.drop()
                return Vectors(self._chroma, name), 0
        return vectors, done

"""How the time of a search grows from 5,000 articles to 50,000, and how fast they are embedded.

Headlines and stored vectors are made up. Queries go through the real model and a real Chroma.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date, datetime, timedelta
from itertools import accumulate, product
from pathlib import Path

import numpy as np

from advisor.domain.article import Article
from advisor.news import vector_index
from advisor.news.embedding_model import EmbeddingModel
from advisor.news.newsroom import Newsroom
from advisor.settings import SAO_PAULO, Settings
from advisor.store.database import open_database
from advisor.store.records import Store

SIZES = (5_000, 50_000)
START, DAYS = datetime(2020, 1, 1, tzinfo=SAO_PAULO), 5 * 365
PERIODS = {
    "day": (date(2023, 6, 15), date(2023, 6, 15)),
    "month": (date(2023, 6, 1), date(2023, 6, 30)),
    "year": (date(2023, 1, 1), date(2023, 12, 31)),
    "all time": (None, date(2025, 1, 1)),
}
QUERIES = ("dólar câmbio", "pacote fiscal", "leilão de dólares do Banco Central", "juros do Fed")
COMMON = "dólar juros bolsa governo BC fiscal alta queda Fed inflação pacote leilão câmbio"
SENTENCE = "Dólar fecha em alta de {}% com dúvidas sobre o pacote fiscal e à espera do Copom"


class MadeUpVectors(EmbeddingModel):
    def encode(self, texts: list[str]) -> list[list[float]]:
        if len(texts) == 1:
            return super().encode(texts)
        return np.random.default_rng().normal(size=(len(texts), 384)).round(3).tolist()


def headlines(count: int) -> Iterator[Article]:
    """Words follow Zipf's law, so that "dólar" is in most headlines."""
    chance = random.Random(0)
    syllables = ["".join(pair) for pair in product("bdfglmpt", "aiu")]
    words = COMMON.split() + ["".join(parts) + "x" for parts in product(syllables, repeat=3)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for _ in range(count):
        title = " ".join(chance.choices(words, cum_weights=weights, k=10))
        yield Article(title=title, published=START + timedelta(chance.randrange(DAYS)), source="X")


def compare(label: str, rooms: list[Newsroom]) -> None:
    for period, (first, last) in PERIODS.items():
        times: list[list[float]] = [[] for _ in rooms]
        for query, (room, taken) in product(QUERIES * 6, zip(rooms, times, strict=True)):
            started = time.perf_counter()
            notes = room.search(query, first, last).notes
            taken.append(time.perf_counter() - started)
            assert not notes, notes
        small, large = (1000 * statistics.median(taken) for taken in times)
        print(f"{label}, {period}: {small:.0f} ms, {large:.0f} ms, ratio {large / small:.2f}")


def main() -> None:
    name = Settings().embedding_model
    model = EmbeddingModel(name)
    model.download()
    model.encode(["warm"])
    started = time.perf_counter()
    for _ in range(8):
        model.encode([SENTENCE.format(n) for n in range(vector_index.BATCH)])
    print(f"embedding: {8 * vector_index.BATCH / (time.perf_counter() - started):.0f} headlines/s")

    vector_index.BATCH = 1000
    made_up = MadeUpVectors(name)
    made_up.encode(["warm"])
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        hybrid, keyword = [], []
        for size in SIZES:
            settings = Settings(advisor_home=Path(folder, str(size)), database_url=None)
            store = Store(open_database(settings))
            keyword.append(Newsroom(settings, store, None))
            hybrid.append(stack.enter_context(Newsroom(settings, store, made_up)))
            hybrid[-1].add(headlines(size))
            hybrid[-1].embed_backlog()
        compare("hybrid", hybrid)
        compare("keyword", keyword)


if __name__ == "__main__":
    main()

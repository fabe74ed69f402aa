"""How often a relevant article is in the top five, by keyword, by meaning and by both.

Run it on a home that holds the news that the queries were written for. The labels are
model-labelled: a pattern per query, matched against the folded headline and summary.
"""

import json
import re
import sys
from collections import Counter
from contextlib import closing
from datetime import date
from pathlib import Path

from advisor.domain.article import Article
from advisor.news import ranking
from advisor.news.embedding_model import EmbeddingModel
from advisor.news.newsroom import Newsroom
from advisor.news.vector_index import VectorIndex
from advisor.portuguese.text import fold
from advisor.settings import Settings
from advisor.store.articles import Articles
from advisor.store.database import open_database
from advisor.store.records import Store

QUERIES = Path(__file__).parent / "data" / "news_queries.jsonl"


def main(sets: list[str]) -> None:
    settings = Settings(live_data=False)
    store = Store(open_database(settings))
    articles, model = Articles(store.engine), EmbeddingModel(settings.embedding_model)
    cases = [json.loads(line) for line in QUERIES.read_text().splitlines()]
    passed: Counter[tuple[str, str]] = Counter()
    sizes: Counter[str] = Counter()
    with (
        Newsroom(settings, store, model) as hybrid,
        Newsroom(settings, store, None) as keyword,
        closing(VectorIndex(settings, articles, model)) as index,
    ):
        hybrid.embed_backlog()
        model.encode(["warm"])
        for case in (case for case in cases if not sets or case["set"] in sets):
            first = date.fromisoformat(case["first"]) if case["first"] else date.min
            asked = (case["query"], first, date.fromisoformat(case["last"]))
            near = index.near(*asked, []).similarities
            by_meaning = {article: near[n] for n, article in articles.numbered(near).items()}
            found = {
                "hybrid": hybrid.search(*asked).articles,
                "keyword": keyword.search(*asked).articles,
                "vector, no floor": ranking.best(dict(by_meaning), 5),
            }
            row = f"{case['set']}, {'hit@5' if case['relevant'] else 'off-topic, nothing found'}"
            sizes[row] += 1
            for method, top in found.items():
                passed[row, method] += (good := is_good(top, case["relevant"]))
                if method == "hybrid" and not good:
                    print(f"missed: {case['query']} ({len(top)} found)")
    for row, size in sizes.items():
        print(f"{row}: " + "; ".join(f"{method} {passed[row, method]}/{size}" for method in found))


def is_good(top: list[Article], pattern: str | None) -> bool:
    if pattern is None:
        return not top
    return any(re.search(pattern, fold(f"{a.title} {a.summary or ''}")) for a in top)


if __name__ == "__main__":
    main(sys.argv[1:])

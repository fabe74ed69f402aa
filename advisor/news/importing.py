"""Reads articles from JSON Lines or a JSON array. A broken item costs only itself."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from advisor.domain.article import Article
from advisor.errors import BadInputError
from advisor.news.cleaning import clean_article, plain
from advisor.news.publication_time import NUMERIC, read_published

MAX_ITEMS = 200_000
MAX_ITEM_LENGTH = 100_000
KEYS = ("title", "published", "source", "url", "summary")

_BETWEEN_ITEMS = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_NEXT_LINE = re.compile(r"\n|(?<=\}),(?= ?\{)|\Z")
_NEXT_OBJECT = re.compile(r"\n(?=[ \t]*\{)|\Z")
_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODER = json.JSONDecoder(strict=False)


class BrokenLine(NamedTuple):
    line: int
    reason: str


@dataclass
class NewsBatch:
    articles: list[Article] = field(default_factory=list)
    undated: int = 0
    broken: list[BrokenLine] = field(default_factory=list)


def read_news(content: bytes) -> NewsBatch:
    """Raises BadInputError for a file that is unreadable, empty or too large."""
    broken: list[BrokenLine] = []
    return batch_of(list(_items(_text(content), broken)), broken)


def batch_of(items: list[tuple[int, dict[str, Any]]], broken: list[BrokenLine]) -> NewsBatch:
    """Each item has its line, and its fields under `KEYS`."""
    batch = NewsBatch(broken=broken)
    if not items and not batch.broken:
        raise BadInputError("O arquivo está vazio.")
    month_first = any(_is_month_first(item.get("published")) for _, item in items)
    for line, item in items:
        try:
            if article := _article(item, month_first):
                batch.articles.append(article)
            else:
                batch.undated += 1
        except BadInputError as error:
            batch.broken.append(BrokenLine(line, str(error)))
    batch.broken.sort()
    return batch


def _text(content: bytes) -> str:
    try:
        text = content.decode(json.detect_encoding(content), "surrogateescape")
        return re.sub(r"\r\n?", "\n", text)
    except UnicodeDecodeError as error:
        raise BadInputError("Não consegui ler o arquivo: salve-o em UTF-8.") from error


def _items(text: str, broken: list[BrokenLine]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with keys in lower case, and the line where it starts."""
    line, start, end = 1, 0, 0
    for _ in range(MAX_ITEMS + 1):
        previous, start = start, _end_of(_BETWEEN_ITEMS, text, end)
        if start == len(text):
            return
        line += text.count("\n", previous, start)
        try:
            item, length = _DECODER.raw_decode(text[start : start + MAX_ITEM_LENGTH])
        except (ValueError, RecursionError):
            item = None
        if not isinstance(item, dict):
            next_item = _NEXT_OBJECT if text.startswith("{\n", start) else _NEXT_LINE
            end = _end_of(next_item, text, start)
            is_long = end - start > MAX_ITEM_LENGTH
            reason = "longa demais" if is_long else "não é um objeto JSON válido"
            broken.append(BrokenLine(line, reason))
            continue
        end = start + length
        if _UNDECODED.search(text, start, end):
            broken.append(BrokenLine(line, "o texto não está em UTF-8"))
        else:
            yield line, {key.strip().lower(): value for key, value in item.items()}
    raise BadInputError(f"O arquivo passa de {MAX_ITEMS // 1000} mil itens. Divida-o.")


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    return next(pattern.finditer(text, start)).end()


def _article(item: dict[str, Any], month_first: bool) -> Article | None:
    for key in KEYS:
        if not isinstance(item.get(key), str | None):
            raise BadInputError(f"o campo {key} deve ser um texto")
    title, published, source, url, summary = ((item.get(key) or "").strip() for key in KEYS)
    for key, value in {"title": title, "source": source}.items():
        if not plain(value):
            raise BadInputError(f"falta o campo {key}")
    if not published:
        return None
    if not (moment := read_published(published)):
        raise BadInputError(f"não entendi a data “{plain(published)[:40]}”; use AAAA-MM-DD")
    if month_first and NUMERIC.match(published) and 12 >= moment.day != moment.month:
        raise BadInputError(
            f"a data “{plain(published)[:40]}” é ambígua, pois outras no arquivo têm o mês antes "
            "do dia; use AAAA-MM-DD"
        )
    return clean_article(title, moment, source, url, summary)


def _is_month_first(published: object) -> bool:
    match = NUMERIC.match(str(published).strip())
    return bool(match and int(match[1]) <= 12 < int(match[2]) <= 31)

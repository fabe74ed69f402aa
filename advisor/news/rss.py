"""Fetches an RSS or Atom feed, and reads its items as articles."""

import time
from io import BytesIO

import feedparser
import httpx2

from advisor.news.cleaning import clean_article, plain
from advisor.news.importing import NewsBatch
from advisor.news.publication_time import read_published

MAX_BYTES = 5 * 1024**2


class FeedError(Exception):
    """The message is the cause, in Portuguese and without figures."""


def fetch_feed(url: str, seconds: float) -> NewsBatch:
    content, deadline = bytearray(), time.monotonic() + seconds
    try:
        with httpx2.stream("GET", url, timeout=seconds, follow_redirects=True) as reply:
            if reply.status_code == httpx2.codes.TOO_MANY_REQUESTS:
                raise FeedError("limite de consultas atingido")
            if not reply.is_success:
                raise FeedError("erro no serviço" if reply.is_server_error else "pedido recusado")
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    raise FeedError("resposta grande demais")
                # The client's timeout is per read, and lets a trickle go on forever.
                if time.monotonic() > deadline:
                    raise FeedError("tempo esgotado")
    except httpx2.TimeoutException as error:
        raise FeedError("tempo esgotado") from error
    except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, UnicodeError) as error:
        raise FeedError("endereço inválido") from error
    except httpx2.HTTPError as error:
        raise FeedError("sem conexão") from error
    return read_feed(bytes(content), reply.url.host, reply.headers.get("content-type", ""))


def read_feed(content: bytes, host: str, content_type: str = "") -> NewsBatch:
    try:
        # As a stream, or feedparser would open a local file that the content names.
        # It leaves HTML alone, which is cut before it is cleaned.
        feed = feedparser.parse(
            BytesIO(content),
            response_headers={"content-type": content_type},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, OverflowError) as error:
        raise FeedError("o feed tem um caractere inválido") from error
    if not feed.get("version"):
        raise FeedError("a resposta não é um feed RSS")
    batch = NewsBatch()
    for entry in feed.entries:
        if not plain(title := entry.get("title", "")):
            continue
        # Not feedparser's own date, which knows no Portuguese month and takes a bare time for UTC.
        stated = entry.get("published") or dict.get(entry, "updated") or ""
        if not (published := read_published(stated)):
            batch.undated += 1
            continue
        source = entry.get("source", {}).get("title") or feed.feed.get("title") or host
        article = clean_article(title, published, source, entry.get("link"), entry.get("summary"))
        batch.articles.append(article)
    return batch

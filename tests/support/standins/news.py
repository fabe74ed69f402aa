"""A news service on loopback, with feeds shaped like Google News's, and a model with no weights."""

import random
import threading
import zlib
from datetime import datetime
from html import escape
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote_plus

from advisor.news.cleaning import clean_article
from advisor.news.embedding_model import EmbeddingModel
from advisor.news.terms import terms
from tests.support.standins.loopback import Loopback, Quiet


def article(title, day="2024-12-18", source="Diário do Câmbio", url=None, summary=None):
    return clean_article(title, datetime.fromisoformat(day), source, url, summary)


def feed(*items):
    """Of (headline, date) pairs."""
    entries = []
    for title, published in items:
        link = f"https://noticias.example/{zlib.crc32(title.encode())}"
        summary = f'<a href="{link}">{title}</a>&nbsp;&nbsp;<font>Gazeta Fictícia</font>'
        entries.append(
            f"<item><title>{escape(title)} - Gazeta Fictícia</title><link>{link}</link>"
            f"<pubDate>{published}</pubDate><description>{escape(summary)}</description>"
            '<source url="https://gazeta.example">Gazeta Fictícia</source></item>'
        )
    channel = f"<channel><title>Busca</title>{''.join(entries)}</channel>"
    return f'<?xml version="1.0" encoding="UTF-8"?><rss version="2.0">{channel}</rss>'.encode()


class NewsService:
    """`replies[path]` is a body, a status or "silent", which any other path is too."""

    def __init__(self):
        self.replies, self.requests = {}, []
        self._closing = threading.Event()
        service = self

        class Handler(Quiet, BaseHTTPRequestHandler):
            def do_GET(self):
                service.requests.append(unquote_plus(self.path))
                reply = service.replies.get(self.path.partition("?")[0], "silent")
                if reply == "silent":
                    service._closing.wait()
                    return
                status, body = (200, reply) if isinstance(reply, bytes) else (reply, b"")
                self.reply(status, body)

            def do_POST(self):
                self.do_GET()

        self._server = Loopback(Handler)
        self.url = self._server.url

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.close()


class BagOfWords(EmbeddingModel):
    """Knows one synonym, which keywords do not: "gasolina" for "combustível"."""

    def __init__(self, name="bag-of-words"):
        super().__init__(name)
        self.encoded = []

    def is_downloaded(self):
        return True

    def encode(self, texts):
        self.encoded += texts
        # With some noise: among exact ties, Chroma's approximate search can lose a vector.
        noises = [random.Random(text) for text in texts]
        vectors = [[noise.gauss(0, 0.03) for _ in range(256)] for noise in noises]
        for vector, text in zip(vectors, texts, strict=True):
            for term in terms(text.lower().replace("combustível", "gasolina")):
                vector[zlib.crc32(term.encode()) % 256] += 1
        return vectors

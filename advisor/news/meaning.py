"""Search by meaning as an extra: whatever is slow, absent or broken becomes a note."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from datetime import date
from importlib.util import find_spec

from advisor.daemon import in_daemon_thread
from advisor.errors import AdvisorError
from advisor.news.embedding_model import EmbeddingModel
from advisor.news.vector_index import Nearby, VectorIndex
from advisor.settings import Settings
from advisor.store.articles import Articles

# Enough for a cold start: the server and the model.
SEARCH_SECONDS = 6.0
PAUSE_SECONDS = 30
CLOSE_SECONDS = 3

KEYWORD_ONLY = "A busca de notícias foi só por palavra-chave: {}."
NO_WHEELS = "a busca por significado não está disponível nesta plataforma"
NO_MODEL = "o modelo da busca por significado ainda não foi baixado (forex-advisor news index)"
BROKEN = "a busca por significado falhou (forex-advisor doctor mostra a causa)"
SLOW = "a busca por significado não respondeu a tempo"
BACKLOG = (
    "Parte das notícias do período ainda não foi indexada por significado; nelas, a busca foi só "
    "por palavra-chave."
)

Progress = Callable[[int, int], None]
"""Called with how many articles have a vector, and how many there are."""

log = logging.getLogger(__name__)


def is_supported() -> bool:
    return all(map(find_spec, ("chromadb", "huggingface_hub", "safetensors", "tokenizers")))


class MeaningSearch:
    def __init__(self, settings: Settings, articles: Articles, model: EmbeddingModel) -> None:
        self._index, self._articles = VectorIndex(settings, articles, model), articles
        self._model, self._is_remote = model, bool(settings.chroma_url)
        self._closing, self._lock = threading.Event(), threading.Lock()
        self._embedder: threading.Thread | None = None
        self._more_to_embed = False
        self._late: Future[Nearby] | None = None
        self._paused_until = 0.0

    def close(self) -> None:
        self._closing.set()
        if embedder := self._embedder:
            # A batch ends in time. A download cannot be stopped, and ends with the process.
            embedder.join(CLOSE_SECONDS)
        self._index.close()

    def near(
        self, query: str, first: date, last: date, also: list[int]
    ) -> tuple[Nearby, list[str]]:
        """Never raises, and never takes more than SEARCH_SECONDS."""
        try:
            if reason := self._obstacle():
                return Nearby(), [KEYWORD_ONLY.format(reason)]
            search = in_daemon_thread(lambda: self._index.near(query, first, last, also))
            if not wait([search], SEARCH_SECONDS).done:
                self._late = search
                return Nearby(), [KEYWORD_ONLY.format(SLOW)]
            nearby = search.result()
        except Exception as error:
            log.info("Search by meaning failed: %s", error)
            self._paused_until = time.monotonic() + PAUSE_SECONDS
            return Nearby(), [KEYWORD_ONLY.format(BROKEN)]
        if nearby.embedded == self._articles.total():
            return nearby, []
        self.embed_in_background()
        return nearby, [BACKLOG] * self._articles.any_after(nearby.embedded, first, last)

    def embed_backlog(self, on_progress: Progress | None = None) -> None:
        if not (is_supported() and self._articles.total()):
            return
        self._model.download()
        done = self._index.embedded()
        while done < self._articles.total() and not self._closing.is_set():
            done = self._index.embed_batch()
            if on_progress:
                on_progress(done, self._articles.total())

    def embed_in_background(self) -> None:
        with self._lock:
            self._more_to_embed = True
            if not self._embedder and not self._closing.is_set():
                self._embedder = threading.Thread(target=self._keep_embedding, daemon=True)
                self._embedder.start()

    def describe(self) -> str:
        if not is_supported():
            return f"só por palavra-chave: {NO_WHEELS}"
        total = self._articles.total()
        done = self._index.embedded() if total or self._is_remote else 0
        if not self._model.is_downloaded():
            if total:
                raise AdvisorError(f"EMBEDDING_MODEL: {NO_MODEL}; a busca vai por palavra-chave.")
            return "o modelo de busca será baixado com as primeiras notícias"
        self._model.encode(["teste"])
        if done < total:
            return f"falta indexar {total - done} por significado (forex-advisor news index)"
        return "busca por significado e por palavra-chave"

    def _obstacle(self) -> str | None:
        if not is_supported():
            return NO_WHEELS
        if time.monotonic() < self._paused_until:
            return BROKEN
        if self._late and not self._late.done():
            return SLOW
        # A search starts no download: its process may end first, and the hub does not resume.
        return None if self._model.is_downloaded() else NO_MODEL

    def _keep_embedding(self) -> None:
        while True:
            with self._lock:
                if not self._more_to_embed or self._closing.is_set():
                    self._embedder = None
                    return
                self._more_to_embed = False
            try:
                self.embed_backlog()
            except Exception as error:
                if not self._closing.is_set():
                    log.warning("A indexação das notícias parou. %s", error)
                self._closing.wait(PAUSE_SECONDS)

"""A Chroma collection of vectors named by number.

It speaks Chroma's HTTP API, since the Python client has no timeout and takes a second to import.
"""

import threading
from collections.abc import Collection
from contextlib import ExitStack
from typing import Any

import httpx2

from advisor.errors import AdvisorError
from advisor.news.chroma_server import local_chroma
from advisor.settings import Settings

TIMEOUT = httpx2.Timeout(15, connect=2.5)
COLLECTIONS = "/api/v2/tenants/default_tenant/databases/default_database/collections"


class Chroma:
    """Connects, and starts the local server, on first use and again after a failure."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: httpx2.Client | None = None
        self._open, self._lock, self._closed = ExitStack(), threading.Lock(), False

    def close(self) -> None:
        self._closed = True
        self._disconnect()

    def call(self, method: str, path: str = "", **body: Any) -> Any:
        try:
            reply = self._connected().request(method, COLLECTIONS + path, json=body or None)
            return reply.raise_for_status().json()
        except httpx2.HTTPStatusError as error:
            raise self._failure(f"HTTP {error.response.status_code}") from error
        except httpx2.TimeoutException as error:
            raise self._failure("tempo esgotado") from error
        except httpx2.HTTPError as error:
            raise self._failure("sem conexão") from error
        except (httpx2.InvalidURL, ValueError) as error:
            raise self._failure("o endereço não é de um servidor Chroma") from error

    def _connected(self) -> httpx2.Client:
        with self._lock:
            if self._closed:
                raise AdvisorError("O índice de notícias foi fechado.")
            if not self._client:
                remote, home = self._settings.chroma_url, self._settings.advisor_home
                url = remote or self._open.enter_context(local_chroma(home))
                client = httpx2.Client(base_url=url, timeout=TIMEOUT, trust_env=bool(remote))
                self._client = self._open.enter_context(client)
            return self._client

    def _disconnect(self) -> None:
        with self._lock:
            self._client = None
            self._open.close()

    def _failure(self, cause: str) -> AdvisorError:
        self._disconnect()
        which = "de CHROMA_URL" if self._settings.chroma_url else "local"
        return AdvisorError(f"O servidor Chroma {which} falhou ({cause}).")


class Vectors:
    """Each vector carries a mark, which tells the article that it was made from."""

    def __init__(self, chroma: Chroma, name: str) -> None:
        self._chroma, self._name = chroma, name
        cosine = {"hnsw": {"space": "cosine"}}
        self._id = chroma.call("POST", name=name, get_or_create=True, configuration=cosine)["id"]

    def count(self) -> int:
        return int(self._chroma.call("GET", f"/{self._id}/count"))

    def mark(self, number: int) -> str | None:
        found = self._post("get", ids=[str(number)], include=["metadatas"])["metadatas"]
        return str(found[0]["mark"]) if found else None

    def put(self, marks: dict[int, str], vectors: list[list[float]]) -> None:
        metadatas = [{"mark": mark} for mark in marks.values()]
        self._post("upsert", ids=list(map(str, marks)), embeddings=vectors, metadatas=metadatas)

    def nearest(
        self, vector: list[float], count: int, among: Collection[int] | None = None
    ) -> dict[int, float]:
        """Cosine similarities, highest first."""
        if among is not None and not among:
            return {}
        ids = list(map(str, among)) if among else None
        found = self._post(
            "query", query_embeddings=[vector], n_results=count, ids=ids, include=["distances"]
        )
        return {int(n): 1 - d for n, d in zip(found["ids"][0], found["distances"][0], strict=True)}

    def drop(self) -> None:
        self._chroma.call("DELETE", f"/{self._name}")

    def _post(self, action: str, **body: Any) -> Any:
        return self._chroma.call("POST", f"/{self._id}/{action}", **body)

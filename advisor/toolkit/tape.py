"""Records the data that a step was given, so that a rerun can be given exactly the same."""

from dataclasses import fields
from datetime import date
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, model_validator

from advisor.domain.asset import Asset
from advisor.domain.book import Book
from advisor.domain.run import Request
from advisor.errors import NoDataError
from advisor.market.market import Market
from advisor.market.prices import Prices
from advisor.news.newsroom import Found, Newsroom
from advisor.store.books import Books
from advisor.store.packing import pack, unpack
from advisor.store.records import Store, artifact_id

_SERIES = ("closes", "extras")
NOT_KEPT = "Os dados desta etapa não estão guardados com a análise original."


class _KeptPrices(BaseModel):
    about: dict[str, Any]
    closes: str
    extras: dict[str, str]


class _Entry(BaseModel):
    kind: Literal["prices", "news", "book"]
    subject: str
    since: date | None
    until: date
    given: list[_KeptPrices] | Found | str = NOT_KEPT
    """Text says why nothing was."""
    version: str | None = None
    """Of a book."""


class _Recording(BaseModel):
    """Stored with analyses, so it must stay readable."""

    entries: list[_Entry] = []

    @model_validator(mode="before")
    @classmethod
    def _from_keys(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Release 0.1.0 kept each kind under keys such as "USD/BRL from None to 2024-12-31"."""
        for kind in ("prices", "news"):
            for key, given in stored.pop(kind, {}).items():
                subject, _, since, _, until = key.rsplit(" ", 4)
                asked = {"since": None if since == "None" else since, "until": until}
                entry = {"kind": kind, "subject": subject, "given": given, **asked}
                stored.setdefault("entries", []).append(entry)
        return stored


class Tape:
    """Passes each request on and keeps its result; given a stored tape, answers from that alone."""

    def __init__(
        self, store: Store, market: Market, newsroom: Newsroom, replayed: str | None
    ) -> None:
        self._store, self._market, self._newsroom = store, market, newsroom
        self.books = Books(store.engine)
        self._replays = replayed is not None
        self._kept = _Recording.model_validate_json(store.artifact(replayed) if replayed else "{}")
        self.fell_short = False
        """A replay asked for days before those that were kept."""
        self.series: list[bytes] = []
        """The artifacts that the recording points to."""

    @property
    def content(self) -> bytes:
        return self._kept.model_dump_json().encode()

    def prices(
        self, request: Request, assets: list[Asset], since: date | None, until: date, **how: Any
    ) -> list[Prices]:
        entry = self._entry(
            _Entry(kind="prices", subject=" ".join(assets), since=since, until=until)
        )
        if self._replays:
            if not isinstance(entry.given, list):
                raise NoDataError(entry.given)
            return list(map(self._restored, entry.given))
        try:
            loaded = self._market.load(request, assets, since, until, **how)
        except NoDataError as error:
            entry.given = str(error)
            raise
        entry.given = list(map(self._recorded, loaded))
        return loaded

    def news(
        self, request: Request, query: str, since: date | None, until: date, limit: int
    ) -> Found:
        entry = self._entry(_Entry(kind="news", subject=query, since=since, until=until))
        if not self._replays:
            last, live = min(until, request.as_of), request.settings.live_data
            entry.given = self._newsroom.search(query, since, last, limit=limit, live=live)
        return entry.given if isinstance(entry.given, Found) else Found([], [NOT_KEPT])

    def book(self, request: Request) -> tuple[str, Book]:
        """The version of the request's book, and that version."""
        entry = self._entry(_Entry(kind="book", subject="", since=None, until=request.as_of))
        if not self._replays:
            entry.version = self.books.current(request.book)
        if not entry.version:
            raise NoDataError(NOT_KEPT)
        return entry.version, self.books.version(entry.version)

    def _entry(self, asked: _Entry) -> _Entry:
        """A replay takes the nearest start, since how far back a tool looks is its own affair."""
        if not self._replays:
            self._kept.entries.append(asked)
            return asked
        wanted, since = (asked.kind, asked.subject, asked.until), asked.since or date.min
        kept = [
            each for each in self._kept.entries if (each.kind, each.subject, each.until) == wanted
        ]
        found = min(kept, key=lambda each: abs((each.since or date.min) - since), default=asked)
        self.fell_short |= (found.since or date.min) > since
        return found

    def _recorded(self, prices: Prices) -> _KeptPrices:
        extras = {str(name): pack(column) for name, column in prices.extras.items()}
        self.series += [prices.packed, *extras.values()]
        return _KeptPrices(
            about={
                f.name: getattr(prices, f.name) for f in fields(prices) if f.name not in _SERIES
            },
            closes=artifact_id(prices.packed),
            extras={name: artifact_id(content) for name, content in extras.items()},
        )

    def _restored(self, kept: _KeptPrices) -> Prices:
        extras = {name: unpack(self._store.artifact(id)) for name, id in kept.extras.items()}
        closes = unpack(self._store.artifact(kept.closes))
        about: dict[str, Any] = kept.about | {"asset": Asset(kept.about["asset"])}
        return Prices(**about, closes=closes, extras=pd.DataFrame(extras))

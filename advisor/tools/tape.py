"""Records the data that a step was given, so that a rerun can be given exactly the same."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import pandas as pd
from pydantic import BaseModel

from advisor.errors import NoDataError
from advisor.market.prices import Prices, pack, unpack
from advisor.news.newsroom import Found
from advisor.store.records import Store, artifact_id

_SERIES = ("closes", "extras")
NOT_KEPT = "Os dados desta etapa não estão guardados com a análise original."


class _KeptPrices(BaseModel):
    about: dict[str, Any]
    closes: str
    extras: dict[str, str]


class _Recording(BaseModel):
    """Stored with analyses, so it must stay readable. Each key spells out what was asked for."""

    prices: dict[str, list[_KeptPrices] | str] = {}
    """Or why there were none."""
    news: dict[str, Found] = {}


class Tape:
    """Passes each request on and keeps its result; given a stored tape, answers from that alone."""

    def __init__(self, store: Store, replayed: str | None = None) -> None:
        self._store, self._replays = store, replayed is not None
        self._kept = (
            _Recording.model_validate_json(store.artifact(replayed)) if replayed else _Recording()
        )
        self.series: list[bytes] = []
        """The artifacts that the recording points to."""

    @property
    def content(self) -> bytes:
        return self._kept.model_dump_json().encode()

    def prices(self, asked: str, load: Callable[[], list[Prices]]) -> list[Prices]:
        if self._replays:
            kept = self._kept.prices.get(asked, NOT_KEPT)
            if isinstance(kept, str):
                raise NoDataError(kept)
            return [self._restored(prices) for prices in kept]
        try:
            loaded = load()
        except NoDataError as error:
            self._kept.prices[asked] = str(error)
            raise
        self._kept.prices[asked] = [self._recorded(prices) for prices in loaded]
        return loaded

    def news(self, asked: str, search: Callable[[], Found]) -> Found:
        if not self._replays:
            self._kept.news[asked] = search()
        return self._kept.news.get(asked, Found([], [NOT_KEPT]))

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
        return Prices(**kept.about, closes=closes, extras=pd.DataFrame(extras))

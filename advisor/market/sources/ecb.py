"""The ECB's rates: the bundled history, and the current file for the days after it."""

import time
from datetime import date
from io import BytesIO

import httpx2
import pandas as pd

from advisor.analytics.series import Series, between
from advisor.domain.asset import Asset
from advisor.market import ecb_history
from advisor.market.sources.base import TIMEOUT, HttpSource, SourceDownError

# One file holds every pair, so several pairs asked together share a download.
REUSE_SECONDS = 60


class Ecb(HttpSource):
    name = "ecb"
    short_title = "BCE"
    title = "Banco Central Europeu (BCE/ECB), taxas de referência"
    url = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.zip"
    credit = "pela taxa de referência do BCE"

    def __init__(
        self,
        service: str = url,
        timeout: httpx2.Timeout = TIMEOUT,
        history: pd.DataFrame | None = None,
    ) -> None:
        super().__init__(service, timeout)
        self._given = history
        self._download: tuple[float, pd.DataFrame] | None = None

    @property
    def _history(self) -> pd.DataFrame:
        return ecb_history.bundled_history() if self._given is None else self._given

    def symbol(self, asset: Asset) -> str | None:
        return asset if asset.base in self._history and asset.quote in self._history else None

    def bundled(self, symbol: str) -> Series:
        return ecb_history.cross_rate(self._history, symbol)

    def fetch(self, symbol: str, first: date, last: date) -> pd.DataFrame:
        if not self._download or time.monotonic() - self._download[0] > REUSE_SECONDS:
            reply = self._get()
            if reply.status_code == 404:
                raise SourceDownError("arquivo não encontrado, HTTP 404")
            self._download = time.monotonic(), ecb_history.read_history(BytesIO(reply.content))
        return between(ecb_history.cross_rate(self._download[1], symbol), first, last).to_frame(
            "close"
        )

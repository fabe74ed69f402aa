"""What every source of prices offers, and the request that the web services share."""

from abc import ABC, abstractmethod
from datetime import date, timedelta
from typing import Any

import httpx2
import pandas as pd

from advisor.analytics.series import Series
from advisor.domain.asset import Asset

# A dead network or a silent service must cost only seconds.
TIMEOUT = httpx2.Timeout(5, connect=2.5)


class SourceDownError(Exception):
    """A source did not answer. The message is the cause, in Portuguese."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class PriceSource(ABC):
    name: str
    short_title: str
    title: str
    url: str
    credit: str
    """Ends a sentence on a quote."""
    has_prices = True
    """Unlike interest and inflation, which may be zero or negative, and may double."""
    is_real_time = False
    """Today's row is the latest price, not a close."""
    advice_if_down = ""
    """Follows the message that the source is not available."""

    @abstractmethod
    def symbol(self, asset: Asset) -> str | None:
        """The source's own name for an asset, if it quotes it this way round."""

    @abstractmethod
    def fetch(self, symbol: str, first: date, last: date) -> pd.DataFrame:
        """Rows by day, with `close` and any of `open`, `high`, `low` and `buy`.

        Raises SourceDownError, or NoDataError if the source doesn't know the symbol.
        """

    def reach(self, today: date) -> date:
        """The oldest day that the source will serve."""
        return date.min

    def longest_request(self, symbol: str) -> timedelta:
        """A longer range is fetched, and kept, in parts."""
        return timedelta.max

    def settles_after(self, symbol: str) -> timedelta:
        """A day this old that has no row will never get one."""
        return timedelta(days=4)

    def bundled(self, symbol: str) -> Series | None:
        """Closes that ship with the program."""
        return None

    def caveats(self, asset: Asset) -> list[str]:
        return []


class HttpSource(PriceSource):
    service: str
    """The address that each request begins with."""

    def __init__(self, service: str | None = None, timeout: httpx2.Timeout = TIMEOUT) -> None:
        self.service, self._timeout = service or self.service, timeout
        self._headers: dict[str, str] = {}

    def _get(self, path: str = "", span: timedelta = timedelta()) -> httpx2.Response:
        """A reply that is 200 or 404; any other is a source that is down."""
        url, timeout = self.service + path, self._timeout
        # The central bank's services take a while to begin a reply whose `span` is years.
        if timeout.read and span > timedelta(days=400):
            timeout = httpx2.Timeout(timeout.read * 5, connect=timeout.connect)
        try:
            reply = httpx2.get(url, headers=self._headers, timeout=timeout, follow_redirects=True)
        except httpx2.TimeoutException as error:
            raise SourceDownError("tempo esgotado") from error
        except httpx2.HTTPError as error:
            raise SourceDownError("sem conexão") from error
        if reply.status_code == 429:
            wait = reply.headers.get("retry-after", "")
            seconds = float(wait) if wait.isdigit() else None
            raise SourceDownError("limite de consultas atingido", seconds)
        if reply.status_code in (401, 403):
            raise SourceDownError(f"acesso negado, HTTP {reply.status_code}")
        if reply.status_code not in (200, 404):
            raise SourceDownError(f"erro no serviço, HTTP {reply.status_code}")
        return reply


def by_day(rows: list[tuple[Any, ...]], *columns: str) -> pd.DataFrame:
    """Rows of (day, value, ...) as a frame."""
    index = pd.DatetimeIndex([row[0] for row in rows])
    return pd.DataFrame([row[1:] for row in rows], index, list(columns), dtype=float)

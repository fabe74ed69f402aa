"""Yahoo Finance, through yfinance."""

from datetime import date, timedelta
from pathlib import Path
from typing import Any

import pandas as pd

from advisor.daemon import in_daemon_thread
from advisor.domain.asset import Asset
from advisor.errors import NoDataError
from advisor.market.sources.base import PriceSource, SourceDownError, by_day
from advisor.portuguese.currencies import CRYPTO

TICKERS = {
    "IBOV": "^BVSP",
    "DXY": "DX-Y.NYB",
    "GOLD": "GC=F",
    "BRENT": "BZ=F",
    "WTI": "CL=F",
    "USD/BRL": "BRL=X",
}
# With no network yfinance tries five requests, each to its timeout.
DEADLINE_SECONDS = 6
LONGEST_CLOSURE = pd.Timedelta(days=5)
LATE_CLOSE = (
    "No Yahoo, o fechamento diário de moedas costuma vir atrasado: o valor de um dia se parece "
    "com o fechamento do mercado no dia anterior."
)
DERIVED = (
    "O preço em {} é calculado: o preço em dólares vezes o câmbio do dia, ou o último antes dele, "
    "ambos do Yahoo. Pode diferir do preço das corretoras locais."
)
# Joins the symbols of a price that is the product of two.
TIMES = "*"


class Yahoo(PriceSource):
    name = "yahoo"
    short_title = "Yahoo"
    title = "Yahoo Finance"
    url = "https://finance.yahoo.com"
    credit = "segundo o Yahoo Finance"
    is_real_time = True

    def __init__(
        self, cache: Path, session: Any = None, deadline: float = DEADLINE_SECONDS
    ) -> None:
        self._cache, self._session, self._deadline = cache, session, deadline
        self._configured = False

    def symbol(self, asset: Asset) -> str | None:
        base, priced_in = asset.base, asset.quote
        if asset in TICKERS or not priced_in:
            return TICKERS.get(asset)
        if base in CRYPTO:
            if priced_in == "USD":
                return f"{base}-USD"
            # Yahoo has no BTC-BRL.
            rate = self.symbol(Asset(f"USD/{priced_in}"))
            return rate and f"{base}-USD{TIMES}{rate}"
        # Yahoo gives these with too few digits, or not at all; their inverse serves.
        return None if base == "BRL" or priced_in in CRYPTO else f"{base}{priced_in}=X"

    def caveats(self, asset: Asset) -> list[str]:
        symbol = self.symbol(asset) or ""
        if symbol.endswith("=F"):
            return ["O preço é o do contrato futuro mais próximo, não o do mercado à vista."]
        if TIMES in symbol:
            return [DERIVED.format(asset.quote), LATE_CLOSE]
        return [LATE_CLOSE] if symbol.endswith("=X") else []

    def fetch(self, symbol: str, first: date, last: date) -> pd.DataFrame:
        if TIMES not in symbol:
            return self._bars(symbol, first, last)
        coin, currency = symbol.split(TIMES)
        closes = self._bars(coin, first, last)["close"]
        rates = self._bars(currency, first - LONGEST_CLOSURE, last)["close"].dropna()
        rates = rates[~rates.index.duplicated(keep="last")].sort_index()
        known = rates.reindex(closes.index, method="ffill", tolerance=LONGEST_CLOSURE)
        return (closes * known.to_numpy()).to_frame("close")

    def _bars(self, symbol: str, first: date, last: date) -> pd.DataFrame:
        import yfinance

        if not self._configured:
            # By default a failure looks like an empty history.
            yfinance.config.debug.hide_exceptions = False
            yfinance.set_tz_cache_location(str(self._cache))
            self._configured = True
        history = in_daemon_thread(lambda: self._history(symbol, first, last))
        try:
            return history.result(self._deadline)
        except TimeoutError as error:
            raise SourceDownError("tempo esgotado") from error

    def _history(self, symbol: str, first: date, last: date) -> pd.DataFrame:
        import yfinance
        from yfinance import exceptions

        ticker = yfinance.Ticker(symbol, session=self._session)
        # It memoises replies, server errors and today's price among them.
        yfinance.data.YfData.cache_get.cache_clear()
        try:
            bars = ticker.history(
                start=str(max(first, date(1971, 1, 1))),
                end=str(last + timedelta(days=1)),
                auto_adjust=False,
                actions=False,
                timeout=self._deadline,
            )
        except exceptions.YFRateLimitError as error:
            raise SourceDownError("limite de consultas atingido") from error
        except exceptions.YFTzMissingError as error:
            raise NoDataError("ativo não encontrado") from error
        except exceptions.YFPricesMissingError as error:
            return _no_prices(error.yahoo_reason, ticker)
        except ValueError as error:
            raise SourceDownError("resposta ilegível") from error
        except (exceptions.YFException, OSError) as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status == 404:
                raise NoDataError("ativo não encontrado") from error
            if status == 400:
                # Yahoo's answer for a period before the symbol existed.
                return by_day([], "close")
            cause = f"erro no serviço, HTTP {status}" if status else "sem conexão"
            raise SourceDownError(cause) from error
        frame: pd.DataFrame = bars[["Open", "High", "Low", "Close"]].rename(columns=str.lower)
        # The exchange's own day: in UTC a summer bar would move to the day before.
        return frame.set_axis(pd.DatetimeIndex(frame.index).tz_localize(None).normalize())


def _no_prices(reason: str | None, ticker: Any) -> pd.DataFrame:
    """yfinance raises one error for an empty period, an unknown symbol and a failing server."""
    if reason and "delisted" in reason:
        raise NoDataError("ativo não encontrado")
    # Only a real reply describes the symbol. Taking a failure for "empty" would be cached for good.
    is_empty = "Data doesn't exist" in reason if reason else "currency" in ticker.history_metadata
    if not is_empty:
        raise SourceDownError("erro no serviço")
    return by_day([], "close")

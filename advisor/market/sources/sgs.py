"""Banco Central's time series: Selic, CDI and IPCA."""

from datetime import date, timedelta

import pandas as pd

from advisor.domain.asset import Asset
from advisor.market.sources.base import HttpSource, by_day

# All in percent: a year, a day or a month.
SERIES = {"SELIC.year": 432, "SELIC.day": 11, "CDI.year": 4389, "CDI.day": 12, "IPCA.month": 433}
# Three years of a daily series take seconds. Seven take twenty, and at thirty the service quits.
LONGEST_REQUEST = timedelta(days=3 * 365)


class Sgs(HttpSource):
    name = "sgs"
    has_prices = False
    short_title = "SGS do Banco Central"
    title = "Banco Central do Brasil, Sistema Gerenciador de Séries Temporais"
    url = "https://www3.bcb.gov.br/sgspub/"
    credit = "segundo o SGS"
    service = "https://api.bcb.gov.br/dados/serie"

    def symbol(self, asset: Asset) -> str | None:
        return str(SERIES[asset]) if asset in SERIES else None

    def settles_after(self, symbol: str) -> timedelta:
        # A month's inflation is dated its 1st, and comes out in the month after.
        return timedelta(days=75 if symbol == str(SERIES["IPCA.month"]) else 6)

    def longest_request(self, symbol: str) -> timedelta:
        return timedelta.max if symbol == str(SERIES["IPCA.month"]) else LONGEST_REQUEST

    def fetch(self, symbol: str, first: date, last: date) -> pd.DataFrame:
        period = f"dataInicial={first:%d/%m/%Y}&dataFinal={last:%d/%m/%Y}"
        reply = self._get(f"/bcdata.sgs.{symbol}/dados?formato=json&{period}", span=last - first)
        # A period without values is an error, which may come with status 200.
        is_empty = reply.status_code == 404 or "Value(s) not found" in reply.text
        rows = [
            (pd.to_datetime(row["data"], format="%d/%m/%Y"), row["valor"] or None)
            for row in ([] if is_empty else reply.json())
        ]
        return by_day(rows, "close")

"""Banco Central's time series: Selic, CDI and IPCA."""

from datetime import date, timedelta

import pandas as pd

from advisor.domain.asset import Asset
from advisor.market.sources.base import HttpSource, by_day

# All in percent: a year, a day or a month.
SERIES = {"SELIC.year": 432, "SELIC.day": 11, "CDI.year": 4389, "CDI.day": 12, "IPCA.month": 433}
# The service refuses a daily series over more than ten years.
LONGEST_REQUEST = timedelta(days=3600)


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

    def fetch(self, symbol: str, first: date, last: date) -> pd.DataFrame:
        rows = []
        while first <= last:
            end = min(first + LONGEST_REQUEST, last)
            period = f"dataInicial={first:%d/%m/%Y}&dataFinal={end:%d/%m/%Y}"
            reply = self._get(f"/bcdata.sgs.{symbol}/dados?formato=json&{period}", span=end - first)
            # A period without values is a 404.
            for row in reply.json() if reply.status_code == 200 else []:
                day = pd.to_datetime(row["data"], format="%d/%m/%Y")
                # A monthly series also returns the month that `first` falls in.
                if day.date() >= first:
                    rows.append((day, row["valor"] or None))
            first = end + timedelta(days=1)
        return by_day(rows, "close")

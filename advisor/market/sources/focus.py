"""The Banco Central's Focus survey, from the Olinda service: the median for the dollar."""

import re
from datetime import date, timedelta
from urllib.parse import quote, urlencode

import pandas as pd

from advisor.domain.asset import Asset
from advisor.market.sources.base import HttpSource, SourceDownError, by_day

_SERIES = re.compile(r"FOCUS\.(?P<year>\d{4})(?:-(?P<month>\d\d))?")
# One reference period has a row for each business day of the five years before it, at most.
MAX_ROWS = 2000


class Focus(HttpSource):
    name = "focus"
    has_prices = False
    short_title = "Focus do Banco Central"
    title = "Banco Central do Brasil, pesquisa Focus"
    url = "https://www.bcb.gov.br/publicacoes/focus"
    credit = "segundo a pesquisa Focus"
    service = "https://olinda.bcb.gov.br/olinda/servico/Expectativas/versao/v1/odata"
    advice_if_down = "O Banco Central a publica no site dele, às segundas-feiras."

    def symbol(self, asset: Asset) -> str | None:
        """ "FOCUS.2026" is the end of that year, and "FOCUS.2026-03" that of the month."""
        found = _SERIES.fullmatch(asset)
        return "/".join(filter(None, [found["month"], found["year"]])) if found else None

    def settles_after(self, symbol: str) -> timedelta:
        # A week's medians come out together, on the Monday after it.
        return timedelta(days=12)

    def fetch(self, symbol: str, first: date, last: date) -> pd.DataFrame:
        # The service really spells the two differently.
        table = "ExpectativaMercadoMensais" if "/" in symbol else "ExpectativasMercadoAnuais"
        # With no filter it never answers. Base 0 is the last 30 days' replies, as in the report.
        wanted = f"Indicador eq 'Câmbio' and DataReferencia eq '{symbol}' and baseCalculo eq 0"
        query = {
            "$filter": f"{wanted} and Data ge '{first}' and Data le '{last}'",
            "$select": "Data,Mediana",
            "$format": "json",
            "$top": MAX_ROWS,
        }
        reply = self._get(f"/{table}?{urlencode(query, safe='$,', quote_via=quote)}")
        if reply.status_code == 404:
            raise SourceDownError("endereço não encontrado, HTTP 404")
        return by_day([(row["Data"], row["Mediana"]) for row in reply.json()["value"]], "close")

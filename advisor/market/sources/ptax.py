"""Banco Central's PTAX, from the Olinda service."""

from datetime import date
from typing import Any
from urllib.parse import quote, urlencode

import httpx2
import pandas as pd

from advisor.domain.asset import Asset
from advisor.market.sources.base import TIMEOUT, Source, SourceDownError, by_day, for_range, get

SERVICE = "https://olinda.bcb.gov.br/olinda/servico/PTAX/versao/v1/odata"
CURRENCIES = ("AUD", "CAD", "CHF", "DKK", "EUR", "GBP", "JPY", "NOK", "SEK", "USD")
# Earlier rates are in other Brazilian currencies.
FIRST_DAY_OF_THE_REAL = date(1994, 7, 1)
PAGE_SIZE = 5000
CLOSING = "Fechamento"


class Ptax(Source):
    name = "ptax"
    short_title = "PTAX"
    title = "Banco Central do Brasil, PTAX de venda"
    url = "https://www.bcb.gov.br/estabilidadefinanceira/historicocotacoes"
    credit = "pela PTAX de venda"

    def __init__(self, service: str = SERVICE, timeout: httpx2.Timeout = TIMEOUT) -> None:
        self._service, self._timeout = service, timeout

    def symbol(self, asset: Asset) -> str | None:
        base, priced_in = asset.base, asset.quote
        return base if priced_in == "BRL" and base in CURRENCIES else None

    def fetch(self, symbol: str, first: date, last: date) -> pd.DataFrame:
        first = max(first, FIRST_DAY_OF_THE_REAL)
        bulletins: list[dict[str, Any]] = []
        while first <= last:
            query = {
                "@moeda": f"'{symbol}'",
                "@dataInicial": f"'{first:%m-%d-%Y}'",
                "@dataFinalCotacao": f"'{last:%m-%d-%Y}'",
                "$filter": f"tipoBoletim eq '{CLOSING}'",
                "$format": "json",
                "$top": PAGE_SIZE,
                "$skip": len(bulletins),
            }
            # OData reads "+" as a plus sign, not as a space.
            encoded = urlencode(query, safe="$@", quote_via=quote)
            reply = get(
                f"{self._service}/CotacaoMoedaPeriodo(moeda=@moeda,dataInicial=@dataInicial,"
                f"dataFinalCotacao=@dataFinalCotacao)?{encoded}",
                for_range(self._timeout, first, last),
            )
            if reply.status_code == 404:
                raise SourceDownError("endereço não encontrado, HTTP 404")
            page = reply.json()
            bulletins += page["value"]
            if not page["value"] or (
                len(page["value"]) < PAGE_SIZE and "@odata.nextLink" not in page
            ):
                break
        rows = [
            (row["dataHoraCotacao"][:10], row["cotacaoVenda"], row["cotacaoCompra"])
            for row in bulletins
            if row["tipoBoletim"] == CLOSING
        ]
        return by_day(rows, "close", "buy")

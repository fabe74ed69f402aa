"""Banco Central's PTAX, from the Olinda service."""

from datetime import date
from typing import Any
from urllib.parse import quote, urlencode

import pandas as pd

from advisor.calendars import business_days
from advisor.domain.asset import Asset
from advisor.market.sources.base import HttpSource, SourceDownError, by_day

CURRENCIES = ("AUD", "CAD", "CHF", "DKK", "EUR", "GBP", "JPY", "NOK", "SEK", "USD")
# Earlier rates are in other Brazilian currencies.
FIRST_DAY_OF_THE_REAL = date(1994, 7, 1)
PAGE_SIZE = 5000
CLOSING = "Fechamento"


class Ptax(HttpSource):
    name = "ptax"
    short_title = "PTAX"
    title = "Banco Central do Brasil, PTAX de venda"
    url = "https://www.bcb.gov.br/estabilidadefinanceira/historicocotacoes"
    credit = "pela PTAX de venda"
    service = "https://olinda.bcb.gov.br/olinda/servico/PTAX/versao/v1/odata"
    advice_if_down = (
        "Consulte-a no site do Banco Central do Brasil; nenhuma outra taxa a substitui."
    )

    def symbol(self, asset: Asset) -> str | None:
        return asset.base if asset.quote == "BRL" and asset.base in CURRENCIES else None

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
            reply = self._get(
                "/CotacaoMoedaPeriodo(moeda=@moeda,dataInicial=@dataInicial,"
                f"dataFinalCotacao=@dataFinalCotacao)?{encoded}",
                span=last - first,
            )
            if reply.status_code == 404:
                raise SourceDownError("endereço não encontrado, HTTP 404")
            page = reply.json()
            bulletins += page["value"]
            is_last = len(page["value"]) < PAGE_SIZE and "@odata.nextLink" not in page
            if is_last or not page["value"]:
                break
        rows = [
            (row["dataHoraCotacao"][:10], row["cotacaoVenda"], row["cotacaoCompra"])
            for row in bulletins
            if row["tipoBoletim"] == CLOSING
        ]
        return by_day(rows, "close", "buy")


def ptax_days(first: date, last: date) -> pd.DatetimeIndex:
    """Without the service, only this tells a holiday from a missing day."""
    return pd.DatetimeIndex(business_days.between(max(first, FIRST_DAY_OF_THE_REAL), last))

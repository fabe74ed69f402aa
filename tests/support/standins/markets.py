"""The market services on loopback, with replies shaped like theirs and made-up prices."""

import json
import re
import threading
import zipfile
from datetime import UTC, date, datetime, timedelta
from http.server import BaseHTTPRequestHandler
from io import BytesIO
from urllib.parse import parse_qsl, unquote, urlsplit
from zoneinfo import ZoneInfo

import httpx2
import pandas as pd
import requests

from advisor.market.sources.coingecko import CoinGecko
from advisor.market.sources.ecb import Ecb
from advisor.market.sources.focus import Focus
from advisor.market.sources.ptax import Ptax
from advisor.market.sources.sgs import Sgs
from advisor.market.sources.yahoo import Yahoo
from advisor.settings import today
from tests.support.standins.loopback import Loopback, Quiet

LEVELS = {"ptax": 5, "ecb": 6, "yahoo": 7, "coingecko": 60_000, "focus": 4}
SGS_VALUES = {"432": "10.50", "4389": "10.40", "11": "0.040000", "12": "0.050000", "433": "0.50"}
PTAX_CURRENCIES = "AUD CAD CHF DKK EUR GBP JPY NOK SEK USD"
YAHOO_SYMBOLS = re.compile(
    r"\^BVSP|DX-Y\.NYB|(GC|BZ|CL)=F|(BTC|ETH)-(USD|EUR|GBP|JPY|CAD)|((?!BTC|ETH)[A-Z]{3}){1,2}=X"
)
NOT_FOUND = {"code": "Not Found", "description": "No data found, symbol may be delisted"}


def price(service, day):
    """Tells both the service and the day apart."""
    return round(LEVELS[service] * (1 + (day - date(1990, 1, 1)).days / 100_000), 6)


def weekdays(first, last):
    return list(pd.bdate_range(first, min(last, today())).date)


class Services:
    """`faults[service]` is a status, "empty", "html" or "silent". `edit` may change PTAX's rows."""

    def __init__(self):
        self.faults, self.requests, self.page_size, self.edit = {}, [], None, lambda rows: rows
        self.empty_status = 404
        self._closing = threading.Event()
        services = self

        class Handler(Quiet, BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = services._answer(self.path, self.headers)
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.reply(status, body, [("retry-after", "600")] if status == 429 else [])

        self._server = Loopback(Handler)
        self.url = self._server.url

    def close(self):
        self._closing.set()
        self._server.close()

    def asked(self, service):
        return [query for name, query in self.requests if name == service]

    def clients(self, folder, seconds=30, key=None):
        timeout = httpx2.Timeout(seconds)
        sources = [
            Ptax(f"{self.url}/ptax", timeout),
            Ecb(f"{self.url}/ecb", timeout),
            Sgs(f"{self.url}/sgs", timeout),
            Focus(f"{self.url}/focus", timeout),
            CoinGecko(key, service=f"{self.url}/coingecko", timeout=timeout),
            Yahoo(folder, _Redirected(f"{self.url}/yahoo"), seconds),
        ]
        return {source.name: source for source in sources}

    def _answer(self, target, headers):
        parts = urlsplit(target)
        service, query = parts.path.split("/")[1], dict(parse_qsl(parts.query))
        if service == "yahoo" and "/chart/" not in parts.path:
            return (404, {}) if "/finance/" in parts.path else (200, b"crumb")
        self.requests.append((service, {**query, "path": unquote(parts.path), "headers": headers}))
        fault = self.faults.get(service)
        if fault == "silent":
            self._closing.wait(30)
            return 500, b""
        if fault == "html":
            return 200, b"<html>Em manutencao</html>"
        symbol = unquote(parts.path).rpartition("/")[2]
        if service == "yahoo" and (fault == 404 or not YAHOO_SYMBOLS.fullmatch(symbol)):
            return 404, {"chart": {"result": None, "error": NOT_FOUND}}
        if isinstance(fault, int):
            return fault, {"status": {"error_code": fault}}
        return getattr(self, f"_{service}")(parts.path, query, fault == "empty")

    def _ptax(self, _, query, empty):
        first, last = (
            pd.to_datetime(query[name], format="'%m-%d-%Y'").date()
            for name in ("@dataInicial", "@dataFinalCotacao")
        )
        empty = empty or query["@moeda"].strip("'") not in PTAX_CURRENCIES.split()
        # The filter is ignored, to show that the client doesn't depend on it.
        rows = self.edit(
            [
                {
                    "cotacaoCompra": price("ptax", day) - 0.001 + shift,
                    "cotacaoVenda": price("ptax", day) + shift,
                    "dataHoraCotacao": f"{day} {hour}:09:26.433",
                    "tipoBoletim": bulletin,
                }
                for day in ([] if empty else weekdays(first, last))
                for bulletin, hour, shift in (("Fechamento", 13, 0), ("Intermediário", 14, 1))
            ]
        )
        skip, top = int(query["$skip"]), int(query["$top"])
        page = {"value": rows[skip : skip + (self.page_size or top)]}
        if self.page_size and skip + self.page_size < len(rows):
            page["@odata.nextLink"] = "next"
        return 200, page

    def _sgs(self, path, query, empty):
        series = re.search(r"sgs\.(\d+)", path)[1]
        first, last = (
            pd.to_datetime(query[name], format="%d/%m/%Y").date()
            for name in ("dataInicial", "dataFinal")
        )
        if series not in SGS_VALUES:
            return 404, {"erro": "Value(s) not found"}
        if series != "433" and last - first > timedelta(days=3653):
            return 406, {"error": "O sistema aceita uma janela de consulta de, no máximo, 10 anos"}
        if series != "433" and last - first > timedelta(days=7 * 365):
            # As the service does when it has run out of time.
            return 200, b"<html>Requisicao invalida</html>"
        days = weekdays(first, last)
        if series == "433":
            days = pd.date_range(first.replace(day=1), last, freq="MS").date
        rows = [{"data": f"{day:%d/%m/%Y}", "valor": SGS_VALUES[series]} for day in days]
        if empty or not rows:
            return self.empty_status, {"erro": {"statusCode": 404, "detail": "Value(s) not found"}}
        return 200, rows

    def _focus(self, path, query, empty):
        wanted = re.fullmatch(
            r"Indicador eq 'Câmbio' and DataReferencia eq '(\d\d/)?\d{4}' and baseCalculo eq 0"
            r" and Data ge '([\d-]+)' and Data le '([\d-]+)'",
            query.get("$filter", ""),
        )
        table = "ExpectativaMercadoMensais" if wanted and wanted[1] else "ExpectativasMercadoAnuais"
        if not (wanted and path.endswith(f"/{table}")):
            return 400, {"codigo": 400, "mensagem": "The URI is malformed."}
        days = [] if empty else weekdays(*map(date.fromisoformat, wanted.groups()[1:]))
        rows = [{"Data": str(day), "Mediana": price("focus", day)} for day in reversed(days)]
        return 200, {"@odata.context": "", "value": rows[: int(query["$top"])]}

    def _ecb(self, _, __, empty):
        days = [date(1999, 1, 4)] if empty else weekdays(date(1999, 1, 4), today())
        lines = [f"{day},1,{price('ecb', day)},N/A," for day in reversed(days)]
        archive = BytesIO()
        with zipfile.ZipFile(archive, "w") as file:
            file.writestr("eurofxref-hist.csv", "\n".join(["Date,USD,BRL,CYP,", *lines]))
        return 200, archive.getvalue()

    def _coingecko(self, path, query, empty):
        if not re.search("/coins/(bitcoin|ethereum)/", path):
            return 404, {"error": "coin not found"}
        if query["vs_currency"] in ("cop", "uyu", "pyg", "pen", "egp", "isk", "ron"):
            return 400, {"error": "invalid vs_currency"}
        if int(query["days"]) > 365:
            return 401, {"error": {"status": {"error_code": 10012}}}
        now = datetime.now(UTC)
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        stamps = [midnight - timedelta(days=n) for n in reversed(range(int(query["days"])))]
        points = [
            [s.timestamp() * 1000, price("coingecko", s.date() - timedelta(1))] for s in stamps
        ]
        points.append([now.timestamp() * 1000, price("coingecko", now.date())])
        return 200, {"prices": [] if empty else points}

    def _yahoo(self, _, query, empty):
        london = ZoneInfo("Europe/London")
        first, last = (
            datetime.fromtimestamp(int(query.get(name, 1_700_000_000)), london).date()
            for name in ("period1", "period2")
        )
        days = [] if empty else [d for d in pd.date_range(first, last).date if d <= today()]
        days = [day for day in days if day.weekday() < 5 or day == today()]
        closes = [price("yahoo", day) for day in days]
        session = {"timezone": "GMT", "start": 0, "end": 86_340, "gmtoffset": 0}
        meta = {
            "currency": "BRL",
            "instrumentType": "CURRENCY",
            "exchangeTimezoneName": "Europe/London",
            "regularMarketTime": 1_740_052_002,
            "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), session),
            "priceHint": 4,
            "validRanges": ["1d", "max"],
        }
        bars = {
            "open": [close - 0.01 for close in closes],
            "high": [close + 0.1 for close in closes],
            "low": [close - 0.1 for close in closes],
            "close": closes,
            "volume": [0] * len(days),
        }
        result = {"meta": meta, "indicators": {"quote": [bars if days else {}]}}
        if days:
            result["timestamp"] = [int(pd.Timestamp(day, tz=london).timestamp()) for day in days]
        return 200, {"chart": {"result": [result], "error": None}}


class _Redirected(requests.Session):
    """Sends every request of yfinance to the stand-in, whatever its host."""

    def __init__(self, base):
        super().__init__()
        self._base, self.trust_env = base, False

    def request(self, method, url, **options):
        return super().request(method, self._base + (urlsplit(url).path or "/"), **options)

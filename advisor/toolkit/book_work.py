"""What the tools on a book share: its items, their totals as facts, and a working paper."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from math import fsum
from typing import Annotated, Any, TypeVar

from pydantic import Field

from advisor.analytics.series import Quote
from advisor.answers.papers import printed_rows
from advisor.book.closing import STATED, Rate
from advisor.book.names import named
from advisor.domain.book import SIDE_NAMES, Item, Side
from advisor.domain.fact import Fact
from advisor.domain.paper import Column, Paper, Value
from advisor.errors import NoDataError
from advisor.importing.cells import lines_text
from advisor.portuguese.currencies import CODES, CRYPTO
from advisor.portuguese.printing import day, listed, number, sentence
from advisor.toolkit.arguments import Arguments, Currency
from advisor.toolkit.book_rates import BookRates
from advisor.toolkit.outline import Outline
from advisor.toolkit.wording import by_sign, cite, outcome, size
from advisor.toolkit.workbench import Workbench

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

SHOWN_ROWS = 100
MANAGEMENT_ONLY = "As taxas não são da PTAX, e por isso estes valores são apenas gerenciais."
# Beside a request on the book, these only name its measure.
MEASURES = ("convert", "total", "gain_loss", "scenario", "legal_rate", "quote", "table")
ITEM_COLUMNS = [
    Column("line", "Linha", is_shown=True),
    Column("document", "Documento", is_shown=True),
    Column("counterparty", "Contraparte", is_shown=True),
    Column("side", "Tipo", is_shown=True),
    Column("currency", "Moeda"),
    Column("day", "Data", "date"),
]
Typed = Annotated[str, Field(max_length=200, pattern=r"\w")]


class BookArguments(Arguments):
    side: Side | None = Field(None, description="Só os itens a pagar, ou só os a receber.")
    currencies: list[Currency] = Field([], max_length=10, description="Vazio: todas.")
    counterparties: list[Typed] = Field([], max_length=20, description="Como estão na pergunta.")
    documents: list[Typed] = Field([], max_length=20, description="Como estão na pergunta.")


def scope_of(outline: Outline) -> dict[str, Any]:
    query = outline.query
    if query.amounts:
        outline.gaps.append("Usei só os valores da planilha, e não os que a pergunta traz.")
    side = "payable" if query.asks("paying") else "receivable" if query.asks("receiving") else None
    # A book's values are always in reais, so "e em euro?" names the items' currency.
    against = [code for code in query.against if code != "BRL"]
    subjects = [subject[:3] for subject in query.subjects]
    named = against if query.is_follow_up and against else [*subjects, *against]
    return {
        "side": side,
        "currencies": [code for code in dict.fromkeys(named) if code in CODES and code != "BRL"],
        "counterparties": query.named("counterparty"),
        "documents": query.named("document"),
    }


def rate_columns(key: str, title: str, *, is_shown: bool = False) -> list[Column]:
    return [
        Column(key, title, "rate", is_shown=is_shown),
        Column(f"{key}_day", f"{title}: data", "date"),
        Column(f"{key}_source", f"{title}: fonte"),
    ]


def item_cells(item: Item) -> list[Value]:
    side = SIDE_NAMES[item.side] if item.side else ""
    return [item.line, item.document, item.counterparty, side, item.currency, iso(item.day)]


def rate_cells(rate: Rate | None) -> list[Value]:
    return [float(rate.value), iso(rate.day), rate.source] if rate else [None] * 3


def iso(when: date | None) -> str | None:
    return when.isoformat() if when else None


def grouped(things: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return dict(groups)


class BookWork:
    def __init__(
        self, bench: Workbench, arguments: BookArguments, ruled: Side | None = None
    ) -> None:
        """`ruled` is the only side to which a legal rule applies."""
        self.bench = bench
        version, self.book = bench.tape.book(bench.call.request)
        bench.limitations.append(f"Usei a planilha “{self.book.name}”, na versão {version[:8]}.")
        bench.limitations += [f"Planilha: {warning}" for warning in self.book.warnings]
        items, side, wanted = self._named(arguments), arguments.side, arguments.currencies
        whose = " do documento pedido" if arguments.documents else ""
        whose = whose or " da contraparte pedida" * bool(arguments.counterparties)
        if whose and len({item.side for item in items}) == 1 and items[0].side:
            # In "quanto a Delta pagou?", it is the user who receives.
            side = None
        side = ruled or side
        if arguments.documents:
            wanted = []
        if side and not items[0].side:
            bench.limitations.append(f"Pela pergunta, tratei todo item como {SIDE_NAMES[side]}.")
            items = [item._replace(side=side) for item in items]
        self.has_sides = bool(items[0].side)
        self.items = [
            item
            for item in items
            if side in (None, item.side) and (not wanted or item.currency in wanted)
        ]
        self.narrowed = (f" em {listed(wanted)}" if wanted else "") + whose
        self.scope = (f" {SIDE_NAMES[side]}" if side else "") + self.narrowed
        """Follows "itens": " a pagar em USD"."""
        self.rates: BookRates
        self.days: tuple[date, date]
        self.opening = ""
        """Begins a sentence on a total, which must not pass for the whole if it is not."""

    def _named(self, arguments: BookArguments) -> list[Item]:
        items = self.book.items
        asked = {"counterparty": arguments.counterparties, "document": arguments.documents}
        for field, typed in asked.items():
            names, chosen = {getattr(item, field) for item in items}, set()
            for each in typed:
                if not (found := named(names, each)):
                    raise NoDataError(f"Não achei “{each[:40]}” entre os itens pedidos.")
                more = f", que aparece em {len(found)} nomes diferentes" * (len(found) > 1)
                self.bench.limitations.append(f"Filtrei a planilha por “{each[:40]}”{more}.")
                chosen |= found
            items = [item for item in items if not typed or getattr(item, field) in chosen]
        return items

    def use_rates(self, since: date, until: date, *, by_law: bool = False) -> BookRates:
        self.rates, self.days = BookRates(self.bench, since, until, by_law=by_law), (since, until)
        return self.rates

    def each(self, items: Iterable[Item], value: Callable[[Item], Iterable[T]]) -> list[T]:
        """What `value` gives for each item. Those that lack a rate are named as a gap."""
        found: list[T] = []
        lacking: dict[str, list[str]] = defaultdict(list)
        for item in items:
            try:
                found += list(value(item))
            except NoDataError as error:
                lacking[str(error)].append(item.line)
        gaps = [f"{why} Ficou de fora: {lines_text(lines)}." for why, lines in lacking.items()]
        if gaps and not found:
            raise NoDataError(" ".join(gaps))
        self.bench.gaps += gaps
        self.opening = "sem o que ficou de fora, " * bool(gaps)
        return found

    def reais(
        self, label: str, values: Iterable[Decimal], method: str, *, is_result: bool = False
    ) -> Fact:
        kind = "change" if is_result else "level"
        first, last = self.days
        fields: dict[str, Any] = {"kind": kind, "start": first, "end": last}
        return self._sum(label, values, method, "BRL", *self.rates.used, **fields)

    def foreign(self, label: str, values: Iterable[Decimal], currency: str, **fields: Any) -> Fact:
        fields |= {"decimals": 8} if currency in CRYPTO else {}
        return self._sum(label, values, "valor na planilha", currency, **fields)

    def _sum(
        self, label: str, values: Iterable[Decimal], method: str, unit: str, *used: Any, **more: Any
    ) -> Fact:
        parts = list(values)
        sources = ", ".join(dict.fromkeys([STATED, *(prices.source for prices in used)]))
        name, total = f"sum_{len(self.bench.facts) + 1}", float(sum(parts))
        if len(parts) > 1:
            method = f"soma de {number(len(parts), 0)} parcelas, cada uma: {method}"
        return self.bench.fact(name, label, total, method, *used, unit=unit, source=sources, **more)

    def count(self, count: int, nouns: tuple[str, str] = ("item", "itens")) -> str:
        name, label = f"count_{len(self.bench.facts) + 1}", sentence(nouns[1])
        return f"{cite(self.bench.count(name, label, count, source=STATED))} {nouns[count != 1]}"

    def tell_source(self) -> None:
        if any(prices.source != "ptax" for prices in self.bench.used):
            self.bench.text.end_paragraph()
            self.bench.text.say("management_only", MANAGEMENT_ONLY)
            self.bench.limitations.append(MANAGEMENT_ONLY)

    def verdict(self, result: Fact) -> str:
        """ "é um ganho de R$ 10,00"."""
        if not self.has_sides:
            return outcome(result, None)
        return f"é {by_sign(result, 'um ganho de', 'uma perda de', 'de')} {size(result)}"

    def paper(
        self, title: str, columns: list[Column], rows: list[list[Value]], method: str
    ) -> None:
        """The answer shows its first rows, and the downloads all of them."""
        whole = Paper(columns=columns, rows=rows)
        shown = [
            n
            for n, column in enumerate(columns)
            if column.is_shown and any(row[n] not in (None, "") for row in rows)
        ]
        cells = [[row[n] for n in shown] for row in printed_rows(columns, rows[:SHOWN_ROWS])]
        sources = "; ".join(dict.fromkeys([STATED, *(p.title for p in self.rates.used)]))
        origin = f"Fonte: {sources}. Método: {method}."
        if len(rows) > SHOWN_ROWS:
            origin += f" Mostro {SHOWN_ROWS} das {number(len(rows), 0)} linhas."
        origin += " O xlsx traz todas, com as taxas e as fórmulas."
        self.private_table(title, [columns[n].title for n in shown], cells, origin)
        self.bench.tables[-1].paper = self.bench.tape.books.keep_paper(self.book.name, whole)

    def counterparty_table(self, title: str, values: list[tuple[Item, Decimal]]) -> None:
        groups = grouped(values, lambda pair: (pair[0].counterparty, pair[0].side))
        if not 1 < len(groups) < len(values) or not any(name for name, _ in groups):
            return
        largest = sorted(groups.items(), key=lambda group: -abs(fsum(v for _, v in group[1])))
        rows: list[list[str | Fact]] = [
            [
                name or "–",
                SIDE_NAMES[side],
                self.reais("Total de uma contraparte", (v for _, v in group), "valor em reais"),
            ]
            for (name, side), group in largest[:SHOWN_ROWS]
        ]
        origin = "Soma dos itens de cada contraparte, da maior para a menor"
        origin += f"; mostro as {SHOWN_ROWS} maiores." if len(groups) > SHOWN_ROWS else "."
        columns = ["Contraparte", "Tipo", "Em reais"]
        self.private_table(f"{title} por contraparte", columns, rows, origin)

    def rates_table(self, valued: Iterable[tuple[Item, Rate]]) -> None:
        """The rates at which the open items stand."""
        rows: list[list[str | Fact]] = []
        for currency, rate in sorted({(item.currency, rate) for item, rate in valued}):
            used = [
                p for p in self.rates.used if (p.asset.base, p.title) == (currency, rate.source)
            ]
            name, quote = f"rate_{len(self.bench.facts) + 1}", Quote(rate.day, float(rate.value))
            fact = self.bench.rate(name, f"Taxa de {currency}", used[0], quote)
            rows.append([currency, rate.source, day(rate.day), fact])
        if rows:
            self.bench.table("Taxas dos saldos", ["Moeda", "Fonte", "Data", "Taxa"], rows)

    def private_table(
        self, title: str, columns: list[str], rows: Sequence[Sequence[str | Fact]], origin: str
    ) -> None:
        self.bench.table(title, columns, rows)
        self.bench.tables[-1].is_private, self.bench.tables[-1].origin = True, origin

"""An analysis as an xlsx file, with numbers, dates and formulas that a spreadsheet computes on."""

from collections.abc import Mapping, Sequence
from datetime import date
from io import BytesIO
from math import fsum

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from advisor.domain.analysis import Analysis
from advisor.domain.answer import Answer, Cell, Table
from advisor.domain.fact import PERCENT, Fact
from advisor.domain.paper import Column, Paper
from advisor.domain.paper import Value as PaperValue
from advisor.portuguese.currencies import CRYPTO
from advisor.portuguese.printing import currency_symbol
from advisor.reports.cells import Figure, parsed
from advisor.reports.markdown import NOTICE, circumstances, headline
from advisor.reports.origin import Quotes
from advisor.reports.plain import plain_text
from advisor.reports.sheets import Number, Sheets, Value, number_format

_REAIS = number_format(2, "R$")
_QUOTE = "#,##0.0000####"
_FORMATS = {"rate": _QUOTE, "reais": _REAIS, "result": _REAIS, "number": "0"}


def workbook(
    analysis: Analysis, quotes: list[Quotes], papers: Mapping[str, Paper] | None = None
) -> bytes:
    """`papers` are the whole of the tables that point to one, by its id."""
    answer = analysis.answer
    assert answer
    file = BytesIO()
    with Workbook(file, {"constant_memory": True}) as book:
        sheets = Sheets(book)
        sheets.add("Resumo", [("Campo", 18), ("Valor", 110)], _summary(analysis, answer))
        _facts(sheets, answer)
        rows = (
            [
                moment.date(),
                Number(close, _QUOTE),
                each.source.asset,
                each.source.title,
                each.source.dataset,
            ]
            for each in quotes
            for moment, close in zip(each.closes.index, each.closes.tolist(), strict=True)
        )
        columns = [("Data", 12), ("Cotação", 14), ("Ativo", 11), ("Fonte", 55), ("Série", 35)]
        sheets.add("Cotações", columns, rows)
        values = {fact.id: fact.value for fact in answer.facts}
        for place, table in enumerate(answer.tables, 1):
            if paper := (papers or {}).get(table.paper):
                _paper(sheets, f"Tabela {place}", table, paper)
                continue
            cells = (
                [_value(c, values, is_label=not n) for n, c in enumerate(row)] for row in table.rows
            )
            columns = [(name, 26) for name in table.columns]
            sheets.add(f"Tabela {place}", columns, cells, _caption(table))
        if news := [[s.start, s.name, s.title, s.url] for s in answer.sources if s.kind == "news"]:
            columns = [("Data", 12), ("Veículo", 24), ("Manchete", 90), ("Link", 50)]
            sheets.add("Notícias", columns, news)
    return file.getvalue()


def _summary(analysis: Analysis, answer: Answer) -> list[Sequence[Value]]:
    return [
        ["Pergunta", analysis.question],
        ["Análise", analysis.id],
        ["Situação", headline(analysis)],
        ["Referência", analysis.as_of],
        *(["Histórico", note] for note in circumstances(analysis)),
        ["Resposta", plain_text(answer.markdown)],
        *(["Trecho do modelo", plain_text(passage.text)] for passage in answer.commentary),
        *([f"Tabela {place}", table.title] for place, table in enumerate(answer.tables, 1)),
        *(["Limitação", note] for note in answer.limitations),
        ["Aviso", NOTICE],
    ]


def _facts(sheets: Sheets, answer: Answer) -> None:
    columns = {"Id": 18, "O que é": 55, "Valor": 16, "Unidade": 9, "Como aparece": 16, "Ativo": 11}
    columns |= {"Início": 12, "Fim": 12, "Fonte": 10, "Método": 55, "Séries": 35, "Código": 60}
    rows: list[Sequence[Value]] = [
        [
            *(f.id, f.label, _figure(f), f.unit, f.text, f.asset),
            *(f.start, f.end, f.source, f.method, " ".join(f.datasets), f.code),
        ]
        for f in answer.facts
    ]
    sheets.add("Fatos", list(columns.items()), rows)


def _figure(fact: Fact) -> Number:
    if fact.is_money:
        return Number(fact.value, number_format(fact.decimals, currency_symbol(fact.unit)))
    unit = fact.unit if fact.unit in ("", PERCENT) else f" {fact.unit}"
    return Number(fact.value, number_format(fact.decimals, unit=unit))


def _caption(table: Table) -> list[str]:
    """Always as long, so that a table starts on the same row of every sheet."""
    return [table.title, table.origin]


def _value(cell: Cell, values: dict[str, float], *, is_label: bool) -> Value:
    found = parsed(cell.text, is_label=is_label)
    if not isinstance(found, Figure):
        return values.get(cell.fact_id or "", found)
    value = values.get(cell.fact_id or "", found.value)
    return Number(value, number_format(found.decimals, found.symbol, found.unit))


def _paper(sheets: Sheets, name: str, table: Table, paper: Paper) -> None:
    columns, caption = paper.columns, _caption(table)
    first = len(caption) + 2
    last = first + len(paper.rows) - 1
    letters = {column.key: xl_col_to_name(n) for n, column in enumerate(columns)}
    # With "{0}" for the row's number.
    formulas = [c.formula.format(**{k: f"{x}{{0}}" for k, x in letters.items()}) for c in columns]
    unit = list(letters).index("currency")

    def cells(line: int) -> Sequence[Value]:
        if line > last:
            return ["Total", *totals[1:]]
        row = paper.rows[line - first]
        return [
            _paper_value(value, column, formula.format(line), str(row[unit]))
            for value, column, formula in zip(row, columns, formulas, strict=True)
        ]

    totals: list[Value] = [
        Number(
            round(fsum(float(row[n] or 0) for row in paper.rows), 2),
            _REAIS,
            f"SUM({letter}{first}:{letter}{last})",
        )
        if column.is_summed
        else None
        for n, (column, letter) in enumerate(zip(columns, letters.values(), strict=True))
    ]
    widths = [(c.title, 30 if c.key.endswith(("source", "party")) else 17) for c in columns]
    sheets.add(name, widths, map(cells, range(first, last + 1 + any(totals))), caption)


def _paper_value(value: PaperValue, column: Column, formula: str, currency: str) -> Value:
    if value is None or isinstance(value, str):
        return date.fromisoformat(value) if value and column.kind == "date" else value
    own = _FORMATS.get(column.kind)
    places = 8 if currency in CRYPTO else 2
    return Number(value, own or number_format(places, currency_symbol(currency)), formula)

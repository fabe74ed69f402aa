"""An analysis as an xlsx file, with numbers and dates that a spreadsheet can compute on."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from io import BytesIO

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from advisor.domain.analysis import Analysis
from advisor.domain.answer import Cell
from advisor.reports.cells import Figure, parsed
from advisor.reports.markdown import NOTICE, STATUSES
from advisor.reports.origin import Quotes
from advisor.reports.plain import plain_text

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Value = str | float | date | None
# By heading; in pairs where headings may repeat.
Widths = dict[str, int] | list[tuple[str, int]]


def workbook(analysis: Analysis, quotes: list[Quotes]) -> bytes:
    answer = analysis.answer
    assert answer
    book = Workbook()
    book.remove(book.worksheets[0])
    summary: list[Sequence[Value]] = [
        ["Pergunta", analysis.question],
        ["Análise", analysis.id],
        ["Situação", STATUSES[analysis.status]],
        ["Referência", analysis.as_of],
        ["Resposta", plain_text(answer.markdown)],
        *(["Trecho do modelo", plain_text(passage.text)] for passage in answer.commentary),
        *(["Limitação", note] for note in answer.limitations),
        ["Aviso", NOTICE],
    ]
    _sheet(book, "Resumo", {"Campo": 18, "Valor": 110}, summary)
    columns = {"Id": 18, "O que é": 55, "Valor": 16, "Unidade": 9, "Como aparece": 16, "Ativo": 11}
    columns |= {"Início": 12, "Fim": 12, "Fonte": 10, "Método": 55, "Séries": 35, "Código": 60}
    facts = (
        [
            *(f.id, f.label, f.value, f.unit, f.text, f.asset, f.start, f.end, f.source, f.method),
            *(" ".join(f.datasets), f.code),
        ]
        for f in answer.facts
    )
    _sheet(book, "Fatos", columns, facts)
    rows = (
        [moment.date(), close, series.source.asset, series.source.title, series.source.dataset]
        for series in quotes
        for moment, close in zip(series.closes.index, series.closes.tolist(), strict=True)
    )
    columns = {"Data": 12, "Cotação": 14, "Ativo": 11, "Fonte": 55, "Série": 35}
    _sheet(book, "Cotações", columns, rows)
    values = {fact.id: fact.value for fact in answer.facts}
    for place, table in enumerate(answer.tables, 1):
        cells = (
            [_value(c, values, is_label=not n) for n, c in enumerate(row)] for row in table.rows
        )
        widths = [(name, 26) for name in table.columns]
        _sheet(
            book,
            f"Tabela {place}",
            widths,
            [*cells, [], [table.title], *[[table.origin]] * bool(table.origin)],
        )
    if articles := [[s.start, s.name, s.title, s.url] for s in answer.sources if s.kind == "news"]:
        _sheet(book, "Notícias", {"Data": 12, "Veículo": 24, "Manchete": 90, "Link": 50}, articles)
    file = BytesIO()
    book.save(file)
    return file.getvalue()


def _value(cell: Cell, values: dict[str, float], *, is_label: bool) -> Value:
    found = parsed(cell.text, is_label=is_label)
    return values.get(cell.fact_id or "", found.value if isinstance(found, Figure) else found)


def _sheet(book: Workbook, title: str, widths: Widths, rows: Iterable[Sequence[Value]]) -> None:
    sheet = book.create_sheet(title)
    columns = list(widths.items()) if isinstance(widths, dict) else widths
    for place, (_, width) in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(place)].width = width
    sheet.freeze_panes = "A2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for line, row in enumerate([[name for name, _ in columns], *rows], 1):
        for place, value in enumerate(row, 1):
            if isinstance(value, str):
                cell = sheet.cell(line, place, _NOT_XML.sub("", value))
                # Or a text that starts with "=" would be a formula, now or once edited.
                cell.data_type = "s"
                if value.startswith(("=", "+", "-", "@")):
                    cell.quotePrefix = True
                if len(value) > 55:
                    cell.alignment = wrapped
            elif isinstance(value, date):
                sheet.cell(line, place, value).number_format = "dd/mm/yyyy"
            else:
                sheet.cell(line, place, value)
    for heading in sheet[1]:
        heading.font = Font(bold=True)

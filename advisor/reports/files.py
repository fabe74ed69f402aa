"""Every form of an analysis, saved in a folder."""

import base64
from pathlib import Path

import vl_convert

from advisor.domain.analysis import Analysis
from advisor.domain.answer import Chart
from advisor.reports import html, markdown
from advisor.reports.cells import as_csv
from advisor.reports.origin import all_quotes, papers_of, whole_table
from advisor.reports.workbook import workbook
from advisor.store.records import Store


def save(analysis: Analysis, store: Store, folder: Path) -> list[Path]:
    assert analysis.answer
    quotes, papers = all_quotes(analysis.answer, store), papers_of(analysis.answer, store)
    tables = [whole_table(table, papers) for table in analysis.answer.tables]
    images = {f"grafico-{n}.png": _png(chart) for n, chart in enumerate(analysis.answer.charts, 1)}
    contents = {
        "relatorio.html": html.report(analysis, quotes).encode(),
        "relatorio.xlsx": workbook(analysis, quotes, papers),
        "resposta.md": markdown.report(analysis, list(images)).encode(),
        "analise.json": analysis.model_dump_json(indent=2).encode(),
        **images,
        **{f"tabela-{n}.csv": as_csv(table) for n, table in enumerate(tables, 1)},
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in contents]


def _png(chart: Chart) -> bytes:
    if chart.spec:
        return vl_convert.vegalite_to_png(chart.spec, scale=2)
    return base64.b64decode(chart.png or "")

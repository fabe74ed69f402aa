from typing import Any

from fastapi import APIRouter, Response

from advisor.domain.analysis import Analysis
from advisor.errors import ConflictError, NotFoundError
from advisor.reports import html, markdown
from advisor.reports.cells import as_csv
from advisor.reports.origin import Quotes, all_quotes, papers_of, whole_table
from advisor.reports.workbook import workbook
from api.fields import Id
from api.service import Served, Service

router = APIRouter(prefix="/api/v1/analyses/{id}", tags=["reports"])

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def _as(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


@router.get("/report.html", **_as("text/html"))
def html_report(id: Id, service: Served) -> Response:
    """One self-contained file, made to be printed."""
    analysis, quotes = _answered(id, service)
    return _file(html.report(analysis, quotes), "text/html", analysis, ".html", "inline")


@router.get("/report.md", **_as("text/markdown"))
def markdown_report(id: Id, service: Served) -> Response:
    analysis, _ = _answered(id, service)
    return _file(markdown.report(analysis), "text/markdown", analysis, ".md")


@router.get("/report.xlsx", **_as(XLSX))
def xlsx_report(id: Id, service: Served) -> Response:
    """Facts, tables and every quote used, as numbers and dates."""
    analysis, quotes = _answered(id, service)
    assert analysis.answer
    content = workbook(analysis, quotes, papers_of(analysis.answer, service.store))
    return _file(content, XLSX, analysis, ".xlsx")


@router.get("/tables/{number}.csv", **_as("text/csv"))
def table_file(id: Id, number: int, service: Served) -> Response:
    """One of the answer's tables, counted from 1, with semicolons and decimal commas."""
    analysis = service.store.existing(id)
    answer = analysis.answer
    if not (answer and 1 <= number <= len(answer.tables)):
        raise NotFoundError("Essa resposta não tem essa tabela.")
    table = whole_table(answer.tables[number - 1], papers_of(answer, service.store))
    return _file(as_csv(table), "text/csv", analysis, f"-tabela-{number}.csv")


def _answered(id: str, service: Service) -> tuple[Analysis, list[Quotes]]:
    analysis = service.store.existing(id)
    if not analysis.answer:
        raise ConflictError("Só há relatório de uma análise que terminou com uma resposta.")
    return analysis, all_quotes(analysis.answer, service.store)


def _file(
    content: str | bytes, media_type: str, of: Analysis, ending: str, use: str = "attachment"
) -> Response:
    disposition = f"{use}; filename={markdown.file_name(of)}{ending}"
    headers = {"Content-Disposition": disposition, "X-Content-Type-Options": "nosniff"}
    return Response(content, media_type=media_type, headers=headers)

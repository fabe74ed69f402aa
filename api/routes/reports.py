from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Response

from advisor.reports import downloads
from api.fields import Id
from api.service import Served, Service

router = APIRouter(prefix="/api/v1/analyses/{id}", tags=["reports"])

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def _as(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


@router.get("/report.html", **_as("text/html"))
async def html_report(id: Id, service: Served) -> Response:
    """One self-contained file, made to be printed."""
    return _file(await service.aside.run(downloads.report, id, "html"), "text/html", "inline")


@router.get("/report.md", **_as("text/markdown"))
async def markdown_report(id: Id, service: Served) -> Response:
    return _file(await _as_text(service, downloads.report, id, "md"), "text/markdown")


@router.get("/report.xlsx", **_as(XLSX))
async def xlsx_report(id: Id, service: Served) -> Response:
    """Facts, tables and every quote used, as numbers and dates."""
    return _file(await service.aside.run(downloads.report, id, "xlsx"), XLSX)


@router.get("/tables/{number}.csv", **_as("text/csv"))
async def table_file(id: Id, number: int, service: Served) -> Response:
    """One of the answer's tables, counted from 1, with semicolons and decimal commas."""
    return _file(await _as_text(service, downloads.table, id, number), "text/csv")


async def _as_text(
    service: Service, make: Callable[..., downloads.Download], id: str, which: object
) -> downloads.Download:
    analysis = await service.runs.stored(id)
    return await service.aside.run(make, id, which, is_heavy=analysis.is_large)


def _file(download: downloads.Download, media_type: str, use: str = "attachment") -> Response:
    name, content = download
    headers = {
        "Content-Disposition": f"{use}; filename={name}",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(content, media_type=media_type, headers=headers)

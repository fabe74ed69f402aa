"""The one shape of every error: `{"error": {"code", "message"}}`."""

import logging
import sqlite3
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from temporalio.service import RPCError

from advisor.errors import (
    AdvisorError,
    BusyError,
    ConflictError,
    NoDataError,
    NotFoundError,
    UnavailableError,
)
from advisor.store.database import OUTAGES, cause_of
from advisor.validation import bad_fields
from api.page_files import as_a_page, is_a_visit

logger = logging.getLogger(__name__)

_KINDS = {
    400: ("bad_request", "Não foi possível ler o pedido."),
    401: ("unauthorized", "Falta a senha de acesso, ou ela está errada."),
    403: ("forbidden", "Pedido recusado."),
    404: ("not_found", "Não encontrado."),
    405: ("method_not_allowed", "Esta rota não aceita esse método."),
    409: ("conflict", "O pedido não cabe no estado atual."),
    413: ("too_large", "O pedido passa do tamanho aceito."),
    422: ("invalid", "Pedido inválido."),
    429: ("too_many", "Pedidos demais. Tente de novo em instantes."),
    500: ("internal", "Erro interno. Os detalhes estão no log do servidor."),
    503: ("unavailable", "Um serviço de que dependemos não responde."),
}
_STATUSES: dict[type[AdvisorError], int] = {
    NotFoundError: 404,
    NoDataError: 404,
    ConflictError: 409,
    BusyError: 429,
    UnavailableError: 503,
    AdvisorError: 422,
}
EXPECTED = (AdvisorError, RPCError, *OUTAGES)


class Problem(BaseModel):
    code: str = Field(examples=["not_found"])
    message: str = Field(examples=["Não existe a análise an_0."])


class ErrorReply(BaseModel):
    error: Problem


_AS_JSON = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorReply"}}}
# With `model` alone, an error would be declared in the media type of its route.
RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"description": code, "content": _AS_JSON}
    for status, (code, _) in _KINDS.items()
    if status not in (405, 500)
}
RESPONSES["default"] = {"description": "Any other error", "model": ErrorReply}


def error_response(status: int, message: str | None = None, **headers: str) -> JSONResponse:
    code, usual = _KINDS.get(status, _KINDS[400])
    reply = ErrorReply(error=Problem(code=code, message=message or usual))
    if status in (429, 503):
        headers.setdefault("Retry-After", "5")
    return JSONResponse(reply.model_dump(), status, headers)


def explained(error: Exception) -> tuple[int, str]:
    """A status, and a message that holds nothing of the server's insides."""
    match error:
        case AdvisorError():
            return next(s for kind, s in _STATUSES.items() if isinstance(error, kind)), str(error)
        case MemoryError():
            return 503, "Faltou memória no servidor."
        case RPCError():
            logger.warning("Temporal failed: %s", error.message)
            return 503, f"O Temporal não responde ({error.status.name})."
        case _ if isinstance(error, OUTAGES):
            logger.warning("The database failed: %s", cause := cause_of(error))
            # PostgreSQL's reasons name hosts and users; SQLite's name nothing.
            is_local = isinstance(getattr(error, "orig", None), sqlite3.Error)
            return 503, f"O banco de dados falhou: {cause if is_local else 'não responde'}."
    return 500, _KINDS[500][1]


def invalid(errors: Any) -> str:
    """Names each bad field, without repeating what was sent."""
    return f"Pedido inválido. {bad_fields(errors)}".encode(errors="replace").decode()


def _response(error: Exception) -> JSONResponse:
    match error:
        case RequestValidationError():
            return error_response(422, invalid(error.errors()))
        case HTTPException():
            return error_response(error.status_code, **(error.headers or {}))
    return error_response(*explained(error))


def handle_errors(app: FastAPI) -> None:
    async def respond(call: Request, error: Exception) -> Response:
        return as_a_page(_response(error)) if is_a_visit(call) else _response(error)

    for kind in (*EXPECTED, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, respond)

"""Words a vendor's failure. Its own text may echo a key, so it is read and never repeated."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from advisor.errors import ModelUnavailableError

LONGEST_WAIT = 86_400

_SPEND_LIMIT = re.compile(
    r"spend(?:ing)?[_ ]limit|specified \w+(?: api)? usage limit|hard[_ ]limit"
)
_NO_BALANCE = re.compile(r"credit[_ ]balance|insufficient[_ ](?:quota|balance|credit)")
_NO_SUCH_MODEL = re.compile(r"model_not_found|(?:invalid|unknown) model")
_TOO_LONG = re.compile(r"context[_ ](?:length|window|size)|prompt is too long")
_ABOUT_SCHEMA = re.compile(r"response_format|json_schema|output_config|grammar")


class RequestRejectedError(ModelUnavailableError):
    """The server may accept the same request without its schema."""


def timed_out() -> ModelUnavailableError:
    return ModelUnavailableError("tempo esgotado à espera da resposta")


def unreachable() -> ModelUnavailableError:
    return ModelUnavailableError("sem conexão com o servidor do modelo")


def interrupted() -> ModelUnavailableError:
    return ModelUnavailableError("a resposta foi interrompida")


def from_status(status: int, body: object, headers: Mapping[str, str]) -> ModelUnavailableError:
    said = str(body).lower()
    if cause := _lasting_cause(status, said):
        return ModelUnavailableError(cause, permanent=True)
    wait = _retry_after(headers)
    if status == 429:
        return ModelUnavailableError("limite de requisições atingido, HTTP 429", retry_after=wait)
    if status in (503, 529):
        return ModelUnavailableError(f"serviço sobrecarregado, HTTP {status}", retry_after=wait)
    if status >= 500 or status in (408, 409):
        kind = RequestRejectedError if _ABOUT_SCHEMA.search(said) else ModelUnavailableError
        return kind(f"erro no servidor do modelo, HTTP {status}", retry_after=wait)
    return RequestRejectedError(f"o servidor rejeitou o pedido, HTTP {status}", permanent=True)


def _lasting_cause(status: int, said: str) -> str | None:
    if status >= 500:
        return None
    if status == 401:
        return "chave de API inválida"
    # Both vendors report money problems as a 400 or a 429, told apart only by the body.
    if _SPEND_LIMIT.search(said):
        return "limite de gastos da conta atingido"
    if status == 402 or _NO_BALANCE.search(said):
        return "conta sem saldo de créditos"
    if status == 403:
        return "a chave de API não tem permissão para este modelo"
    if status == 404 or _NO_SUCH_MODEL.search(said):
        return "modelo não encontrado nesse endereço"
    if status == 413 or _TOO_LONG.search(said):
        return "o pedido não cabe no contexto do modelo"
    return None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    seconds, stated = 0.0, headers.get("retry-after", "")
    with suppress(ValueError, TypeError):
        seconds = (parsedate_to_datetime(stated) - datetime.now(UTC)).total_seconds()
    with suppress(ValueError):
        seconds = float(stated)
    with suppress(ValueError):
        seconds = float(headers.get("retry-after-ms", "")) / 1000
    return min(seconds, LONGEST_WAIT) if seconds > 0 else None

"""Words a vendor's failure. Its own text may echo a key, so it is read and never repeated."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from types import ModuleType

from advisor.errors import ModelUnavailableError
from advisor.llm.options import Option

LONGEST_WAIT = 86_400
INTERRUPTED = "a resposta foi interrompida"

_SPEND_LIMIT = re.compile(
    r"spend(?:ing)?[_ ]limit|specified \w+(?: api)? usage limit|hard[_ ]limit"
)
_NO_BALANCE = re.compile(r"credit[_ ]balance|insufficient[_ ](?:quota|balance|credit)")
_NO_SUCH_MODEL = re.compile(r"model_not_found|(?:invalid|unknown) model")
_TOO_LONG = re.compile(r"context[_ ](?:length|window|size)|prompt is too long")
_OTHER_LIMIT_NAME = re.compile(r"use \W*max_completion_tokens")
_MENTIONS: dict[Option, re.Pattern[str]] = {
    "schema": re.compile(r"response_format|schema|grammar|output_config(?!\.effort)"),
    "temperature": re.compile(r"temperature"),
    # Ollama calls it thinking.
    "effort": re.compile(r"effort|support thinking|think value"),
}


class RequestRejectedError(ModelUnavailableError):
    """The server may accept the same request without some option, likeliest one that it `named`."""

    def __init__(
        self,
        cause: str,
        named: set[Option],
        *,
        permanent: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(cause, permanent=permanent, retry_after=retry_after)
        self.named = named


@contextmanager
def translated(sdk: ModuleType, *broken_stream: type[Exception]) -> Iterator[None]:
    """Both vendors' SDKs name their errors alike, but for those of a `broken_stream`."""
    try:
        yield
    except sdk.APITimeoutError:
        raise TimeoutError from None
    except sdk.APIConnectionError:
        raise ModelUnavailableError("sem conexão com o servidor do modelo") from None
    except sdk.APIStatusError as error:
        raise _from_status(error.status_code, error.body, error.response.headers) from None
    except broken_stream:
        raise ModelUnavailableError(INTERRUPTED) from None


def _from_status(status: int, body: object, headers: Mapping[str, str]) -> ModelUnavailableError:
    # An error in the middle of a stream comes with the status of its start.
    if status == 200:
        return ModelUnavailableError(INTERRUPTED)
    said = str(body).lower()
    if cause := _lasting_cause(status, said):
        return ModelUnavailableError(cause, permanent=True)
    wait = _retry_after(headers)
    if status == 429:
        return ModelUnavailableError("limite de requisições atingido, HTTP 429", retry_after=wait)
    named = {option for option, mention in _MENTIONS.items() if mention.search(said)}
    if status in (503, 529):
        # The service that compiles schemas can be down while the model is up.
        cause = f"serviço sobrecarregado, HTTP {status}"
        return RequestRejectedError(cause, named & {"schema"}, retry_after=wait)
    if status >= 500 or status in (408, 409):
        cause = f"erro no servidor do modelo, HTTP {status}"
        return RequestRejectedError(cause, named, retry_after=wait)
    cause = f"o servidor rejeitou o pedido, HTTP {status}"
    return RequestRejectedError(cause, named, permanent=True)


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
    if _OTHER_LIMIT_NAME.search(said):
        return "este modelo exige OPENAI_MAX_TOKENS_PARAMETER=max_completion_tokens"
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

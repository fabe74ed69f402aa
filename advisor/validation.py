"""Pydantic's complaints, in Portuguese and without the values, which may be long or secret."""

from collections.abc import Mapping, Sequence
from typing import Any

MAX_COMPLAINTS = 8
# By the error's type, or else by its first word.
_COMPLAINTS = {
    "missing": "é obrigatório",
    "extra_forbidden": "não é um campo conhecido",
    "string_too_short": "não pode ficar vazio",
    "string_too_long": "passa de {max_length} caracteres",
    "string_pattern_mismatch": "tem um caractere ou um formato que não vale aqui",
    "too_short": "tem menos itens que o mínimo, que é {min_length}",
    "too_long": "tem mais itens que o máximo, que é {max_length}",
    "greater_than": "deve ser maior que {gt}",
    "greater_than_equal": "deve ser no mínimo {ge}",
    "less_than": "deve ser menor que {lt}",
    "less_than_equal": "deve ser no máximo {le}",
    "literal_error": "deve ser {expected}",
    "enum": "deve ser {expected}",
    "union_tag_invalid": "{discriminator} deve ser um destes: {expected_tags}",
    "union_tag_not_found": "falta {discriminator}",
    "json": "não é um JSON válido",
    "string": "deve ser um texto",
    "int": "deve ser um número inteiro",
    "float": "deve ser um número",
    "finite": "deve ser um número finito",
    "bool": "deve ser true ou false",
    "date": "deve ser uma data que exista, como 2025-03-14",
    "datetime": "deve ser uma data que exista, como 2025-03-14",
    "list": "deve ser uma lista",
    "tuple": "deve ser uma lista",
    "dict": "deve ser um objeto",
    "model": "deve ser um objeto",
}


def complaint(error: Mapping[str, Any]) -> str:
    context = error.get("ctx") or {}
    kind = error["type"]
    # Our own validators speak Portuguese. The one other is that of FastAPI's files.
    if kind == "value_error":
        own = str(context["error"])
        return "deve ser um arquivo" if own.startswith("Expected UploadFile") else own
    text = _COMPLAINTS.get(kind) or _COMPLAINTS.get(kind.partition("_")[0], "tem um valor inválido")
    return text.format(**{name: _worded(value) for name, value in context.items()})


def bad_fields(errors: Sequence[Mapping[str, Any]]) -> str:
    return "; ".join(
        f"{'.'.join(map(str, error['loc']))[:80] or 'o conteúdo'}: {complaint(error)}"
        for error in errors[:MAX_COMPLAINTS]
    )


def _worded(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".").replace(".", ",")
    return str(value).replace("' or '", "' ou '")

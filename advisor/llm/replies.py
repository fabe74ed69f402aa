"""Takes the JSON, the draft or the code out of whatever a model wrapped it in."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from advisor.domain.program import Program
from advisor.domain.text import visible
from advisor.errors import UnusableReplyError
from advisor.llm.model import EMPTY
from advisor.validation import bad_fields

M = TypeVar("M", bound=BaseModel)

MAX_DRAFT_LENGTH = 20_000
MAX_JSON_LENGTH = 60_000

# Local reasoning models think aloud before the reply.
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_WHOLE_FENCE = re.compile(r"(?P<fence>`{3,}|~{3,})[\w ]*\n(?P<body>.*?)(?P=fence)", re.DOTALL)
_CODE_BLOCK = re.compile(r"^```(?P<language>\w*) *\n(?P<body>.*?)^```", re.DOTALL | re.MULTILINE)
_SHELLS = ("sh", "bash", "shell")
_SHELL_LINE = re.compile(r"#!.*sh\b")
_OBJECT_START = re.compile(r'\{\s*"')


def read_draft(text: str) -> str:
    text = _bounded(text, MAX_DRAFT_LENGTH)
    if (fenced := _WHOLE_FENCE.fullmatch(text)) and fenced["fence"] not in fenced["body"]:
        text = fenced["body"].strip()
    if not text:
        raise UnusableReplyError(EMPTY)
    return text


def read_program(text: str, limit: int) -> Program:
    """The first fenced block, or else the whole reply."""
    text = _bounded(text, MAX_JSON_LENGTH + limit)
    block = _CODE_BLOCK.search(text)
    code = block["body"].strip() if block else text
    if not code:
        raise UnusableReplyError(EMPTY)
    if len(code) > limit:
        raise UnusableReplyError(f"código longo demais: o limite é de {limit} caracteres.")
    is_shell = (block and block["language"].lower() in _SHELLS) or _SHELL_LINE.match(code)
    return Program(language="shell" if is_shell else "python", text=code)


def read_json(text: str, key: str) -> dict[str, Any]:
    """The one JSON object in the text that has `key`."""
    text = _bounded(text, MAX_JSON_LENGTH)
    found: list[dict[str, Any]] = []
    position = 0
    while start := _OBJECT_START.search(text, position):
        try:
            candidate, position = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position = start.end()
        else:
            if key in candidate and candidate not in found:
                found.append(candidate)
    if len(found) == 1:
        # An escape may spell what the text itself could not hold.
        whole: dict[str, Any] = json.loads(visible(json.dumps(found[0], ensure_ascii=False)))
        return whole
    # With two, one may be an echo of the prompt's example or of the draft.
    kind = "mais de um JSON" if found else "JSON malformado" if position else "resposta sem JSON"
    raise UnusableReplyError(f"{kind}: responda só com um objeto JSON válido, com a chave {key}.")


def validated(shape: type[M], data: object) -> M:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        found = bad_fields(error.errors())
        raise UnusableReplyError(f"JSON fora do formato: {found}.") from error


def _bounded(text: str, limit: int) -> str:
    text = visible(_THINKING.sub("", text)).strip()
    if len(text) > limit:
        raise UnusableReplyError(f"resposta longa demais: o limite é de {limit} caracteres.")
    return text

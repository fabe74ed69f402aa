"""Turns the runner's report, which the code may have forged, into an `Execution`."""

import base64
import io
from typing import Any, Literal

from PIL import Image
from pydantic import BaseModel, TypeAdapter, ValidationError

from advisor.sandbox import execution as bounds
from advisor.sandbox.execution import Execution, Failure
from advisor.sandbox.limits import REPORT_BYTES, explain
from advisor.sandbox.runner import STARTED

TAIL_LENGTH = 2000
MAX_RESULTS = 200
RESULT = TypeAdapter(tuple[Literal["facts", "tables", "images"], dict[str, Any]])
RULES = {
    "facts": f"informe até {bounds.MAX_FACTS} fatos",
    "tables": f"informe até {bounds.MAX_TABLES} tabelas",
    "images": f"informe até {bounds.MAX_IMAGES} imagens",
    "name": "use até 40 letras minúsculas sem acento, dígitos ou _, começando por letra",
    "label": f"use um texto de até {bounds.MAX_LABEL_LENGTH} caracteres",
    "title": f"use um texto de até {bounds.MAX_LABEL_LENGTH} caracteres",
    "value": "use um número finito, de módulo menor que 1e15",
    "unit": 'use "%", "p.p.", "vezes", "" ou três letras maiúsculas, como "BRL"',
    "change": "use True ou False",
    "decimals": "use um inteiro de 0 a 8",
    "start": "use uma data",
    "end": "use uma data",
    "columns": f"use de 1 a {bounds.MAX_COLUMNS} colunas",
    "rows": (
        f"use de 1 a {bounds.MAX_ROWS} linhas, com números finitos, datas "
        f"ou textos de até {bounds.MAX_CELL_LENGTH} caracteres"
    ),
    "png": f"use um PNG de até {bounds.MAX_IMAGE_BYTES} bytes",
}


class RunnerNotStartedError(Exception):
    """The sandbox failed before any of the code ran."""


class _Ending(BaseModel):
    failure: Failure | None
    stdout: str
    stderr: str


def failed(failure: Failure, timeout: float, cause: str = "", stdout: str = "") -> Execution:
    detail = f"{explain(failure, timeout)}\n{_tail(cause)}".strip()
    return Execution(failure=failure, detail=detail, stdout=_tail(stdout))


def read_report(output: bytes, timeout: float) -> Execution:
    """`output` is all that the runner wrote, or a start of it longer than REPORT_BYTES."""
    if len(output) > REPORT_BYTES:
        return failed("output", timeout)
    complaint, started, report = output.partition(STARTED)
    if not started:
        raise RunnerNotStartedError(_tail(complaint.decode(errors="replace")) or "sem mensagem")
    if not report:
        return failed("error", timeout, "O processo foi encerrado por um sinal.")
    first, _, results = report.partition(b"\n")
    try:
        ending = _Ending.model_validate_json(first)
    except ValidationError:
        return failed("invalid", timeout, "O relatório da execução está ilegível.")
    if ending.failure:
        return failed(ending.failure, timeout, ending.stderr, ending.stdout)
    try:
        return Execution.model_validate({"stdout": _tail(ending.stdout), **_results(results)})
    except ValidationError as error:
        return failed("invalid", timeout, _violations(error), ending.stdout)
    except ValueError as error:
        return failed("invalid", timeout, str(error), ending.stdout)


def _results(lines: bytes) -> dict[str, list[dict[str, Any]]]:
    if lines.count(b"\n") > MAX_RESULTS:
        raise ValueError(f"Há resultados demais: {RULES['facts']}.")
    results: dict[str, list[dict[str, Any]]] = {"facts": [], "tables": [], "images": []}
    for line in lines.splitlines():
        try:
            kind, fields = RESULT.validate_json(line)
        except ValidationError:
            raise ValueError("Informe resultados apenas com fact, table e image.") from None
        results[kind].append(fields)
    if len(results["images"]) > bounds.MAX_IMAGES:
        raise ValueError(f"Há imagens demais: {RULES['images']}.")
    for image in results["images"]:
        image["png"] = _redrawn(image.get("png", ""))
    return results


def _redrawn(encoded: str) -> bytes:
    """A new PNG of the same pixels, so that no metadata or appended file leaves with them."""
    png = io.BytesIO()
    try:
        with Image.open(io.BytesIO(base64.b64decode(encoded)), formats=["PNG"]) as image:
            if image.width * image.height > bounds.MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            Image.frombytes("RGBA", image.size, image.convert("RGBA").tobytes()).save(png, "PNG")
    except Exception:  # Pillow's decoders raise many types.
        raise ValueError(
            f"A imagem deve ser um PNG válido de até {bounds.MAX_IMAGE_PIXELS} pixels."
        ) from None
    return png.getvalue()


def _violations(error: ValidationError) -> str:
    problems: dict[str, str] = {}
    for problem in error.errors():
        path = problem["loc"]
        known = [depth for depth, part in enumerate(path, 1) if part in RULES]
        path = path[: max(known, default=0)]
        if problem["type"] == "value_error" or not path:
            rule = problem["msg"].removeprefix("Value error, ")
        else:
            rule = f"{RULES[str(path[-1])]} (recebido: {problem['input']!r:.60})"
        problems.setdefault(".".join(map(str, path)) or "resultados", rule)
    return "\n".join(f"{place}: {rule}" for place, rule in list(problems.items())[:5])


def _tail(text: str) -> str:
    return "".join(c for c in text[-TAIL_LENGTH:] if c.isprintable() or c in "\n\t").rstrip()

"""What a model planner may write, derived from the tool registry: as a schema and in words."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from advisor.llm.model import Schema
from advisor.llm.schemas import STRING, array, choice, closed, inlined
from advisor.toolkit.tool import Tool
from advisor.tools import TOOLS
from advisor.understanding.requests import SERVED

_REFUSALS = {
    "advice": "conselho de compra, venda, espera ou proteção",
    "forecast": "previsão",
    "tax_due": "imposto devido ou limite legal",
    "legal_rate": "a taxa que uma regra fiscal ou aduaneira manda usar",
    "alert": "aviso ou agendamento",
    "book": "consulta à planilha que nenhuma ferramenta faz",
    "book_edit": "alterar a planilha",
    "tourist_rate": "câmbio turismo ou de uma instituição",
    "other_data": "outros dados, como reservas ou fluxo",
    "other_measure": "medida que nenhuma ferramenta calcula",
    "forward": "taxa a termo, NDF ou dólar futuro",
    "unknown_asset": "ativo sem dados",
    "unknown_period": "período de datas incertas",
    "unknown_term": "termo fora do glossário",
    "time_of_day": "cotação de um horário",
    "condition": "condição que ficou de fora",
    "unclear": "pergunta ambígua",
    "off_topic": "assunto alheio ao câmbio",
    "action": "fechar uma operação ou emitir um documento",
}
MODEL_REFUSALS = {kind: meaning for kind, meaning in _REFUSALS.items() if kind not in SERVED}
_TYPES = {"integer": "inteiro", "number": "número", "boolean": "true|false", "object": "Período"}
# Longer lists of options stand only in a tool's full description.
MAX_OPTIONS = 7


@cache
def plan_schema(with_code: bool = True) -> Schema:
    """The Contract's plan, less what code fills in: each action, and the final SYNTHESIZE.

    A branch for each tool's arguments would be too large for vendors, and their strict modes have
    no open object. So `args` is JSON in a string, and is validated here.
    """
    step = {
        "id": {"type": "integer"},
        "tool": choice(*(tool.name for tool in _offered(with_code))),
        "args": STRING | {"description": "O objeto de argumentos, em JSON."},
        "dependencies": array({"type": "integer"}),
        "description": STRING,
    }
    return closed(
        {
            "task_understanding": STRING,
            "complexity": choice("low", "medium", "high"),
            "steps": array(closed(step)),
            "refused": array(closed({"kind": choice(*MODEL_REFUSALS), "excerpt": STRING})),
            "choices": array(closed({"label": STRING, "question": STRING})),
        }
    )


def tool_list(with_code: bool) -> str:
    """Every tool in a line, with the arguments that it cannot do without."""
    return "\n".join(f"- {t.name}({_required(t)}): {t.description}" for t in _offered(with_code))


def tool_details(names: Iterable[str]) -> str:
    return "\n\n".join("\n".join([f"{name}:", *_fields(TOOLS[name])]) for name in names)


def _offered(with_code: bool) -> list[Tool[Any]]:
    return [tool for tool in TOOLS.values() if with_code or tool.action != "CODE"]


def _required(tool: Tool[Any]) -> str:
    schema = inlined(tool.arguments)
    fields = [
        name + f"={_options(field)}" * (0 < len(_values(field)) <= MAX_OPTIONS)
        for name, field in schema["properties"].items()
        if name in schema.get("required", [])
    ]
    return ", ".join([*fields, *["…"] * (len(fields) < len(schema["properties"]))])


def _fields(tool: Tool[Any]) -> Iterator[str]:
    for name, field in inlined(tool.arguments)["properties"].items():
        item = field.get("items", field)
        kind = _options(field) or _TYPES.get(item["type"], "data" if "format" in item else "texto")
        if "properties" in item and "end" not in item["properties"]:
            kind = "{" + ", ".join(item["properties"]) + "}"
        kind = f"lista de {kind}" if item is not field and not _values(field) else kind
        usual = f"; padrão {field['default']}" if field.get("default") else ""
        yield f"- {name} ({kind}{usual}) {field.get('description', '')}".rstrip()


def _values(field: Schema) -> list[str]:
    return list(field.get("items", field).get("enum", []))


def _options(field: Schema) -> str:
    options = "|".join(_values(field))
    return f"[{options}]" if options and "items" in field else options

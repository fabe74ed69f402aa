"""MCP: the verified analysis, and each data tool of the registry."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import date
from functools import cache
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from pydantic import BaseModel, Field, ValidationError, create_model

from advisor.domain.analysis import Analysis
from advisor.domain.answer import Answer
from advisor.domain.run import Request
from advisor.errors import BadInputError
from advisor.executor import Executor
from advisor.reports.markdown import answer_text
from advisor.settings import Settings
from advisor.toolkit.book_work import BookArguments
from advisor.tools import TOOLS
from api.errors import EXPECTED, explained, invalid
from api.fields import Body, Name, Question
from api.tool_calls import call_alone

ANALYSE = "analyse"
ANALYSE_DESCRIPTION = (
    "Responde a uma pergunta sobre câmbio, em português. Todo número é calculado de dados e "
    "verificado. Não recomenda nem prevê."
)
# These need the workflow's code writer, or its earlier steps.
_ONLY_IN_PLANS = ("code", "calculate", "net_result")
DATA_TOOLS = {name: tool for name, tool in TOOLS.items() if name not in _ONLY_IN_PLANS}


class _Scope(Body):
    as_of: date | None = Field(None, description="Nada após esta data existe. Padrão: hoje.")
    source: Name | None = Field(None, description="Usa só esta fonte ou arquivo importado.")


class _BookScope(_Scope):
    book: Name | None = Field(None, description="A planilha importada, se houver mais de uma.")


class _Asked(_BookScope):
    question: Question
    thread_id: Name | None = Field(None, description="Repita-o para continuar uma conversa.")


def mcp_server(
    settings: Settings, executor: Executor, analyse: Callable[[Request], Awaitable[Analysis]]
) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await asyncio.to_thread(_listing))

    async def call_tool(
        _: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        given = call.arguments or {}
        try:
            if call.name != ANALYSE:
                return await asyncio.to_thread(call_data_tool, call.name, given)
            analysis = await analyse(settings.request(**dict(_Asked.model_validate(given))))
        except ValidationError as error:
            return _failure(invalid(error.errors()))
        except EXPECTED as error:
            return _failure(explained(error)[1])
        if not analysis.answer:
            return _failure(analysis.reply)
        return _result(analysis.answer, analysis_id=analysis.id, status=analysis.status)

    def call_data_tool(name: str, given: dict[str, Any]) -> types.CallToolResult:
        if name not in DATA_TOOLS:
            raise BadInputError(f"Não existe a ferramenta {name[:40]}.")
        args = _arguments(name).model_validate(given).model_dump()
        scope = {key: args.pop(key, None) for key in ("as_of", "source", "book")}
        request = settings.request(TOOLS[name].title, **scope)
        return _result(call_alone(executor, request, name, args)[1])

    return Server(
        "forex-advisor",
        version=version("forex-advisor"),
        instructions=f"Prefira {ANALYSE}. Cite os valores como vêm, com data e fonte.",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


@cache
def _arguments(name: str) -> type[BaseModel]:
    own = DATA_TOOLS[name].arguments
    scope = _BookScope if issubclass(own, BookArguments) else _Scope
    return create_model(name, __base__=(scope, own))


@cache
def _listing() -> list[types.Tool]:
    described: list[tuple[str, str, type[BaseModel]]] = [(ANALYSE, ANALYSE_DESCRIPTION, _Asked)]
    described += [(name, tool.description, _arguments(name)) for name, tool in DATA_TOOLS.items()]
    return [
        types.Tool(
            name=name,
            description=description,
            input_schema=arguments.model_json_schema(),
            annotations=types.ToolAnnotations(read_only_hint=True),
        )
        for name, description, arguments in described
    ]


def _result(answer: Answer, **more: str) -> types.CallToolResult:
    # The client is a model, which sees no row of a book.
    hidden = {c.fact_id for t in answer.tables if t.is_private for row in t.rows for c in row}
    public = {
        "tables": [table for table in answer.tables if not table.is_private],
        "facts": [fact for fact in answer.facts if fact.id not in hidden],
    }
    answer = answer.model_copy(update=public)
    # A chart's points would fill a model's context.
    fields = answer.model_dump(mode="json", exclude={"charts", "mentions"}, exclude_none=True)
    text = types.TextContent(text=answer_text(answer))
    return types.CallToolResult(content=[text], structured_content=more | fields)


def _failure(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)

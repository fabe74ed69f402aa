"""Builds each role's prompt: fixed instructions from prompts/, and the run's data in tags."""

import json
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from advisor.answers.composition import gaps
from advisor.answers.rendering import Printer
from advisor.domain.answer import Answer, Table
from advisor.domain.article import Article
from advisor.domain.plan import Plan, StepResult
from advisor.domain.run import Brief, Role
from advisor.domain.thread import Exchange
from advisor.llm.model import Prompt
from advisor.portuguese.currencies import CODES, CRYPTO, INSTRUMENT_UNITS, ONLINE_ONLY
from advisor.roles.builtin_planner import plan_query
from advisor.roles.model_marks import marks_schema
from advisor.roles.plan_schema import MODEL_REFUSALS, plan_schema, tool_details, tool_list
from advisor.tools import TOOLS

_WEEKDAYS = ("segunda", "terça", "quarta", "quinta", "sexta", "sábado", "domingo")
_STEP_FIELDS = {"id", "tool", "args", "dependencies", "description"}
# They serve most of what the builtin planner cannot place.
_GENERAL_TOOLS = ("period_stats", "convert", "code", "compare")
MAX_DETAILED_TOOLS = 6
MAX_LISTED_FACTS = 12
TABLE_ENDS = 20
UNSEEN_ROWS = "(linhas que só o usuário vê)"
PLANNERS_MEMORY = 300
"""Characters of each earlier answer. The turn's reading holds what a plan needs of it."""


@cache
def instructions(role: Role, with_code: bool = True) -> str:
    text = files(__package__).joinpath("prompts", f"{role}.md").read_text("utf-8")
    if role != "planner":
        return text
    refusals = "; ".join(f"`{kind}`: {meaning}" for kind, meaning in MODEL_REFUSALS.items())
    return text.replace("$TOOLS", tool_list(with_code)).replace("$REFUSALS", refusals)


def for_planner(brief: Brief, with_code: bool = True) -> Prompt:
    data = _tagged(
        brief,
        PLANNERS_MEMORY,
        ativos=_assets(brief.request.settings.live_data),
        argumentos=tool_details(_likely_tools(brief, with_code)),
        maximo_de_etapas=str(brief.request.settings.max_steps - 1),
        plano_anterior=_steps(brief.plan) if brief.plan else "",
        resultados=_lines(map(_outcome, brief.results)),
        critica=_lines(brief.critique),
    )
    return Prompt(instructions("planner", with_code), data, plan_schema(with_code))


def for_coder(brief: Brief) -> Prompt:
    task = brief.code_task
    assert task
    data = _tagged(
        brief,
        tarefa=task.step.args["task"],
        dados=task.shape,
        maximo_de_caracteres=str(brief.request.settings.max_code_length),
        codigo_anterior=task.failed.text if task.failed else "",
        erro_do_codigo=task.error or "",
    )
    return Prompt(instructions("coder"), data)


def for_writer(brief: Brief) -> Prompt:
    data = _tagged(
        brief,
        **_evidence(brief),
        rascunho_anterior=brief.draft or "",
        critica=_lines(brief.critique),
    )
    return Prompt(instructions("writer"), data)


def for_verifier(brief: Brief, answer: Answer) -> Prompt:
    dimensions = brief.request.settings.dimensions
    data = _tagged(
        brief,
        **_evidence(brief),
        codigo="\n\n".join(found.program.text for found in brief.findings if found.program),
        resposta=answer.markdown,
        comentarios_do_redator=_lines(passage.text for passage in answer.commentary),
        dimensoes=", ".join(dimensions),
    )
    return Prompt(instructions("verifier"), data, marks_schema(dimensions))


def _evidence(brief: Brief) -> dict[str, str]:
    """What the writer writes from, and so what the verifier judges by."""
    findings, printer = brief.findings, Printer(brief)
    notes = [note for found in findings for note in found.limitations]
    statements = {id: " ".join(printer.plain(s).split()) for id, s in brief.statements.items()}
    return {
        "calculos": _lines(found.reading for found in findings if found.reading),
        "frases": _lines(f"{{{{{id}}}}} {text}" for id, text in statements.items()),
        "nomes": "; ".join(brief.names),
        "noticias": _lines(
            _article(id, item) for id, item in brief.articles.items() if item.summary
        ),
        "tabelas": "\n\n".join(_table(table) for found in findings for table in found.tables),
        "limitacoes": _lines([*(brief.plan.assumptions if brief.plan else []), *notes]),
        "avisos": _lines(gaps(brief)),
        "estilo_da_casa": brief.request.style,
    }


def _likely_tools(brief: Brief, with_code: bool) -> list[str]:
    """One whose arguments were just refused comes first; then those that rules would choose."""
    refused = [name for name in TOOLS if f"({name})" in (brief.problem or "")]
    steps = [*(brief.plan.tool_steps if brief.plan else []), *plan_query(brief).tool_steps]
    names = dict.fromkeys([*refused, *(step.tool or "" for step in steps), *_GENERAL_TOOLS])
    return [name for name in names if with_code or name != "code"][:MAX_DETAILED_TOOLS]


def _assets(live: bool) -> str:
    online = [*ONLINE_ONLY, *CRYPTO, *INSTRUMENT_UNITS]
    always = " ".join(code for code in CODES if code not in online)
    others = f"{' '.join(online)}, Selic, CDI e IPCA"
    if live:
        return f"{always} {others}"
    return f"{always}\nOs dados ao vivo estão desligados, e podem faltar: {others}"


def _tagged(brief: Brief, memory: int | None = None, /, **sections: str) -> str:
    as_of = brief.request.as_of
    sections = {
        "data_de_referencia": f"{as_of} ({_WEEKDAYS[as_of.weekday()]})",
        "conversa_anterior": "\n\n".join(_exchange(past, memory) for past in brief.history),
        "pergunta": brief.request.question,
        "comentarios_do_usuario": _lines(brief.user_feedback),
        **sections,
        "erro_na_sua_ultima_resposta": brief.problem or "",
    }
    return "\n\n".join(
        f"<{tag}>\n{_inert(text, tag)}\n</{tag}>" for tag, text in sections.items() if text
    )


def _exchange(past: Exchange, memory: int | None) -> str:
    fields = {"requests", "subjects", "against", "periods", "amounts", "numbers", "names"}
    read = past.query.model_dump_json(include=fields, exclude_defaults=True) if past.query else "{}"
    return f"Usuário: {past.question}\nLeitura: {read}\nResposta: {past.answer[:memory]}"


def _inert(text: str, tag: str) -> str:
    """Data can neither close its tag nor open another, nor pass for a line of the statements."""
    text = text if tag == "frases" else re.sub(r"(?m)^-(?= \{\{)", "*", text)
    return re.sub(r"<(?=\s*/|[^\W\d])", "&lt;", text)


def _lines(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in dict.fromkeys(items))


def _steps(plan: Plan) -> str:
    steps = [step.model_dump(mode="json", include=_STEP_FIELDS) for step in plan.tool_steps]
    return json.dumps({"steps": steps, "avisos": plan.gaps}, ensure_ascii=False)


def _outcome(step: StepResult) -> str:
    if not step.result:
        return f"etapa {step.step_id}: {step.status}. {step.stderr}"
    facts = ", ".join(fact.id for fact in step.result.facts[:MAX_LISTED_FACTS])
    return " ".join([f"etapa {step.step_id}: {step.status}. Fatos: {facts}.", *step.result.gaps])


def _article(id: str, article: Article) -> str:
    """As JSON, so that its text cannot pass for another line of the list."""
    return json.dumps({"frase": id, "resumo": article.summary}, ensure_ascii=False)


def _table(table: Table) -> str:
    rows = [table.columns, *([cell.text for cell in row] for row in table.rows)]
    if table.is_private:
        rows[1:] = [[UNSEEN_ROWS]]
    elif len(rows) > 2 * TABLE_ENDS:
        rows[TABLE_ENDS:-TABLE_ENDS] = [[UNSEEN_ROWS]]
    return "\n".join([table.title, *(" | ".join(row) for row in rows)])

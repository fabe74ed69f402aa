"""Builds each role's prompt: fixed instructions from prompts/, and the run's data in tags."""

import json
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from advisor.agent.composition import gaps
from advisor.agent.grounding import describe
from advisor.agent.model_marks import marks_schema
from advisor.agent.plan_schema import MODEL_REFUSALS, plan_schema, tool_list
from advisor.language.printing import day
from advisor.llm.model import Prompt
from advisor.models.answer import Answer, Table
from advisor.models.article import Article
from advisor.models.plan import Plan, StepResult
from advisor.models.run import Brief, Role
from advisor.models.thread import Exchange
from advisor.understanding.requests import REFUSALS

_WEEKDAYS = ("segunda", "terça", "quarta", "quinta", "sexta", "sábado", "domingo")
_STEP_FIELDS = {"id", "tool", "args", "dependencies", "description", "expected_output"}


@cache
def instructions(role: Role, with_code: bool = True) -> str:
    text = files("advisor.agent").joinpath("prompts", f"{role}.md").read_text("utf-8")
    if role != "planner":
        return text
    refusals = _lines(f"{kind}: {REFUSALS[kind].format(subject='…')}" for kind in MODEL_REFUSALS)
    return text.replace("$TOOLS", tool_list(with_code)).replace("$REFUSALS", refusals)


def for_planner(brief: Brief, with_code: bool = True) -> Prompt:
    data = _tagged(
        brief,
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
    findings = brief.findings
    notes = [note for found in findings for note in found.limitations]
    data = _tagged(
        brief,
        fatos=_lines(map(describe, brief.facts)),
        noticias=_lines(f"{{{{{id}}}}} = {_article(item)}" for id, item in brief.articles.items()),
        resumos=_lines(f"{found.reading}: {found.summary}" for found in findings),
        tabelas=_lines(table.title for found in findings for table in found.tables),
        limitacoes=_lines([*(brief.plan.assumptions if brief.plan else []), *notes]),
        avisos=_lines(gaps(brief)),
        estilo_da_casa=brief.request.style,
        rascunho_anterior=brief.draft or "",
        critica=_lines(brief.critique),
    )
    return Prompt(instructions("writer"), data)


def for_verifier(brief: Brief, answer: Answer) -> Prompt:
    dimensions = brief.request.settings.dimensions
    cited = {source.title for source in answer.sources}
    data = _tagged(
        brief,
        resposta=answer.markdown,
        tabelas="\n\n".join(map(_table, answer.tables)),
        limitacoes=_lines(answer.limitations),
        fatos=_lines(f"{describe(fact)}; método: {fact.method}" for fact in answer.facts),
        noticias=_lines(_article(item) for item in brief.articles.values() if item.title in cited),
        codigo="\n\n".join(found.program.text for found in brief.findings if found.program),
        calculos=_lines(found.reading for found in brief.findings),
        dimensoes=", ".join(dimensions),
    )
    return Prompt(instructions("verifier"), data, marks_schema(dimensions))


def _tagged(brief: Brief, **sections: str) -> str:
    as_of = brief.request.as_of
    sections = {
        "data_de_referencia": f"{as_of} ({_WEEKDAYS[as_of.weekday()]})",
        "conversa_anterior": "\n\n".join(map(_exchange, brief.history)),
        "pergunta": brief.request.question,
        "comentarios_do_usuario": _lines(brief.user_feedback),
        **sections,
        "erro_na_sua_ultima_resposta": brief.problem or "",
    }
    return "\n\n".join(
        f"<{tag}>\n{_inert(text)}\n</{tag}>" for tag, text in sections.items() if text
    )


def _exchange(past: Exchange) -> str:
    fields = {"requests", "subjects", "against", "periods", "amounts", "numbers", "names"}
    read = past.query.model_dump_json(include=fields, exclude_defaults=True) if past.query else "{}"
    return f"Usuário: {past.question}\nLeitura: {read}\nResposta: {past.answer}"


def _inert(text: str) -> str:
    """Data can neither close its tag nor open another."""
    return re.sub(r"<(?=\s*/|[^\W\d])", "&lt;", text)


def _lines(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in dict.fromkeys(items))


def _steps(plan: Plan) -> str:
    steps = [step.model_dump(mode="json", include=_STEP_FIELDS) for step in plan.tool_steps]
    return json.dumps({"steps": steps, "avisos": plan.gaps}, ensure_ascii=False)


def _outcome(step: StepResult) -> str:
    if not step.result:
        return f"etapa {step.step_id}: {step.status}. {step.stderr}"
    facts = ", ".join([*(fact.id for fact in step.result.facts), *step.result.articles])
    return " ".join([f"etapa {step.step_id}: {step.status}. Fatos: {facts}.", *step.result.gaps])


def _article(article: Article) -> str:
    """As JSON, so that its text cannot pass for another line of the list."""
    fields = {"veículo": article.source, "data": day(article.day), "título": article.title}
    return json.dumps(fields | {"resumo": article.summary}, ensure_ascii=False)


def _table(table: Table) -> str:
    rows = [table.columns, *([cell.text for cell in row] for row in table.rows)]
    return "\n".join([table.title, *(" | ".join(row) for row in rows)])

"""The tool for what no other covers: a model's code, run in a sandbox on the step's series."""

import base64
from datetime import date

from pydantic import Field

from advisor.domain.answer import Chart
from advisor.domain.fact import Fact
from advisor.domain.query import Span
from advisor.errors import CodeFailedError, UnusableReplyError
from advisor.portuguese.periods import find_spans, in_year
from advisor.portuguese.printing import listed, rate_decimals
from advisor.portuguese.text import fold
from advisor.sandbox.execution import Execution, ReportedFact
from advisor.toolkit.arguments import AnyAsset, Arguments, Period
from advisor.toolkit.generated_code import checks as code_checks
from advisor.toolkit.generated_code import data as code_data
from advisor.toolkit.generated_code.constants import constants
from advisor.toolkit.tool import Tool
from advisor.toolkit.window import Window, open_windows
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

MARK = "código gerado"
GENERATED = (
    f"Os valores marcados com “{MARK}” vêm de um programa que um modelo escreveu, e ficam fora da "
    "garantia dos demais: a fórmula ou o rótulo podem estar errados. A origem de cada um traz o "
    "código, para conferência."
)
METHOD = "código gerado por modelo, executado em ambiente isolado"
MAX_CONSTANTS_SHOWN = 12
MAX_CELLS_OFFERED = 60
_FAILURES = {
    "error": "terminou com erro",
    "timeout": "passou do tempo limite",
    "invalid": "não devolveu um resultado válido",
}


class CodeArguments(Arguments):
    task: str = Field(min_length=1, max_length=1000, description="O que calcular, com precisão.")
    assets: list[AnyAsset] = Field(min_length=1, max_length=6)
    period: Period
    indicators: list[code_data.Indicator] = Field([], description="Colunas a mais, se necessárias.")


def data_shape(arguments: CodeArguments, bench: Workbench) -> str:
    """What the code writer is told of the data."""
    data = code_data.frames(_windows(arguments, bench), arguments.indicators)
    values = [f'values["{fact.id}"]: {fact.label} ({fact.unit})' for fact in bench.call.inputs]
    return "\n".join([code_data.shape(data), *values])


def run_code(arguments: CodeArguments, bench: Workbench) -> None:
    windows = _windows(arguments, bench)
    bench.reading = f"cálculo sob medida de {listed(arguments.assets)} {windows[0].phrase}"
    execution = _checked_run(arguments, windows, bench)
    typed = constants(bench.program, bench.call.request.question)
    if len(typed) > MAX_CONSTANTS_SHOWN:
        typed[MAX_CONSTANTS_SHOWN:] = ["outros valores"]
    # Their own commas are decimal.
    assumed = f", que supõe {'; '.join(typed)}" * bool(typed)
    facts = {
        f.name: _record(f, windows, METHOD + assumed, bench) for f in code_checks.figures(execution)
    }
    bench.limitations.append(GENERATED)
    if typed:
        bench.limitations.append(
            f"Premissas que o modelo digitou no código, sem fonte nos dados: {'; '.join(typed)}."
        )
    bench.charts += [
        Chart(title=image.title, png=base64.b64encode(image.png).decode())
        for image in execution.images
    ]
    asked_for = [found.name for found in execution.facts]
    for name in [*asked_for, *list(facts)[len(asked_for) :][:MAX_CELLS_OFFERED]]:
        tell = bench.text.say if len(asked_for) == 1 else bench.text.item
        text = f"{facts[name].label}: {cite(facts[name])} ({MARK}{assumed})."
        (tell if name in asked_for else bench.text.offer)(name, text, assumed)
    for number, table in enumerate(execution.tables, 1):
        rows = [
            [cell if isinstance(cell, str) else facts[cell.name] for cell in row]
            for row in code_checks.cells(table, number)
        ]
        bench.table(f"{table.title} ({MARK})", [column.title for column in table.columns], rows)
        if not asked_for:
            text = f"O resultado está na tabela “{table.title}” ({MARK}{assumed})."
            bench.text.say(f"table_{number}", text, assumed)


def _windows(arguments: CodeArguments, bench: Workbench) -> list[Window]:
    assets = list(dict.fromkeys(arguments.assets))
    return open_windows(bench, assets, arguments.period, whole_history=bool(arguments.indicators))


def _checked_run(arguments: CodeArguments, windows: list[Window], bench: Workbench) -> Execution:
    values = {fact.id: fact.value for fact in bench.call.inputs}
    execution = bench.execute(code_data.frames(windows, arguments.indicators), values)
    bench.stdout = execution.stdout
    if execution.failure:
        kind = _FAILURES.get(execution.failure, "passou de um limite do ambiente isolado")
        raise CodeFailedError(kind, execution.detail)
    if not any(code_checks.figures(execution)):
        raise CodeFailedError(_FAILURES["invalid"], "nenhum valor saiu: chame fact() ou table().")
    try:
        code_checks.check_words(execution, bench.call.request.question)
        # Code that looks up a day fails without it, and would go unchecked.
        for all_days in (False, True):
            control = bench.execute(
                code_data.control_frames(windows, arguments.indicators, all_days),
                {id: value * 1.1 + 0.1 for id, value in values.items()},
            )
            if control.failure != "error":
                break
        code_checks.check_values(execution, control, bench.program.text)
    except UnusableReplyError as error:
        raise CodeFailedError("devolveu algo que não vem dos dados", str(error)) from error
    return execution


def _record(found: ReportedFact, windows: list[Window], method: str, bench: Workbench) -> Fact:
    first = min(window.inside.index[0].date() for window in windows)
    last = max(window.final.day for window in windows)
    # Code may say which days a value is about, but only days that it was given.
    days = [min(max(day, first), last) for day in _days(found, first, last)]
    is_rate = found.unit.isupper() and abs(found.value) < 2 * max(w.inside.max() for w in windows)
    usual = rate_decimals(found.value) if is_rate else 0 if _is_count(found) else 2
    return bench.fact(
        found.name,
        found.label.replace("²", " ao quadrado"),
        found.value,
        method,
        *(window.prices for window in windows),
        unit=found.unit,
        kind="change" if found.change else "level",
        decimals=usual if found.decimals is None else found.decimals,
        start=min(days),
        end=max(days),
        asked=windows[0].asked,
        source=f"{MARK} ({', '.join(dict.fromkeys(w.prices.source for w in windows))})",
        generated=True,
    )


def _days(found: ReportedFact, first: date, last: date) -> list[date]:
    """The days that the code gave, else those that the label names, as a table's row does."""
    given = [day for day in (found.start, found.end) if day]
    if given and min(given) <= last and max(given) >= first:
        return given
    spans = [span for span in find_spans(fold(found.label), last) if not span.is_relative]
    has_a_year = any(span.has_year for span in spans)
    named = []
    for span in spans:
        # With no year in the label, "janeiro" is each January of the period.
        years = range(first.year, last.year + 1)
        times = [span] if has_a_year else [in_year(span, year) for year in years]
        if inside := [each for each in times if each.first <= last and each.last >= first]:
            named.append(Span(inside[0].first, inside[-1].last))
    # A title's year holds its row's month; two dates apart are the ends of a stretch.
    inner = [
        span
        for span in named
        if not any(
            span.first <= other.first <= other.last <= span.last
            and other.last - other.first < span.last - span.first
            for other in named
        )
    ]
    return [day for span in inner for day in (span.first, span.last)] or [first, last]


def _is_count(found: ReportedFact) -> bool:
    return not found.unit and found.value.is_integer()


TOOL = Tool(
    name="code",
    action="CODE",
    title="Cálculo sob medida",
    description="Último recurso, só para o que nenhuma outra ferramenta calcula: um programador "
    "escreve código sobre as cotações diárias do período e devolve fatos, tabelas e um gráfico.",
    arguments=CodeArguments,
    run=run_code,
    sample={
        "task": "Retorno médio por dia da semana",
        "assets": ["USD/BRL"],
        "period": {"end": "2025-06-18"},
    },
    stands_alone=False,
    position=250,
)

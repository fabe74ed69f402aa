"""The `ask` command: progress on stderr, the answer on stdout."""

import sys
from pathlib import Path

from rich import box
from rich.console import Console
from rich.markdown import Markdown
from rich.table import Column, Table
from rich.text import Text

from advisor import report
from advisor.models.analysis import Analysis, Event
from advisor.models.answer import Answer
from advisor.models.run import Request
from advisor.settings import Settings
from advisor.tools.toolbox import open_toolbox
from cli.logs import start_logging
from cli.runner import on_interrupt, open_runner

_STEP_MARKS = {"success": "✓", "partial": "◐", "error": "✗", "skipped": "–"}
_ENDINGS = {
    "complete": "Análise completa!",
    "partial": "Resposta parcial.",
    "declined": "Pergunta não respondida.",
    "failed": "A análise falhou.",
    "cancelled": "Análise cancelada.",
}
_STAGES = {
    "planning": "Planejando análise...",
    "verifying": "Verificando qualidade...",
    "improving": "Melhorando resultado...",
    "replanning": "Replanejando...",
    "paused": "Em pausa.",
}


async def answer(
    settings: Settings, request: Request, *, as_json: bool, out: Path | None
) -> Analysis:
    start_logging(settings.advisor_home / "advisor.log")
    with open_toolbox(settings) as toolbox:
        if request.source:
            # A mistyped name is bad usage, and needs no run to be told.
            toolbox.market.check_source(request.source)
        async with open_runner(toolbox) as runner:
            if runner.web_ui:
                _say(f"Temporal: {runner.web_ui}/namespaces/default/workflows/{request.id}")
            async with on_interrupt(lambda: runner.runs.signal(request.id, "cancel")):
                analysis = await runner.analyse(request, lambda event: _say(_describe(event)))
    if as_json:
        print(analysis.model_dump_json(indent=2))
    elif analysis.answer:
        _show(analysis.answer)
    if not analysis.answer:
        _say(analysis.reason or "")
    elif out:
        for path in report.save(analysis, out):
            _say(f"{'Gráfico' if path.suffix == '.png' else 'Resposta'}: {path}")
    return analysis


def _say(line: str) -> None:
    print("".join(filter(str.isprintable, line)), file=sys.stderr, flush=True)


def _describe(event: Event) -> str:
    match event.phase:
        case "executing":
            count = len(event.data["plan"]["steps"])
            return f"Executando {count} {'etapa' if count == 1 else 'etapas'}..."
        case "step_complete":
            step = event.data["step"]
            return f"  {_STEP_MARKS[step['status']]} {step['description']}"
        case "complete":
            return _ENDINGS[event.data["status"]]
        case stage:
            return " ".join([_STAGES[stage], *event.data.get("issues", [])[:1]])


def _show(answer: Answer) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = min(console.width, 100) if console.is_terminal else 100
    console.print()
    console.print(Markdown(answer.markdown, justify="default", hyperlinks=False))
    for table in answer.tables:
        first, *rest = table.columns
        columns = [Column(first), *(Column(name, justify="right") for name in rest)]
        for column in columns:
            column.overflow = "fold"
        shown = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
        for row in table.rows:
            shown.add_row(*(Text(cell.text) for cell in row))
        console.print(f"\n{table.title}", style="bold")
        console.print(shown)
    for title, lines in report.endnotes(answer).items():
        console.print(f"\n{title}", style="bold")
        for line in lines:
            console.print(f"• {line}", soft_wrap=True)
    console.print(f"\n{report.NOTICE}", style="dim", soft_wrap=True)

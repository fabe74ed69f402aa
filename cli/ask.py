"""The `ask` command: progress on stderr, the answer on stdout."""

from pathlib import Path

from advisor.domain.analysis import Analysis, Event
from advisor.domain.run import Request
from advisor.reports.markdown import STATUSES
from advisor.settings import Settings
from advisor.store.books import Books
from advisor.wiring import open_services
from cli.logs import start_logging
from cli.printing import present, say
from cli.runner import on_interrupt, open_runner

_STEP_MARKS = {"success": "✓", "partial": "◐", "error": "✗", "skipped": "–"}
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
    with open_services(settings) as services:
        if request.source:
            # A mistyped name is bad usage, and needs no run to be told.
            services.market.check_source(request.source)
        if request.book:
            Books(services.store.engine).check(request.book)
        async with open_runner(services) as runner:
            if runner.web_ui:
                say(f"Temporal: {runner.web_ui}/namespaces/default/workflows/{request.id}")
            async with on_interrupt(lambda: runner.runs.signal(request.id, "cancel")):
                analysis = await runner.analyse(request, lambda event: say(_describe(event)))
    present(analysis, services.store, as_json=as_json, out=out)
    return analysis


def _describe(event: Event) -> str:
    match event.phase:
        case "executing":
            count = len(event.data["plan"]["steps"])
            return f"Executando {count} {'etapa' if count == 1 else 'etapas'}..."
        case "step_complete":
            step = event.data["step"]
            return f"  {_STEP_MARKS[step['status']]} {step['description']}"
        case "complete":
            return STATUSES[event.data["status"]]
        case stage:
            return " ".join([_STAGES[stage], *event.data.get("issues", [])[:1]])

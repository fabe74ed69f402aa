"""The `schedule` commands. Each imports what it needs, so that --help stays quick."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar
from zoneinfo import ZoneInfo

import typer

from advisor.errors import BadInputError
from advisor.validation import complaint
from cli.options import AsJson, Book, Question, Source

if TYPE_CHECKING:
    from advisor.domain.schedule import Definition, Schedule
    from api.schedules import Schedules

T = TypeVar("T")

NEEDS_A_WORKER = "Agendamentos só disparam enquanto forex-advisor serve ou worker está rodando."
OUTCOMES = {
    "running": "em andamento",
    "complete": "análise completa",
    "partial": "análise parcial",
    "declined": "pergunta recusada",
    "failed": "a análise falhou",
    "cancelled": "análise cancelada",
    "not_met": "condição não atingida",
    "still_met": "condição ainda atingida, sem novo aviso",
    "no_data": "sem dados para a condição",
    "missed": "perdido, pois nenhum worker o atendeu a tempo",
}

app = typer.Typer(no_args_is_help=True, help=f"Análises recorrentes e alertas. {NEEDS_A_WORKER}")

Id = Annotated[str, typer.Argument(help="O id que schedule list mostra.")]


@app.command()
def add(
    question: Question,
    cron: Annotated[str, typer.Option(help='Cinco campos, como "0 9 * * 1-5".')],
    name: Annotated[str | None, typer.Option(help="Por padrão, o começo da pergunta.")] = None,
    timezone: Annotated[str | None, typer.Option(help="Por padrão, America/Sao_Paulo.")] = None,
    source: Source = None,
    channel: Annotated[
        list[str] | None, typer.Option(help="Um nome de NOTIFY_CHANNELS; pode repetir.")
    ] = None,
    when: Annotated[
        tuple[str, str, str] | None,
        typer.Option(
            metavar="TIPO SENTIDO VALOR",
            help="Faz dele um alerta: price above|below 6,20; change up|down|either 1,5 (em %); "
            "rsi above|below 70.",
        ),
    ] = None,
    asset: Annotated[
        str | None, typer.Option(help="O ativo de --when; por padrão, USD/BRL.")
    ] = None,
    quotes: Annotated[
        int | None, typer.Option(help="Pregões da variação (1) ou do RSI (14).")
    ] = None,
    as_json: AsJson = False,
    book: Book = None,
    business_day: Annotated[
        Literal["first", "last"] | None,
        typer.Option(help='Só no primeiro ou no último dia útil do mês, com --cron "0 9 * * *".'),
    ] = None,
) -> None:
    """Agenda uma pergunta, ou um alerta."""
    definition = _definition(
        name=name or " ".join(question.split())[:60],
        question=question,
        cron=cron,
        timezone=timezone,
        source=source,
        book=book,
        business_day=business_day,
        channels=channel,
        condition=_condition(when, asset, quotes),
    )
    _print(_with_schedules(lambda schedules: schedules.create(definition)), as_json)
    typer.echo(NEEDS_A_WORKER, err=True)


@app.command("list")
def list_all(as_json: AsJson = False) -> None:
    """Lista os agendamentos."""
    found = _with_schedules(lambda schedules: schedules.newest())
    if as_json:
        typer.echo(f"[{','.join(schedule.model_dump_json() for schedule in found)}]")
    else:
        typer.echo("\n\n".join("\n  ".join(_lines(s)) for s in found) or "Nenhum agendamento.")


@app.command()
def show(id: Id, as_json: AsJson = False) -> None:
    """Mostra um agendamento, os próximos horários e o último disparo."""
    _print(_with_schedules(lambda schedules: schedules.read(id)), as_json)


@app.command()
def pause(id: Id, as_json: AsJson = False) -> None:
    """Suspende os disparos."""
    _print(_with_schedules(lambda schedules: schedules.pause(id)), as_json)


@app.command()
def resume(id: Id, as_json: AsJson = False) -> None:
    """Retoma os disparos, sem repor os que passaram."""
    _print(_with_schedules(lambda schedules: schedules.resume(id)), as_json)
    typer.echo(NEEDS_A_WORKER, err=True)


@app.command()
def trigger(id: Id, as_json: AsJson = False) -> None:
    """Dispara agora. Um alerta só avisa se a condição passou a valer."""
    _print(_with_schedules(lambda schedules: schedules.trigger(id)), as_json)
    typer.echo(f"Disparo pedido. {NEEDS_A_WORKER}", err=True)


@app.command()
def remove(id: Id) -> None:
    """Apaga um agendamento. As análises dele ficam."""
    _with_schedules(lambda schedules: schedules.remove(id))
    typer.echo(f"Agendamento {id} removido.")


def _with_schedules(act: Callable[["Schedules"], Awaitable[T]]) -> T:
    from advisor.settings import load_settings
    from advisor.wiring import open_services
    from api.schedules import Schedules
    from cli.temporal_client import temporal_client

    async def connected() -> T:
        async with temporal_client(settings) as (client, _):
            return await act(Schedules(client, settings, services.store, services.market))

    settings = load_settings()
    with open_services(settings) as services:
        return asyncio.run(connected())


def _condition(
    when: tuple[str, str, str] | None, asset: str | None, quotes: int | None
) -> dict[str, Any] | None:
    if not when:
        if asset or quotes:
            raise BadInputError("--asset e --quotes só valem com --when.")
        return None
    kind, direction, value = when
    try:
        threshold = float(value.removesuffix("%").replace(",", "."))
    except ValueError:
        raise BadInputError(
            f"Em --when, “{value}” não é um número como 6,20, sem separador de milhar."
        ) from None
    return _given(kind=kind, direction=direction, threshold=threshold, asset=asset, quotes=quotes)


def _definition(**fields: Any) -> "Definition":
    from pydantic import ValidationError

    from advisor.domain.schedule import Definition

    try:
        return Definition(**_given(**fields))
    except ValidationError as error:
        problems = "; ".join(f"{e['loc'][-1]}: {complaint(e)}" for e in error.errors())
        raise BadInputError(f"Agendamento inválido. {problems}") from None


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _print(schedule: "Schedule", as_json: bool) -> None:
    typer.echo(schedule.model_dump_json() if as_json else "\n  ".join(_lines(schedule)))


def _lines(schedule: "Schedule") -> Iterator[str]:
    yield f"{schedule.id}: {schedule.name}"
    yield f"Pergunta: {schedule.question}"
    which = {"first": ", no primeiro dia útil", "last": ", no último dia útil", None: ""}
    yield f"Quando: {schedule.cron} ({schedule.timezone}){which[schedule.business_day]}"
    times = ", ".join(f"{time:%d/%m/%Y %H:%M}" for time in schedule.next_runs[:3])
    yield "Pausado" if schedule.paused else f"Próximos: {times}"
    if schedule.source:
        yield f"Fonte: {schedule.source}"
    if schedule.book:
        yield f"Planilha: {schedule.book}"
    if schedule.condition:
        state = schedule.condition_state
        yield f"Condição: {schedule.condition_text}. {state.text if state else 'A conferir.'}"
    yield f"Canais: {', '.join(schedule.channels) or 'nenhum'}"
    runs = {"Último disparo": schedule.last_run}
    if schedule.last_analysis != schedule.last_run:
        runs["Última análise"] = schedule.last_analysis
    for title, run in runs.items():
        if run:
            time = run.scheduled_at.astimezone(ZoneInfo(schedule.timezone))
            analysis = f" ({run.analysis_id})" if run.analysis_id else ""
            yield f"{title}: {time:%d/%m/%Y %H:%M}, {OUTCOMES[run.outcome]}{analysis}"
            yield from (
                f"Aviso não entregue: {sent.error}" for sent in run.deliveries if sent.error
            )
    if schedule.undelivered:
        yield f"Aviso pendente, a tentar de novo a cada disparo: {', '.join(schedule.undelivered)}"
    yield from schedule.notes

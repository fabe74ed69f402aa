"""The `forex-advisor` program. Commands import what they need, so that --help stays quick."""

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from cli import books, news, prices, schedules
from cli.errors import PlainErrors
from cli.options import AsJson, AsOf, Book, Out, Question, Source

EXIT_CODES = {"complete": 0, "partial": 3, "declined": 3, "failed": 1, "cancelled": 1}

app = typer.Typer(
    cls=PlainErrors,
    help="Pesquisa de câmbio em que todo número é calculado e rastreável.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(prices.app, name="prices")
app.add_typer(books.app, name="book")
app.add_typer(news.app, name="news")
app.add_typer(schedules.app, name="schedule")


@app.command()
def ask(
    question: Question,
    as_of: AsOf = None,
    source: Source = None,
    offline: Annotated[bool, typer.Option("--offline", help="Não consulta o mercado.")] = False,
    as_json: AsJson = False,
    out: Out = None,
    book: Book = None,
) -> None:
    """Responde a uma pergunta sobre câmbio."""
    from advisor.settings import load_settings

    settings = load_settings()
    settings.live_data &= not offline
    request = settings.request(question, as_of and as_of.date(), source, book=book)
    if out:
        out.mkdir(parents=True, exist_ok=True)

    from cli.temporal_server import head_start

    with head_start(settings):
        with _loading():
            from cli.ask import answer

        analysis = asyncio.run(answer(settings, request, as_json=as_json, out=out))
    raise typer.Exit(EXIT_CODES[analysis.status])


@app.command()
def history(
    search: Annotated[str, typer.Option(help="Palavras da pergunta.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=1000, help="Quantas listar.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Lista as análises, da mais recente à mais antiga."""
    from cli.history import list_analyses

    list_analyses(limit, search, as_json=as_json)


@app.command()
def show(
    id: Annotated[str, typer.Argument(help="O id, como em history.")],
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Mostra uma análise guardada."""
    from cli.history import show_analysis

    show_analysis(id, as_json=as_json, out=out)


@app.command()
def prune(
    older_than: Annotated[
        int, typer.Option(min=0, max=36_500, metavar="DIAS", help="A idade, em dias.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Só diz o que apagaria.")] = False,
    as_json: AsJson = False,
) -> None:
    """Apaga as análises e conversas antigas, e os dados guardados que nenhuma outra usa."""
    from cli.history import prune_analyses

    prune_analyses(older_than, dry_run=dry_run, as_json=as_json)


@app.command()
def mcp() -> None:
    """Atende por MCP na entrada e na saída padrão."""
    from cli.mcp import serve_stdio

    asyncio.run(serve_stdio())


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Fora do loopback, exige AUTH_SECRET.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 escolhe uma porta livre.")] = 8000,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Só a API.")] = False,
) -> None:
    """Sobe a API, um worker e, se preciso, o Temporal."""
    with _loading():
        from cli.serve import serve

    asyncio.run(serve(host, port, with_worker=not no_worker))


@app.command()
def worker() -> None:
    """Sobe só um worker."""
    with _loading():
        from cli.working import work

    asyncio.run(work())


@app.command()
def doctor() -> None:
    """Confere cada parte configurada e diz o que está errado."""
    from cli.doctor import examine

    raise typer.Exit(0 if asyncio.run(examine()) else 1)


@contextmanager
def _loading() -> Iterator[None]:
    """What imports create is never garbage; not scanning it speeds start, exit and each run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

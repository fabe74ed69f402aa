"""The `news` commands. Each imports what it needs, so that --help stays quick."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from advisor.errors import AdvisorError, BadInputError
from cli.options import DAY_FORMATS, AsJson, AsOf

if TYPE_CHECKING:
    from advisor.domain.article import Article
    from advisor.news.newsroom import Newsroom

BROKEN_LINES_SHOWN = 20

app = typer.Typer(no_args_is_help=True, help="Importa, atualiza e busca notícias.")


@app.command("import")
def import_files(
    files: Annotated[
        list[Path], typer.Argument(help="Arquivos JSONL, listas em JSON, CSV ou planilhas.")
    ],
    as_json: AsJson = False,
) -> None:
    """Importa notícias: title, published, source e, se houver, url e summary."""
    from advisor.importing.articles import read_articles

    counts = {"new": 0, "repeated": 0, "undated": 0}
    broken: list[dict[str, Any]] = []
    refused = 0
    with _newsroom() as newsroom:
        for file in files:
            try:
                reading = read_articles(file)
            except BadInputError as error:
                typer.echo(f"Erro: {file}: {error}", err=True)
                refused += 1
                continue
            for line, reason in reading.broken[:BROKEN_LINES_SHOWN]:
                typer.echo(f"Erro: {file}, linha {line}: {reason}.", err=True)
            if (hidden := len(reading.broken) - BROKEN_LINES_SHOWN) > 0:
                typer.echo(f"Erro: {file}: e mais {hidden}; --json lista todas.", err=True)
            broken += [{"file": str(file), **line._asdict()} for line in reading.broken]
            with _progress("Guardando") as show:
                new = newsroom.add(_counted(reading.articles, show))
            counts["new"] += new
            counts["repeated"] += len(reading.articles) - new
            counts["undated"] += reading.undated
        if as_json:
            typer.echo(json.dumps({**counts, "broken": broken}))
        elif refused < len(files):
            typer.echo(f"{_described(**counts)} Linhas com erro: {len(broken)}.")
        if counts["new"] or counts["repeated"]:
            _embed_or_warn(newsroom)
    raise typer.Exit(2 if refused or broken else 0)


@app.command()
def search(
    query: Annotated[str, typer.Argument(help="O assunto, entre aspas.")],
    as_of: AsOf = None,
    since: Annotated[
        datetime | None, typer.Option(formats=DAY_FORMATS, help="Ignora tudo antes desta data.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=100, help="Quantas notícias, no máximo.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Busca nas notícias guardadas, sem consultar nenhum serviço."""
    from advisor.settings import today

    first, last = since and since.date(), as_of.date() if as_of else today()
    with _newsroom() as newsroom:
        if not query.strip():
            raise BadInputError("A busca está vazia. Exemplo: “pacote fiscal”")
        if first and first > last:
            raise BadInputError(f"--since é posterior ao fim do período, {last:%d/%m/%Y}.")
        found = newsroom.search(query, first, last, limit=limit)
    for note in found.notes:
        typer.echo(f"Aviso: {note}", err=True)
    if as_json:
        records = [article.model_dump(mode="json") for article in found.articles]
        typer.echo(json.dumps(records, ensure_ascii=False))
        return
    for article in found.articles:
        typer.echo(f"{article.day:%d/%m/%Y} · {article.source} · {article.title}")
        if article.url:
            typer.echo(f"  {article.url}")
    if not found.articles:
        typer.echo("Nenhuma notícia encontrada.")


@app.command()
def refresh(as_json: AsJson = False) -> None:
    """Lê os feeds de NEWS_FEEDS."""
    with _newsroom() as newsroom:
        report = newsroom.refresh()
        for problem in report.problems:
            typer.echo(f"Erro: {problem}", err=True)
        summary = _described(report.new, report.repeated, report.undated)
        typer.echo(json.dumps(asdict(report), ensure_ascii=False) if as_json else summary)
        if report.new or report.repeated:
            _embed_or_warn(newsroom)
    raise typer.Exit(1 if report.problems else 0)


@app.command()
def index() -> None:
    """Indexa por significado as notícias que faltam, e baixa o modelo se preciso."""
    with _newsroom() as newsroom:
        _embed(newsroom)
        typer.echo(f"Índice: {newsroom.describe()}.")


@contextmanager
def _newsroom() -> Iterator["Newsroom"]:
    from advisor.news.newsroom import open_newsroom
    from advisor.settings import load_settings
    from advisor.store.records import open_store

    settings = load_settings()
    with open_store(settings) as store, open_newsroom(settings, store) as newsroom:
        yield newsroom


def _embed(newsroom: "Newsroom") -> None:
    try:
        with _progress("Indexando por significado") as show:
            newsroom.embed_backlog(show)
    except KeyboardInterrupt:
        typer.echo("As notícias estão guardadas. Para retomar: forex-advisor news index", err=True)
        raise


def _embed_or_warn(newsroom: "Newsroom") -> None:
    try:
        _embed(newsroom)
    except AdvisorError as error:
        typer.echo(f"Aviso: {error} Por ora, a busca vai por palavra-chave.", err=True)


@contextmanager
def _progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal; elsewhere, a line at each tenth."""
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True)
    task, shown = bar.add_task(label), 0

    def show(done: int, total: int) -> None:
        nonlocal shown
        if sys.stderr.isatty():
            # Started late, so that it does not draw over the bar of the model's download.
            bar.update(task, completed=done, total=total)
            bar.start()
        elif (tenth := 10 * done // total) > shown:
            shown = tenth
            typer.echo(f"{label}: {done} de {total}", err=True)

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()


def _counted(articles: list["Article"], show: Callable[[int, int], None]) -> Iterator["Article"]:
    for done, article in enumerate(articles, 1):
        yield article
        if done % 1000 == 0:
            show(done, len(articles))


def _described(new: int, repeated: int, undated: int) -> str:
    return f"Notícias novas: {new}. Repetidas: {repeated}. Sem data, descartadas: {undated}."

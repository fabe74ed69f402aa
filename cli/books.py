"""The `book` commands. Each imports what it needs, so that --help stays quick."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli.options import AsJson, DateOrder, DecimalMark

if TYPE_CHECKING:
    from advisor.domain.book import BookSummary
    from advisor.store.books import Books

app = typer.Typer(no_args_is_help=True, help="Importa suas planilhas de faturas e recebimentos.")


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(help="Um arquivo CSV, xlsx, xls ou ods.")],
    name: Annotated[str, typer.Option(help="O nome da planilha, para usar em --book.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Substitui a planilha que já tem esse nome.")
    ] = False,
    currency: Annotated[
        str | None, typer.Option(help="A moeda das linhas que não a dizem, como USD.")
    ] = None,
    side: Annotated[
        Literal["payable", "receivable"] | None,
        typer.Option(help="A pagar ou a receber, para as linhas que não o dizem."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(help='O que é uma coluna, como "Vlr. ME=amount" ou 3=ignore; pode repetir.'),
    ] = None,
    date_order: DateOrder = None,
    decimal: DecimalMark = None,
    sheet: Annotated[str | None, typer.Option(help='A aba, ou "*" para todas.')] = None,
    as_json: AsJson = False,
) -> None:
    """Importa uma planilha de valores em moeda estrangeira."""
    from advisor.importing.books.reader import BookHints, corrections, read_book

    hints = BookHints(currency, side, date_order, decimal, sheet, corrections(column or []))
    with _books() as books:
        book = read_book(file, name, hints)
        books.save(book, replace)
    if as_json:
        typer.echo(book.summary.model_dump_json())
        return
    typer.echo(_described(book.summary))
    for warning in book.warnings:
        typer.echo(f"Aviso: {warning}", err=True)
    typer.echo(f'Para usar: forex-advisor ask "O que está em aberto?" --book {book.name}')


@app.command("list")
def list_all(as_json: AsJson = False) -> None:
    """Lista as planilhas importadas."""
    with _books() as books:
        found = books.all()
    if as_json:
        typer.echo(f"[{','.join(summary.model_dump_json() for summary in found)}]")
    else:
        typer.echo("\n".join(map(_described, found)) or "Nenhuma planilha importada.")


@app.command()
def remove(
    name: Annotated[str, typer.Argument(help="O nome dado na importação.")],
    versions: Annotated[
        bool, typer.Option("--versions", help="Apaga também as versões que as análises usaram.")
    ] = False,
) -> None:
    """Apaga uma planilha importada."""
    with _books() as books:
        books.remove(name, with_versions=versions)
    kept = "com as suas versões" if versions else "mas as versões ficam; --versions as apaga"
    typer.echo(f"Planilha {name} removida, {kept}.")


@app.command()
def template() -> None:
    """Imprime uma planilha de exemplo, em CSV, que serve de modelo."""
    from advisor.book.template import template

    sys.stdout.buffer.write(template())


@contextmanager
def _books() -> Iterator["Books"]:
    from advisor.settings import load_settings
    from advisor.store.books import Books
    from advisor.store.records import open_store

    with open_store(load_settings()) as store:
        yield Books(store.engine)


def _described(summary: "BookSummary") -> str:
    from advisor.portuguese.printing import listed, number

    items = f"{number(summary.rows, 0)} {'item' if summary.rows == 1 else 'itens'}"
    return f"{summary.name}: {items}, em {listed(summary.currencies)}"

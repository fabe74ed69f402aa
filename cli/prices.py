"""The `prices` commands. Each imports what it needs, so that --help stays quick."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cli.options import AsJson, DateOrder, DecimalMark

if TYPE_CHECKING:
    from advisor.store.imports import ImportedSeries, Imports

app = typer.Typer(no_args_is_help=True, help="Importa e gerencia seus arquivos de cotações.")

Name = Annotated[str, typer.Argument(help="O nome dado na importação.")]


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(help="Um arquivo CSV, xlsx, xls ou ods.")],
    asset: Annotated[str, typer.Option(help="O par cotado, como USD/BRL.")],
    name: Annotated[str, typer.Option(help="O nome da série, para usar em --source.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Substitui a série que já tem esse nome.")
    ] = False,
    stands_for: Annotated[
        Literal["ptax"] | None,
        typer.Option("--as", help="Vale como PTAX nos dias que o serviço e o cache não dão."),
    ] = None,
    date_order: DateOrder = None,
    decimal: DecimalMark = None,
    column: Annotated[
        str | None, typer.Option(help="A coluna do fechamento: nome ou número, a partir de 1.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="A aba da planilha.")] = None,
    side: Annotated[
        Literal["compra", "venda"] | None,
        typer.Option(help="Com --as ptax, o lado da cotação, se o arquivo não o diz."),
    ] = None,
    as_json: AsJson = False,
    append: Annotated[
        bool, typer.Option("--append", help="Acrescenta os dias à série que já tem esse nome.")
    ] = False,
) -> None:
    """Importa as cotações de um arquivo."""
    from advisor.importing.appending import save
    from advisor.importing.reader import Hints, read_prices

    with _imports() as imports:
        hints = Hints(date_order, decimal, column, sheet, side)
        series = read_prices(file, name, asset, hints, as_ptax=stands_for == "ptax")
        series = save(imports, series, replace=replace, append=append)
    if as_json:
        typer.echo(series.summary.model_dump_json())
        return
    typer.echo(_described(series))
    for warning in series.warnings:
        typer.echo(f"Aviso: {warning}", err=True)
    typer.echo(f'Para usar: forex-advisor ask "…" --source {stands_for or series.name}')


@app.command()
def show(name: Name) -> None:
    """Imprime uma série em CSV, da data mais antiga à mais recente."""
    with _imports() as imports:
        series = imports.existing(name)
    days = series.closes.index.to_numpy().astype("datetime64[D]")
    rows = (f"{day},{close}" for day, close in zip(days, series.closes, strict=True))
    typer.echo("\n".join(["date,close", *rows]))


@app.command("list")
def list_all(as_json: AsJson = False) -> None:
    """Lista as séries importadas."""
    with _imports() as imports:
        found = imports.all()
    if as_json:
        summaries = [series.summary.model_dump(mode="json") for series in found]
        typer.echo(json.dumps(summaries, ensure_ascii=False))
    else:
        typer.echo("\n".join(map(_described, found)) or "Nenhuma série importada.")
        assets = [series.asset for series in found if series.ptax]
        if len(assets) > len(set(assets)):
            typer.echo("Se dois arquivos trazem a mesma PTAX, vale o primeiro desta lista.")


@app.command()
def remove(name: Name) -> None:
    """Apaga uma série importada."""
    from advisor.store.schedules import ScheduleTables

    with _imports() as imports:
        users = ScheduleTables(imports.engine).using("source", *imports.existing(name).sources)
        imports.remove(name)
    typer.echo(f"Série {name} removida.")
    for user in users:
        typer.echo(f"Aviso: o agendamento “{user}” usava essa série.", err=True)


@contextmanager
def _imports() -> Iterator["Imports"]:
    from advisor.settings import load_settings
    from advisor.store.imports import Imports
    from advisor.store.records import open_store

    with open_store(load_settings()) as store:
        yield Imports(store.engine)


def _described(series: "ImportedSeries") -> str:
    from advisor.analytics.series import at
    from advisor.portuguese.printing import day, number

    first, last = (
        f"{day(quote.day)} ({quote.value:.8g})".replace(".", ",")
        for quote in (at(series.closes, 0), at(series.closes, -1))
    )
    count = len(series.closes)
    units = ("mês", "meses") if series.frequency == "monthly" else ("dia", "dias")
    size = f"{number(count, 0)} {units[count > 1]}"
    role = f"; vale como PTAX de {' e '.join(sorted(series.ptax))}" if series.ptax else ""
    return f"{series.name}: {series.asset}, {size}, de {first} a {last}{role}"

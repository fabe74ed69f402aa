"""How every command fails: one plain sentence and an exit code, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from advisor.errors import AdvisorError, BadInputError


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except AdvisorError as error:
        typer.echo(f"Erro: {error}", err=True)
        raise typer.Exit(2 if isinstance(error, BadInputError) else 1) from None
    except OSError as error:
        typer.echo(f"Erro de acesso a arquivo: {error}", err=True)
        raise typer.Exit(1) from None

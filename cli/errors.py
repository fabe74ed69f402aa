"""How every command fails: one plain sentence and an exit code, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer
from typer._click.exceptions import NoArgsIsHelpError, UsageError
from typer.core import TyperGroup

from advisor.errors import AdvisorError, BadInputError
from advisor.home import file_cause
from cli.usage import bad_usage


class PlainErrors(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _plainly():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _plainly():
            return super().invoke(ctx)


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except (typer.Exit, NoArgsIsHelpError, BrokenPipeError):
        # Typer's own to handle: help, and a reader that has left.
        raise
    except Exception as error:
        if not (message := _message(error)):
            raise
        typer.echo(message, err=True)
        raise typer.Exit(2 if isinstance(error, BadInputError | UsageError) else 1) from None


def _message(error: Exception) -> str | None:
    if isinstance(error, UsageError):
        return bad_usage(error)
    if isinstance(error, AdvisorError):
        return f"Erro: {error}"
    if isinstance(error, MemoryError):
        return "Erro: Faltou memória nesta máquina."
    if isinstance(error, OSError):
        return f"Erro de acesso a arquivo: {file_cause(error)} ({error.filename or 'ao gravar'})."
    # Not at the top, so that --help stays quick.
    from temporalio.service import RPCError

    from advisor.store.database import OUTAGES, cause_of

    if isinstance(error, OUTAGES):
        return f"Erro no banco de dados: {cause_of(error)}."
    if isinstance(error, RPCError):
        return f"Erro: O Temporal não responde ({error.status.name}): {error.message}"
    return None

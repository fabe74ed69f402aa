"""Typer's complaints about a command line, in Portuguese. Typer has no translations."""

import re

from typer._click import exceptions

from advisor.validation import complaint


def bad_usage(error: exceptions.UsageError) -> str:
    command = error.ctx.command_path if error.ctx else "forex-advisor"
    return f"Erro: {_cause(error)}. Veja: {command} --help"


def _cause(error: exceptions.UsageError) -> str:
    match error:
        case exceptions.MissingParameter(param=param) if param:
            return f"Falta {param.get_error_hint()}"
        case exceptions.BadParameter(param=param) if param:
            # Pydantic's error, which is not imported before a command needs it.
            faults = getattr(error.__cause__, "errors", None)
            if param.type_descriptor.is_datetime:
                fault = "deve ser uma data que exista, como 14/03/2025 ou 2025-03-14"
            elif choices := param.type_descriptor.choices:
                fault = f"deve ser {' ou '.join(map(repr, choices))}"
            else:
                fault = complaint(faults()[0]) if faults else "tem um valor inválido"
            return f"{param.get_error_hint()} {fault}"
        case exceptions.NoSuchOption():
            near = ", ".join(error.possibilities or [])
            return f"Não existe a opção {error.option_name!r}" + f" (há {near})" * bool(near)
        case exceptions.BadOptionUsage():
            return f"A opção {error.option_name!r} veio com valores a mais ou a menos"
    if unknown := re.match(r"No such command ('.*?')", error.message):
        return f"Não existe o comando {unknown[1]}"
    if error.message.startswith("Got unexpected extra"):
        return "Sobraram palavras. Um texto com espaços vai entre aspas"
    return "O comando está incompleto"

"""Prints docs/cli.md from the program's own commands."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from typer.main import get_command

from cli.main import app

PROGRAM = "forex-advisor"


def commands(command: Any = None, name: str = PROGRAM) -> Iterator[tuple[str, Any]]:
    """The program, its groups and their commands, each with the words that call it."""
    command = command or get_command(app)
    yield name, command
    for word, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{name} {word}")


def reference() -> str:
    parts = [
        "# Commands",
        "Generated from the program by `make docs`. The descriptions are those of `--help`, so "
        "they are in Portuguese. [Usage](usage.md) has the statuses, exit codes and output.",
    ]
    for name, command in commands():
        if hasattr(command, "commands"):
            continue
        usage = " ".join([name, *map(_usage, command.params)])
        parts += [f"## {name.removeprefix(f'{PROGRAM} ')}", f"`{usage}`", command.help]
        if command.params:
            parts.append("\n".join(map(_item, command.params)))
    return "\n\n".join(parts) + "\n"


def _usage(parameter: Any) -> str:
    return _spelled(parameter) if parameter.required else f"[{_spelled(parameter)}]"


def _spelled(parameter: Any) -> str:
    value: str = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return f"{value}..." if parameter.nargs < 0 else value
    if get_origin(kind := parameter.type_descriptor.annotation) is Literal:
        value = "|".join(get_args(kind))
    flag = "/".join([*parameter.opts, *parameter.secondary_opts])
    return flag if parameter.is_flag else f"{flag} {value}"


def _item(parameter: Any) -> str:
    has_default = parameter.default not in (None, False, "")
    default = f" Padrão: `{parameter.default}`." * has_default
    return f"- `{_spelled(parameter).split()[0]}`: {parameter.help}{default}"


if __name__ == "__main__":
    print(reference(), end="")

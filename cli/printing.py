"""An analysis on the terminal: the answer on stdout, the rest on stderr."""

import shlex
import sys
from pathlib import Path

from rich import box
from rich.console import Console
from rich.markdown import Markdown
from rich.table import Column, Table
from rich.text import Text

from advisor.domain.analysis import Analysis
from advisor.domain.answer import Answer
from advisor.domain.proposal import Proposal
from advisor.reports.markdown import NOTICE, attributed, endnotes
from advisor.store.records import Store

_KINDS = {".png": "Gráfico", ".csv": "Tabela"}


def present(analysis: Analysis, store: Store, *, as_json: bool, out: Path | None) -> None:
    if as_json:
        print(analysis.model_dump_json(indent=2))
    elif analysis.answer:
        _show(analysis.answer)
    if not analysis.answer:
        say(analysis.reason or "A análise ainda não terminou.")
    elif out:
        from advisor.reports.files import save

        for path in save(analysis, store, out):
            say(f"{_KINDS.get(path.suffix, 'Resposta')}: {path}")


def say(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _show(answer: Answer) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = min(console.width, 100) if console.is_terminal else 100
    console.print()
    console.print(Markdown(attributed(answer), justify="default", hyperlinks=False))
    if answer.proposal:
        console.print("\nPara confirmar", style="bold")
        console.print(_command(answer.proposal), soft_wrap=True)
    for table in answer.tables:
        first, *rest = table.columns
        columns = [Column(first), *(Column(name, justify="right") for name in rest)]
        for column in columns:
            column.overflow = "fold"
        shown = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
        for row in table.rows:
            shown.add_row(*(Text(cell.text) for cell in row))
        console.print(f"\n{table.title}", style="bold")
        console.print(shown)
        if table.origin:
            console.print(table.origin, style="dim", soft_wrap=True)
    for title, lines in endnotes(answer).items():
        console.print(f"\n{title}", style="bold")
        for line in lines:
            console.print(f"• {line}", soft_wrap=True)
    console.print(f"\n{NOTICE}", style="dim", soft_wrap=True)


def _command(proposal: Proposal) -> str:
    words = ["forex-advisor", "schedule", "add", proposal.question]
    options = proposal.model_dump(exclude={"question", "condition"}, exclude_none=True)
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", value]
    if when := proposal.condition:
        level = f"{when.threshold:.12g}"
        words += ["--when", when.kind, str(when.direction), level, "--asset", when.asset]
    return one_line(shlex.join(words))

"""Options that several commands share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

DAY_FORMATS = ["%Y-%m-%d", "%d/%m/%Y"]

Question = Annotated[str, typer.Argument(help="A pergunta, entre aspas.")]
Source = Annotated[str | None, typer.Option(help="Usa só esta fonte de cotações.")]
AsJson = Annotated[bool, typer.Option("--json", help="Imprime em JSON.")]
AsOf = Annotated[
    datetime | None, typer.Option(formats=DAY_FORMATS, help="Ignora tudo após esta data.")
]
Out = Annotated[
    Path | None, typer.Option(file_okay=False, help="Salva a resposta e os gráficos aqui.")
]
Book = Annotated[str | None, typer.Option(help="A planilha a usar, se houver mais de uma.")]
DateOrder = Annotated[
    Literal["dmy", "mdy", "ymd"] | None,
    typer.Option(help="O que vem primeiro nas datas: dia, mês ou ano."),
]
DecimalMark = Annotated[Literal[",", "."] | None, typer.Option(help="A marca decimal.")]

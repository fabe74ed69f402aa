"""An analysis as Markdown, and the wording that its other forms share."""

import re
from collections.abc import Iterable, Sequence

from advisor.domain.analysis import Analysis
from advisor.domain.answer import Answer
from advisor.portuguese.printing import day, escape_markdown, fact_dates
from advisor.portuguese.text import fold

NOTICE = "Conteúdo informativo, calculado de dados passados. Não é recomendação de investimento."
COMMENTARY = "O texto em itálico é comentário de um modelo de linguagem; o resto foi calculado."
STATUSES = {
    "complete": "Análise completa!",
    "partial": "Resposta parcial.",
    "declined": "Pergunta não respondida.",
    "failed": "A análise falhou.",
    "cancelled": "Análise cancelada.",
}


def headline(analysis: Analysis) -> str:
    if analysis.answer and analysis.answer.proposal:
        return "Falta confirmar o agendamento."
    return STATUSES[analysis.status]


def circumstances(analysis: Analysis) -> list[str]:
    """What shaped an answer besides its question."""
    notes = [f"Comentário enviado durante a análise: “{text}”" for text in analysis.comments]
    if analysis.rerun_of:
        verdict = {
            True: " Os números conferem com os da original.",
            False: " Nem todos os números foram reproduzidos.",
            None: "",
        }[analysis.matches_original]
        notes.append(f"Refeita sobre os dados guardados da análise {analysis.rerun_of}.{verdict}")
    return notes


def file_name(analysis: Analysis) -> str:
    """Without an extension, and in ASCII, which any header and disk takes."""
    words = re.findall(r"[a-z0-9]+", fold(analysis.question))
    return "-".join([str(analysis.as_of), *words[:8]])[:80]


def with_commentary_between(answer: Answer, opening: str, closing: str) -> str:
    parts, position = [], 0
    for passage in answer.commentary:
        parts += [answer.markdown[position : passage.start], opening, passage.text, closing]
        position = passage.start + len(passage.text)
    return "".join([*parts, answer.markdown[position:]])


def attributed(answer: Answer) -> str:
    """Its Markdown, with a model's words in italics and a line that says so."""
    text = with_commentary_between(answer, "*", "*")
    return f"{text}\n\n({COMMENTARY})" if answer.commentary else text


def unsaid_limitations(answer: Answer) -> list[str]:
    return [note for note in answer.limitations if escape_markdown(note) not in answer.markdown]


def endnotes(answer: Answer) -> dict[str, list[str]]:
    sources = [
        f"{source.title}: {source.asset}, de {day(source.start)} a {day(source.end)}"
        for source in answer.sources
        # The text names each article where it cites it.
        if source.kind == "prices"
    ]
    sections = {
        "Você pode perguntar": [f"{choice.label}: {choice.question}" for choice in answer.choices],
        "Limitações": unsaid_limitations(answer),
        "Fontes": list(dict.fromkeys(sources)),
    }
    return {title: lines for title, lines in sections.items() if lines}


def answer_text(answer: Answer, images: Sequence[str] = ()) -> str:
    """`images` are the addresses of its charts, if they are to be shown."""
    parts = [attributed(answer)]
    for table in answer.tables:
        rows = ([cell.text for cell in row] for row in table.rows)
        parts.append(_table(table.title, table.columns, rows, align="--:"))
        parts += [escape_markdown(table.origin)] * bool(table.origin)
    for chart, image in zip(answer.charts, images, strict=False):
        parts.append(f"![{escape_markdown(chart.title)}]({image})")
    for title, lines in endnotes(answer).items():
        parts.append(f"## {title}\n\n" + "\n".join(f"- {escape_markdown(x)}" for x in lines))
    return "\n\n".join([*parts, f"*{NOTICE}*"]) + "\n"


def report(analysis: Analysis, images: Sequence[str] = ()) -> str:
    answer = analysis.answer
    assert answer
    parts = [
        f"# {escape_markdown(analysis.question)}",
        f"{headline(analysis)} Referência: {day(analysis.as_of)}. Análise `{analysis.id}`.",
        *map(escape_markdown, circumstances(analysis)),
        answer_text(answer, images).strip(),
    ]
    if answer.facts:
        columns = ["Número", "O que é", "Datas", "Fonte", "Método"]
        rows = ([f.text, f.label, fact_dates(f), f.source, f.method] for f in answer.facts)
        parts.append(_table("Origem dos números", columns, rows, align="---"))
    for code in dict.fromkeys(fact.code for fact in answer.facts if fact.code):
        # Indented, since code could close a fence.
        parts += ["## Código gerado", "\n".join(f"    {line}" for line in code.splitlines())]
    return "\n\n".join(parts) + "\n"


def _table(title: str, columns: list[str], rows: Iterable[list[str]], align: str) -> str:
    header, *body = [
        "| " + " | ".join(map(escape_markdown, row)) + " |" for row in [columns, *rows]
    ]
    rule = "|---" + f"|{align}" * (len(columns) - 1) + "|"
    return "\n".join([f"## {escape_markdown(title)}", "", header, rule, *body])

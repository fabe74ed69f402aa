"""An analysis as files: Markdown, JSON and a PNG for each chart."""

import base64
from collections.abc import Sequence
from pathlib import Path

from advisor.language.printing import day, escape_markdown
from advisor.models.analysis import Analysis
from advisor.models.answer import Answer, Chart, Table

NOTICE = "Conteúdo informativo, calculado de dados passados. Não é recomendação de investimento."


def endnotes(answer: Answer) -> dict[str, list[str]]:
    sources = [
        f"{source.title}: {source.asset}, de {day(source.start)} a {day(source.end)}"
        for source in answer.sources
        # The text names each article where it cites it.
        if source.kind == "prices"
    ]
    unsaid = [note for note in answer.limitations if escape_markdown(note) not in answer.markdown]
    sections = {"Limitações": unsaid, "Fontes": list(dict.fromkeys(sources))}
    return {title: lines for title, lines in sections.items() if lines}


def markdown(answer: Answer, images: Sequence[str] = ()) -> str:
    """The whole answer. `images` are the addresses of its charts, if they are to be shown."""
    parts = [answer.markdown, *map(_table, answer.tables)]
    for chart, image in zip(answer.charts, images, strict=False):
        parts.append(f"![{escape_markdown(chart.title)}]({image})")
    for title, lines in endnotes(answer).items():
        parts.append(f"## {title}\n\n" + "\n".join(f"- {escape_markdown(x)}" for x in lines))
    return "\n\n".join([*parts, f"*{NOTICE}*"]) + "\n"


def save(analysis: Analysis, folder: Path) -> list[Path]:
    answer = analysis.answer
    assert answer
    folder.mkdir(parents=True, exist_ok=True)
    images = [folder / f"grafico-{number + 1}.png" for number in range(len(answer.charts))]
    for image, chart in zip(images, answer.charts, strict=True):
        image.write_bytes(_png(chart))
    text, record = folder / "resposta.md", folder / "analise.json"
    body = markdown(answer, [image.name for image in images])
    text.write_text(f"# {escape_markdown(analysis.question)}\n\n{body}", encoding="utf-8")
    record.write_text(analysis.model_dump_json(indent=2), encoding="utf-8")
    return [text, record, *images]


def _png(chart: Chart) -> bytes:
    import vl_convert

    if chart.spec:
        return vl_convert.vegalite_to_png(chart.spec, scale=2)
    return base64.b64decode(chart.png or "")


def _table(table: Table) -> str:
    rows = [table.columns, *([cell.text for cell in row] for row in table.rows)]
    header, *body = ["| " + " | ".join(map(escape_markdown, row)) + " |" for row in rows]
    rule = "|---" + "|--:" * (len(table.columns) - 1) + "|"
    return "\n".join([f"## {escape_markdown(table.title)}", "", header, rule, *body])

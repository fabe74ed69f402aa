"""What a channel is told, as plain text."""

import re
from dataclasses import dataclass

from advisor.domain.analysis import Analysis
from advisor.domain.answer import Table
from advisor.domain.schedule import Firing
from advisor.portuguese.printing import day
from advisor.reports.markdown import NOTICE, endnotes
from advisor.reports.plain import plain_text
from advisor.schedules.conditions import in_words

MAX_ROWS = 31
# Chat services read "@everyone" and "<!channel>" even in plain text.
_MARKUP = re.compile(r"[@<](?=\S)")
_ZERO_WIDTH_SPACE = "\u200b"


@dataclass(frozen=True)
class Notice:
    title: str
    """Holds no foreign text, since not every service escapes a title."""
    text: str
    footer: str

    def body(self, limit: int) -> str:
        """The text is cut before the footer is; in an SMS, there is no room for the footer."""
        footer = f"\n\n{self.footer}" if 0 < 3 * len(self.footer) < limit else ""
        room = limit - len(footer)
        if len(self.text) <= room:
            return self.text + footer
        # At a space, since half a number is another number.
        return f"{self.text[: room - 1].rpartition(' ')[0]}…{footer}"


def notice_of(firing: Firing, analysis: Analysis | None, page: str | None = None) -> Notice:
    """`page` is the address of the web page, if it is known."""
    definition, request, reading = firing.definition, firing.request, firing.reading
    parts = [f"Agendamento “{definition.name}”"]
    if definition.condition and reading and reading.met is None:
        parts.append(f"Não consigo conferir: {in_words(definition.condition)}.\n{reading.text}")
        parts.append("Enquanto isso durar, o alerta não avisa. Sigo tentando nos horários dele.")
        title, footer, path = "alerta sem dados em", "", "agendamentos"
    else:
        if definition.condition and reading:
            parts.append(f"Condição atingida: {in_words(definition.condition)}.\n{reading.text}")
        parts.append(f"Pergunta: “{' '.join(request.question.split())}”")
        parts += _answer(analysis)
        title = "alerta de" if reading else "análise de"
        footer, path = f"Análise {request.id}. {NOTICE}", f"analise/{request.id}"
    link = f"{page.rstrip('/')}/#/{path}\n" if page else ""
    return Notice(
        title=f"Forex Advisor: {title} {day(request.as_of)}",
        text=_MARKUP.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", "\n\n".join(parts)),
        footer=(link + footer).strip(),
    )


def _answer(analysis: Analysis | None) -> list[str]:
    """Tables come last, so that a short message loses them before it loses a limitation."""
    if not analysis:
        return ["A análise foi excluída, ou não chegou a rodar."]
    if not analysis.answer:
        return [analysis.reason or "A análise terminou sem resposta."]
    notes = endnotes(analysis.answer).items()
    return [
        plain_text(analysis.answer.markdown),
        *("\n• ".join([f"{title}:", *lines]) for title, lines in notes),
        *map(_table, analysis.answer.tables),
    ]


def _table(table: Table) -> str:
    rows = [[cell.text for cell in row] for row in table.rows[:MAX_ROWS]]
    lines = [" | ".join(" ".join(text.split()) for text in row) for row in [table.columns, *rows]]
    more = [f"… e mais {len(table.rows) - MAX_ROWS}, na análise."] * (len(table.rows) > MAX_ROWS)
    return "\n".join([f"{table.title}:", *lines, *more])

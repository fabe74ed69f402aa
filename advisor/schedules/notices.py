"""What a channel is told, as plain text."""

import re
from dataclasses import dataclass

from advisor.domain.analysis import Analysis
from advisor.domain.schedule import Firing
from advisor.portuguese.printing import day
from advisor.reports.markdown import NOTICE, endnotes
from advisor.reports.plain import plain_text
from advisor.schedules.conditions import in_words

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
        footer = f"\n\n{self.footer}" if limit > 3 * len(self.footer) else ""
        room = limit - len(footer)
        if len(self.text) <= room:
            return self.text + footer
        # At a space, since half a number is another number.
        return f"{self.text[: room - 1].rpartition(' ')[0]}…{footer}"


def notice_of(firing: Firing, analysis: Analysis | None) -> Notice:
    definition, request = firing.definition, firing.request
    parts = [f"Agendamento “{definition.name}”"]
    if definition.condition and firing.reading:
        parts.append(f"Condição atingida: {in_words(definition.condition)}.\n{firing.reading.text}")
    parts.append(f"Pergunta: “{' '.join(request.question.split())}”")
    if analysis and analysis.answer:
        parts.append(plain_text(analysis.answer.markdown))
        for title, lines in endnotes(analysis.answer).items():
            parts.append("\n• ".join([f"{title}:", *lines]))
    else:
        parts.append((analysis and analysis.reason) or "A análise terminou sem resposta.")
    return Notice(
        title=f"Forex Advisor: {'alerta' if firing.reading else 'análise'} de {day(request.as_of)}",
        text=_MARKUP.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", "\n\n".join(parts)),
        footer=f"Análise {request.id}. {NOTICE}",
    )

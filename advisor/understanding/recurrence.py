"""Reads how often a message wants something: "toda segunda às 8h", "todo fim de mês"."""

import re
from dataclasses import dataclass, field
from typing import Literal

from advisor.portuguese.figures import count_value
from advisor.portuguese.text import words

_WEEKDAYS = ("dom", "seg", "ter", "qua", "qui", "sex", "sab")
_WEEKDAY = (
    r"(?:domingo|segunda|terca|quarta|quinta|sexta|sabado|dom|seg|ter|qua|qui|sex|sab)"
    r"s?(?:[- ]feiras?)?\b"
)
_EVERY = r"(?:td|tod[oa]s?(?: [oa]s?)?|(?:a )?cada|sempre (?:n[oa]s?|as))"
_OF_EACH_MONTH = r"(?: (?:de cada|de todo|do|de) mes)"
_AT_EACH = rf"(?:{_EVERY} |(?:no|o) )?"
# The more exact come first. Each gives the last three fields of a cron, or a business day.
_DAYS = {
    "first": words(rf"{_AT_EACH}(?:primeiro|1º?|1o) dia util{_OF_EACH_MONTH}?"),
    "last": words(
        rf"{_AT_EACH}(?:ultimo dia(?: util)?|(?:fim|final|virada) d[eo] mes){_OF_EACH_MONTH}?"
    ),
    "day": words(
        rf"{_AT_EACH}dia (?P<day>\d\d?|primeiro)(?![:h\d]| ?h\b| horas)º?{_OF_EACH_MONTH}?"
    ),
    "* * 1-5": words(
        r"(?:de )?seg(?:unda)? a sex(?:ta)?(?:[- ]feira)?",
        rf"(?:(?:{_EVERY}|nos|em|so) )?dias? (?:ut(?:il|eis)|de semana)",
    ),
    "weekdays": words(
        rf"(?:(?:{_EVERY}|as|nas?|aos|no)(?: semana,? n[ao])? )?(?!ter\b(?!,| e ))"
        rf"{_WEEKDAY}(?:(?:,| e|/) ?(?:tod[ao] )?{_WEEKDAY})*"
    ),
    "* * *": words(
        rf"{_EVERY} (?:santo )?(?:dias?|manhas?|tardes?|noites?|fim de tarde)",
        r"diari(?:o|a|amente)|(?:uma vez )?por dia",
    ),
    "* * 1": words(rf"{_EVERY} semanas?", r"semanal(?:mente)?|uma vez por semana"),
    "month": words(
        rf"{_EVERY} (?:mes(?:es)?|(?:inicio|comeco) d[eo] mes)", r"mensal(?:mente)?|uma vez por mes"
    ),
}
_HOUR = "uma|duas|tres|quatro|cinco|seis|sete|oito|nove|dez|onze"
_LATE = words(r"(?:tardes?|noites?)(?<!boa tarde)(?<!boa noite)")
_CLOCK = words(
    rf"(?:(?P<at>as|pras|para as|umas|la pelas) )?(?P<hour>\d\d?|{_HOUR})"
    r"(?P<mark> ?h(?:oras|rs|s)?|:)?(?P<minute>(?<!\d)\d\d)?h?(?![,.]?\d)"
    r"(?P<half> e meia)?(?: da (?P<part>manha|tarde|noite))?"
)
_PARTS_OF_THE_DAY = {
    words(r"(?:ao )?meio[- ]dia"): 12,
    words(r"(?:de|pela) manha(?: cedo)?|cedo|cedinho"): 8,
    words(r"(?:a|de) tarde|(?:no )?(?:fim|final) d[aoe] (?:dia|tarde|expediente)"): 18,
    words(r"(?:a|de|toda) noite"): 20,
}


@dataclass
class Recurrence:
    days: str = ""
    """The last three fields of a cron. Empty if the message names no days."""
    business_day: Literal["first", "last"] | None = None
    time: tuple[int, int] | None = None
    spans: list[tuple[int, int]] = field(default_factory=list)
    """Where the text says all this."""


def read_recurrence(text: str) -> Recurrence:
    """`text` is folded, and known to ask for something that repeats."""
    found = Recurrence()
    for kind, phrase in _DAYS.items():
        if match := phrase.search(text):
            found.spans.append(match.span())
            if not found.days:
                _take_days(found, kind, match)
    # The last one named: "a reunião é às 10h, então me manda às 8h".
    for clock in _CLOCK.finditer(text):
        hour, minute = count_value(clock["hour"]), int(clock["minute"] or 30 * bool(clock["half"]))
        if (clock["at"] or clock["mark"] or clock["part"]) and hour < 24 and minute < 60:
            found.time = (hour + 12 * (hour < 12 and bool(_LATE.search(text))), minute)
            found.spans.append(clock.span())
    for phrase, hour in _PARTS_OF_THE_DAY.items():
        if match := phrase.search(text):
            found.time = found.time or (hour, 0)
            found.spans.append(match.span())
    return found


def _take_days(found: Recurrence, kind: str, match: re.Match[str]) -> None:
    match kind:
        case "first" | "month":
            found.days, found.business_day = "* * *", "first"
        case "last":
            found.days, found.business_day = "* * *", "last"
        case "day":
            number = int(match["day"].replace("primeiro", "1"))
            found.days = f"{number} * *" if 1 <= number <= 31 else ""
        case "weekdays":
            numbers = (
                str(n) for n, name in enumerate(_WEEKDAYS) if re.search(rf"\b{name}", match[0])
            )
            found.days = f"* * {','.join(numbers)}"
        case _:
            found.days = kind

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
        rf"{_AT_EACH}dias? (?P<day>(?:\d\d?|primeiro)º?(?:(?:,| e) \d\d?)*)"
        rf"(?![:h\d]| ?h\b| horas){_OF_EACH_MONTH}?"
    ),
    "range": words(rf"(?:de )?{_WEEKDAY} (?:a|ate) {_WEEKDAY}"),
    "* * 1-5": words(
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
# Just before the days: "menos sexta", "quinto dia útil", "primeira segunda do mês".
_NARROWING = re.compile(
    r"\b(?:menos|exceto|fora|salvo|tirando|(?:pen|antepen)?ultim[oa]|\d+[ºo]"
    r"|(?:primeir|terceir|sext|setim|decim)[oa]|segundo|quarto|quinto) (?:[nad][oa]s? |as? )?$"
)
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
    is_beyond_cron: bool = False
    """The message narrows the days in a way that was not read."""
    spans: list[tuple[int, int]] = field(default_factory=list)
    """Where the text says all this."""


def read_recurrence(text: str) -> Recurrence:
    """`text` is folded, and known to ask for something that repeats."""
    found = Recurrence()
    for kind, phrase in _DAYS.items():
        if match := phrase.search(text):
            if not any(start <= match.start() < end for start, end in found.spans):
                found.is_beyond_cron |= bool(_NARROWING.search(text[: match.start()]))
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
            days = re.findall(r"\d+", match["day"].replace("primeiro", "1"))
            found.days = f"{','.join(days)} * *" * all(1 <= int(each) <= 31 for each in days)
        case "weekdays" | "range":
            named = re.findall(rf"\b({'|'.join(_WEEKDAYS)})", match[0])
            numbers = list(dict.fromkeys(map(_WEEKDAYS.index, named)))
            if kind == "range" and numbers != sorted(numbers):
                numbers = [*range(numbers[0], 7), *range(numbers[-1] + 1)]
                kind = "weekdays"
            found.days = "* * " + ("-" if kind == "range" else ",").join(map(str, sorted(numbers)))
        case _:
            found.days = kind

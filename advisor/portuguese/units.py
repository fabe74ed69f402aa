"""The calendar's units in words: finding them in text, and naming them."""

from datetime import date
from typing import NamedTuple

from babel.dates import format_date

from advisor.calendars.units import Unit
from advisor.portuguese.printing import LOCALE, day
from advisor.portuguese.text import words


class Words(NamedTuple):
    one: str
    many: str
    adjective: str
    """As said of a rise: "diária"."""
    ending: str = "o"
    """Of its article and adjectives."""

    def counted(self, count: float) -> str:
        return self.one if count == 1 else self.many


WORDS: dict[str, Words] = {
    "day": Words("pregão", "pregões", "diária"),
    "week": Words("semana", "semanas", "semanal", "a"),
    "month": Words("mês", "meses", "mensal"),
    "quarter": Words("trimestre", "trimestres", "trimestral"),
    "half": Words("semestre", "semestres", "semestral"),
    "year": Words("ano", "anos", "anual"),
    "term": Words("mandato", "mandatos", "por mandato"),
}
_SPELLINGS = {
    "day": ("dias?|days?|pregao|pregoes|sessao|sessoes", "diari[ao]s?|diariamente|daily"),
    "week": ("semanas?|weeks?", "semana(?:l|is|lmente)|weekly"),
    "month": ("mes|meses|months?", "mensa(?:l|is|lmente)|monthly"),
    "quarter": ("trimestres?|tris?|quarters?", "trimestra(?:l|is|lmente)|quarterly"),
    "half": ("semestres?", "semestra(?:l|is|lmente)"),
    "year": ("anos?|years?|exercicios?", "anua(?:l|is|lmente)|yearly|annual"),
    "term": ("governos?|mandatos?|presidentes?", "presidenciais"),
}
_NOUNS = {unit: words(nouns) for unit, (nouns, _) in _SPELLINGS.items()}
_STEPS = {
    unit: words(
        adjectives, f"(?:cada|por|by|each|todo) (?:{nouns})", f"(?:{nouns}) (?:a|by) (?:{nouns})"
    )
    for unit, (nouns, adjectives) in _SPELLINGS.items()
}


def find_steps(text: str) -> list[str]:
    """The units that folded text goes by, in order: "mensal", "mês a mês", "por trimestre"."""
    found = (
        (match.start(), unit) for unit, step in _STEPS.items() for match in step.finditer(text)
    )
    return [unit for _, unit in sorted(found)]


def unit_named(word: str) -> str | None:
    return next((unit for unit, noun in _NOUNS.items() if noun.fullmatch(word)), None)


def name_of(unit: Unit, first: date) -> str:
    """ "março de 2024", "1º trimestre de 2024"."""
    nth = (first.month - 1) // (3 if unit == "quarter" else 6) + 1
    match unit:
        case "day":
            return day(first)
        case "week":
            return f"semana de {day(first)}"
        case "month":
            return format_date(first, "MMMM 'de' y", LOCALE)
        case "year":
            return str(first.year)
    return f"{nth}º {WORDS[unit].one} de {first.year}"


def within(name: str) -> str:
    """ "em março de 2024", "no 1º trimestre de 2024", "na semana de 03/03/2025"."""
    takes_an_article = name[1] == "º" or name.startswith("governo")
    return f"{'na' if name.startswith('semana') else 'no' if takes_an_article else 'em'} {name}"

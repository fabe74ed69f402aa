"""Cuts a message into dates, figures, names and plain words. It decides nothing about meaning."""

import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date
from importlib.resources import files
from typing import Any, NamedTuple

from babel import Locale
from babel.numbers import get_currency_name
from rapidfuzz.distance import OSA

from advisor.portuguese.currencies import CODES, PAIR, find_currencies
from advisor.portuguese.figures import COUNT, count_value, find_figures
from advisor.portuguese.period_phrases import MONTHS, UNIT, rolling
from advisor.portuguese.periods import find_spans
from advisor.portuguese.text import fold, words

_LISTED = tomllib.loads(files(__package__).joinpath("names.toml").read_text("utf-8"))
# A name may touch a number: "sma50".
_NAMES = [
    (kind, name, re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?![a-z])"))
    for kind, entries in _LISTED.items()
    for name, patterns in entries.items()
]
_COUNTRIES = {fold(name): code for code, name in Locale("pt").territories.items() if code.isalpha()}
del _COUNTRIES["reuniao"], _COUNTRIES["brasil"]
_COUNTRY = words(*map(re.escape, sorted(_COUNTRIES, key=len, reverse=True)))
_OTHER_CURRENCY = words(
    *(
        re.escape(name)
        for code in sorted(set(Locale("pt").currencies) - set(CODES))
        for count in (2, 1)
        if " " in (name := fold(get_currency_name(code, count, "pt"))) and "(" not in name
    )
)
_QUOTES = (
    r"preg(?:ao|oes)|sess(?:ao|oes)|dias? ut(?:il|eis)|fechamentos|cotacoes|periodos"
    r"|(?:trading|business) days?|sessions?"
)
_LAST_QUOTES = words(
    rf"(?:ultim[oa]s|last|past) (?P<count>{COUNT}) (?:{_QUOTES})",
    rf"(?P<first>{COUNT}) ultim[oa]s (?:{_QUOTES})",
)
_LENGTH = words(
    # In "2024 mês a mês", nothing is counted.
    rf"(?P<count>{COUNT})[ -]?(?! ?(?P<step>\w+) a (?P=step)\b)(?:primeir[oa]s )?"
    rf"(?:{_QUOTES}|{UNIT}|uteis|d\.?u)(?: corridos?)?",
    rf"(?P<running>{COUNT}) (?:corridos|d\.?c)",
    # The 3 and the 6 of "3, 6 e 12 meses"
    r"(?P<listed>\d{1,3})(?=(?:(?:, | e )\d{1,3}){1,5} (?P<of>dias|meses|anos)\b)",
)
_DATE_SHAPE = words(rf"\d\d?(?:/\d\d?/\d{{2,4}}| de (?:{'|'.join(MONTHS)})(?: de \d{{4}})?)")
_CODE = "|".join(CODES).lower()
_YAHOO_SYMBOL = words(rf"({_CODE})=x")
_UNKNOWN_PAIR = words(rf"(?:{_CODE})/(?!ano|mes|dia)[a-z]{{3}}|[a-z]{{3}}/(?:{_CODE})")
_TIME_OF_DAY = words(r"as \d\d?(?:h\d*|:\d\d| horas)", r"\d\d?(?:h|:)\d\d")
_FILE_CUE = re.compile(
    r"\b(?:arquivo|planilha|fonte|serie|base|dados|csv|segundo|conforme|use|usa|usando)"
    r"(?: d?[oae])?\W*$"
)
_UNIT_LETTER = re.compile(r"\b[a-z]\+?$")
_SUFFIXES = (".csv", ".xls")
_WORD = re.compile(r"[^\W\d_]+")
_OFTEN_MISTYPED = (
    *("dolar", "dolares", "euro", "euros", "libra", "libras", "reais", "iene", "ienes", "yuan"),
    *("bitcoin", "ontem", "hoje", "semana", "passado", "passada", "ultimos", "trimestre"),
    *("semestre", "janeiro", "fevereiro", "agosto", "setembro", "outubro", "novembro", "dezembro"),
    *("canadense", "australiano", "mexicano", "argentino", "chileno", "esterlina"),
)


class Length(NamedTuple):
    size: int
    unit: str | None
    """None for quotes."""


@dataclass(eq=False)
class Token:
    kind: str
    value: Any
    start: int
    end: int
    text: str = ""
    role: str = ""
    lead: float = 1
    """How far its role scored above the best that would mean something else."""


def respelled(message: str, known: Collection[str]) -> tuple[str, dict[str, str]]:
    """With each unknown word that is one slip from a common name corrected, and the corrections."""
    corrections = {}
    for word in set(_WORD.findall(message)):
        typed = fold(word)
        if len(typed) > 3 and typed not in known and typed not in _OFTEN_MISTYPED:
            near = (n for n in _OFTEN_MISTYPED if n[0] == typed[0] and OSA.distance(n, typed) == 1)
            if (name := next(near, None)) and not find_currencies(typed) and typed not in MONTHS:
                corrections[word] = name
    return _WORD.sub(lambda word: corrections.get(word[0], word[0]), message), corrections


def scan(message: str, today: date, file_names: Collection[str] = ()) -> list[Token]:
    """Tokens in order. Where readings overlap the longest wins, then the first found."""
    text = fold(message)
    found = sorted(_findings(text, today, file_names), key=lambda token: token.start - token.end)
    found += [Token("word", m[0], *m.span()) for m in _WORD.finditer(text)]
    found += [Token("mark", m[0], *m.span()) for m in re.finditer(r"[^\w ]", text)]
    taken, tokens = [False] * len(text), []
    for token in found:
        if not any(taken[token.start : token.end]):
            taken[token.start : token.end] = [True] * (token.end - token.start)
            token.text = message[token.start : token.end].strip()
            tokens.append(token)
    tokens.sort(key=lambda token: token.start)
    for before, figure, token in zip([None, *tokens], tokens, tokens[1:], strict=False):
        # "100 pesos" and "1 milhão de pesos" are money, though it is not known in which currency.
        figure = before if before and figure.value == "de" else figure
        if token.kind == "family" and figure.kind == "figure" and not figure.value.unit:
            figure.value = replace(figure.value, unit=token.value)
    return tokens


def _findings(text: str, today: date, file_names: Collection[str]) -> Iterator[Token]:
    for name in file_names:
        for match in words(re.escape(fold(name))).finditer(text):
            # A file may be called "euro" or "mensal", which are words too.
            is_cued = (
                _FILE_CUE.search(text[: match.start()]) or text[match.end() :][:4] in _SUFFIXES
            )
            if is_cued or not name.isalpha():
                yield Token("file", name, *match.span())
    for match in PAIR.finditer(text):
        yield Token("pair", f"{match['base']}/{match['quote']}".upper(), *match.span())
    for match in _YAHOO_SYMBOL.finditer(text):
        yield Token("pair", f"USD/{match[1].upper()}", *match.span())
    spans = find_spans(text, today)
    yield from (Token("period", span, span.start, span.end) for span in spans)
    for match in _LAST_QUOTES.finditer(text):
        count = count_value(match["count"] or match["first"])
        yield Token("period", rolling(count, None, today), *match.span())
    named = [Token(k, n, *m.span()) for k, n, pattern in _NAMES for m in pattern.finditer(text)]
    yield from named
    times = [(t.start, t.end) for t in spans] + [
        (t.start, t.end) for t in named if t.kind == "shift"
    ]
    for match in _LENGTH.finditer(text):
        size = count_value(match["count"] or match["listed"] or match["running"])
        unit = "dias" if match["running"] else match["unit"] or match["of"]
        yield Token("length", Length(size, unit), *match.span())
    for kind, pattern in (
        ("unknown_asset", _UNKNOWN_PAIR),
        ("unknown_asset", _OTHER_CURRENCY),
        ("bad_date", _DATE_SHAPE),
        ("time_of_day", _TIME_OF_DAY),
    ):
        yield from (Token("unread", kind, *match.span()) for match in pattern.finditer(text))
    yield from (Token("currency", m.code, m.start, m.end) for m in find_currencies(text))
    yield from (Token("place", _COUNTRIES[m[0]], *m.span()) for m in _COUNTRY.finditer(text))
    for figure in find_figures(text, bare_words=True):
        # The digits of "1T25 euro", "99designs" and "m2" are no amount.
        is_in_a_word = not figure.unit and (
            text[figure.end : figure.end + 3].isalpha()
            or _UNIT_LETTER.search(text, 0, figure.start)
        )
        # Nor is a piece of "dez/23" or "D-1", with the currency beside it.
        cuts_a_time = any(a < edge < z for a, z in times for edge in (figure.start, figure.end))
        if not (is_in_a_word or cuts_a_time):
            kind, value = ("figure", figure) if figure.readings else ("unread", "bad_number")
            yield Token(kind, value, figure.start, figure.end)

"""Finds figures in folded text: Brazilian and English numerals, and numbers in words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from text_to_num import text2num

from advisor.domain.fact import PERCENT, POINTS, TIMES
from advisor.portuguese.currencies import SYMBOLS, Mention, find_currencies

_NUMBER_WORD = (
    r"(?:zero|uma?|dois|duas|tres|quatro|cinco|seis|sete|oito|nove|dez|onze|doze|treze|catorze"
    r"|quatorze|quinze|dezes(?:seis|sete)|dezoito|dezenove|vinte|trinta|(?:quar|cinqu|sess|set|oit"
    r"|nov)enta|cem|cento|(?:duz|trez|quatroc|quinh|seisc|setec|oitoc|novec)ent[oa]s|mil)\b"
)
_IN_WORDS = rf"{_NUMBER_WORD}(?: (?:e )?{_NUMBER_WORD}){{0,8}}"
_ENGLISH_WORD = r"(?:one|two|three|four|five|six|seven|eight|nine|ten|twenty|thirty)\b"
COUNT = rf"(?:\d{{1,4}}|{_IN_WORDS}|{_ENGLISH_WORD})"

_SCALES = {
    "mil|k|thousand": 1e3,
    "milhao|milhoes|millions?|mi|mm|m": 1e6,
    "bilhao|bilhoes|billions?|bi|bn": 1e9,
    "trilhao|trilhoes|trillions?|tri": 1e12,
}
_UNITS = {
    r"p\.? ?p\b\.?|pontos? percentua(?:l|is)|percentage points?": (POINTS, 1),
    r"pontos?[- ]base|bps\b": (POINTS, 0.01),
    r"%|por ?cento|per ?cent|pct\b": (PERCENT, 1),
    r"centavos? de dolar|cents?\b": ("USD", 0.01),
    r"centavos?(?: de real)?": ("BRL", 0.01),
    r"vez(?:es)?\b|x(?! ?\w)|x(?= [a-z])|×(?! ?\d)": (TIMES, 1),
}
_SYMBOL = "|".join(map(re.escape, sorted(SYMBOLS, key=len, reverse=True)))
_FIGURE = re.compile(
    rf"(?P<sign>(?<![\w%])[-+–](?= ?(?:{_SYMBOL})? ?\d)(?! )|(?<![\w%])\+ "
    r"|[▲▼↑↓] ?)?"
    # In "juro USD 4,3%" the code is no unit.
    rf"(?:(?<![\w/])(?![a-z]{{3}} [\d.,]+ ?%)(?P<symbol>{_SYMBOL}) ?(?P<inner_sign>[-+–])?)?"
    rf"(?:(?P<digits>\d{{1,3}}(?: \d{{3}})+(?![\d/])(?:,\d+)?|\d+(?:[.,]\d+)*)"
    rf"|\b(?P<words>{_IN_WORDS}|meio\b|{_ENGLISH_WORD})(?: virgula (?P<fraction>{_IN_WORDS}))?)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?(?P<half> e meio\b)?"
    rf"(?:(?: de)? ?(?P<unit>{'|'.join(_UNITS)}))?"
)
_LINK_TO_UNIT = re.compile(r"(?: de)? ")
_PLURAL_OR_CODE = re.compile(r"\w+s\b|\w{3}\b|[iy]uan")
_YEAR_OR_ARTICLE = re.compile(r"\d{4}|uma?")


@dataclass(frozen=True)
class Interpretation:
    value: float
    step: float
    """The value of the last digit shown: 0.01 for 5,78 and 1000 for "14 mil"."""


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    readings: tuple[Interpretation, ...]
    """Magnitudes, the Brazilian reading first. "5.785" has two; "1.2.3" has none."""
    unit: str | None
    sign: int = 0
    in_words: bool = False


def count_value(text: str) -> int:
    """The value of a `COUNT`. Words that are no single number, as "dois e três", give the last."""
    whole = _whole(text)
    return whole if whole is not None else _whole(text.rpartition(" ")[2]) or 0


def scale_in(text: str) -> float:
    """1000 if the text says "mil", and so on; else 1. A "tri" after "1º" is a quarter."""
    return next((v for k, v in _SCALES.items() if re.search(rf"(?<!º )\b(?:{k})\b", text)), 1)


def _whole(text: str) -> int | None:
    try:
        if text.isdigit():
            return int(text)
        return int(text2num(text, "en" if re.fullmatch(_ENGLISH_WORD, text) else "pt"))
    except ValueError:
        return None


def find_figures(text: str, *, bare_words: bool = False) -> Iterator[Figure]:
    """Every numeral, and every number in words that has a unit or, with `bare_words`, has none."""
    names = {mention.start: mention for mention in find_currencies(text)}
    for match in _FIGURE.finditer(text):
        unit, factor, end = _unit(match, names)
        is_bare = match["words"] and not unit and not match["fraction"]
        if is_bare and (not bare_words or match[0] in ("um", "uma", "meio", "one")):
            continue
        half = 0.5 if match["half"] else 0
        factor *= scale_in(match["scale"] or "")
        readings = _digits(match["digits"]) if match["digits"] else _words(match)
        sign = (match["sign"] or match["inner_sign"] or "").strip()
        yield Figure(
            match.start(),
            end,
            tuple(
                Interpretation((r.value + half) * factor, (0.1 if half else r.step) * factor)
                for r in readings
            ),
            unit,
            sign=0 if not sign else 1 if sign in "+▲↑" else -1,
            in_words=bool(match["words"]),
        )


def _unit(match: re.Match[str], names: dict[int, Mention]) -> tuple[str | None, float, int]:
    if match["unit"]:
        found = (v for k, v in _UNITS.items() if re.match(k, match.string[match.start("unit") :]))
        unit, factor = next(found)
        if match["symbol"] and unit == TIMES:
            return SYMBOLS[match["symbol"]], 1, match.start("unit")  # "US$ 100 × R$ 5"
        # "R$ 5%" is no figure of either unit.
        return ("?" if match["symbol"] else unit), factor, match.end()
    if match["symbol"]:
        return SYMBOLS[match["symbol"]], 1, match.end()
    link = _LINK_TO_UNIT.match(match.string, match.end())
    at = link.end() if link else match.end()
    if name := names.get(at):
        # In "2024 dólar" and "um dólar forte" the currency is no unit.
        # In "uma de USD 900" it is the next figure's.
        is_apart = match["words"] and at > match.end() + 1
        is_plural = not is_apart and _PLURAL_OR_CODE.match(match.string, name.start, name.end)
        if is_plural or match["scale"] or not _YEAR_OR_ARTICLE.fullmatch(match[0]):
            return name.code, 1, name.end
    if match.string[at : at + 1] in ("€", "£"):
        return SYMBOLS[match.string[at]], 1, at + 1
    return None, 1, match.end()


def _digits(text: str) -> list[Interpretation]:
    readings = []
    for group, point in ((r"[. ]", ","), (r"[, ]", r"\.")):
        shape = rf"(\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+)(?:{point}(\d+))?"
        if len(text) < 40 and (parts := re.fullmatch(shape, text)):
            whole, fraction = re.sub(group, "", parts[1]), parts[2] or ""
            readings.append(Interpretation(float(f"{whole}.{fraction}"), 10 ** -len(fraction)))
    return list(dict.fromkeys(readings))


def _words(match: re.Match[str]) -> list[Interpretation]:
    if match["words"] == "meio":
        return [Interpretation(0.5, 0.1)]
    if (whole := _whole(match["words"])) is None:
        return []
    if not match["fraction"]:
        return [Interpretation(whole, 1000 if match["words"].endswith("mil") else 1)]
    spoken = match["fraction"].removeprefix("zero ")
    if (rest := _whole(spoken)) is None:
        return []
    fraction = "0" * (spoken != match["fraction"]) + str(rest)
    return [Interpretation(float(f"{whole}.{fraction}"), 10 ** -len(fraction))]

"""The words of a book's headers and cells."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files
from typing import cast

from advisor.domain.book import Side
from advisor.importing.layout import plain
from advisor.portuguese.currencies import CODES, SYMBOLS, find_currencies
from advisor.portuguese.text import fold, words

_WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
_SIDES = {side: words(*names) for side, names in _WORDS["sides"].items()}
_LIKELY_SIDES = {side: words(*names) for side, names in _WORDS["likely_sides"].items()}
_STATUSES = [(k, words(*names)) for each in _WORDS["statuses"] for k, names in each.items()]
_THOUSANDS = words("mil", "milhar(?:es)?", "milhoes", "thousands?", "millions?", "000s?")
_SIGN = re.compile(r"[a-z]{0,3}\$[sd]?(?![a-z])|[€£¥]")
_UNIT = re.compile(rf"{_SIGN.pattern}|[a-z]{{3,}}")
BARE_DOLLAR = "$"


def _key(name: str) -> frozenset[str]:
    spelled = (_WORDS["spellings"].get(word, word) for word in plain(name).split())
    return frozenset(spelled) - set(_WORDS["ignored"])


_NAMES = {role: list(map(_key, names)) for role, names in _WORDS["columns"].items()}
ROLES = tuple(_NAMES)


def roles_of(header: str) -> dict[str, int]:
    """Each role that a header may name, with the name's rank."""
    text = _SIGN.sub(" ", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:200])))
    for mention in reversed(find_currencies(text)):
        text = f"{text[: mention.start]} {text[mention.end :]}"
    # What stands in parentheses counts only where it makes another name.
    for key in (_key(text), _key(re.sub(r"\(.*?\)", " ", text))):
        found = {role: names.index(key) for role, names in _NAMES.items() if key in names}
        if found and not key:
            # Only a currency, or only "Nº".
            role = "amount" if currency_in(header) else "document"
            is_an_index = role == "document" and find_currencies(fold(header[:200]))
            return {role: found[role]} if header and not is_an_index else {}
        if found:
            return found
    return {}


@lru_cache(maxsize=1024)
def currency_in(text: str) -> str | None:
    """The one currency that a text names. A lone "$" stays one, since many dollars use it."""
    folded = fold(text[:200])
    signs = _SIGN.findall(folded)
    found = {SYMBOLS.get(sign) for sign in signs if sign != BARE_DOLLAR}
    found |= {mention.code for mention in find_currencies(_SIGN.sub(" ", folded))}
    found = ({SYMBOLS.get(folded)} if not (found or signs) else found) & set(CODES)
    if len(found) == 1:
        return found.pop()
    return BARE_DOLLAR if BARE_DOLLAR in signs and not found else None


def without_currency(cell: str) -> tuple[str, str | None]:
    """ "1.200,00" and EUR, from "€ 1.200,00"."""
    # Some ledgers write the minus last.
    cell = f"-{cell[:-1]}" if cell[-1:] == "-" and cell[-2:-1].isdigit() else cell
    unit = _UNIT.search(fold(cell[:60]))
    if unit and (currency := currency_in(unit[0])):
        return (cell[: unit.start()] + cell[unit.end() :]).strip(), currency
    return cell, None


@lru_cache(maxsize=1024)
def side_in(text: str, shortest: int = 1, *, beyond_doubt: bool = False) -> Side | None:
    """In a title, words as short as "in" say nothing."""
    said = " ".join(word for word in plain(text).split() if len(word) >= shortest)
    for sides in (_SIDES,) if beyond_doubt else (_SIDES, _LIKELY_SIDES):
        if found := [side for side, names in sides.items() if names.search(said)]:
            return cast(Side, found[0]) if len(found) == 1 else None
    return None


@lru_cache(maxsize=1024)
def status_in(text: str) -> str | None:
    return next((status for status, names in _STATUSES if names.search(plain(text))), None)


def says_thousands(text: str) -> bool:
    return bool(_THOUSANDS.search(re.sub(r"\d[\d ]* 000\b", "", plain(text))))

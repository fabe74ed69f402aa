"""The names of currencies: finding them in text, and printing them."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from advisor.portuguese.printing import currency_symbol
from advisor.portuguese.text import fold, words

_CURRENCIES = tomllib.loads(files(__package__).joinpath("currencies.toml").read_text("utf-8"))
INSTRUMENT_UNITS: dict[str, str] = {
    code: entry["unit"] for code, entry in _CURRENCIES.items() if "unit" in entry
}
CODES = tuple(code for code in _CURRENCIES if code not in INSTRUMENT_UNITS)
CRYPTO = tuple(code for code in CODES if _CURRENCIES[code].get("crypto"))
ONLINE_ONLY = tuple(code for code in CODES if _CURRENCIES[code].get("online"))
SYMBOLS = {
    fold(symbol): code
    for code in CODES
    for symbol in [currency_symbol(code), code, *_CURRENCIES[code].get("symbols", [])]
}
_NAMES = {
    code: words(*entry["aliases"], *([] if entry.get("code_is_word") else [code.lower()]))
    for code, entry in _CURRENCIES.items()
}
_ANY_CODE = "|".join(CODES).lower()
PAIR = words(rf"(?P<base>{_ANY_CODE}) ?[/_-]? ?(?P<quote>{_ANY_CODE})(?:=x)?")


@dataclass(frozen=True)
class Mention:
    code: str
    start: int
    end: int


def find_currencies(text: str) -> list[Mention]:
    """Currencies named in folded text. The longest name wins: "dólar canadense"."""
    found = [(m.start(), -m.end(), c) for c, name in _NAMES.items() for m in name.finditer(text)]
    mentions: list[Mention] = []
    for start, negated_end, code in sorted(found):
        if not mentions or start >= mentions[-1].end:
            mentions.append(Mention(code, start, -negated_end))
    return mentions


def price_unit(asset: str) -> str:
    return INSTRUMENT_UNITS.get(asset) or asset.partition("/")[2]


def currency_name(code: str) -> str:
    return (
        str(_CURRENCIES[code]["name"])
        if code in _CURRENCIES
        else f"a série {code.partition('.')[0]}"
    )


def pair_name(pair: str) -> str:
    """ "o dólar", or "o euro frente ao dólar" when the price is not in reais."""
    base, _, quote = pair.partition("/")
    if quote in ("BRL", ""):
        return currency_name(base)
    article, noun = currency_name(quote).split(" ", 1)
    return f"{currency_name(base)} frente {'ao' if article == 'o' else 'à'} {noun}"


def of_pair(pair: str) -> str:
    return "d" + pair_name(pair)

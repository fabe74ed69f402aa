"""The names of currencies: finding them in text, and printing them."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

from advisor.language.printing import currency_symbol
from advisor.language.text import fold, words

_CURRENCIES = tomllib.loads(files(__package__).joinpath("currencies.toml").read_text("utf-8"))
CODES = tuple(_CURRENCIES)
SYMBOLS = {
    fold(symbol): code
    for code, entry in _CURRENCIES.items()
    for symbol in [currency_symbol(code), code, *entry.get("symbols", [])]
}
_NAMES = {
    code: words(*entry["aliases"], *([] if entry.get("code_is_word") else [code.lower()]))
    for code, entry in _CURRENCIES.items()
}
_ANY_CODE = "|".join(CODES).lower()
PAIR = words(rf"(?P<base>{_ANY_CODE}) ?[/-]? ?(?P<quote>{_ANY_CODE})(?:=x)?")
_AGAINST = re.compile(
    r"\b(?:contra|frente|ante|perante|diante|face|relacao|sobre|em|para|pra|pro|por"
    r"|(?:mais|menos|maior|menor|melhor|pior)(?: \w+){0,2} que|against|in"
    r"|to|into|per)(?: (?:a|o|ao|do|da|the))? $"
)


@dataclass(frozen=True)
class Mention:
    code: str
    start: int
    end: int
    is_counterpart: bool
    """Named as what another is measured in: "frente ao dólar", "em reais"."""


def find_currencies(text: str) -> list[Mention]:
    """Currencies named in folded text. The longest name wins: "dólar canadense"."""
    found = [(m.start(), -m.end(), c) for c, name in _NAMES.items() for m in name.finditer(text)]
    mentions: list[Mention] = []
    for start, negated_end, code in sorted(found):
        if not mentions or start >= mentions[-1].end:
            against = _AGAINST.search(text[max(start - 40, 0) : start])
            # "Mais que o euro" compares only if another currency came before.
            is_counterpart = bool(against and (mentions or " que " not in against[0]))
            mentions.append(Mention(code, start, -negated_end, is_counterpart))
    return mentions


def currency_name(code: str) -> str:
    return str(_CURRENCIES[code]["name"]) if code in _CURRENCIES else f"a moeda {code}"


def pair_name(pair: str) -> str:
    """ "o dólar", or "o euro frente ao dólar" when the price is not in reais."""
    base, quote = pair.split("/")
    if quote == "BRL":
        return currency_name(base)
    article, noun = currency_name(quote).split(" ", 1)
    return f"{currency_name(base)} frente {'ao' if article == 'o' else 'à'} {noun}"


def of_pair(pair: str) -> str:
    return "d" + pair_name(pair)

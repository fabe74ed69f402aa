"""The terms that the product can explain."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

from advisor.portuguese.text import fold, words


@dataclass(frozen=True)
class Term:
    name: str
    aliases: list[str]
    text: str


_LISTED = tomllib.loads(files(__package__).joinpath("glossary.toml").read_text("utf-8"))
TERMS = {key: Term(**entry) for key, entry in _LISTED.items()}
_KEYS = {alias: key for key, term in TERMS.items() for alias in [*term.aliases, fold(term.name)]}
_ALIAS = words(*map(re.escape, sorted(_KEYS, key=len, reverse=True)))


def find_terms(text: str) -> list[str]:
    return list(dict.fromkeys(_KEYS[alias] for alias in _ALIAS.findall(fold(text))))

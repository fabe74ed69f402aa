"""Named groups of currencies."""

import tomllib
from importlib.resources import files
from typing import NamedTuple

from advisor.portuguese.text import words


class Group(NamedTuple):
    name: str
    codes: list[str]


_LISTED = tomllib.loads(files(__package__).joinpath("currency_groups.toml").read_text("utf-8"))
_ALIASES = {key: words(*entry["aliases"]) for key, entry in _LISTED.items()}
GROUPS = {key: Group(entry["name"], entry["codes"]) for key, entry in _LISTED.items()}
GROUPS["all"] = Group("moedas", list(dict.fromkeys(c for g in GROUPS.values() for c in g.codes)))


def find_groups(text: str) -> list[str]:
    """Those that folded text names."""
    return [key for key, aliases in _ALIASES.items() if aliases.search(text)]

"""The words of each refusal. Code writes them, for every planner."""

import tomllib
from collections.abc import Iterable
from importlib.resources import files

from advisor.portuguese.printing import listed

_LISTED = tomllib.loads(files(__package__).joinpath("refusals.toml").read_text("utf-8"))
NARROW: frozenset[str] = frozenset(_LISTED["refused"])
"""Requests that have a refusal of their own, for which no plainer answer may pass."""
_DECLINED = _LISTED["refused"] | _LISTED["unread"]
REFUSALS: dict[str, str] = {kind: entry["refusal"] for kind, entry in _DECLINED.items()}
# The user's words are echoed only to name a thing, never at the length of a sentence.
MAX_ECHO_WORDS = 4
MAX_ECHOES = 4


def refusal(kind: str, excerpts: Iterable[str] = ()) -> str:
    short = [text for text in dict.fromkeys(excerpts) if 0 < len(text.split()) <= MAX_ECHO_WORDS]
    quoted = [f"“{text[:40]}”" for text in short[:MAX_ECHOES]]
    return REFUSALS[kind].format(subject=listed(quoted) if quoted else "um dos itens pedidos")


def nearest(kinds: Iterable[str]) -> list[str]:
    return [request for kind in kinds for request in _DECLINED[kind].get("nearest", [])]

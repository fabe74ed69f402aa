"""How a counterparty or a document is named: by any run of the words that the book gives it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from advisor.portuguese.text import fold

Words = tuple[str, ...]
WORD = re.compile(r"\d+|[^\W\d_]+")
MAX_WORDS = 8


@lru_cache(maxsize=4096)
def words_of(name: str) -> Words:
    """ "IMP-0441" is "imp" and "441"."""
    return tuple(word.lstrip("0") or "0" for word in WORD.findall(fold(name)))[:MAX_WORDS]


def runs_of(name: str) -> set[Words]:
    words = words_of(name)
    return {words[a:z] for a in range(len(words)) for z in range(a + 1, len(words) + 1)}


def named(names: Iterable[str], typed: str) -> set[str]:
    """Those that hold the typed words; but one that is just those words stands alone."""
    wanted = words_of(typed)
    run = f" {' '.join(wanted)} "
    found = {name: words for name in names if run in f" {' '.join(words := words_of(name))} "}
    return {name for name, words in found.items() if words == wanted} or set(found)

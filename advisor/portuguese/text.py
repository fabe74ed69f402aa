import re
import unicodedata
from functools import lru_cache


def fold(text: str) -> str:
    """Lower case without accents, character for character, so that offsets still hold."""
    return "".join(map(_fold_character, text))


def words(*alternatives: str) -> re.Pattern[str]:
    """Any of these patterns, as whole words of folded text."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})(?!\w)")


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if character in "º°ª":
        return "º"
    if character in "−‐‑‒":
        return "-"
    return unicodedata.normalize("NFKD", character)[0].lower()[0]

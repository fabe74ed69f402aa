"""Turns Portuguese text into index terms: no accents, no inflection, no filler words."""

import re
from functools import lru_cache

import snowballstemmer

from advisor.language.text import fold, words
from advisor.models.article import Article

# A headline's first words are its subject.
SUBJECT, IN_TITLE, IN_SUMMARY = 1.0, 0.85, 0.55
SUBJECT_WORDS = 2
LONGEST_WORD = 40

_FILLER = words(
    "[ao]s?|e|ou|um|uns|umas?|d[aeo]s?|em|n[ao]s?|num|numa|aos?|por|pel[ao]s?|para|pra|com|sem",
    "sobre|entre|ate|apos|ante|desde|durante|que|porque|qual|quais|quem|quando|quanto|como|onde",
    "se|seus?|suas?|el[ae]s?|ess[ae]s?|est[ae]s?|isso|isto|ja|nao|mais|mas|muito|tao|foi|foram",
    "ser|sao|era|ha|houve|tem|ter|teve|vai|vao|diz|noticias?|manchetes?|aconteceu",
)
_SAME_NAMES = {
    "bc": words("banco central", "bacen", "bcb"),
    "bce": words("bc europeu"),
    "fed": words("federal reserve", "bc (?:americano|dos eua|dos estados unidos)"),
    "dolar": words("moeda (?:norte-)?americana", "usd"),
    "eua": words("estados unidos", "(?:norte-)?american[ao]s?"),
    "cambio": words("cambia(?:l|is)"),
}
# The stemmer needs the accents that people leave out, and keeps these plurals apart.
_ENDINGS = {"[oa]es": "ao", "ais": "al", "eis": "el", "ns": "m", "cao": "ção", "encias?": "ência"}
# A report on a currency is about "câmbio", though it seldom says so.
_CURRENCY = words("dolar|ptax|(?<!zona do )euro|iene|libra|yuan")


def terms(text: str) -> list[str]:
    text = fold(text)
    for name, others in _SAME_NAMES.items():
        text = others.sub(name, text)
    found = re.findall(r"\d+(?:[.,]\d+)+|[^\W_]+", _FILLER.sub(" ", text))
    return [_stem(word[:LONGEST_WORD]) for word in found]


def weighted_terms(article: Article) -> dict[str, float]:
    title = terms(article.title)
    weights = dict.fromkeys(terms(article.summary or ""), IN_SUMMARY)
    if _CURRENCY.search(fold(article.title)):
        weights[_stem("cambio")] = IN_TITLE
    weights |= dict.fromkeys(title, IN_TITLE)
    return weights | dict.fromkeys(title[:SUBJECT_WORDS], SUBJECT)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    for ending, regular in _ENDINGS.items():
        word = re.sub(rf"(?<=..){ending}$", regular, word)
    # A stemmer holds state, so threads cannot share one.
    return fold(snowballstemmer.stemmer("portuguese").stemWord(word))

"""Turns Portuguese text into index terms: no accents, no inflection, no filler words.

Stored articles keep the terms that they were given, so a change here needs a migration.
"""

import re
from functools import lru_cache

import snowballstemmer

from advisor.domain.article import Article
from advisor.portuguese.text import fold, words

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
    "stf": words("supremo(?: tribunal federal)?"),
    "iof": words("imposto sobre operacoes financeiras"),
    "irpf": words("imposto de renda", "(?<=d[eo] )ir"),
    "pib": words("produto interno bruto"),
    "fmi": words("fundo monetario internacional"),
    "copom": words("comite de politica monetaria"),
    "subir": words("sobem?"),
    "cair": words("cai", "caem"),
}
# The stemmer needs the accents that people leave out, and keeps these plurals apart.
_ENDINGS = {"[oa]es": "ao", "ais": "al", "eis": "el", "ns": "m", "cao": "ção", "encias?": "ência"}
# What a headline is about without saying so, by the market's jargon in it.
_TOPICS = {
    "câmbio": words("dolar|ptax|(?<!zona do )euro|iene|libra|yuan"),
    "emprego nos EUA": words("payroll"),
    "juros": words("selic"),
    "tarifa": words("tarifaco"),
}


def terms(text: str) -> list[str]:
    text = fold(text)
    for name, others in _SAME_NAMES.items():
        text = others.sub(name, text)
    found = re.findall(r"\d+(?:[.,]\d+)+|[^\W_]+", _FILLER.sub(" ", text))
    return [_stem(word[:LONGEST_WORD]) for word in found]


def weighted_terms(article: Article) -> dict[str, float]:
    title = terms(article.title)
    weights = dict.fromkeys(terms(article.summary or ""), IN_SUMMARY)
    for topic, jargon in _TOPICS.items():
        if jargon.search(fold(article.title)):
            weights |= dict.fromkeys(terms(topic), IN_TITLE)
    weights |= dict.fromkeys(title, IN_TITLE)
    return weights | dict.fromkeys(title[:SUBJECT_WORDS], SUBJECT)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    for ending, regular in _ENDINGS.items():
        word = re.sub(rf"(?<=..){ending}$", regular, word)
    # A stemmer holds state, so threads cannot share one.
    return fold(snowballstemmer.stemmer("portuguese").stemWord(word))

"""Prints the references of a draft. The words around a change decide its form."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from advisor.language.directions import DIRECTION, NEUTRAL
from advisor.language.printing import (
    Form,
    currency_symbol,
    day,
    escape_markdown,
    fact_text,
    link_target,
)
from advisor.language.text import fold
from advisor.models.article import Article
from advisor.models.fact import Fact

_REFERENCE = re.compile(
    r"(?P<symbol>[A-Z]{0,2}\$ ?)?"
    r"\{\{\s*(?P<id>\w+\.\w+)(?:\.(?P<date>start|end))?\s*\}\}"
    r"(?P<unit> ?(?:%|p\.p\.|vezes\b))?"
)
_ARTICLE = re.compile(r"\{\{\s*(s\d+\.n\d+)\s*\}\}")
CITED_ARTICLE = "(notícia citada)"
_LOOK_AROUND = 120
_EMPHASIS = re.compile(r"[*_`]")
_FILLER = (
    r"de|em|apenas|so|mais|outros|foi|acumulad[ao]|\w+mente|cerca|quase|leve|forte|modest[oa]s?"
    r"|expressiv[oa]s?|adicional|total"
)
_DIRECTION_STATED = re.compile(
    rf"(?:{DIRECTION.pattern})(?:(?: (?:{_FILLER}))*|(?: [dn][oa]s? \w+){{1,2}} foi de) $"
    r"|(?<!\w)[-+−]$"
)
_DIRECTION_FOLLOWS = re.compile(
    r" (?:acima|abaixo|a mais|a menos|maior|menor|mais (?:car|barat|fort|frac)"
    r"|de (?:alta|queda|baixa|ganho|perda|(?:des)?valorizacao)\b)"
)
_TAKES_A_NOUN = r"teve|tiveram|houve|com|uma|apos|registr\w+|acumul[aoe]\w*|apresent\w+|mostr\w+"
_NOUN_EXPECTED = re.compile(
    rf"(?:^|[.!?:] |\b(?:{_TAKES_A_NOUN}|sofreu|tem|(?:fechou|encerrou|terminou)[\w ]* em) "
    r"|(?:^|[.,] |\b(?:com|apos|e) )a )$"
)
_CHANGE_NAMED = re.compile(rf"(?:{NEUTRAL.pattern})[^.,;{{}}]*$")
_CONTINUES_A_LIST = re.compile(r"\}\}[^.;{}]*(?: e|,) $")


@dataclass(frozen=True)
class Rendered:
    markdown: str
    """A reference to no fact is left as it was, for the grounding gate to find."""
    cited: dict[str, Fact]
    """By id, each with the text that it was printed as."""
    order: list[str]
    """The ids of those facts, once for each time that one is printed."""
    articles: list[Article]
    own_words: str
    """What the gates read: `markdown` less the headlines, which are their outlets' words."""


def render(draft: str, facts: list[Fact], articles: Mapping[str, Article] = {}) -> Rendered:
    known = {fact.id: fact for fact in facts}
    cited: dict[str, Fact] = {}
    order: list[str] = []
    form: Form = "signed"

    def printed(reference: re.Match[str]) -> str:
        nonlocal form
        if not (fact := known.get(reference["id"])):
            return reference[0]
        symbol, unit = reference["symbol"] or "", reference["unit"] or ""
        if reference["date"]:
            when = getattr(fact, reference["date"])
            return symbol + day(when) + unit if when else reference[0]
        if fact.kind == "change":
            form = _form(draft, *reference.span(), previous=form)
        text = fact_text(fact, form)
        order.append(fact.id)
        cited.setdefault(fact.id, fact.model_copy(update={"text": text}))
        # Writers often type the unit as well. A wrong one stays, for the gate to find.
        if fact.is_money and symbol.strip() == currency_symbol(fact.unit):
            symbol = ""
        return symbol + text + ("" if unit.strip() == fact.unit else unit)

    text = _REFERENCE.sub(printed, draft)

    def with_articles(show: Callable[[Article], str]) -> str:
        return _ARTICLE.sub(lambda m: show(articles[m[1]]) if m[1] in articles else m[0], text)

    quoted = [articles[id] for id in _ARTICLE.findall(text) if id in articles]
    return Rendered(
        markdown=with_articles(_citation),
        cited=cited,
        order=order,
        articles=list(dict.fromkeys(quoted)),
        own_words=with_articles(lambda _: CITED_ARTICLE),
    )


def _citation(article: Article) -> str:
    outlet = escape_markdown(article.source)
    link = f"[{outlet}]({link_target(article.url)})" if article.url else outlet
    return f"“{escape_markdown(article.title)}” ({link}, {day(article.day)})"


def _form(draft: str, start: int, end: int, previous: Form) -> Form:
    """As in "caiu 0,47%", "teve queda de 0,47%", and elsewhere "−0,47%"."""
    line = draft[max(start - _LOOK_AROUND, 0) : start].rpartition("\n")[2]
    before, after = (_EMPHASIS.sub("", fold(t)) for t in (line, draft[end : end + _LOOK_AROUND]))
    if _DIRECTION_STATED.search(before) or _DIRECTION_FOLLOWS.match(after):
        return "magnitude"
    if _CHANGE_NAMED.search(before):
        return "signed"
    continues = previous == "worded" and _CONTINUES_A_LIST.search(before)
    return "worded" if continues or _NOUN_EXPECTED.search(before) else "signed"

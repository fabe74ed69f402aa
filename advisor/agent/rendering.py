"""Prints the references of a draft. The words before a change decide its form."""

import re
from dataclasses import dataclass

from advisor.language.directions import DIRECTION
from advisor.language.printing import Form, day, fact_text
from advisor.language.text import fold
from advisor.models.fact import Fact

_REFERENCE = re.compile(r"\{\{\s*(?P<id>\w+\.\w+)(?:\.(?P<date>start|end))?\s*\}\}")
_DIRECTION_STATED = re.compile(
    rf"(?:{DIRECTION.pattern})(?: (?:de|em|apenas|so|mais|outros|foi|acumulad[ao]|\w+mente))* $"
)
_DIRECTION_FOLLOWS = re.compile(r"[*_]* (?:acima|abaixo|a mais|a menos|mais car|mais barat)")
_NOUN_EXPECTED = re.compile(
    r"(?:^|\b(?:teve|tiveram|houve|com|uma|a|apos|registr\w+|acumul\w+|apresent\w+|mostr\w+"
    r"|sofreu|tem|em|e) |[.!?:] )$"
)


@dataclass(frozen=True)
class Rendered:
    markdown: str
    """A reference to no fact is left as it was, for the grounding gate to find."""
    cited: dict[str, Fact]
    """By id, each with the text that it was printed as."""


def render(draft: str, facts: list[Fact]) -> Rendered:
    known = {fact.id: fact for fact in facts}
    cited: dict[str, Fact] = {}

    def printed(reference: re.Match[str]) -> str:
        if not (fact := known.get(reference["id"])):
            return reference[0]
        if reference["date"]:
            when = getattr(fact, reference["date"])
            return day(when) if when else reference[0]
        line = draft[draft.rfind("\n", 0, reference.start()) + 1 : reference.start()]
        text = fact_text(fact, _form(line, draft[reference.end() : reference.end() + 20]))
        cited.setdefault(fact.id, fact.model_copy(update={"text": text}))
        return text

    return Rendered(_REFERENCE.sub(printed, draft), cited)


def _form(before: str, after: str) -> Form:
    """ "caiu 0,47%", "teve queda de 0,47%", and elsewhere "−0,47%"."""
    before = re.sub(r"[*_]", "", fold(before[-120:]))
    if _DIRECTION_STATED.search(before) or _DIRECTION_FOLLOWS.match(fold(after)):
        return "magnitude"
    return "worded" if _NOUN_EXPECTED.search(before) and "}} e " not in before[-5:] else "signed"

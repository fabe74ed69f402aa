"""Writes out a draft's blocks: each reference as its statement, and commentary as plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from advisor.answers.drafts import Block, Kind, Reference
from advisor.domain.answer import Commentary, Mention
from advisor.domain.article import Article
from advisor.domain.fact import Fact
from advisor.domain.run import Brief
from advisor.domain.statement import Statement
from advisor.portuguese.printing import day, escape_markdown, fact_text, link_target, sentence

CONTEXT = 24
_SLOT = re.compile(r"\{\{(\w+\.\w+)(:size)?\}\}")
_YES_OR_NO = re.compile(r"^(?:Sim|Não)\. ")
_MARKS: dict[Kind, str] = {"paragraph": "", "heading": "## ", "item": "- "}


@dataclass
class Rendered:
    markdown: str = ""
    cited: dict[str, Fact] = field(default_factory=dict)
    """By id, each with the text that it was first printed as."""
    articles: dict[str, Article] = field(default_factory=dict)
    mentions: list[Mention] = field(default_factory=list)
    commentary: list[Commentary] = field(default_factory=list)


class Printer:
    def __init__(self, brief: Brief) -> None:
        self._statements = brief.statements
        self._values: dict[str, Fact | Article] = {f.id: f for f in brief.facts} | brief.articles

    def plain(self, statement: Statement) -> str:
        """As it reads on its own."""
        return "".join(text for text, _ in self._parts(statement, after=None))

    def render(self, blocks: list[Block], opening: list[str]) -> Rendered:
        """`opening` holds paragraphs of code's. A statement cited twice is printed once."""
        rendered = Rendered("\n\n".join(map(escape_markdown, opening)))
        said: set[str] = set()
        last_kind: Kind = "paragraph"
        previous: Statement | None = None
        for block in blocks:
            gap = "\n" if block.kind == last_kind == "item" else "\n\n"
            lead = gap * bool(rendered.markdown) + _MARKS[block.kind]
            for piece in block.pieces:
                if isinstance(piece, Reference):
                    statement = self._statements[piece.id]
                    if (alone := self.plain(statement)) in said:
                        continue
                    said.add(alone)
                    if lead == " ":
                        # Inside a paragraph, "Não." would deny the sentence before it.
                        text = _YES_OR_NO.sub("", statement.text)
                        statement = statement.model_copy(update={"text": text})
                    rendered.markdown += lead + self._print(statement, previous, rendered)
                    previous = statement
                else:
                    start, text = len(rendered.markdown + lead), escape_markdown(piece)
                    rendered.commentary.append(Commentary(start=start, text=text))
                    rendered.markdown += lead + text
                    # Commentary may have changed the subject.
                    previous = None
                lead, last_kind = " ", block.kind
        return rendered

    def _print(self, statement: Statement, after: Statement | None, rendered: Rendered) -> str:
        parts, markdown = list(self._parts(statement, after)), ""
        plain, position = "".join(text for text, _ in parts), 0
        for text, id in parts:
            value, end = self._values.get(id), position + len(text)
            if isinstance(value, Article):
                rendered.articles[id] = value
                markdown += _citation(value)
            else:
                # The brackets keep the spaces at its ends.
                markdown += escape_markdown(f"({text})")[1:-1]
            if isinstance(value, Fact):
                rendered.cited.setdefault(id, value.model_copy(update={"text": text}))
                before, following = plain[:position][-CONTEXT:], plain[end : end + CONTEXT]
                rendered.mentions.append(
                    Mention(fact_id=id, before=before, text=text, after=following)
                )
            position = end
        return markdown

    def _parts(self, statement: Statement, after: Statement | None) -> Iterator[tuple[str, str]]:
        """Its words and values in turn, each value with its id."""
        text, position = statement.text, 0
        for phrase in statement.context if after else ():
            if after and phrase in after.context and f". {phrase}" not in text:
                text = text.replace(phrase, "", 1)
        text = sentence(text)
        for slot in _SLOT.finditer(text):
            yield text[position : slot.start()], ""
            value, position = self._values[slot[1]], slot.end()
            if isinstance(value, Article):
                yield f"“{value.title}” ({value.source}, {day(value.day)})", slot[1]
                continue
            printed = fact_text(value, "magnitude" if slot[2] else "signed")
            # "p.p." brings its own full stop.
            position += printed.endswith(".") and text.startswith(".", position)
            yield printed, slot[1]
        yield text[position:], ""


def _citation(article: Article) -> str:
    outlet = escape_markdown(article.source)
    link = f"[{outlet}]({link_target(article.url)})" if article.url else outlet
    return f"“{escape_markdown(article.title)}” ({link}, {day(article.day)})"

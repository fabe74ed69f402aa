"""Markdown as safe HTML, with each figure marked by its fact, and commentary as the model's."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from advisor.domain.answer import Answer, Mention
from advisor.reports.markdown import with_commentary_between

# With HTML off, tags stay text; with any other scheme, a link does.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.validateLink = lambda url: url.lower().startswith(("http://", "https://"))  # type: ignore[method-assign]
_TEXT = ("text", "code_inline")
# Noncharacters, which carry the ends of commentary through the parser.
_OPENS, _CLOSES = "\ufdd0", "\ufdd1"

Mark = Callable[[str, str], Markup]
"""From a fact's id and its text, the element that shows it."""


def to_html(answer: Answer, mark: Mark | None = None) -> Markup:
    clean = {"markdown": re.sub(f"[{_OPENS}{_CLOSES}]", " ", answer.markdown)}
    blocks = _PARSER.parse(
        with_commentary_between(answer.model_copy(update=clean), _OPENS, _CLOSES)
    )
    waiting = list(answer.mentions)
    for block in blocks:
        _tame(block)
        if block.children and mark:
            _mark_figures(block.children, waiting, mark)
    html = _PARSER.renderer.render(blocks, _PARSER.options, {})
    return Markup(html.replace(_OPENS, '<span class="commentary">').replace(_CLOSES, "</span>"))


def unfinished_to_html(markdown: str) -> Markup:
    """Of a text that is still arriving, whose last bold may not be closed yet."""
    text = markdown.rstrip("* \n")
    is_open = text.rpartition("\n\n")[2].count("**") % 2
    return to_html(Answer(markdown=text + "**" * is_open))


def _tame(block: Token) -> None:
    # A content security policy refuses the inline style that aligns a column.
    if "right" in str(block.attrs.pop("style", "")):
        block.attrs["class"] = "numeric"
    if block.type in ("heading_open", "heading_close"):
        block.tag = "h3"
    for token in block.children or []:
        if token.type == "image":
            token.type, token.content = "text", f"![{token.content}]({token.attrs['src']})"
        elif token.type == "link_open":
            token.attrs |= {"rel": "noopener noreferrer", "target": "_blank"}


def _mark_figures(tokens: list[Token], waiting: list[Mention], mark: Mark) -> None:
    """Emphasis may split a figure or its context, so both are sought in the block's whole text."""
    texts = [t.content if t.type in _TEXT else " " * t.type.endswith("break") for t in tokens]
    spans = list(_found("".join(texts), waiting))
    for token, text, offset in zip(
        tokens, texts, accumulate(map(len, texts), initial=0), strict=False
    ):
        if token.type not in _TEXT:
            continue
        html, position = Markup(), 0
        for start, end, fact_id in spans:
            start, end = max(start - offset, 0), min(end - offset, len(text))
            if start < end:
                html += escape(text[position:start]) + mark(fact_id, text[start:end])
                position = end
        token.type, token.content = "html_inline", html + escape(text[position:])


def _found(text: str, waiting: list[Mention]) -> Iterator[tuple[int, int, str]]:
    """Takes from `waiting` the mentions that stand in this text."""
    position = 0
    for mention in list(waiting):
        before, figure, after = (
            r"\s+".join(map(re.escape, re.split(r"\s+", part)))
            for part in (mention.before, mention.text, mention.after)
        )
        pattern = re.compile(rf"{before}(?<![\d,/])({figure})(?![\d/]|,\d){after}")
        if match := next((m for m in pattern.finditer(text) if m.start(1) >= position), None):
            waiting.remove(mention)
            position = match.end(1)
            yield match.start(1), position, mention.fact_id

"""Markdown as plain text."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_LAYOUT = {
    "list_item_open": "• ",
    **dict.fromkeys(("softbreak", "th_close", "td_close"), " "),
    **dict.fromkeys(("hardbreak", "tr_close", "bullet_list_close", "ordered_list_close"), "\n"),
}


def plain_text(markdown: str) -> str:
    return "".join(_pieces(_MARKDOWN.parse(markdown))).strip()


def _pieces(tokens: list[Token]) -> Iterator[str]:
    address = ""
    for token in tokens:
        match token.type:
            case "inline":
                yield from _pieces(token.children or [])
            case "link_open":
                address = str(token.attrs["href"]).replace("@", "%40")
            case "link_close":
                yield f" ({address})"
            case "paragraph_close" | "heading_close":
                yield "\n" if token.hidden else "\n\n"
            case other:
                yield _LAYOUT.get(other, token.content)

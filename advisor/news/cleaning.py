"""Makes an article of a stranger's text: plain, bounded, and with a link that is safe to show."""

import html
import re
import unicodedata
from datetime import datetime
from urllib.parse import quote

import nh3

from advisor.domain.article import Article
from advisor.settings import SAO_PAULO

MAX_TITLE, MAX_SOURCE, MAX_SUMMARY, MAX_URL = 300, 80, 600, 2000
# Far more than it takes to fill a summary.
MAX_RAW, MAX_TAGS = 20_000, 300

_BREAK = re.compile(r"<(?=/?(?:p|br|div|li|td|h\d)\b)", re.IGNORECASE)
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_WEB_ADDRESS = re.compile(r"https?://[\w.-]+(?::\d+)?(?:[/?#]\S*)?", re.IGNORECASE)


def clean_article(
    title: str, published: datetime, source: str, url: str | None, summary: str | None
) -> Article:
    """A time without a zone is São Paulo's."""
    source, title, summary = plain(source), plain(title), plain(summary or "")
    # Google News appends the outlet to the headline, and repeats both as the summary.
    title = title.removesuffix(f" - {source}")
    if summary == title or summary.startswith(f"{title} {source}"):
        summary = ""
    if not published.tzinfo:
        published = published.replace(tzinfo=SAO_PAULO)
    return Article(
        title=_cut(title, MAX_TITLE),
        published=published.astimezone(SAO_PAULO),
        source=_cut(source, MAX_SOURCE),
        url=_link((url or "").strip()),
        summary=_cut(summary, MAX_SUMMARY) or None,
    )


def plain(text: str) -> str:
    """One line, without HTML or control characters."""
    # Parsing takes time in the square of the tags that are left open.
    text = "<".join(text[:MAX_RAW].split("<", MAX_TAGS + 1)[: MAX_TAGS + 1])
    text = _printable(_TERMINAL_CODE.sub("", text))
    if "<" in text or "&" in text:
        text = _printable(html.unescape(nh3.clean(_BREAK.sub(" <", text), tags=set())))
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _printable(text: str) -> str:
    return (
        text if text.isprintable() else "".join(c for c in text if c.isprintable() or c.isspace())
    )


def _cut(text: str, length: int) -> str:
    # At a space, so that no figure is cut into another.
    return text if len(text) <= length else text[: length - 1].rsplit(" ", 1)[0] + "…"


def _link(url: str) -> str | None:
    if not (url.isprintable() and _WEB_ADDRESS.fullmatch(url)):
        return None
    # Brackets and quotes are escaped, since they would end a link in Markdown or HTML.
    url = quote(url, safe="%/:?#@!$&*+,;=")
    return url if len(url) <= MAX_URL else None

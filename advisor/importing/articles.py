"""Reads articles from a file: JSON, or else a table with a row for each."""

import re
from itertools import chain

from advisor.errors import BadInputError
from advisor.importing.layout import plain
from advisor.importing.rows import File, content_of, read_sheets
from advisor.news.importing import MAX_ITEMS, NewsBatch, batch_of, read_news

_NAMES = {
    "title": ("title", "headline", "titulo", "manchete"),
    "published": ("published", "published at", "date", "data", "publicado", "data de publicacao"),
    "source": ("source", "publisher", "fonte", "veiculo"),
    "url": ("url", "link"),
    "summary": ("summary", "description", "resumo", "descricao"),
}
_KEYS = {name: key for key, names in _NAMES.items() for name in names}
_REQUIRED = {"title", "published", "source"}
# Some line opens an object, in UTF-8 or a wider encoding.
_JSON = re.compile(rb"^[\0\s\[,\xef\xbb\xbf\xfe\xff]*\{", re.MULTILINE)


def read_articles(file: File) -> NewsBatch:
    content = content_of(file)
    is_json = _JSON.search(content[:2000]) and not content.startswith((b"PK", b"\xd0"))
    if is_json or not content.strip(b"[] \r\n"):
        return read_news(content)
    for sheet in read_sheets(content, MAX_ITEMS):
        for position, header in enumerate(sheet.head[:20]):
            columns = {key: n for n, c in enumerate(header.cells) if (key := _KEYS.get(plain(c)))}
            if columns.keys() >= _REQUIRED:
                rows = chain(sheet.head[position + 1 :], sheet.rest)
                items = [(r.line, {key: r.cell(n) for key, n in columns.items()}) for r in rows]
                return batch_of(items, [])
    raise BadInputError(
        "O arquivo não é JSON Lines, nem uma tabela com as colunas title, published e source (ou "
        "título, data e fonte)."
    )

from advisor.book.template import template
from advisor.importing.books.reader import BookHints, read_book

SAMPLE = template().decode("utf-8-sig")


def book_from(folder, content, name="livro", **hints):
    path = folder / "book"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_book(path, name, BookHints(**hints))

"""Users' books. Their versions and working papers stay apart from artifacts, to be erasable."""

import zlib
from datetime import UTC, datetime

import sqlalchemy as sa
from pydantic import BaseModel

from advisor.domain.book import Book, BookSummary
from advisor.domain.paper import Paper
from advisor.errors import BadInputError, ConflictError, NoDataError, NotFoundError
from advisor.store.records import artifact_id
from advisor.store.schema import book_contents, books
from advisor.store.tables import Tables, insert

NO_BOOK = (
    "Nenhuma planilha foi importada. Envie a sua na aba Planilhas da página, ou com "
    "“forex-advisor book import”."
)


class Books(Tables):
    """Names are matched without regard to case."""

    def all(self) -> list[BookSummary]:
        rows = sorted(self._run(books.select()), key=lambda row: row.id)
        return [BookSummary.model_validate(row.summary) for row in rows]

    def save(self, book: Book, replace: bool = False) -> None:
        """A name in use is refused, unless `replace` is set or it holds this very book."""
        version, keeping = self._keeping(book.name, book)
        values = {"version": version, "summary": book.summary.model_dump()}
        upsert = (
            insert(self.engine, books)
            .values(id=book.name.lower(), **values)
            .on_conflict_do_update(
                index_elements=["id"],
                set_=values,
                where=None if replace else books.c.version == version,
            )
            .returning(books.c.id)
        )
        with self.engine.begin() as connection:
            if not connection.scalar(upsert):
                raise ConflictError(
                    f"Já existe uma planilha chamada {book.name}, com outros dados. Escolha outro "
                    "nome ou use --replace."
                )
            connection.execute(keeping)

    def check(self, name: str | None) -> None:
        try:
            self.current(name)
        except NoDataError as error:
            raise BadInputError(str(error)) from error

    def current(self, name: str | None) -> str:
        """The version of the named book, or of the only one."""
        versions = dict(self._run(sa.select(books.c.id, books.c.version)))
        if found := versions.get(name.lower()) if name else _only(versions):
            return found
        if not versions:
            raise NoDataError(NO_BOOK)
        lack = f"Não existe a planilha “{name[:40]}”" if name else "Há mais de uma planilha"
        raise NoDataError(
            f"{lack}. Escolha uma nas opções da pergunta: {', '.join(sorted(versions))}."
        )

    def version(self, id: str) -> Book:
        if not (content := self._content(id)):
            raise NoDataError("Essa versão da planilha foi apagada.")
        return Book.model_validate_json(content)

    def keep_paper(self, name: str, paper: Paper) -> str:
        id, keeping = self._keeping(name, paper)
        self._run(keeping)
        return id

    def paper(self, id: str) -> Paper | None:
        """None once the book's versions have been removed."""
        return Paper.model_validate_json(content) if (content := self._content(id)) else None

    def remove(self, name: str, *, with_versions: bool = False) -> None:
        """The versions of a book that was removed earlier can still be erased."""
        id = name.lower()
        with self.engine.begin() as connection:
            count = connection.execute(books.delete().where(books.c.id == id)).rowcount
            if with_versions:
                erasing = book_contents.delete().where(book_contents.c.book == id)
                count += connection.execute(erasing).rowcount
        if not count:
            raise NotFoundError(f"Não há planilha chamada {name}.")

    def _keeping(self, name: str, value: BaseModel) -> tuple[str, sa.Executable]:
        content = value.model_dump_json().encode()
        id = artifact_id(content)
        row = {"id": id, "book": name.lower(), "content": zlib.compress(content, 1)}
        used = {"used_at": datetime.now(UTC)}
        keeping = insert(self.engine, book_contents).values(**row, **used)
        return id, keeping.on_conflict_do_update(index_elements=["id", "book"], set_=used)

    def _content(self, id: str) -> bytes | None:
        found = self._value(sa.select(book_contents.c.content).filter_by(id=id).limit(1))
        return zlib.decompress(found) if found else None


def _only(versions: dict[str, str]) -> str | None:
    return next(iter(versions.values())) if len(versions) == 1 else None

"""Deletes analyses, and frees the stored content that none of the others uses."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from advisor.errors import ConflictError, NotFoundError
from advisor.store.records import IS_OPEN
from advisor.store.schema import (
    analyses,
    artifacts,
    book_contents,
    books,
    deliveries,
    owed_notices,
    payloads,
    scores,
    threads,
    turns,
)
from advisor.store.tables import Tables

BATCH = 200
# Whatever the format of the release that stored it, a reference is the content's hash.
_REFERENCE = re.compile(r'"([0-9a-f]{32})"')


class Pruned(NamedTuple):
    analyses: int
    artifacts: int
    bytes: int
    """Of those artifacts."""


class Pruning(Tables):
    def remove(self, analysis_id: str) -> list[str]:
        """Gives the runs that are gone: it, and the stored agent's turn whose reply it was."""
        query = sa.select(analyses.c.status, analyses.c.request).filter_by(id=analysis_id)
        if not (rows := self._run(query)):
            raise NotFoundError(f"Não existe a análise {analysis_id}.")
        runs = list(filter(None, [analysis_id, rows[0].request.get("within_turn")]))
        is_open = sa.exists().where(turns.c.run_id.in_(runs), turns.c.is_open)
        if rows[0].status == "queued" or self._value(sa.select(is_open)):
            raise ConflictError("A análise ainda não terminou. Cancele-a antes de excluir.")
        self._forget(runs)
        return runs

    def prune(self, before: datetime, *, dry_run: bool = False) -> Pruned:
        """Analyses and conversations begun before that moment, and then all unused content."""
        # What was used since the oldest unfinished run began may be that run's.
        starts = [
            self._value(sa.select(sa.func.min(table.c.created_at)).where(is_open))
            for table, is_open in ((analyses, IS_OPEN), (turns, turns.c.is_open))
        ]
        settled = min(filter(None, [datetime.now(UTC), *starts]))
        is_old = (analyses.c.created_at < before) & ~IS_OPEN
        old = [row.id for row in self._run(sa.select(analyses.c.id).where(is_old))]
        used, freed = self._used_by(~is_old), 0
        chats = sa.select(turns.c.run_id).where(turns.c.created_at < before, ~turns.c.is_open)
        for runs in [] if dry_run else _batches([*old, *(row[0] for row in self._run(chats))]):
            self._forget(runs)
        count = 0
        for table in (artifacts, book_contents):
            is_settled: sa.ColumnElement[bool] = table.c.used_at < settled
            if not any(starts):
                # Release 0.1.0 noted no time, so what it stored may be an unfinished run's.
                is_settled |= table.c.used_at.is_(None)
            sizes = self._run(
                sa.select(table.c.id, sa.func.length(table.c.content)).where(is_settled)
            )
            unused = {id: size for id, size in sizes if id not in used}
            count, freed = count + len(unused), freed + sum(unused.values())
            for ids in [] if dry_run else _batches(list(unused)):
                self._run(table.delete().where(table.c.id.in_(ids), is_settled))
        if not dry_run:
            self._run(
                payloads.delete().where(payloads.c.used_at < min(before, settled)),
                threads.delete().where(~sa.exists().where(turns.c.thread_id == threads.c.id)),
            )
        return Pruned(len(old), count, freed)

    def compact(self) -> None:
        """Gives a SQLite file's free space back, and with it the traces of what was deleted."""
        if self.engine.name == "sqlite":
            with self.engine.connect().execution_options(
                isolation_level="AUTOCOMMIT"
            ) as connection:
                connection.exec_driver_sql("VACUUM")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _forget(self, runs: list[str]) -> None:
        self._run(
            analyses.delete().where(analyses.c.id.in_(runs)),
            turns.delete().where(turns.c.run_id.in_(runs)),
            scores.delete().where(scores.c.run_id.in_(runs)),
            deliveries.delete().where(deliveries.c.analysis_id.in_(runs)),
            owed_notices.delete().where(owed_notices.c.analysis_id.in_(runs)),
        )

    def _used_by(self, is_kept: sa.ColumnElement[bool]) -> set[str]:
        used = {row.version for row in self._run(sa.select(books.c.version))}
        with self.engine.connect().execution_options(yield_per=20) as connection:
            texts = sa.select(sa.cast(analyses.c.analysis, sa.Text)).where(is_kept)
            for text in connection.scalars(texts):
                used.update(_REFERENCE.findall(text))
            # A step's tape points to its quotes and its book.
            for ids in _batches(list(used)):
                for content in connection.scalars(
                    sa.select(artifacts.c.content).where(artifacts.c.id.in_(ids))
                ):
                    used.update(_REFERENCE.findall(content.decode("latin-1")))
        return used


def _batches(ids: list[str]) -> Iterator[list[str]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))

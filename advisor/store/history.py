"""What was asked and how it went, read without the analyses themselves."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from pydantic import BaseModel

from advisor.portuguese.text import fold
from advisor.store.schema import analyses, turns
from advisor.store.tables import Tables
from advisor.store.threads import IS_ASSISTANTS

Trouble = Literal["unanswered", "badly_rated"]
UNANSWERED = ("partial", "declined", "failed")
BAD_RATING = 2

_IS_A_QUESTION = analyses.c.kind == "question"
_TROUBLES = {
    "unanswered": _IS_A_QUESTION & analyses.c.status.in_(UNANSWERED),
    "badly_rated": _IS_A_QUESTION & (analyses.c.rating <= BAD_RATING),
}


class Entry(BaseModel):
    """An analysis, or a free chat's message."""

    id: str
    question: str
    created_at: datetime
    status: str
    kind: str
    rating: int | None
    schedule_id: str | None
    opening: str | None
    """The first message of its conversation, if that is another."""


class Outcome(NamedTuple):
    created_at: datetime
    status: str
    rating: int | None


def matching(
    search: str, words: sa.Column[str], id: sa.Column[str]
) -> list[sa.ColumnElement[bool]]:
    """Each word is in the text, with or without its thousands' dots, or starts the id."""
    undotted = sa.func.replace(words, ".", "", type_=sa.String)
    return [
        undotted.contains(word.replace(".", ""), autoescape=True)
        | (id.startswith(word, autoescape=True) if "_" in word else sa.false())
        for word in fold(search).split()
    ]


class History(Tables):
    def newest(
        self,
        limit: int,
        *,
        before: datetime | None = None,
        since: datetime | None = None,
        search: str = "",
        schedule_id: str | None = None,
        trouble: Trouble | None = None,
    ) -> list[Entry]:
        asked = sa.select(
            *analyses.c["id", "created_at", "status", "kind", "rating", "schedule_id"],
            analyses.c.request["question"].as_string().label("question"),
            _opening(analyses.c.thread_id, analyses.c.id),
        ).where(*matching(search, analyses.c.words, analyses.c.id))
        if schedule_id:
            asked = asked.where(analyses.c.schedule_id == schedule_id)
        if trouble:
            asked = asked.where(_TROUBLES[trouble])
        sources: list[tuple[sa.Select[*tuple[Any, ...]], sa.Column[datetime]]] = [
            (asked, analyses.c.created_at)
        ]
        if not (schedule_id or trouble):
            sources.append((_chats(search), turns.c.created_at))
        found = []
        for query, moment in sources:
            query = query.where(moment < before) if before else query
            query = query.where(moment >= since) if since else query
            rows = self._run(query.order_by(moment.desc()).limit(limit))
            found += [Entry(**row._mapping) for row in rows]
        return sorted(found, key=lambda entry: entry.created_at, reverse=True)[:limit]

    def outcomes(self, since: datetime) -> list[Outcome]:
        query = sa.select(*analyses.c["created_at", "status", "rating"])
        rows = self._run(query.where(_IS_A_QUESTION, analyses.c.created_at >= since))
        return [Outcome(*row) for row in rows]


def _chats(search: str) -> sa.Select[*tuple[Any, ...]]:
    """Without the turns whose reply is an analysis, which is listed itself."""
    status = sa.case(
        (turns.c.is_open, "queued"), (turns.c.reply.is_(None), "failed"), else_="complete"
    )
    return sa.select(
        turns.c.run_id.label("id"),
        turns.c.created_at,
        status.label("status"),
        sa.literal("chat").label("kind"),
        sa.null().label("rating"),
        sa.null().label("schedule_id"),
        turns.c.message.label("question"),
        _opening(turns.c.thread_id, turns.c.run_id),
    ).where(
        IS_ASSISTANTS,
        turns.c.details["analysis_id"].as_string().is_(None),
        *matching(search, turns.c.words, turns.c.run_id),
    )


def _opening(thread_id: sa.Column[str], own_id: sa.Column[str]) -> sa.Label[str]:
    first, namesake = turns.alias(), analyses.alias()
    # A thread that is named after an analysis goes on from it.
    question = sa.select(namesake.c.request["question"].as_string())
    message = sa.select(first.c.message).where(first.c.number == 1, first.c.run_id != own_id)
    return sa.func.coalesce(
        question.where(namesake.c.id == thread_id).scalar_subquery(),
        message.where(first.c.thread_id == thread_id).scalar_subquery(),
    ).label("opening")

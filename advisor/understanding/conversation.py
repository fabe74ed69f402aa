"""Gives a run its query: its own message, read after what was said before it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from advisor.domain.query import Query
from advisor.domain.run import REMEMBERED_TURNS, Request
from advisor.domain.thread import Context, Exchange
from advisor.errors import NoDataError
from advisor.settings import MAX_QUESTION_LENGTH
from advisor.store.books import Books
from advisor.store.imports import Imports
from advisor.store.records import Store
from advisor.understanding.on_a_book import BookNames, read_on_a_book
from advisor.understanding.proposals import with_proposal
from advisor.understanding.reader import Files, read, with_comment

REMEMBERED_CHARACTERS = 1200


def with_query(request: Request, store: Store, comments: list[str] | None = None) -> Request:
    """Reads only what has not been read yet."""
    query = request.query
    new = (comments or [])[query.comments if query else 0 :]
    if query and not new:
        return request
    files = Imports(store.engine).assets()
    query = query or read_request(request, [], files, store)
    for comment in new:
        query = with_comment(query, comment, request.as_of, files)
    return request.model_copy(update={"query": query})


def context_if_due(request: Request, store: Store) -> Context | None:
    """None while an earlier turn is still open."""
    turn = store.threads.turn(request.within_turn or request.id)
    if not turn:
        return Context(question=request.question, history=[])
    if not store.threads.is_due(turn):
        return None
    memory = min(request.remembered_turns, REMEMBERED_TURNS)
    said = [
        (past.reading or past.message, past.reply, past.query)
        for past in islice(store.threads.before(turn), memory)
    ]
    # A thread that is named after an analysis goes on from it.
    if len(said) < memory and (first := store.analysis(turn.thread_id)):
        said.append((first.question, first.reply, first.plan.query if first.plan else None))
    files = Imports(store.engine).assets()
    history: list[Exchange] = []
    queries: list[Query] = []
    for message, reply, query in reversed(said):
        asked = message[:MAX_QUESTION_LENGTH]
        # A free chat, a run cancelled before its turn and an older release's have no query.
        queries.append(query or read(asked, request.as_of, queries, files))
        answer = (reply or "")[:REMEMBERED_CHARACTERS]
        history.append(Exchange(question=asked, answer=answer, query=queries[-1]))
    query = read_request(request, queries, files, store, history[-1].question if history else "")
    store.threads.note_query(turn.run_id, query)
    return Context(question=request.question, history=history, query=query)


def read_request(
    request: Request, history: list[Query], files: Files, store: Store, last_message: str = ""
) -> Query:
    try:
        names = _names(store, Books(store.engine).current(request.book))
    except NoDataError:
        names = None

    def read_text(text: str, before: Sequence[Query] = ()) -> Query:
        if not names:
            return read(text, request.as_of, before, files)
        is_chosen = bool(request.book)
        return read_on_a_book(text, request.as_of, before, files, names, is_chosen=is_chosen)

    query = read_text(request.question, history)
    return with_proposal(query, request, history, last_message, read_text)


@lru_cache(maxsize=4)
def _names(store: Store, version: str) -> BookNames:
    return BookNames.of(Books(store.engine).version(version))

"""Gives a run on a thread what was said before it."""

from itertools import islice

from advisor.builtin.follow_up import spelled_out
from advisor.models.run import Request
from advisor.models.thread import Context, Exchange
from advisor.store.threads import Threads

REMEMBERED_TURNS = 4
REMEMBERED_CHARACTERS = 1200


def context_if_due(request: Request, threads: Threads) -> Context | None:
    """None while an earlier turn is still open."""
    turn = threads.turn(request.id)
    if not turn:
        return Context(question=request.question, history=[])
    if not threads.is_due(turn):
        return None
    history = [
        Exchange(
            question=past.reading or past.message, answer=(past.reply or "")[:REMEMBERED_CHARACTERS]
        )
        for past in islice(threads.before(turn), REMEMBERED_TURNS)
    ][::-1]
    question = request.question
    if history:
        question = spelled_out(question, history[-1].question, request.as_of)
        threads.note_reading(request.id, question)
    return Context(question=question, history=history)

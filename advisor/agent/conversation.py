"""Gives a run on a thread what was said before it."""

from itertools import islice

from advisor.builtin.follow_up import spelled_out
from advisor.models.run import REMEMBERED_TURNS, Request
from advisor.models.thread import Context, Exchange
from advisor.settings import MAX_QUESTION_LENGTH
from advisor.store.threads import Threads

REMEMBERED_CHARACTERS = 1200


def context_if_due(request: Request, threads: Threads) -> Context | None:
    """None while an earlier turn is still open."""
    turn = threads.turn(request.within_turn or request.id)
    if not turn:
        return Context(question=request.question, history=[])
    if not threads.is_due(turn):
        return None
    history = [
        Exchange(
            question=(past.reading or past.message)[:MAX_QUESTION_LENGTH],
            answer=(past.reply or "")[:REMEMBERED_CHARACTERS],
        )
        for past in islice(threads.before(turn), min(request.remembered_turns, REMEMBERED_TURNS))
    ][::-1]
    question = request.question
    if history:
        question = spelled_out(question, history[-1].question, request.as_of)
        threads.note_reading(turn.run_id, question)
    return Context(question=question, history=history)

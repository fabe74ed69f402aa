"""Gives a run on a thread what was said before it."""

from itertools import islice

from advisor.builtin.follow_up import read_against
from advisor.models.run import REMEMBERED_TURNS, Request
from advisor.models.thread import Context, Exchange
from advisor.settings import MAX_QUESTION_LENGTH
from advisor.store.threads import AGENT_RUN, Threads

REMEMBERED_CHARACTERS = 1200


def context_if_due(request: Request, threads: Threads) -> Context | None:
    """None while an earlier turn is still open."""
    turn = threads.turn(request.within_turn or request.id)
    if not turn:
        return Context(question=request.question, history=[])
    if not threads.is_due(turn):
        return None
    remembered = islice(threads.before(turn), min(request.remembered_turns, REMEMBERED_TURNS))
    history: list[Exchange] = []
    for past in reversed(list(remembered)):
        asked = (past.reading or past.message)[:MAX_QUESTION_LENGTH]
        # An analysis that was cancelled before its turn has not been read.
        if not (past.reading or past.run_id.startswith(AGENT_RUN)):
            asked = read_against(asked, [each.question for each in history], request.as_of)
        history.append(Exchange(question=asked, answer=(past.reply or "")[:REMEMBERED_CHARACTERS]))
    question = request.question
    if history:
        question = read_against(question, [each.question for each in history], request.as_of)
        threads.note_reading(turn.run_id, question)
    return Context(question=question, history=history)

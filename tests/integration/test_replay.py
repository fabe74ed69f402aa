"""A run in flight must survive an upgrade: today's code has to replay yesterday's histories."""

import re

import pytest
from temporalio.workflow import NondeterminismError

from tests.support.record_histories import FOLDER, IDENTITY
from tests.support.replays import replay, with_payloads

MARKS = {
    "approved": '"APPROVED"',
    "replanned": '"REJECTED"',
    "timed_out": '"status":"partial"',
    "coded": "run_code",
    "agent_turn": "end_turn",
    "alerted": '"met":true',
    "news_refreshed": "Notícias novas",
}


def recorded(name):
    return (FOLDER / f"{name}.json").read_text()


@pytest.mark.parametrize("name", MARKS)
async def test_recorded_history_replays(name):
    assert MARKS[name] in with_payloads(recorded(name))
    await replay(recorded(name))


async def test_replay_notices_a_different_activity():
    with pytest.raises(NondeterminismError):
        await replay(recorded("approved").replace('"name": "write"', '"name": "verify"'))


@pytest.mark.parametrize("name", MARKS)
def test_history_holds_nothing_of_the_machine_that_recorded_it(name):
    text = with_payloads(recorded(name))
    identities = re.findall(r'"identity": "(?!temporal-scheduler-)([^"]*)"', text)
    assert set(identities) <= {IDENTITY, "history-service"}
    assert not re.findall(r'\d@\w|stackTrace|Traceback|\.py\b|[" ]/\w+/', text)

"""A run in flight must survive an upgrade: today's code has to replay yesterday's histories."""

import base64
import json
import re

import pytest
from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer
from temporalio.workflow import NondeterminismError

from tests.support.record_histories import FOLDER, IDENTITY
from worker import SANDBOX, WORKFLOWS

MARKS = {
    "approved": '"APPROVED"',
    "replanned": '"replanning"',
    "timed_out": "prazo da análise",
    "coded": "run_code",
    "agent_turn": "end_turn",
    "alerted": '"met":true',
    "news_refreshed": "Notícias novas",
}


def recorded(name):
    return (FOLDER / f"{name}.json").read_text()


def with_payloads(text):
    payloads = re.findall(r'"data": "([^"]*)"', text)
    return "\n".join([text, *(base64.b64decode(payload).decode() for payload in payloads)])


async def replay(text):
    replayer = Replayer(
        workflows=WORKFLOWS,
        workflow_runner=SANDBOX,
        data_converter=pydantic_data_converter,
    )
    await replayer.replay_workflow(WorkflowHistory.from_json("replayed", json.loads(text)))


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

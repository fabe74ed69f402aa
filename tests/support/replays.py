"""Reading and replaying recorded histories."""

import base64
import json
import re

from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from worker import WORKFLOWS

# It refuses clocks, randomness and I/O in workflow code.
SANDBOX = SandboxedWorkflowRunner(
    restrictions=SandboxRestrictions.default.with_passthrough_modules("activities", "advisor")
)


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

"""A stored agent, as a client of the API uses it."""

import json
import uuid
from contextlib import contextmanager

STORED = "/workflow-agent"


class Agent:
    """A stored workflow, and a thread on it."""

    def __init__(self, server, *nodes, **record):
        self.http, self.thread = server.http, uuid.uuid4().hex
        body = {"name": "Teste", "flowData": self.flow(*nodes), **record}
        self.id = self.http.post("/workflows", json=body).raise_for_status().json()["id"]

    @staticmethod
    def flow(*nodes):
        edges = [{"source": f"n{n}", "target": f"n{n + 1}"} for n in range(len(nodes) - 1)]
        return {"nodes": [{"id": f"n{n}", **node} for n, node in enumerate(nodes)], "edges": edges}

    def body(self, message):
        return {
            "message": message,
            "thread_id": self.thread,
            "agent_config": {"workflow_id": self.id},
        }

    def invoke(self, message):
        return self.http.post(f"{STORED}/invoke", json=self.body(message))

    def stream(self, message):
        return streamed(self.http, f"{STORED}/stream", self.body(message))

    @property
    def history(self):
        messages = self.http.post("/history", json={"thread_id": self.thread}).json()["messages"]
        return [message["content"] for message in messages]


@contextmanager
def streamed(http, path, body):
    """Yields (kind, content), where a custom message's kind is its name."""

    def frames(lines):
        for line in filter(None, lines):
            if line == "data: [DONE]":
                return
            frame = json.loads(line.removeprefix("data: "))
            custom = frame["type"] == "message" and frame["content"]["custom_data"]
            yield (custom["name"] if custom else frame["type"]), frame["content"]
        raise AssertionError("no [DONE]")

    with http.stream("POST", path, json=body) as response:
        yield frames(response.iter_lines())


def node(system="", type="agent", **config):
    return {"type": type, "config": {"prompt": {"system": system}, **config}}

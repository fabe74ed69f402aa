"""A loopback server that speaks Anthropic's Messages and OpenAI's Chat Completions."""

import json
import re
import select
import socket
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from advisor.roles.prompting import instructions
from advisor.settings import DIMENSIONS, Settings

KEY = "sk-standin-0123456789"
MODELS = {"anthropic": "claude-haiku-4-5", "openai": "gpt-6-luna"}
ROLES = ("planner", "coder", "writer", "verifier")
INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 400, 100

# What each family takes. A name that is in none stands for a local server, which takes anything.
OPENAI_REASONING = re.compile(r"gpt-[5-9]|o\d")
WITHOUT_EFFORT = re.compile(r"gpt-[34]|claude-(haiku-4|sonnet-4-5|3)")
ANTHROPIC_EFFORTS = ("low", "medium", "high", "xhigh", "max")

QUESTION = "Quanto o dólar variou em 2024?"
STEP = {
    "id": 1,
    "tool": "period_stats",
    "args": {
        "asset": "USD/BRL",
        "period": {"start": "2024-01-01", "end": "2024-12-31"},
        "measures": ["change"],
    },
    "dependencies": [],
    "description": "Variação do dólar em 2024",
    "expected_output": "Variação no ano",
}
PLAN = {"task_understanding": "Dólar em 2024", "complexity": "low", "steps": [STEP], "refused": []}
COMMENT = "O ano foi de real fraco."
DRAFT = "{{s1.change}} " + COMMENT
STATED = "O dólar subiu 27,46% em 2024, de R$ 4,8523 em 29/12/2023 para R$ 6,1847 em 31/12/2024."
WRITTEN = f"{STATED} {COMMENT}"
APPROVAL = {"dimensions": dict.fromkeys(DIMENSIONS, 1), "issues": [], "suggestions": []}


@dataclass
class Stopped:
    """A reply that ends early: `truncated` or `refused`."""

    why: str
    text: str = ""


@dataclass
class Raw:
    """An HTTP response as it is."""

    status: int
    body: dict | str
    headers: dict = field(default_factory=dict)


@dataclass
class Streamed:
    """A reply in pieces. A callable among them is called; `ends=False` stops the stream early."""

    pieces: list
    ends: bool = True


class Silence:
    """No response until the server stops."""


@dataclass
class Call:
    role: str
    body: dict
    headers: dict
    connection: socket.socket

    def hung_up(self):
        """Whether the caller has closed a connection that still awaits its reply."""
        return bool(select.select([self.connection], [], [], 0)[0])

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        anthropic = self.body.get("output_config", {}).get("format", {})
        return self.body.get("response_format", {}).get("json_schema", anthropic).get("schema")

    @property
    def effort(self):
        return self.body.get("reasoning_effort") or self.body.get("output_config", {}).get("effort")


def error(vendor, status, kind, message="", code=None, headers=None):
    """An error in the vendor's shape. Like real ones, it may echo the key."""
    inner = {"type": kind, "message": f"{message} (vendor text, key {KEY})"}
    if vendor == "anthropic":
        body = {"type": "error", "error": inner | {"details": {"error_code": code}}}
    else:
        body = {"error": inner | {"code": code, "param": None}}
    return Raw(status, body, headers or {})


def _anthropic_objection(call):
    if "temperature" in call.body:
        return "`temperature` is deprecated for this model."
    if call.effort and WITHOUT_EFFORT.match(call.body["model"]):
        return "This model does not support the effort parameter."
    if call.effort not in (None, *ANTHROPIC_EFFORTS):
        return f"output_config.effort: Input should be one of {ANTHROPIC_EFFORTS}"
    if fault := _not_strict(call.schema):
        return f"output_config.format.schema: {fault}"
    return None


def _openai_objection(call):
    body = call.body
    if call.effort and WITHOUT_EFFORT.match(body["model"]):
        return "Unrecognized request argument supplied: reasoning_effort"
    if OPENAI_REASONING.match(body["model"]):
        if "max_tokens" in body:
            return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        if body.get("temperature", 1) != 1 and call.effort != "none":
            return "Unsupported value: 'temperature'. Only the default (1) value is supported."
    if fault := _not_strict(call.schema):
        return f"Invalid schema for response_format 'reply': {fault}"
    return None


def _not_strict(schema):
    """By the rules of the stricter vendor, since the product sends both the same schemas."""
    if schema is None:
        return None
    if schema.get("type") != "object":
        return "the root must be an object"
    nodes = [schema]
    for node in nodes:
        fields = node.get("properties", {})
        if "oneOf" in node:
            return "'oneOf' is not permitted"
        if "object" in node.get("type", ""):
            if node.get("additionalProperties") is not False:
                return "'additionalProperties' must be false"
            if set(node.get("required", [])) != set(fields):
                return "'required' must include every key in properties"
        nodes += [*fields.values(), *node.get("$defs", {}).values(), *node.get("anyOf", [])]
        nodes += [node["items"]] if "items" in node else []
    return None


class StandIn:
    """Each role gives its scripted replies in turn and repeats the last. The default is a good one.

    A reply is text, a dict sent as JSON text, a Stopped, a Raw, Silence, or a function of the Call.
    A request that the vendor would refuse gets a 400, uses no reply, and is kept in `refused`.
    """

    def __init__(self):
        self.calls, self.refused = [], []
        self._replies = {"planner": [PLAN], "writer": [DRAFT], "verifier": [APPROVAL], "": ["ok"]}
        self._asked = defaultdict(int)
        self._stopping = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.respond = self._respond
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, other=None, **replies):
        """Replies by role; `other` is for a call of no role."""
        self._replies |= replies | ({"": other} if other else {})
        self._asked.clear()

    def environment(self, vendor):
        return {
            "DEFAULT_MODEL": MODELS[vendor],
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            # What the product chooses by itself at OpenAI's own address.
            "OPENAI_MAX_TOKENS_PARAMETER": "max_completion_tokens",
        }

    def settings(self, vendor, **changes):
        values = {name.lower(): value for name, value in self.environment(vendor).items()}
        return Settings(**values | changes)

    @property
    def roles(self):
        return [call.role for call in self.calls]

    def _respond(self, path, headers, body, connection):
        shape = {"/v1/messages": _message, "/v1/chat/completions": _completion}[path]
        system = body.get("system") or body["messages"][0]["content"]
        system = system if isinstance(system, str) else system[0]["text"]
        role = next((role for role in ROLES if system[:40] == instructions(role)[:40]), "")
        call = Call(role, body, headers, connection)
        vendor = "anthropic" if shape is _message else "openai"
        if objection := (_anthropic_objection if shape is _message else _openai_objection)(call):
            self.refused.append(call)
            return error(vendor, 400, "invalid_request_error", objection)
        self.calls.append(call)
        replies = self._replies[role]
        reply = replies[min(self._asked[role], len(replies) - 1)]
        self._asked[role] += 1
        if reply is Silence:
            self._stopping.wait()
            return Raw(500, "")
        reply = reply(call) if callable(reply) else reply
        if isinstance(reply, Raw):
            return reply
        if body.get("stream"):
            reply = reply if isinstance(reply, Streamed) else Streamed([reply])
            return (_message_events if shape is _message else _chunks)(reply)
        if not isinstance(reply, Stopped):
            reply = Stopped("", reply if isinstance(reply, str) else json.dumps(reply))
        return Raw(200, {"id": "standin", "model": body["model"], **shape(reply)})


def _message(reply):
    return {
        "type": "message",
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "Vejamos.", "signature": "x"},
            {"type": "text", "text": reply.text},
        ],
        "stop_reason": {"": "end_turn", "truncated": "max_tokens", "refused": "refusal"}[reply.why],
        "usage": {
            "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
            "cache_read_input_tokens": CACHED_TOKENS,
            "cache_creation_input_tokens": None,
            "output_tokens": OUTPUT_TOKENS,
        },
    }


def _completion(reply):
    said = (
        {"content": None, "refusal": "No."} if reply.why == "refused" else {"content": reply.text}
    )
    choice = {
        "index": 0,
        "message": {"role": "assistant", **said},
        "finish_reason": "length" if reply.why == "truncated" else "stop",
    }
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    return {"object": "chat.completion", "created": 0, "choices": [choice], "usage": usage}


def _texts(reply):
    for piece in reply.pieces:
        if callable(piece):
            piece()
        else:
            yield piece


def _message_events(reply):
    def event(type, **fields):
        return f"event: {type}\ndata: {json.dumps({'type': type, **fields})}\n\n"

    yield event(
        "message_start", message=_message(Stopped("")) | {"content": [], "stop_reason": None}
    )
    yield event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    for text in _texts(reply):
        yield event("content_block_delta", index=0, delta={"type": "text_delta", "text": text})
    if reply.ends:
        yield event("content_block_stop", index=0)
        usage = {"output_tokens": OUTPUT_TOKENS}
        yield event("message_delta", delta={"stop_reason": "end_turn"}, usage=usage)
        yield event("message_stop")


def _chunks(reply):
    def chunk(**fields):
        return f"data: {json.dumps({'object': 'chat.completion.chunk', **fields})}\n\n"

    for text in _texts(reply):
        yield chunk(choices=[{"index": 0, "delta": {"content": text}}])
    if reply.ends:
        yield chunk(choices=[{"index": 0, "delta": {}, "finish_reason": "stop"}])
        yield chunk(choices=[], usage=_completion(Stopped(""))["usage"])
        yield "data: [DONE]\n\n"


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["content-length"])
        if len(received := self.rfile.read(length)) < length:
            return  # The caller was killed.
        body = json.loads(received)
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.server.respond(self.path, headers, body, self.connection)
        if not isinstance(raw, Raw):
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                for event in raw:
                    self.wfile.write(event.encode())
            return
        content = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        sent = {"content-type": "application/json", "content-length": len(content), **raw.headers}
        # A client that timed out has gone.
        with suppress(ConnectionError):
            self.send_response(raw.status)
            for name, value in sent.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass

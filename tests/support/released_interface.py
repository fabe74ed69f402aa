"""What a version offers to programs, and what a later one has taken away from it.

Commands, settings and MCP tools are put as JSON Schema, so that one comparison serves them and the
routes alike.
"""

from prometheus_client.parser import text_string_to_metric_families
from pydantic import TypeAdapter

from advisor.settings import Settings
from api.app import create_app
from api.routes import chat
from api.service import Service
from cli.reference import commands
from tests.support.released_home import http_client

FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")


async def interface(services):
    """By the name of the file that keeps each part."""
    app = create_app(Service(None, services, None))
    async with app.router.lifespan_context(app), http_client(app) as http:
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        listed = await http.post("/mcp", json=call, headers={"Accept": "application/json"})
        tools = listed.raise_for_status().json()["result"]["tools"]
        return {
            "openapi": (await http.get("/openapi.json")).raise_for_status().json(),
            "sockets": {
                route.path: chat.Message.model_json_schema() for route in chat.router.routes
            },
            "commands": {name: _command(command) for name, command in commands()},
            "settings": _settings(),
            "mcp": {tool["name"]: tool["inputSchema"] for tool in tools},
            "metrics": {name: {} for name in samples((await http.get("/metrics")).text)},
        }


def samples(metrics):
    found = {}
    for family in text_string_to_metric_families(metrics):
        for sample in family.samples:
            labels = [f"{label}={value}" for label, value in sample.labels.items()]
            found[" ".join([sample.name, *labels])] = sample.value
    return found


def _command(command):
    properties, required = {}, []
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for parameter in command.params:
        names = [*parameter.opts, *parameter.secondary_opts]
        if parameter in arguments:
            names = [f"{arguments.index(parameter) + 1}:{parameter.name}"]
        schema = TypeAdapter(parameter.type_descriptor.annotation).json_schema()
        limits = {"minimum": parameter.min, "maximum": parameter.max}
        schema |= {key: limit for key, limit in limits.items() if limit is not None}
        properties |= dict.fromkeys(names, schema)
        required += names[:1] * parameter.required
    return {"properties": properties, "required": required}


def _settings():
    schema = Settings.model_json_schema()
    for field in schema["properties"].values():
        # The home's is a path of whoever records.
        field.pop("default", None)
    return {"environment": schema}


def breaks(old, new):
    """One line for each thing that a program written for `old` would miss in `new`."""
    before, after = dict(_parts(old)), dict(_parts(new))
    found = []
    for name, (schema, is_input) in before.items():
        if name in after:
            found += _compare(schema, after[name][0], name, is_input)
        else:
            found.append(f"{name} is gone")
    return found


def _parts(offered):
    """Each named schema, and whether programs send it or read it."""
    for kind in offered.keys() - {"openapi"}:
        for name, schema in offered[kind].items():
            yield f"{kind} {name}", (_inlined(schema, schema), True)
    for path, methods in _inlined(offered["openapi"]["paths"], offered["openapi"]).items():
        for method, operation in methods.items():
            route = f"{method.upper()} {path}"
            yield route, (_request(operation), True)
            for status, response in operation["responses"].items():
                yield f"{route} {status}", ({"properties": _by_media_type(response)}, False)


def _request(operation):
    inputs = {f"{p['in']}:{p['name']}": p for p in operation.get("parameters", [])}
    if body := operation.get("requestBody"):
        inputs["body"] = body | {"schema": {"properties": _by_media_type(body)}}
    return {
        "properties": {name: given["schema"] for name, given in inputs.items()},
        "required": [name for name, given in inputs.items() if given.get("required")],
    }


def _by_media_type(message):
    return {media: body.get("schema", {}) for media, body in message.get("content", {}).items()}


def _inlined(node, root, within=()):
    """A schema's name is no promise, so each reference gives way to what it names."""
    if isinstance(node, list):
        return [_inlined(item, root, within) for item in node]
    if not isinstance(node, dict):
        return node
    if reference := node.get("$ref"):
        target = root
        for key in reference.split("/")[1:]:
            target = target[key]
        return {} if reference in within else _inlined(target, root, (*within, reference))
    return {key: _inlined(value, root, within) for key, value in node.items()}


def _compare(old, new, where, is_input):
    """Each form that the value could take must live on in one of its new forms."""
    before, after = _forms(old), _forms(new)
    found = []
    if not is_input and old and _is_nullable(after) and not _is_nullable(before):
        found.append(f"{where} may now be null")
    for form in before:
        if is_input or form.get("type") != "null":
            heirs = [heir for heir in after if _keeps_type(form, heir, is_input)]
            lost = [f"{where} is no longer {form.get('type', 'anything')}"]
            outcomes = (list(_losses(form, heir, where, is_input)) for heir in heirs)
            found += min(outcomes, key=len, default=lost)
    return found


def _forms(schema):
    choices = schema.get("anyOf") or schema.get("oneOf")
    return [form for choice in choices for form in _forms(choice)] if choices else [schema]


def _is_nullable(forms):
    return any(form.get("type") == "null" for form in forms)


def _keeps_type(old, new, is_input):
    narrow, wide = (form.get("type") for form in ((old, new) if is_input else (new, old)))
    return wide in (narrow, None) or (narrow, wide) == ("integer", "number")


def _losses(old, new, where, is_input):
    before, after = _values(old), _values(new)
    if after:
        yield from (f"{where} lost the value {value}" for value in before if value not in after)
    was_required, is_required = (set(form.get("required", [])) for form in (old, new))
    if is_input:
        yield from (f"{where} {name} is now required" for name in is_required - was_required)
        yield from (f"{where} has a tighter {limit}" for limit in _tightened(old, new))
        if after and not before:
            yield f"{where} now takes only {after}"
    fields = new.get("properties", {})
    for name, schema in old.get("properties", {}).items():
        if name not in fields:
            yield f"{where} {name} is gone"
            continue
        if not is_input and name in was_required - is_required:
            yield f"{where} {name} may now be absent"
        yield from _compare(schema, fields[name], f"{where} {name}", is_input)
    for key in ("items", "additionalProperties"):
        inner = [form.get(key, True) for form in (old, new)]
        if is_input and inner[0] and inner[1] is False:
            yield f"{where} now refuses unknown fields"
        elif any(isinstance(schema, dict) for schema in inner) and False not in inner:
            inner = [{} if schema is True else schema for schema in inner]
            yield from _compare(*inner, f"{where}[]", is_input)


def _values(schema):
    return [schema["const"]] if "const" in schema else schema.get("enum", [])


def _tightened(old, new):
    for limits, sign in ((FLOORS, 1), (CEILINGS, -1)):
        for limit in limits:
            if limit in new and (limit not in old or sign * new[limit] > sign * old[limit]):
                yield limit

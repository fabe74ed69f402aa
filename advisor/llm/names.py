"""Reads a model's name. Only a bare name is checked, against its vendor's SDK."""

from typing import get_args

from advisor.errors import BadInputError

VENDORS = ("anthropic", "openai")
ALIASES = {
    "claude-haiku": "claude-haiku-5-5",
    "claude-sonnet": "claude-sonnet-5-6",
    "claude-opus": "claude-opus-5-6",
}


def resolve(setting: str) -> tuple[str, str]:
    """The vendor, and the name that it knows the model by."""
    vendor, _, name = setting.partition(":")
    if vendor in VENDORS and name.strip():
        name = name.strip()
        return vendor, ALIASES.get(name, name) if vendor == "anthropic" else name
    if setting in ALIASES:
        return "anthropic", ALIASES[setting]
    vendor = "anthropic" if setting.startswith("claude") else "openai"
    if setting in listed_by(vendor):
        return vendor, setting
    raise BadInputError(
        f"Modelo desconhecido: “{setting}”. Use builtin, anthropic:NOME, openai:NOME (também para "
        "servidores locais) ou um nome conhecido, como claude-haiku ou gpt-6-luna."
    )


def listed_by(vendor: str) -> tuple[str, ...]:
    if vendor == "anthropic":
        from anthropic.types import Model

        return get_args(get_args(Model)[0])
    from openai.types import ChatModel

    return get_args(ChatModel)

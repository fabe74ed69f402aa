"""From a model's name and the settings to a model that can be called."""

import re

from pydantic import HttpUrl, SecretStr, ValidationError

from advisor.errors import BadInputError
from advisor.llm.model import Model, UnusableModel
from advisor.llm.names import resolve
from advisor.settings import Settings

ANTHROPIC_URL = "https://api.anthropic.com"
OPENAI_URL = "https://api.openai.com/v1"
# The SDK insists on a key, and a local server ignores it.
NO_KEY = "none"


def open_model(setting: str, settings: Settings) -> Model:
    """Contacts nothing. Raises BadInputError for an unknown name or a malformed address."""
    vendor, name = resolve(setting)
    return _anthropic(name, settings) if vendor == "anthropic" else _openai(name, settings)


def _anthropic(name: str, settings: Settings) -> Model:
    url = _address("ANTHROPIC_BASE_URL", settings.anthropic_base_url or ANTHROPIC_URL)
    key = _revealed(settings.anthropic_api_key)
    if fault := _key_fault("ANTHROPIC_API_KEY", key):
        return UnusableModel(name, settings, fault)

    from advisor.llm.anthropic_model import AnthropicModel

    return AnthropicModel(name, settings, key, str(url))


def _openai(name: str, settings: Settings) -> Model:
    url = _address("OPENAI_BASE_URL", settings.openai_base_url or OPENAI_URL)
    hosted = url.host == HttpUrl(OPENAI_URL).host
    key = _revealed(settings.openai_api_key) or ("" if hosted else NO_KEY)
    if fault := _key_fault("OPENAI_API_KEY", key):
        return UnusableModel(name, settings, fault)

    from advisor.llm.openai_model import OpenAIModel

    # OpenAI's reasoning models reject the old name, and Ollama ignores the new one.
    usual = "max_completion_tokens" if hosted else "max_tokens"
    return OpenAIModel(name, settings, key, str(url), settings.openai_max_tokens_parameter or usual)


def _address(setting: str, url: str) -> HttpUrl:
    try:
        return HttpUrl(url)
    except ValidationError:
        raise BadInputError(f"{setting} deve ser um endereço http:// ou https://.") from None


def _revealed(key: SecretStr | None) -> str:
    return key.get_secret_value().strip() if key else ""


def _key_fault(setting: str, key: str) -> str | None:
    if not key:
        return f"falta a chave de API em {setting}"
    return None if re.fullmatch(r"[ -~]+", key) else f"{setting} tem caracteres inválidos"

import re
import uuid
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from advisor.domain.run import BUILTIN, Request, RunSettings
from advisor.domain.text import visible
from advisor.errors import BadInputError
from advisor.validation import complaint

SAO_PAULO = ZoneInfo("America/Sao_Paulo")
MAX_QUESTION_LENGTH = 2000
GOOGLE_NEWS = "https://news.google.com/rss/search?hl=pt-BR&gl=BR&ceid=BR:pt-419&q="
DIMENSIONS = ("correctness", "completeness", "clarity", "compliance", "usefulness")


def today() -> date:
    return datetime.now(SAO_PAULO).date()


class Settings(BaseSettings):
    """Read from the environment or `.env`. docs/settings.md describes each one."""

    model_config = SettingsConfigDict(
        env_file=".env", env_ignore_empty=True, extra="ignore", hide_input_in_errors=True
    )

    agent_enabled: bool = True
    agent_max_iterations: int = Field(5, ge=1, le=20)
    agent_min_score: float = Field(0.8, ge=0, le=1)
    agent_timeout: float = Field(120, gt=0, le=86_400)
    agent_token_budget: int = Field(200_000, ge=1)
    planner_max_steps: int = Field(10, ge=1, le=30)
    verifier_dimensions: Annotated[tuple[str, ...], NoDecode] = DIMENSIONS

    default_model: str = BUILTIN
    planner_model: str | None = None
    executor_model: str | None = None
    synthesizer_model: str | None = None
    verifier_model: str | None = None
    model_timeout: float = Field(40, gt=0, le=3600)
    model_max_output_tokens: int = Field(8000, ge=1, le=200_000)
    model_reasoning_effort: Literal[
        "auto", "none", "minimal", "low", "medium", "high", "xhigh", "max"
    ] = "low"
    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: str | None = None
    openai_api_key: SecretStr | None = None
    openai_base_url: str | None = None
    openai_max_tokens_parameter: Literal["max_tokens", "max_completion_tokens"] | None = None

    sandbox: Literal["local", "e2b", "off"] = "local"
    executor_code_timeout: float = Field(30, gt=0, le=600)
    executor_max_code_length: int = Field(5000, ge=1, le=100_000)
    e2b_api_key: SecretStr | None = None

    advisor_home: Path = user_data_path("forex-advisor")
    live_data: bool = True
    coingecko_api_key: SecretStr | None = None
    coingecko_plan: Literal["demo", "pro"] = "demo"
    database_url: SecretStr | None = None
    temporal_address: str | None = None
    temporal_ui_url: str | None = None
    task_queue: str = "forex-advisor"
    worker_drain_seconds: float = Field(45, ge=0, le=3600)

    public_url: str | None = Field(None, pattern=r"^https?://\S+$")
    auth_secret: SecretStr | None = None
    max_runs_in_flight: int = Field(200, ge=1)
    max_requests_per_minute: int = Field(12_000, ge=1)

    chroma_url: str | None = None
    embedding_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    news_feeds: Annotated[tuple[str, ...], NoDecode] = (GOOGLE_NEWS + "câmbio+OR+dólar",)
    news_search_url: str = GOOGLE_NEWS
    news_refresh_minutes: int = Field(30, ge=0, le=10_080)

    max_schedules: int = Field(100, ge=0)
    notify_channels: Annotated[dict[str, SecretStr], NoDecode] = {}
    notify_attempts: int = Field(6, ge=1, le=20)

    @field_validator("verifier_dimensions", mode="before")
    @classmethod
    def _split(cls, value: str | tuple[str, ...]) -> tuple[str, ...]:
        parts = value.split(",") if isinstance(value, str) else value
        names = tuple(dict.fromkeys(part.strip().lower() for part in parts if part.strip()))
        if not names:
            raise ValueError("informe ao menos uma dimensão")
        return names

    @field_validator("news_feeds", mode="before")
    @classmethod
    def _split_addresses(cls, value: str | tuple[str, ...]) -> tuple[str, ...]:
        return tuple(value.split() if isinstance(value, str) else value)

    @field_validator("notify_channels", mode="before")
    @classmethod
    def _split_channels(cls, value: str | dict[str, str]) -> dict[str, str]:
        if not isinstance(value, str):
            return value
        channels: dict[str, str] = {}
        for position, entry in enumerate(value.split(), 1):
            named = re.fullmatch(r"([\w-]{1,40})=(\w+://.*)", entry)
            # By its position alone, since any part of it may be a secret.
            if not named or named[1] in channels:
                raise ValueError(f"o canal {position} deve ser nome=URL, com um nome só dele")
            channels[named[1]] = named[2]
        return channels

    @field_validator("advisor_home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @property
    def store_url(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.advisor_home / 'advisor.db'}"

    @property
    def refreshes_news(self) -> bool:
        has_feed = any(feed.lower() != "off" for feed in self.news_feeds)
        return self.live_data and has_feed and self.news_refresh_minutes > 0

    @property
    def language_models(self) -> list[str]:
        """The models that some role uses, other than `builtin`."""
        return [name for name in dict.fromkeys(self.frozen().models.values()) if name != BUILTIN]

    def frozen(self) -> RunSettings:
        return RunSettings(
            agent_enabled=self.agent_enabled,
            max_iterations=self.agent_max_iterations,
            min_score=self.agent_min_score,
            timeout=self.agent_timeout,
            max_steps=self.planner_max_steps,
            token_budget=self.agent_token_budget,
            model_timeout=self.model_timeout,
            code_timeout=self.executor_code_timeout,
            max_code_length=self.executor_max_code_length,
            dimensions=self.verifier_dimensions,
            models={
                "planner": self.planner_model or self.default_model,
                "coder": self.executor_model or self.default_model,
                "writer": self.synthesizer_model or self.default_model,
                "verifier": self.verifier_model or self.default_model,
            },
            live_data=self.live_data,
        )

    def request(
        self,
        question: str,
        as_of: date | None = None,
        source: str | None = None,
        thread_id: str | None = None,
        book: str | None = None,
    ) -> Request:
        question = visible(question).strip()
        if not question:
            raise BadInputError("A pergunta está vazia. Exemplo: “Quanto o dólar subiu em 2024?”")
        if len(question) > MAX_QUESTION_LENGTH:
            raise BadInputError(
                f"A pergunta tem {len(question)} caracteres; o limite é {MAX_QUESTION_LENGTH}."
            )
        if as_of and as_of > today():
            raise BadInputError(f"A data de referência, {as_of:%d/%m/%Y}, está no futuro.")
        if as_of and as_of.year < 1950:
            raise BadInputError(f"A data de referência, {as_of}, é anterior a todos os dados.")
        return Request(
            id=f"an_{uuid.uuid4().hex[:20]}",
            question=question,
            as_of=as_of or today(),
            source=source,
            book=book,
            thread_id=thread_id,
            settings=self.frozen(),
        )


def load_settings() -> Settings:
    try:
        return Settings()
    except UnicodeDecodeError as error:
        raise BadInputError("Não consegui ler o arquivo .env: salve-o em UTF-8.") from error
    except ValidationError as error:
        problems = "; ".join(f"{str(e['loc'][0]).upper()}: {complaint(e)}" for e in error.errors())
        raise BadInputError(f"Configuração inválida. {problems}") from error

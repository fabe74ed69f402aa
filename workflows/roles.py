from collections.abc import Awaitable, Callable
from typing import TypeVar

from temporalio.exceptions import FailureError

from advisor.domain.analysis import Analysis
from advisor.domain.run import BUILTIN, Brief, Reply, Role, RunSettings
from workflows.control import CutShortError, RoleFailedError
from workflows.failures import explain, was_unattended
from workflows.policies import Activity, execute_locally, is_current, model_policy

T = TypeVar("T")
Checkpoint = Callable[[], Awaitable[None]]

ASKS_PER_REPLY = 3
_TITLES: dict[Role, str] = {
    "planner": "planejamento",
    "coder": "código",
    "writer": "redação",
    "verifier": "verificação",
}


class RoleCaller:
    """Calls a role, asks again after an unusable reply, and hands it to `builtin` when needed."""

    def __init__(self, settings: RunSettings, analysis: Analysis, checkpoint: Checkpoint) -> None:
        self._settings = settings
        self._analysis = analysis
        self._checkpoint = checkpoint
        self._models = dict(settings.models)
        self.limitations: list[str] = []

    async def call(self, role: Role, activity: Activity[Brief, Reply[T]], brief: Brief) -> T | None:
        """The role's value, or None if its model has just been replaced by `builtin`."""
        model, problem = self._models[role], None
        execute = (
            execute_locally
            if model == BUILTIN
            else model_policy(self._settings.model_timeout).execute
        )
        for _ in range(ASKS_PER_REPLY):
            await self._checkpoint()
            self._check_budget(model)
            try:
                reply = await execute(
                    activity,
                    brief.model_copy(update={"model": model, "problem": problem}),
                    summary=f"{_TITLES[role].capitalize()} ({model})",
                )
            except FailureError as error:
                if was_unattended(error) and is_current():
                    continue
                sharing = [other for other, name in self._models.items() if name == model]
                self._fall_back(model, sharing, explain(error))
                return None
            self._analysis.usage += reply.usage
            if reply.simple:
                self.do_without_models()
            if reply.value is not None:
                return reply.value
            problem = reply.problem
        # Past its colon a problem may quote the model, so clients get only the kind.
        kind = (problem or "tempo esgotado").partition(":")[0]
        self._fall_back(model, [role], f"{kind}, {ASKS_PER_REPLY} vezes seguidas")
        return None

    def do_without_models(self) -> None:
        self._models = dict.fromkeys(self._models, BUILTIN)

    def has_model(self, role: Role) -> bool:
        return self._models[role] != BUILTIN

    def _check_budget(self, model: str) -> None:
        usage = self._analysis.usage
        if model != BUILTIN and usage.input_tokens + usage.output_tokens >= (
            self._settings.token_budget
        ):
            raise CutShortError("O orçamento de tokens desta análise acabou.")

    def _fall_back(self, model: str, roles: list[Role], cause: str) -> None:
        if model == BUILTIN:
            raise RoleFailedError(cause)
        # The builtin verifier cannot judge a model's prose, so as a fallback it gets its own.
        if "verifier" in roles:
            roles = [*roles, "writer"]
        self._models.update(dict.fromkeys(roles, BUILTIN))
        note = f"O modelo {model} falhou ({cause})."
        if taken := [title for role, title in _TITLES.items() if role in roles and role != "coder"]:
            note += f" O modo embutido (builtin) assumiu: {', '.join(taken)}."
        self.limitations.append(note)

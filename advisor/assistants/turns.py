"""What each stage of a turn is given."""

from itertools import chain

from advisor.assistants.memory import messages_of, trim
from advisor.assistants.prompt_variables import expand
from advisor.domain.assistant import StageCall
from advisor.domain.run import BUILTIN, Request
from advisor.llm.model import Chat, Message
from advisor.llm.names import resolve
from advisor.settings import SAO_PAULO, Settings
from advisor.store.threads import Threads


def chat_for(call: StageCall, threads: Threads) -> Chat:
    temperature = call.stage.config.llm.temperature
    return Chat(_prompt(call), _remembered(call, threads), temperature)


def analysis_for(call: StageCall, threads: Threads, settings: Settings) -> Request:
    """The stage's prompt is the house style. The id comes from the turn's, for retries' sake."""
    request = settings.request(call.text, call.now.astimezone(SAO_PAULO).date())
    request = request.model_copy(
        update={
            "id": f"an_{call.turn_id.partition('_')[2]}_{call.number}",
            "settings": call.settings,
            "style": _prompt(call),
            "within_turn": call.turn_id,
            "remembered_turns": (len(_remembered(call, threads)) - 1) // 2,
        }
    )
    return request.with_model(call.stage.model) if call.stage.model else request


def _remembered(call: StageCall, threads: Threads) -> list[Message]:
    turn = threads.turn(call.turn_id)
    earlier = messages_of(threads.before(turn) if turn else [])
    return trim(chain([Message("user", call.text)], earlier), call.stage.config.memory)


def _prompt(call: StageCall) -> str:
    prompt = call.stage.config.prompt
    model = call.stage.model or call.settings.models["writer"]
    own = prompt.variables if isinstance(prompt.variables, dict) else {}
    name = model if model == BUILTIN else resolve(model)[1]
    return expand(prompt.system, call.now, own | {"model_name": name, "thread_id": call.thread_id})

"""What a model is shown of a thread."""

from collections.abc import Iterable, Iterator

from advisor.llm.model import Message
from advisor.models.flow import Memory
from advisor.models.thread import Turn

CHARACTERS_PER_TOKEN = 4


def count_tokens(messages: Iterable[Message]) -> int:
    return sum(len(message.content) for message in messages) // CHARACTERS_PER_TOKEN


def trim(newest_first: Iterable[Message], memory: Memory) -> list[Message]:
    """The newest messages that fit, oldest first, and the newest even if it alone doesn't."""
    kept: list[Message] = []
    characters = 0
    for message in newest_first:
        characters += len(message.content)
        too_long = memory.token_limit and characters // CHARACTERS_PER_TOKEN > memory.token_limit
        if kept and (too_long or len(kept) == memory.message_limit):
            break
        kept.append(message)
    return kept[::-1]


def messages_of(newest_first: Iterable[Turn]) -> Iterator[Message]:
    """A message that got no reply is left out, since it may be why the model failed."""
    for turn in newest_first:
        if turn.reply:
            yield Message("assistant", turn.reply)
            yield Message("user", turn.message)

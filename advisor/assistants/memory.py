"""What a model is shown of a thread."""

from collections.abc import Iterable, Iterator
from itertools import islice

from advisor.domain.assistant import Memory
from advisor.domain.thread import Turn
from advisor.llm.model import Message

CHARACTERS_PER_TOKEN = 4


def trim(newest_first: Iterable[Message], memory: Memory) -> list[Message]:
    """The newest messages that fit, oldest first, and the newest even if it alone doesn't."""
    kept: list[Message] = []
    characters = 0
    for message in islice(newest_first, memory.message_limit):
        characters += len(message.content)
        if kept and memory.token_limit and characters // CHARACTERS_PER_TOKEN > memory.token_limit:
            break
        kept.append(message)
    return kept[::-1]


def messages_of(newest_first: Iterable[Turn]) -> Iterator[Message]:
    """A message that got no reply is left out, since it may be why the model failed."""
    for turn in newest_first:
        if turn.reply:
            yield Message("assistant", turn.reply)
            yield Message("user", turn.message)

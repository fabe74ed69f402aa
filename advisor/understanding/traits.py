"""The traits of a query: its direction, the user's side, and the shape of a yes-or-no question."""

import tomllib
from importlib.resources import files

from advisor.calendars.iof import OPERATIONS
from advisor.calendars.legal_rules import RULES
from advisor.domain.query import Query
from advisor.portuguese.text import fold, words
from advisor.understanding.message import Message
from advisor.understanding.money import waived

_OPPOSITES = (("up", "down"), ("paying", "receiving"))
_PURPOSES = {f"for_{purpose}" for purpose in (*RULES, "other")}
_NAMED = tomllib.loads(files(__package__).joinpath("named_traits.toml").read_text("utf-8"))
_THE_DAYS_RATE = words(
    r"(?:cotacao|cambio|taxa|dolar|ptax) (?:comercial|de ontem|d(?:o|esse) (?:proprio )?dia)"
)
_PRESENT = {"esta", "ta", "e", "segue", "continua", "is"}
_PAST = {"estava", "tava", "era", "esteve", "ficou", "foi", "was"}
_COMPARING = {"mais", "menos", "acima", "abaixo", "maior", "menor", "above", "below"}
# With one of these, the tools' yes or no would answer another question.
_QUALIFYING = {"sempre", "nunca", "quase"}


def read_traits(message: Message, earlier: Query) -> list[str]:
    _add_named(message)
    kept = (
        set(earlier.traits)
        if message.says("same")
        else {"paying", "receiving", *OPERATIONS, *_PURPOSES}
    )
    if earlier.asks("quote"):
        kept.discard("whether")
    if message.says("book_rows", "book_due") and message.says("continues"):
        kept |= {"settled", "overdue"} if not message.of("period") else {"settled"}
    if "iof" in waived(message):
        kept -= OPERATIONS.keys()
    for group in (OPERATIONS.keys(), _PURPOSES):
        kept -= set(group) if message.says(*group) else set()
    if _THE_DAYS_RATE.search(fold(message.text)):
        kept -= _PURPOSES
        # Beside a rule's rate, the day's is then given too.
        message.traits += ["own_day"] * message.says(*_PURPOSES)
    if message.of("period"):
        kept.discard("all_time")
    traits = (kept & set(earlier.traits)) | set(message.traits)
    for pair in _OPPOSITES:
        if said := [trait for trait in message.traits if trait in pair]:
            traits = traits - set(pair) | set(said if len(said) == 1 else [])
    if message.says("whether"):
        traits = _of_a_yes_or_no(message, traits)
    return sorted(traits - {"continues", "adds"})


def _of_a_yes_or_no(message: Message, traits: set[str]) -> set[str]:
    said = [token.value for token in message.of("word")]
    if "ou" in said and not message.says("up", "down"):
        return traits - {"whether"}
    if any(
        {"que", "q"} & set(message.words_before(t, 3)) for t in message.of("currency", "period")[1:]
    ):
        traits.add("than")
    has_a_claim = any(token.role == "claim" for token in message.tokens)
    is_less_of_a_change = "menos" in said and message.says("change") and not has_a_claim
    if _QUALIFYING & set(said) or is_less_of_a_change:
        return traits - {"whether", "than"} | {"qualified"}
    compared = next((n for n, word in enumerate(said) if word in _COMPARING), 0)
    verb = next((word for word in reversed(said[:compared]) if word in _PRESENT | _PAST), None)
    if verb in _PRESENT:
        traits.add("now")
    elif verb in _PAST - {"ficou"} and message.says("versus_past"):
        # "Em janeiro estava mais caro?" asks whether it is cheaper now.
        traits ^= {"up", "down"} if traits & {"up", "down"} else set()
    return traits


def named_operations(message: Message) -> list[str]:
    """In the message's order."""
    return _named("operations", message)


def purposes_of(message: Message) -> list[str]:
    return [trait for trait in message.traits if trait in _PURPOSES] or _named("purposes", message)


def _named(group: str, message: Message) -> list[str]:
    text = fold(message.text)
    found = {k: words(*names).search(text) for k, names in _NAMED[group].items()}
    return [k for _, k in sorted((match.start(), k) for k, match in found.items() if match)]


def _add_named(message: Message) -> None:
    message.traits += purposes_of(message)
    message.traits += ["in_cents"] * any(token.value == "centavos" for token in message.tokens)
    is_about_iof = message.says("iof") or any(token.value == "iof" for token in message.of("cost"))
    named = named_operations(message)
    if is_about_iof and named and not message.says(*named):
        guessed = {*OPERATIONS, "other_operation"}
        message.traits = [*(trait for trait in message.traits if trait not in guessed), *named]

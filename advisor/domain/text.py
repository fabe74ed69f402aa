import re

# Controls other than tabs and line breaks, marks that turn text around, and halves of a character.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def visible(text: str) -> str:
    """Text that shows as it reads in any report, notice or terminal, and that UTF-8 can hold."""
    return _UNSEEN.sub("", re.sub("\r\n?", "\n", text))

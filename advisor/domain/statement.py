from pydantic import BaseModel


class Statement(BaseModel, frozen=True):
    """Code's wording of a finding. It is true on its own, wherever a draft puts it."""

    id: str
    text: str
    """Plain text. `{{s1.max}}` prints a fact or an article, and `{{s1.change:size}}` no sign."""
    context: tuple[str, ...] = ()
    """Its subject and period, in words. Any that the statement just before it has go unsaid."""

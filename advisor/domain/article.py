from datetime import date, datetime

from pydantic import BaseModel


class Article(BaseModel, frozen=True):
    """A news item. All its text is a stranger's."""

    title: str
    published: datetime
    """In São Paulo time."""
    source: str
    """The outlet."""
    url: str | None = None
    summary: str | None = None

    @property
    def day(self) -> date:
        return self.published.date()

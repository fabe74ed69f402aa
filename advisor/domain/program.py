from typing import Literal

from pydantic import BaseModel


class Program(BaseModel, frozen=True):
    """Code that a model wrote. It runs in a sandbox or not at all."""

    language: Literal["python", "shell"] = "python"
    text: str

import re

import pytest

from advisor.settings import Settings
from cli.tool_reference import reference
from tests.support.answers import Asked
from tests.support.manual import DOCS, ROOT, examples


def test_the_tool_reference_is_current():
    assert (DOCS / "tools.md").read_text("utf-8") == reference()


def test_every_setting_is_documented():
    text = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in text] == []


def test_links_between_pages_exist():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for target in re.findall(r"\]\(([\w/]+\.md)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.parametrize("question", examples())
def test_the_example_questions_are_answered(store, question):
    asked = Asked(store, question)
    assert (asked.status, asked.faults) == ("complete", [])

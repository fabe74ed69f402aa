import pytest

from advisor.domain.run import Reply
from advisor.domain.verdict import Marks
from advisor.roles.review import review_draft
from tests.support.answers import Asked, with_a_model

DRAFT = "{{s1.change}} O dólar disparou por fraude eleitoral."


class Remarking:
    def __init__(self, remark):
        self.remark = remark

    async def verify(self, brief, answer):
        marks = dict.fromkeys(brief.request.settings.dimensions, 0.6)
        return Reply(value=Marks(dimensions=marks, issues=[self.remark]))


@pytest.mark.parametrize(
    ("remark", "is_public"),
    [
        ("Falta citar a volatilidade.", True),
        ('Sem base: "fraude".', False),
        ("Não há prova de fraude eleitoral.", False),
        ("O certo seria 9,99%.", False),
    ],
)
async def test_a_remark_reaches_clients_only_if_it_shows_nothing_of_the_draft(
    store, remark, is_public
):
    brief = with_a_model(Asked(store, "variação do dólar em 2024").brief)
    brief = brief.model_copy(update={"draft": DRAFT, "model": "openai:any"})
    review = (await review_draft(Remarking(remark), brief)).value
    assert (remark in review.verification.issues) == is_public
    assert remark in review.for_writer

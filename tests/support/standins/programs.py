"""A plan with a CODE step, and the program that a stand-in model writes for it."""

from tests.support.standins.models import PLAN

ARGS = {
    "task": "Variação média por dia da semana",
    "assets": ["USD/BRL"],
    "period": {"start": "2024-01-01", "end": "2024-12-31"},
}
CODE_PLAN = PLAN | {"steps": [{"id": 1, "tool": "code", "args": ARGS}]}
WEEKDAYS = """
means = df["change"].groupby(df.index.dayofweek).mean().rename("Variação média")
means.index = ["segunda", "terça", "quarta", "quinta", "sexta"]
fact("monday", means["segunda"], "Variação média do dólar às segundas", "%", change=True)
table("Dólar por dia da semana", means.rename_axis("Dia"), unit="%", change=True)
means.plot.bar()
image("Variação média por dia da semana")
""".strip()

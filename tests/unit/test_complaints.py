"""Bad input is named in Portuguese, on the command line too."""

import re

import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from advisor.domain.schedule import Definition
from advisor.validation import bad_fields
from api.routes.analyses import NewAnalysis
from api.routes.prices_and_news import PriceFile
from cli.main import app

ENGLISH = re.compile(r"\b(?:input|should|field|invalid|missing|no such|value|expected|or)\b", re.I)
CONDITION = {"kind": "price", "direction": "up", "threshold": 0}


@pytest.mark.parametrize(
    ("model", "fields", "complaints"),
    [
        (NewAnalysis, {"as_of": "31/02", "extra": 1}, ["é obrigatório", "uma data", "conhecido"]),
        (NewAnalysis, {"question": "x" * 3000, "timeout": "a"}, ["2000 caracteres", "um número"]),
        (Definition, {"condition": CONDITION}, ["'above' ou 'below'", "no mínimo 0,000000001"]),
        (Definition, {"condition": {"kind": "x"}, "channels": 1}, ["um destes", "uma lista"]),
        (PriceFile, {"file": "texto", "replace": "talvez"}, ["um arquivo", "true ou false"]),
    ],
)
def test_a_bad_field(model, fields, complaints):
    with pytest.raises(ValidationError) as raised:
        model.model_validate(fields)
    message = bad_fields(raised.value.errors())
    assert all(part in message for part in complaints) and not ENGLISH.search(message), message


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("ask", "Falta"),
        ("ask quanto vale", "entre aspas"),
        ("ask oi --as-of ontem", "uma data que exista"),
        ("ask oi --ofline", "há --offline"),
        ("ask oi --source", "valores a mais ou a menos"),
        ("history --limit 0", "no mínimo 1"),
        ("prices import a.csv --asset x --name y --decimal ;", "',' ou '.'"),
        ("pergunte", "Não existe o comando"),
        ("--versao", "Não existe a opção"),
    ],
)
def test_bad_usage(line, complaint):
    result = CliRunner().invoke(app, line.split())
    assert result.exit_code == 2
    assert complaint in result.stderr and not ENGLISH.search(result.stderr), result.stderr

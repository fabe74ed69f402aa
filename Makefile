PYTHON ?= python3
BIN := .venv/bin
# uv is several times faster. If it fails, as where only pip knows a mirror, pip takes over.
INSTALLER ?= uv
PIP = $(BIN)/python -m pip install --quiet -c constraints.txt
UV = ($(PIP) uv && $(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt $(1))
INSTALL = $(if $(filter uv,$(INSTALLER)),$(UV) ||) $(PIP) $(1)
# uv compiles nothing, so Python must be able to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE
DEMO_QUESTION := Analise o impacto da eleição americana de 2024 no dólar

ON_THE_CLUSTER := tests/integration/test_books.py tests/e2e/cluster/test_*.py tests/e2e/test_service.py tests/e2e/test_assistants.py \
	$(patsubst %,tests/integration/test_%.py,store pruning sweep market news_search workflow schedule_rules payloads)

ASK_OFFLINE = DEFAULT_MODEL=builtin PLANNER_MODEL=builtin EXECUTOR_MODEL=builtin \
	SYNTHESIZER_MODEL=builtin VERIFIER_MODEL=builtin $(BIN)/forex-advisor ask --offline --source ecb

.PHONY: help install demo demo-book serve test test-unit test-browser test-cluster bench lint format docs learn histories lock

help: ## List the targets
	@grep -E '^[a-z-]+:.*##' Makefile | sed -E 's/:.*## /\t/' | expand -t 14

install: .venv/.runtime ## Install the program into .venv

demo: .venv/.runtime ## Answer the election question, with no key and no market service
	@$(ASK_OFFLINE) "$(DEMO_QUESTION)" --out out/demo

demo-book: .venv/.runtime ## Import the sample book and print its closing, in the same way
	@$(BIN)/forex-advisor book import advisor/book/sample.csv --name exemplo
	@$(ASK_OFFLINE) "Faça o fechamento de maio de 2025" --book exemplo --out out/demo-book

serve: .venv/.runtime ## Start the API, a worker and Temporal
	@$(BIN)/forex-advisor serve

test: .venv/.dev ## Run the tests
	$(BIN)/pytest -q -n 2 --dist loadfile -m "not slow"

test-unit: .venv/.dev ## Run the tests that start no server
	$(BIN)/pytest -q -n 2 tests/unit

test-browser: .venv/.dev ## Test the web page in Chromium
	$(BIN)/pytest -q -n 2 --dist loadfile tests/e2e/browser

test-cluster: .venv/.dev ## Test on PostgreSQL and Chroma with two workers and two APIs, and under faults
	$(BIN)/pytest -q -n 2 --dist loadfile --cluster $(ON_THE_CLUSTER)
	$(BIN)/pytest -q -n 2 --dist loadfile -m slow

bench: .venv/.bench ## Measure the speed ratios, in about 15 minutes
	$(BIN)/python -m benchmarks.speed $(PARTS)

lint: .venv/.dev ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev ## Format the code
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

docs: .venv/.runtime ## Generate the references of tools and commands
	$(BIN)/python -m cli.tool_reference > docs/tools.md
	$(BIN)/python -m cli.reference > docs/cli.md

learn: .venv/.dev ## Train the question reader and the compliance gate on their examples
	$(BIN)/python -m advisor.understanding.training
	$(BIN)/python -m advisor.answers.compliance_training

histories: .venv/.dev ## Record the workflow histories that the tests replay
	$(BIN)/python -m tests.support.record_histories

lock: .venv/.dev ## Pin the dependencies again
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(call INSTALL,-e .)
	@$(BIN)/python -c 'import cli.main, cli.ask, cli.serve'
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(call INSTALL,-e '.[dev]')
	@touch $@ .venv/.runtime

.venv/.bench: .venv/.dev
	$(call INSTALL,-e '.[dev]' -e '.[bench]')
	@touch $@

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(if $(PIP_INDEX_URL),UV_DEFAULT_INDEX="$${UV_DEFAULT_INDEX:-$$PIP_INDEX_URL}") \
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt

.PHONY: verify site serve test lint bench constraints

verify: .venv/.tool
	@$(BIN)/ledger verify $(ARGS)

site: .venv/.tool
	@$(BIN)/ledger site build $(ARGS)

serve: .venv/.tool
	@$(BIN)/ledger site serve $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto --dist loadgroup $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --extra dev \
		--no-header --no-annotate pyproject.toml -o constraints.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Python 3.11 or newer is needed. Name one: make PYTHON=python3.12")'
	@echo "Setting up .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt uv >&2

.venv/.tool: pyproject.toml constraints.txt | $(BIN)/uv
	@$(INSTALL) -e .
	@touch $@

.venv/.dev: .venv/.tool
	@$(INSTALL) -e '.[dev]'
	@touch $@

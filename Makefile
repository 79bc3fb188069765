PYTHON ?= python3
BIN := .venv/bin
UV := $(if $(PIP_INDEX_URL),UV_DEFAULT_INDEX="$${UV_DEFAULT_INDEX:-$$PIP_INDEX_URL}") $(BIN)/uv
INSTALL := $(UV) pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt

.PHONY: verify site serve test test-quick lowest scan draft lint bench constraints

verify: .venv/.tool
	@$(BIN)/ledger verify $(ARGS)

site: .venv/.tool
	@$(BIN)/ledger site build $(ARGS)

serve: .venv/.tool
	@$(BIN)/ledger site serve $(ARGS)

test: .venv/.dev node_modules/.installed
	$(BIN)/pytest -n auto --dist loadgroup $(ARGS)

# What needs no real index, browser or model, and is not slow: see tests/support/markers.py.
test-quick: .venv/.dev
	$(BIN)/pytest -n auto --dist loadgroup -m quick $(ARGS)

# Each dependency at exactly its lower bound, which uv's lowest resolution does not always give.
lowest: $(BIN)/uv
	@$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	@sed -n '/^dependencies/,/^]/s/^ *"\([^>]*\)>=\([^,;"]*\).*/\1==\2/p' pyproject.toml \
		| $(UV) pip install --quiet --python .venv/lowest/bin/python -r - -e . pytest hypothesis
	.venv/lowest/bin/pytest -q tests/project/test_smoke.py

# The tool on itself: what the code uses, at each lower bound and at the newest release.
scan: .venv/.tool
	$(BIN)/ledger scan ledger $(ARGS)

# And what its own README, docs and modules say. The extra lets the server's module import.
draft: .venv/.tool
	$(BIN)/ledger draft '.[mcp]' $(ARGS)

lint: .venv/.dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome check --error-on-warnings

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

node_modules/.installed: package.json
	@npm install --silent --ignore-scripts --no-audit --no-fund
	@touch $@

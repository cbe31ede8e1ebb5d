PYTHON ?= python3
VENV ?= .venv
DEMO ?= build/demo

.PHONY: demo test test-long lint lock schema translations

demo: $(VENV)/installed
	$(VENV)/bin/python -m tests.sample_class "$(DEMO)/inbox"
	$(VENV)/bin/grade batch "$(DEMO)/inbox" --out "$(DEMO)/graded"

# The tests start the command hundreds of times, so its bytecode is kept.
test: $(VENV)/installed
	PYTHONDONTWRITEBYTECODE= $(VENV)/bin/pytest --numprocesses auto --dist worksteal $(PYTEST_FLAGS)

test-long:
	$(MAKE) test PYTEST_FLAGS="-m 'long and not slow' $(PYTEST_FLAGS)"

lint: $(VENV)/installed
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

lock:
	$(VENV)/bin/uv pip compile pyproject.toml --all-extras --universal --python-version 3.10 --quiet \
		--no-header --no-annotate --output-file requirements.lock

schema:
	$(VENV)/bin/python -m grader.rubric.json_schema

translations:
	$(VENV)/bin/python -m grader.report.extraction

# Debian and Ubuntu ship `venv` without its copy of pip, so fall back on the system's pip, or on uv.
$(VENV)/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10) and "Python 3.10 or later is needed: make PYTHON=...")'
	@test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV) >/dev/null 2>&1 || $(PYTHON) -m venv --without-pip $(VENV)
	if test -x $(VENV)/bin/pip; then install="$(VENV)/bin/pip install"; \
	elif command -v uv >/dev/null; then install="uv pip install --python $(VENV)/bin/python"; \
	elif $(PYTHON) -m pip --version >/dev/null; then install="$(PYTHON) -m pip --python $(VENV)/bin/python install"; \
	else echo "Neither pip nor uv is here. Install one of them (Debian: python3-venv)." >&2; exit 2; fi; \
	$$install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@

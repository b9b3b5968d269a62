PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

EXTRAS := cas encoder spacy
STEPS ?= 100000
PROCESSES ?= 2

.PHONY: run test check bench soak histories faults mutate wheel app system $(EXTRAS)

run: $(VENV)/installed
	@$(BIN)/sensetag

test: $(VENV)/installed-dev
	$(BIN)/pytest

check: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-dev
	$(BIN)/python -m benchmarks

soak: $(VENV)/installed-dev
	SENSETAG_KILLS=200 $(BIN)/pytest tests/store/test_kills.py

histories: $(VENV)/installed-dev
	$(BIN)/python -m tests.histories --steps $(STEPS) --processes $(PROCESSES)

faults: $(VENV)/installed-dev
	$(BIN)/python tools/inject_faults.py --processes $(PROCESSES)

mutate: $(VENV)/installed-mutation
	$(BIN)/mutmut run
	$(BIN)/mutmut results

wheel app: | system $(BIN)/pip
	$(BIN)/python packaging/build.py $@

cas spacy: %: $(VENV)/installed-%

encoder: $(VENV)/installed-encoder
	@$(BIN)/python -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('onnxruntime'))" || { \
	    echo "The encoder needs Python 3.14, because onnxruntime has no build for later versions." >&2; \
	    echo "Delete $(VENV), then run: make encoder PYTHON=python3.14" >&2; \
	    exit 1; }

system:
	@sh packaging/system-libraries.sh "$(PYTHON)"

# An environment that predates .python-version may have an unsupported Python, so it is recreated.
$(BIN)/pip: .python-version | system
	$(PYTHON) -m venv --clear $(VENV)

$(VENV)/installed $(VENV)/installed-dev $(VENV)/installed-mutation $(EXTRAS:%=$(VENV)/installed-%): pyproject.toml | system $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable ".$(patsubst $(VENV)/installed-%,[%],$(filter $(VENV)/installed-%,$@))" || { \
	    echo "sensetag's Python packages could not be installed. Check the network or proxy, then run make again." >&2; \
	    exit 1; }
	@touch $@

PYTHON ?= python3
BIN := .venv/bin
SOURCE := analysis annotation corpus d2s_eval design engine filter generation readers stats

.PHONY: run test lint lock weights demo-outputs

run: .venv/installed
	$(BIN)/d2s-eval demo $(ARGS)

test: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(SOURCE) manage.py
	$(BIN)/lint-imports

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "d2s-eval needs Python 3.11 or later")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

# CUDA's libraries are left out of the lock, so that each build of torch brings just those that it needs.
# scikit-learn is held at the release that saved the shipped filter.
lock:
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate \
		--constraint <(printf "%s\n" torch==2.13.0 scikit-learn==1.9.1) --output-file requirements.lock --quiet
	sed -i.bak -E '/^(nvidia-|cuda-|triton)/d' requirements.lock && rm requirements.lock.bak
lock: SHELL := bash

# Trains the shipped weights, in a data folder that is kept so that a stopped run carries on.
weights: .venv/installed
	export D2S_DATA_DIR=$(CURDIR)/.venv/training \
	&& $(BIN)/d2s-eval corpus import $(SCIDUET) \
	&& for model in retriever bertsummext bartsumm bartkeyword deckwriter \
			attention-extractor attention-extractor-faithful; do \
		$(BIN)/d2s-eval train $$model --out engine/weights || exit; \
	done

# Runs the three systems on the demo's papers, in a data folder of its own.
demo-outputs: .venv/installed
	export D2S_DATA_DIR=$$(mktemp -d) && trap 'rm -r "$$D2S_DATA_DIR"' EXIT \
	&& $(BIN)/d2s-eval corpus import fixtures/demo --name demo \
	&& for system in bartkeyword bartsumm bertsummext; do \
		$(BIN)/d2s-eval generate --system $$system >&2 && $(BIN)/d2s-eval outputs export --system $$system --provenance || exit; \
	done > "$$D2S_DATA_DIR/generated.jsonl" \
	&& mv "$$D2S_DATA_DIR/generated.jsonl" fixtures/demo/

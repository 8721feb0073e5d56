PYTHON ?= python3
BIN := .venv/bin
SOURCE := analysis annotation d2s_eval generation

INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraints requirements.lock
# uv does not read pip's settings, so these two are passed on.
ifdef PIP_FIND_LINKS
export UV_FIND_LINKS ?= $(PIP_FIND_LINKS)
endif
ifdef PIP_INDEX_URL
export UV_DEFAULT_INDEX ?= $(PIP_INDEX_URL)
endif

.PHONY: run test lint messages lock check-lock weights demo-outputs

run: .venv/installed
	$(BIN)/d2s-eval demo $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(SOURCE) manage.py
	$(BIN)/lint-imports

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "d2s-eval needs Python 3.11 or later" or 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable ".[models]"
	touch $@

.venv/installed-dev: requirements.lock pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable ".[models,s3,dev]"
	touch .venv/installed $@

# Brings the catalogues up to date with the source, and compiles them. It needs GNU gettext.
messages: .venv/installed
	for domain in django djangojs; do \
		$(BIN)/d2s-eval makemessages --all --domain $$domain --no-location --no-obsolete --ignore tests --ignore docs || exit; \
	done
	cd d2s_eval && ../$(BIN)/d2s-eval compilemessages

# CUDA's libraries are left out of the lock, so that each build of torch brings just those that it needs.
# Later releases of faiss and OpenCV have no wheels for macOS 14.
lock: | $(BIN)/uv
	printf "%s\n" torch==2.13.0 "faiss-cpu<1.16; sys_platform == 'darwin'" "opencv-python-headless<5.1; sys_platform == 'darwin'" \
	| env -u UV_FIND_LINKS $(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --constraints - --output-file requirements.lock --quiet
	sed -i.bak -E '/^(nvidia-|cuda-|triton)/d' requirements.lock && rm requirements.lock.bak

# Asks the resolver whether every package of `make run` has a wheel, wherever the README says that it installs.
check-lock: | $(BIN)/uv
	for platform in x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin; do \
		for python in 3.11 3.12 3.13 3.14; do \
			MACOSX_DEPLOYMENT_TARGET=14.0 $(BIN)/uv pip compile pyproject.toml --extra models --constraints requirements.lock \
				--only-binary :all: --python-platform $$platform --python-version $$python --quiet >/dev/null || exit; \
		done; \
	done

# Trains the shipped weights, in a data folder that is kept so that a stopped run carries on.
weights: .venv/installed
	export D2S_DATA_DIR=$(CURDIR)/.venv/training \
	&& $(BIN)/d2s-eval corpus import $(SCIDUET) \
	&& for model in retriever bertsummext bartsumm bartkeyword deckwriter \
			attention-extractor attention-extractor-faithful; do \
		$(BIN)/d2s-eval train $$model --out d2s_eval/engine/weights || exit; \
	done

# Runs the three systems on the demo's papers, in a data folder of its own.
demo-outputs: .venv/installed
	export D2S_DATA_DIR=$$(mktemp -d) && trap 'rm -r "$$D2S_DATA_DIR"' EXIT \
	&& $(BIN)/d2s-eval corpus import fixtures/demo --name demo \
	&& for system in bartkeyword bartsumm bertsummext; do \
		$(BIN)/d2s-eval generate --system $$system >&2 && $(BIN)/d2s-eval outputs export --system $$system --provenance || exit; \
	done > "$$D2S_DATA_DIR/generated.jsonl" \
	&& mv "$$D2S_DATA_DIR/generated.jsonl" fixtures/demo/

PYTHON ?= python3
ARGS ?=
BIN := .venv/bin
REPLICATE := $(BIN)/annealkit-replicate

.DEFAULT_GOAL := help
.PHONY: help setup replicate verdicts readings reference test test-install test-lowest lint bench
.PRECIOUS: .venv/with-%

help: ## List these targets. Each sets itself up; ARGS="key=value" passes settings on
	@sed -n 's/^\([a-z%-]*\):.*## \(.*\)/\1|\2/p' Makefile | sed 's/%/M3/' | \
		awk -F'|' '{printf "make %-14s %s\n", $$1, $$2}'

setup: .venv/installed ## Install the package and its commands into .venv

replicate-%: .venv/installed ## Run one experiment (M1-M4, C1, C2, X1-X5) into results/
	@$(REPLICATE) experiment=$* $(ARGS)

replicate: replicate-all ## Run the thesis's six experiments, with one report

verdicts: .venv/installed ## Repeat the whole study 40 times, and settle its claims on fresh data
	@$(REPLICATE) experiment=all $(if $(filter studies=%,$(ARGS)),,studies=40) \
		$(if $(filter settle=%,$(ARGS)),,settle=6400) $(ARGS)

readings: .venv/installed ## Judge the claims again under each other reading of the thesis
	@$(REPLICATE) experiment=all $(if $(filter studies=%,$(ARGS)),,studies=40) \
		readings=results/readings $(ARGS)

reference: .venv/installed ## Refresh the committed results/reference/, or the folders of it in ARGS
	@$(BIN)/python -m experiments.reference $(ARGS)

test: .venv/with-test ## Run the tests
	@# They start Python hundreds of times, and it may have been told to write no bytecode itself.
	@$(BIN)/python -m compileall -q annealkit analysis experiments
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist worksteal $(ARGS)

test-install: ## Install from a wheel and from a git URL, and try the commands
	PYTHON=$(PYTHON) .ci/install

test-lowest: ## Install the lowest declared version of each dependency, and try the commands
	PYTHON=$(PYTHON) .ci/lowest

lint: .venv/with-lint ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/with-bench ## Measure every speed target beside its peers (ARGS=--help for parts)
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml pins.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("annealkit needs Python 3.11 or later: make PYTHON=python3.11")'
	@echo "Installing into .venv. This takes a minute or two, once."
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --constraint pins.txt --editable .
	@touch $@

.venv/with-%: .venv/installed
	@$(BIN)/python -m pip install --quiet --constraint pins.txt --editable '.[$*]'
	@touch $@

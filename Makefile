# Every target sets up .venv on first use. Where ROS 2 is sourced, it is used and no ROS wheels are installed.
PYTHON ?= python3
BIN := .venv/bin
SCENARIO ?= forest

ifdef ROS_DISTRO
VENV_FLAGS := --system-site-packages
EXTRAS := test,lint
else
EXTRAS := standalone,test,lint
endif

.PHONY: fly test long lint docs golden bench setup

fly: setup
	$(BIN)/flightgraph fly $(SCENARIO)

test: setup
	$(BIN)/python -m pytest -m "not long" -n 2

long: setup
	$(BIN)/python -m pytest -m long

lint: setup
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: setup
	$(BIN)/python -m flightgraph.reference > docs/reference.md

golden: setup
	$(BIN)/python test/golden/traces.py

bench: setup
	$(BIN)/python bench/graph.py

setup: .venv/installed

.venv/installed: setup.py constraints.txt
	$(PYTHON) -m venv $(VENV_FLAGS) .venv
	touch .venv/COLCON_IGNORE
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := -m pip install --quiet --constraint constraints.txt

.PHONY: install demo test lint

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	@echo "Installing into $(VENV); the first time, this takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python $(INSTALL) "pip>=25.1"
	$(BIN)/python $(INSTALL) --editable ".[train,viewer,openspiel,ray]" --group dev
	touch $@

demo: install
	$(BIN)/boardgame train trash_pandas --out runs/demo --overwrite --minutes 1
	$(BIN)/boardgame watch trash_pandas --set random_trash=true --players runs/demo runs/demo \
		--speed 2 --video runs/demo/game.mp4

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# RLlib pins an older Gymnasium, so it has an environment of its own.
RLLIB_VENV := .venv-integrations
# The newest Python that we support.
NEWEST ?= python3.13
NEWEST_VENV := .venv-newest
INSTALL := -m pip install --quiet --constraint constraints.txt
new_enough = $(1) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null

.PHONY: install demo test test-integrations test-newest test-numba test-package lint bench

install: $(VENV)/.installed

$(VENV)/.installed $(NEWEST_VENV)/.installed: WANTED = --editable ".[train,viewer,openspiel]" --group dev
$(RLLIB_VENV)/.installed: WANTED = --editable ".[train,ray]" --group integrations
$(NEWEST_VENV)/.installed: PYTHON = $(NEWEST)
%/.installed: pyproject.toml constraints.txt
	@$(call new_enough,$*/bin/python) || $(call new_enough,$(PYTHON)) || { \
		echo "Python 3.11 or newer is needed, and $(PYTHON) is: $$($(PYTHON) --version 2>&1)." \
			"Name a newer one, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	@echo "Installing into $*; the first time, this takes a few minutes."
	@# venv would keep the links to an old interpreter.
	@$(call new_enough,$*/bin/python) || { rm -f $*/bin/python $*/bin/python3; $(PYTHON) -m venv $*; }
	@$*/bin/python -m pip --version >/dev/null 2>&1 || $*/bin/python -m ensurepip
	$*/bin/python $(INSTALL) "pip>=25.1"
	$*/bin/python $(INSTALL) $(WANTED)
	touch $@

demo: install
	$(BIN)/boardgame train trash_pandas --out runs/demo --overwrite --minutes 1
	$(BIN)/boardgame watch trash_pandas --set random_trash=true --players runs/demo runs/demo \
		--speed 2 --video runs/demo/game.mp4
	@echo "To see the agent play in 3D, open runs/demo/game.html in a browser."

test: install
	$(BIN)/python -m tests.warm_up
	@# One more than two cores, since the window tests mostly wait.
	$(BIN)/pytest --numprocesses 3 --dist worksteal

test-integrations: $(RLLIB_VENV)/.installed
	$(RLLIB_VENV)/bin/pytest tests/integrations tests/envs tests/released/test_env_seeds.py \
		--ignore tests/envs/test_openspiel.py --ignore tests/envs/test_rendering.py

test-newest: $(NEWEST_VENV)/.installed
	$(NEWEST_VENV)/bin/pytest --numprocesses 2 --dist loadfile \
		tests/compiler tests/authoring tests/checking tests/engine tests/envs

# The compiler drives Numba's own stages. Before allowing a version, try it: make test-numba NUMBA=0.69
test-numba: install
	rm -rf build/numba
	$(BIN)/python -m pip install --quiet --target build/numba "numba$(if $(NUMBA),==$(NUMBA).*)"
	PYTHONPATH=build/numba $(BIN)/pytest --numprocesses 2 --dist loadfile \
		tests/compiler tests/authoring tests/checking tests/engine tests/players tests/released

test-package: install
	$(BIN)/pytest tests/packaging

lint: install viewer/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cd viewer && npm run --silent lint

# The tools that check the page's script.
viewer/node_modules: viewer/package-lock.json
	cd viewer && npm ci --silent
	touch $@

# For another commit, or some sections: make bench BENCH="--against HEAD --only against_release"
bench: install
	$(BIN)/python $(INSTALL) --group peers
	$(BIN)/python -m benchmarks.speed $(BENCH)

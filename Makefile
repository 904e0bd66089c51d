PYTHON ?= python3
BIN := .venv/bin

.PHONY: install browser demo test lint lock

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --quiet --constraint constraints.txt --editable '.[all,test]'
	touch $@

demo: install
	$(BIN)/article-crawl demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Debian's Chromium where that can be installed, and otherwise Playwright's own.
browser: install
	@$(BIN)/python -c 'from article_crawl.chromium import find_chromium; raise SystemExit(not find_chromium(""))' \
	|| { [ "$$(id -u)" = 0 ] && grep -qx ID=debian /etc/os-release && apt-get update -qq \
		&& DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null; } \
	|| $(BIN)/playwright install --with-deps chromium-headless-shell

test: lint browser
	$(BIN)/pytest --quiet --numprocesses 3

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/python -m pip install --quiet --editable '.[all,test]'
	build/lock/bin/python -m pip freeze --exclude-editable > constraints.txt

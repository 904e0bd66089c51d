PYTHON ?= python3
BIN := .venv/bin
# Only the modules that are used get compiled, and only once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install browser demo test lint lock

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --quiet --no-compile --constraint constraints.txt --editable '.[all,test]'
	touch $@

demo: install
	$(BIN)/article-crawl demo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Debian's headless Chromium where that can be installed; else any that is there; else Playwright's own.
browser: install
	@command -v chromium-headless-shell >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release && { apt-get update -qq || true; } \
		&& DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium-headless-shell >/dev/null; } \
	|| $(BIN)/python -c 'from article_crawl.chromium import find_chromium; raise SystemExit(not find_chromium(""))' \
	|| $(BIN)/playwright install --with-deps chromium-headless-shell

test: lint browser
	$(BIN)/pytest --quiet --numprocesses 3

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/python -m pip install --quiet --editable '.[all,test]'
	build/lock/bin/python -m pip freeze --exclude-editable > constraints.txt

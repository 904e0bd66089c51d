PYTHON ?= python3
BIN := .venv/bin
PACKAGES := chromium-headless-shell postgresql wget
# Only the modules that are used get compiled, and only once.
unexport PYTHONDONTWRITEBYTECODE

MAKEFLAGS += --jobs=2

.PHONY: install packages programs demo test lint replay lock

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

packages:
	@if [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		dpkg -s $(PACKAGES) >/dev/null 2>&1 || { apt-get update -qq; \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(PACKAGES) >/dev/null; }; \
	fi

# Where Debian's packages cannot be installed: any Chromium that is there, or else Playwright's own.
programs: packages install
	@$(BIN)/python -c 'from article_crawl.download.chromium import find_chromium; raise SystemExit(not find_chromium(""))' \
		|| $(BIN)/playwright install --with-deps chromium-headless-shell
	@command -v wget >/dev/null || { echo "The tests need wget."; exit 1; }
	@ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || command -v initdb >/dev/null \
		|| { echo "The tests need PostgreSQL's initdb on the PATH."; exit 1; }

test: programs lint
	$(BIN)/pytest --quiet --numprocesses 4 --dist worksteal

# pywb pins old versions of many libraries, so it has an environment of its own.
build/pywb/installed:
	$(PYTHON) -m venv --clear build/pywb
	build/pywb/bin/python -m pip install --quiet --quiet --no-compile pywb==2.10.0 'setuptools<81'
	touch $@

replay: programs build/pywb/installed
	PYWB_BIN=build/pywb/bin $(BIN)/pytest --quiet tests/store/replay_in_pywb.py

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/python -m pip install --quiet --editable '.[all,test]'
	build/lock/bin/python -m pip freeze --exclude-editable > constraints.txt

# The README has the same steps as plain commands, for Windows.
PYTHON ?= python3
PORT :=
BIN := .venv/bin
READY := .venv/ready
BUILT := _build/built
SOURCES := $(wildcard book/*.* notebooks/lab-*.ipynb docs/*.md) \
    $(shell find book/_* rp_teach -type f ! -name '*.pyc' 2>/dev/null)
# Any Python can run this, however old.
RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
INSTALL := $(BIN)/python -m pip install --quiet -r requirements.txt -e .
# The set-up keeps the user's own path, or PYTHON could be the one in a .venv that it replaces.
site test quick lab pdf lint outputs: export PATH := $(CURDIR)/$(BIN):$(PATH)
$(READY): export PATH := $(PATH)

.PHONY: book site read test quick lab pdf lint outputs

book: site
	@$(BIN)/python -c "import rp_teach as rp; print(rp.fit(rp.load_example(), 4).summary())"
	@echo
	@echo "Run 'make read' to open the book, with its exercises alive."
	@echo "To read it without them, open file://$(CURDIR)/_build/html/index.html"

site: $(READY)
	rm -f $(BUILT)
	$(BIN)/jupyter-book build . -W -n --all --keep-going
	touch $(BUILT)

# Builds the site only if it is missing, or older than what it is made from.
read: $(BUILT)
	$(BIN)/python book/_tools/read.py _build/html $(PORT)

$(BUILT): $(READY) _config.yml _toc.yml $(SOURCES)
	$(MAKE) site

# Two workers are much slower if each also runs its linear algebra on every core.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2

# The site's tests run the chapters and labs, and compare their outputs. nbval runs the rest.
test: $(READY)
	$(PYTEST) --dist loadscope --nbval --nbval-current-env --ignore-glob='*lab-*.ipynb' notebooks tests

SLOW := appendix_whole example_families examples first_run lemmas limits magic meaning prover \
    random_claims reading_fuzz sample tutor verdicts
quick: $(READY)
	$(PYTEST) -q tests/checker -k "not blind-" $(SLOW:%=--ignore=tests/checker/test_%.py)

lab: $(READY)
	$(BIN)/jupyter lab --ServerApp.root_dir=. book/01-why.ipynb

pdf: site
	$(BIN)/python book/_tools/pdf.py _build/html _build/rp_teach.pdf

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

NOTEBOOKS ?= book/*.ipynb notebooks/*.ipynb
outputs: $(READY)
	$(BIN)/python book/_tools/refresh.py $(NOTEBOOKS)

$(READY): requirements.txt pyproject.toml $(shell find rp_teach/display/labextension -type f 2>/dev/null)
	@if $(BIN)/python $(RECENT) 2>/dev/null; then \
	    $(INSTALL); \
	elif $(PYTHON) $(RECENT); then \
	    echo "Setting up .venv. This takes a few minutes."; \
	    trap 'rm -rf .venv; exit 1' INT TERM; \
	    $(PYTHON) -m venv --clear .venv && $(INSTALL) || { rm -rf .venv; exit 1; }; \
	else \
	    echo "rp_teach needs Python 3.11 or later, but '$(PYTHON)' is" \
	        "$$($(PYTHON) --version 2>&1 | grep '^Python' || echo missing)." \
	        "Name another, as in: make PYTHON=python3.11 $(MAKECMDGOALS)" >&2; \
	    exit 1; \
	fi
# The course commands use nbgrader as a library. Readers have no use for its menus.
	$(BIN)/jupyter labextension disable --level=sys_prefix @jupyter/nbgrader
	touch $@

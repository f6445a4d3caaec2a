# The README has the same steps as plain commands, for Windows.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: book site test lab pdf lint outputs

book: site
	@$(BIN)/python -c "import rp_teach as rp; print(rp.fit(rp.load_example(), 4).summary())"
	@echo
	@echo "Open the book in a browser: file://$(CURDIR)/_build/html/index.html"

site: $(READY)
	$(BIN)/jupyter-book build . -W -n --all --keep-going

# Two workers are much slower if each also runs its linear algebra on every core.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --nbval --nbval-current-env -n 2 --dist loadscope book notebooks tests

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

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
# The course commands use nbgrader as a library. Readers have no use for its menus.
	$(BIN)/jupyter labextension disable --level=sys_prefix @jupyter/nbgrader
	touch $@

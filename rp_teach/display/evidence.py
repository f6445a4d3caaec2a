"""The table of checks, read from the `checks` metadata of the chapters' cells."""

from dataclasses import dataclass
from html import escape
from typing import Any

import nbformat
from IPython.display import display

from rp_teach.materials import folder

EVIDENCE = {
    "proved": "Proved for every size",
    "witness": "Proved identity, and a textbook fact",
    "built-in": "A definition, or a rule that the checker is built on",
    "counterexample": "Exact counterexample",
    "ill-formed": "Shapes do not fit",
    "entries": "sympy, at one size",
    "numeric": "Numbers, on examples",
}
ERRATA = "errata.ipynb"
APPENDIX = [
    *(f"Lemma A.{n}" for n in range(1, 5)),
    *(f"Eq. {n}" for n in range(13, 21)),
    "Lemma C.1",
    "Eq. 21",
    "Eq. 22",
    "Proposition C.2",
    "Eq. 23",
    "Corollary C.3",
    "Eq. 24",
    "Section D",
]


@dataclass(frozen=True)
class Check:
    """One thing that one cell establishes."""

    result: str
    evidence: str
    what: str
    errata: tuple[str, ...]
    notebook: str
    cell_id: str

    @property
    def chapter(self) -> str:
        return "Errata" if self.notebook == ERRATA else f"Chapter {int(self.notebook[:2])}"

    @property
    def link(self) -> str:
        return f'<a href="{self.notebook}#cell-id={self.cell_id}">{self.chapter}</a>'


def errata_of(entry: dict[str, Any]) -> tuple[str, ...]:
    """Return the errata that one entry of a cell's `checks` shows."""
    ids = entry.get("erratum", [])
    return (ids,) if isinstance(ids, str) else tuple(ids)


def read_checks() -> list[Check]:
    """Return every check, in the book's order."""
    checks = []
    for path in [*sorted(folder("book").glob("[0-9]*.ipynb")), folder("book") / ERRATA]:
        for cell in nbformat.read(path, as_version=4).cells:
            for entry in cell.metadata.get("checks", []):
                facts = entry["result"], entry["evidence"], entry["what"]
                checks.append(Check(*facts, errata_of(entry), path.name, cell.id))
    return checks


def show_checks(checks: list[Check]) -> None:
    """Show checks as a table, grouped by result, each with a link to its cell."""
    order = [*APPENDIX, *(check.result for check in checks)]
    rows = [
        (check, [check.result, check.what, EVIDENCE[check.evidence]])
        for check in sorted(checks, key=lambda check: order.index(check.result))
    ]
    head = "".join(f"<th>{name}</th>" for name in ["Result", "What is checked", "Evidence", "Cell"])
    body = "".join(
        f"<tr>{''.join(f'<td>{escape(text)}</td>' for text in texts)}<td>{check.link}</td></tr>"
        for check, texts in rows
    )
    html = f'<table class="rp-checks"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    plain = "\n".join(" | ".join([*texts, check.chapter]) for check, texts in rows)
    display({"text/html": html, "text/plain": plain}, raw=True)

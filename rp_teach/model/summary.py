"""A fit's summary, with the same facts as text, HTML and LaTeX."""

from dataclasses import dataclass
from html import escape

import pandas as pd

FOUR_DIGITS = "{:.4g}".format


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """Facts about the fit, a table with a row for each factor, and any warnings."""

    facts: pd.Series
    factors: pd.DataFrame
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        facts = [f"{name:<20}{value}" for name, value in self.facts.items()]
        factors = self.factors.to_string(float_format=FOUR_DIGITS, na_rep="-")
        return "\n\n".join(["\n".join(facts), factors, *self.notes])

    def as_html(self) -> str:
        """Return two HTML tables and the notes."""
        facts = self.facts.to_frame().to_html(header=False, border=0)
        factors = self.factors.to_html(float_format=FOUR_DIGITS, na_rep="-", border=0)
        return "\n".join([facts, factors, *(f"<p>{escape(note)}</p>" for note in self.notes)])

    def as_latex(self) -> str:
        """Return two LaTeX tables and the notes, to paste into a paper."""
        facts = [[name, value] for name, value in self.facts.items()]
        factors = [["", *self.factors.columns]]
        factors += [[name, *map(FOUR_DIGITS, row)] for name, row in self.factors.iterrows()]
        text = "\n\n".join([_tabular(facts), _tabular(factors), *self.notes])
        return text.replace("%", r"\%").replace("_", r"\_")

    def _repr_html_(self) -> str:
        return self.as_html()


def _tabular(rows: list[list[str]]) -> str:
    lines = [" & ".join(row) + r" \\" for row in rows]
    return "\n".join(
        [rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}", *lines, r"\end{tabular}"]
    )

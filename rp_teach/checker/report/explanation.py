"""Worked steps and hints, as the tutor hands them over, with their text and HTML."""

import re
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import NamedTuple

from rp_teach.checker.report.markup import SCROLL, code, fold, line, words, wrapping
from rp_teach.checker.report.sentence import Sentence

_REASON = "flex:0 1 19em;margin-left:auto;font-size:.9em;opacity:.85;padding:.1em 0 .3em 1.5em"


class WorkedLine(NamedTuple):
    """One line. `marked` is its `latex` with the part that has changed underlined."""

    sign: str
    latex: str
    marked: str
    rule: str
    place: str  # where the book teaches the rule: a notebook, and one of its headings
    cites: str = ""


@dataclass(frozen=True)
class Calculation:
    """A chain of lines. A side calculation has a title in `aside`."""

    start: str
    rows: tuple[WorkedLine, ...]
    aside: str = ""


def link(rule: str, place: str) -> str:
    """Return a link that JupyterLab can follow. `on_the_site` makes it one for the site."""
    notebook, _, heading = place.partition("#")
    address = f"../book/{notebook}.ipynb#{heading.replace(' ', '-')}"
    return f'<a class="rp-rule" href="{address}">{escape(rule)}</a>'


def on_the_site(html: str) -> str:
    pattern = r'(<a class="rp-rule" href="[^"#]*)\.ipynb(#[^"]*)'
    return re.sub(pattern, lambda found: f"{found[1]}.html{found[2].lower()}", html)


def _with_reason(formula: str, reason: str) -> str:
    """The reason stands beside its line, or under it where there is no room."""
    style = f"flex:1 1 auto;min-width:0;{SCROLL};padding:.2em .3em .2em 1.5em;text-indent:-1.5em"
    return (
        '\n<div style="display:flex;flex-wrap:wrap;align-items:baseline">'
        f'<div class="rp-row" style="{style}">{formula}</div>'
        f'<div style="{_REASON}">{reason}</div></div>'
    )


def _cited(cites: str) -> str:
    if not cites:
        return ""
    joiner = " " if cites.startswith("by ") else ": "
    return f'{joiner}<span style="display:inline-block">{words(cites)}</span>'


def _calculation_html(calculation: Calculation) -> str:
    html = line(wrapping(calculation.start, True)) if calculation.start else ""
    for row in calculation.rows:
        if row.sign:
            formula = wrapping(f"{row.sign} {row.marked}", True, r"\quad {} ")
        else:
            formula = "So&ensp;" + wrapping(row.latex, True)
        html += _with_reason(formula, link(row.rule, row.place) + _cited(row.cites))
    return f'<div style="margin:.3em 0">{html}</div>'


@dataclass(frozen=True, repr=False)
class Explanation:
    """Worked steps for a claim. It is false if there are none, and `reason` then says why."""

    plan: str = ""
    calculations: tuple[Calculation, ...] = ()
    held: tuple[str, ...] = ()  # the variables that a differential holds still
    supposed: tuple[str, ...] = ()  # the givens that it adds to those of the caller
    assumed: tuple[str, ...] = ()  # what the claim itself takes to be invertible
    reason: str = ""

    def __bool__(self) -> bool:
        return bool(self.calculations)

    @property
    def rules(self) -> list[str]:
        """The name of each step, in the order of `latex`."""
        return [row.rule for calculation in self.calculations for row in calculation.rows]

    @property
    def lines(self) -> list[str]:
        return [
            f"{'' if k else calculation.start} {row.sign} {row.latex}".strip()
            for calculation in self.calculations
            for k, row in enumerate(calculation.rows)
        ]

    @property
    def latex(self) -> str:
        """The derivation, one step a line, which `check` proves under the same givens."""
        givens = [*self.supposed, *(f"{name} : constant" for name in self.held)]
        return "".join(f"% given {x}\n" for x in givens) + " \\\\\n".join(self.lines)

    def __repr__(self) -> str:
        if not self:
            return f"No worked steps. {self.reason}".strip()
        text = [self.plan, *(f"% given {x}" for x in self.supposed)]
        text += [f"Taken to be invertible: {'; '.join(self.assumed)}"] * bool(self.assumed)
        for k, calculation in enumerate(self.calculations):
            if calculation.aside != (self.calculations[k - 1].aside if k else ""):
                is_fact = isinstance(calculation.aside, Sentence)
                text.append(f"{'Show that ' * is_fact}{calculation.aside or 'Then'}:")
            text += [f"  {calculation.start}"] * bool(calculation.start)
            for row in calculation.rows:
                reason = ": ".join(filter(None, [row.rule, row.cites]))
                text.append(f"  {row.sign or 'So'} {row.latex}    [{reason}]")
        return "\n".join(text)

    def _repr_html_(self) -> str:
        if not self:
            return f"<p><strong>No worked steps.</strong> {words(self.reason)}</p>"
        html = line(f"<em>Plan.</em> {words(self.plan)}") if self.rules[1:] else ""
        if self.supposed:
            html += line(f"<em>Taken as given:</em> {'; '.join(map(code, self.supposed))}")
        if self.assumed:
            html += line(f"<em>Taken to be invertible:</em> {'; '.join(map(words, self.assumed))}")
        if self.held:
            html += line(f"Hold {', '.join(map(wrapping, self.held))} still.")
        for aside, run in groupby(self.calculations, key=lambda x: x.aside):
            body = "".join(map(_calculation_html, run))
            if isinstance(aside, Sentence):  # A small fact is stated, and its working is folded.
                html += fold(f"First, {words(aside)}", body)
            elif aside:
                html += line(f"<em>{aside}.</em>") + body
            else:
                html += line("<em>Then:</em>") * (self.calculations[0].aside != "") + body
        return f'<div class="rp-worked" style="text-align:left;line-height:1.5">{html}</div>'


@dataclass(frozen=True, repr=False)
class Hint:
    """The next step: its `rule`, and in `latex` the next line. It is false if there is none."""

    rule: str = ""
    latex: str = ""
    law: str = ""  # the rule as a formula
    law_needs: str = ""  # what the formula takes as given
    place: str = ""
    where: str = ""  # the student's line, with the part to change underlined
    cites: str = ""
    asides: tuple[str, ...] = ()  # the side calculations of the facts that it cites
    marked: str = ""  # the next line, with the new part underlined
    sign: str = "="
    reason: str = ""  # why there is no step, or why it is not from the last line

    def __bool__(self) -> bool:
        return bool(self.rule)

    def __repr__(self) -> str:
        why = ": ".join(filter(None, [self.rule, self.cites]))
        step = f"{self.sign} {self.latex}    [{why}]".lstrip()
        return f"{self.reason}\n{step}".strip() if self else self.reason

    def _repr_html_(self) -> str:
        if not self:
            return f"<p>{words(self.reason)}</p>"
        law = f", as in {wrapping(self.law)}" if self.law else _cited(self.cites)
        law += f", where {words(self.law_needs)}" if self.law and self.law_needs else ""
        where = line(wrapping(self.where, True))
        where += line(f"Here: {words(self.cites)}.") if self.cites and self.law else ""
        where += "".join(line(f"Aside: {wrapping(x)}") for x in self.asides)
        last = fold("Show the line", line(wrapping(f"{self.sign} {self.marked}", True)))
        first = line(words(self.reason)) * bool(self.reason)
        first += line(f"<strong>Next:</strong> {link(self.rule, self.place)}{law}.")
        return f'<div class="rp-hint-next">{first}{fold("Show where", where + last)}</div>'

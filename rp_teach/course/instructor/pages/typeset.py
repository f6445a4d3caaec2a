"""Markdown with LaTeX to HTML with MathML, which a browser typesets with no script or font."""

import contextlib
import html
import re
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_FORMULA = 4000

_TAGS = "math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mover munder"
_TAGS += " munderover mtable mtr mtd mstyle mpadded mphantom"
_ATTRIBUTES = "display mathvariant stretchy fence form accent linethickness displaystyle width"


def formula(latex: str, block: bool = False) -> Markup:
    """Return the formula as MathML or, if it cannot be typeset, as its source."""
    # Macros can grow without bound, and the converter passes markup in \text{} through.
    if len(latex) <= LONGEST_FORMULA and not re.search(r"\\(def|\w*new\w+|Declare)", latex):
        with contextlib.suppress(Exception):  # It has an exception class for each fault.
            mathml = convert(latex.replace("<", r"\lt "), display="block" if block else "inline")
            allowed = {"*": set(_ATTRIBUTES.split())}
            return Markup(nh3.clean(mathml, tags=set(_TAGS.split()), attributes=allowed))
    return Markup(f"<code>{html.escape(latex)}</code>")


def _render_math(latex: str, options: dict[str, Any]) -> str:
    return str(formula(latex, options["display_mode"]))


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["image", "link", "autolink", "reference"])
    .use(dollarmath_plugin, renderer=_render_math, allow_labels=False, double_inline=True)
)


def markdown(text: str) -> Markup:
    """Return the text as HTML. Tags, links and images in it stay text."""
    return Markup(_MARKDOWN.render(text))


def derivation(latex: str) -> Markup:
    """Typeset a chain of steps, one row under another."""
    if re.search(r"\\begin\{\w*matrix", latex):
        return formula(latex, block=True)
    bare = re.sub(r"\\(begin|end)\{\w+\*?\}|(?<!\\)%.*|\\(label|tag)\{.*?\}|[&$]", "", latex)
    rows = [row for row in bare.split("\\\\") if row.strip()]
    return Markup("").join(Markup('<div class="row">{}</div>').format(formula(r)) for r in rows)

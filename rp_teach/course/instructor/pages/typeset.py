"""Markdown with LaTeX to HTML with MathML, which a browser typesets with no script or font."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from rp_teach.checker import to_mathml, with_mathml


def _image(renderer: Any, tokens: Any, index: int, options: Any, images: Mapping[str, str]) -> str:
    """Show an image that was pasted into the notebook. Any other would be a request."""
    address = tokens[index].attrs["src"]
    if url := images.get(address.removeprefix("attachment:")):
        return f'<img alt="An image from the notebook" src="{html.escape(url)}">'
    return html.escape(f"[image: {address[:200]}]")


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["link", "autolink", "reference"])
    .use(
        dollarmath_plugin,
        renderer=lambda latex, options: to_mathml(latex, options["display_mode"]),
        allow_labels=False,
        allow_blank_lines=True,
        double_inline=True,
    )
)
_MARKDOWN.add_render_rule("image", _image)

# Code, and mathematics in dollars, which stay as they are. Then Jupyter's other ways to write it.
_OTHER_DELIMITERS = re.compile(
    r"(^```.*?^```|(?<=\n\n)(?: {4}[^\n]*\n?)+|`[^`\n]+`|\$\$.*?\$\$|\$[^$\n]+\$)"
    r"|(\\begin\{(\w+\*?)\}.*?\\end\{\3\})|\\\\?\[(.*?)\\\\?\]|\\\\?\((.*?)\\\\?\)",
    re.DOTALL | re.MULTILINE,
)


def markdown(text: str, images: Mapping[str, str] | None = None) -> Markup:
    """Return the text as HTML. Tags and links in it stay text."""
    return _markdown(text, tuple((images or {}).items()))


@lru_cache(1000)  # Much of a page is the same for every student.
def _markdown(text: str, images: tuple[tuple[str, str], ...]) -> Markup:
    def in_dollars(found: re.Match[str]) -> str:
        if display := found[2] or found[4]:
            return f"\n\n$$\n{display.strip()}\n$$\n\n"
        return f"${found[5]}$" if found[5] else found[0]

    return Markup(_MARKDOWN.render(_OTHER_DELIMITERS.sub(in_dollars, text), dict(images)))


def inline(text: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(text, {}))


def verdict(rows: str) -> Markup:
    """Return the checker's own HTML, which is written for MathJax, with its formulas typeset."""
    return Markup(with_mathml(rows))

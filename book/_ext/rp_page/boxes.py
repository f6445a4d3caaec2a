"""The markup of a box that takes a reader's text. boxes.js brings it to life."""

import json
import re
import unicodedata
from html import escape
from typing import Any

from rp_teach.exercises.markup import html

FROM_DISK = (
    "To check what you type here, run <code>make read</code> in the book's folder. "
    "A browser runs the checker only for a site that is served."
)
_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγημσ"}
_GREEK |= {"λ": "lambda", "Λ": "Lambda", "Σ": "Sigma"}
# A button's label, what it types, and the pattern in a question that calls for it.
_SYMBOLS = [
    ("A<sup>⊤</sup>", "^T ", ""),
    ("A<sup>−1</sup>", "^{-1}", ""),
    ("a/b", r"\frac{}{}", ""),
    ("tr", "tr()", r"\btr\b"),
    ("vec", "vec()", r"\bvec\b"),
    ("⊗", r" \otimes ", r"\\otimes"),
    ("d", r"\mathrm{d}", r"\\mathrm\{d\}"),
    ("⇒", r"\Rightarrow ", r"\\Rightarrow"),
    ("𝟙", r"\mathbb{1}", r"\\mathbb\{1\}"),
    *((letter, f"\\{name} ", rf"\\{name}(?![a-z])") for letter, name in _GREEK.items()),
]


def inline(markdown: str) -> str:
    """Return one paragraph of Markdown as HTML, without the paragraph."""
    return re.sub(r"\A<p>|</p>\s*\Z", "", html(markdown))


def field(text: str, name: str, label: str = "", one_line: bool = False) -> str:
    """`name` is for screen readers, and `label` is Markdown that stands before the field."""
    flags = 'spellcheck="false" autocapitalize="off" autocomplete="off" autocorrect="off"'
    flags += " data-one-line" * one_line
    before = f"<span>{inline(label)}</span>" if label else ""
    return (
        f'<div class="rp-input">{before}<textarea class="rp-field" aria-label="{escape(name)}" '
        f"{flags}>{escape(text)}</textarea></div>"
    )


def symbols(context: str | None = None) -> str:
    """Return buttons for the symbols that the context uses, or for all. Keyboards type them."""
    buttons = [
        f'<button tabindex="-1" data-insert="{typed}" title="{typed}">{label}</button>'
        for label, typed, pattern in _SYMBOLS
        if context is None or re.search(pattern, context)
    ]
    return f'<div class="rp-symbols" aria-hidden="true">{"".join(buttons)}</div>'


def button(action: str, label: str) -> str:
    return f'<button class="rp-{action}" data-action="{action}">{label}</button>'


def menu(prompt: str, options: str = "", kind: str = "rp-drafts") -> str:
    """Return a menu of texts for the box. The page adds the reader's earlier ones."""
    return (
        f'<select class="{kind}" aria-label="{prompt}" hidden><option value="">{prompt}…</option>'
        f'{options}<optgroup class="rp-earlier" label="What you typed earlier"></optgroup></select>'
    )


_DRAFTS = menu("Bring back an earlier text")
HINT = button("next", "Hint")


def box(
    kind: str,
    key: str,
    request: dict[str, Any],
    inputs: str,
    below: str = _DRAFTS,
    actions: str = "",
) -> str:
    """`key` names the saved work, and `request` is what rp_teach/page.py needs beside the text.

    All that comes and goes stands below the buttons, so that they stay where they are.
    """
    buttons = button("check", "Check") + button("stop", "Stop") + actions
    buttons += button("undo", "Undo") + button("reset", "Start again")
    return (
        f'<div class="rp-answer" data-kind="{kind}" data-key="{escape(key)}" '
        f'data-request="{escape(json.dumps(request))}">{inputs}'
        f'<div class="rp-actions">{buttons}</div>{below}'
        '<div class="rp-status">'
        '<progress class="rp-progress" aria-label="Loading the checker" hidden></progress>'
        f'<span class="rp-message" role="status"></span></div><p class="rp-disk">{FROM_DISK}</p>'
        '<div class="rp-preview"></div><div class="rp-result" aria-live="polite"></div></div>'
    )

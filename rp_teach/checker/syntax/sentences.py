"""Take the words out of a proof unread. A marker may, since it only looks for steps that hold."""

import re

_FORMULA = re.compile(
    r"\$\$(.+?)\$\$|\$(.+?)\$|\\\[(.+?)\\\]|\\\((.+?)\\\)|\\begin\{align\*?\}(.+?)\\end\{align\*?\}",
    re.DOTALL,
)
_SIDE_NOTE = re.compile(
    r"(&&|\\q?quad)\s*\\text\{[^=\n]*?(?=\\\\|$)|  [(\[][A-Za-z ,]{12,}[)\]]$", re.M
)
_SAYS_MORE = re.compile(r"=|\b(suppos|assum)(e|ing)\b", re.IGNORECASE)


def without_side_notes(text: str) -> str:
    """Drop the words beside a row: those in a last column, or in brackets after a gap."""
    return _SIDE_NOTE.sub("", text)


def formulas_in(text: str) -> tuple[str, tuple[tuple[int, str], ...]]:
    """Return a text's equations as rows, and its other formulas, each with the next row's line.

    There are none unless the words only tell the story.
    """
    rows, mentions = list[str](), []
    for formula in () if _SAYS_MORE.search(_FORMULA.sub("", text)) else _FORMULA.findall(text):
        if "=" in (formula := "".join(formula)):
            rows.append(formula)
        else:
            mentions.append((1 + sum(row.count("\n") + 1 for row in rows), formula))
    return " \\\\\n".join(rows), tuple(mentions)

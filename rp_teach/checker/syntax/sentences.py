"""Take the words out of a proof unread. A marker may, since it only looks for steps that hold."""

import re

from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax.words import is_english, is_wordlike

_FORMULA = re.compile(
    r"\$\$(.+?)\$\$|\$(.+?)\$|\\\[(.+?)\\\]|\\\((.+?)\\\)"
    r"|\\begin\{(?:align|eqnarray|equation|gather)\*?\}(.+?)\\end\{(?:align|eq\w+|gather)\*?\}",
    re.DOTALL,
)
_SIDE_NOTE = re.compile(
    r"(&&|\\q?quad)\s*\\text\{[^=\n]*?(?=\\\\|$)|  [(\[][A-Za-z ,]{12,}[)\]]$", re.M
)
_NUMBERS = re.compile(r"^ *(?:\((\d+)\)|(\d+)[.)]) +", re.M)
_SUPPOSES = re.compile(r"\b(suppos|assum)(e|ing)\b", re.IGNORECASE)
_WORD = re.compile(r"(?<![^\s(])[A-Za-z][a-z]+(?:n't)?(?=[\s),:;]|\.?$|\.[\s)])", re.M)
_BREAK = re.compile(r"\n(?! *[-+])|[:;.](?!\S)|, (?![^()\n]*\))")
_CUT_REMARK = re.compile(r"\s\([^()\n]* ; [^()\n]*\)")  # brackets with a word in them
_NOT_WORDS = {*notation.GREEK, *notation.SPELLINGS, *notation.BARE_OPERATORS, "inv"}


def without_side_notes(text: str) -> str:
    """Drop the words in a last column or in brackets after a gap, and the numbers of a list."""
    numbers = [int(a or b) for a, b in _NUMBERS.findall(text)]
    is_list = numbers[1:] and numbers == [*range(1, len(numbers) + 1)]
    return _SIDE_NOTE.sub("", _NUMBERS.sub("", text) if is_list else text)


def _between_words(text: str) -> list[str]:
    """Cut plain text into formulas at its words, its punctuation and the ends of its lines.

    A line that opens with a plus or a minus runs on from the one above.
    """

    def cut(run: re.Match[str]) -> str:
        is_word = is_english(run[0].removesuffix("n't")) or is_wordlike(run[0])
        return " ; " if is_word and run[0] not in _NOT_WORDS else run[0]

    pieces = _BREAK.split(_CUT_REMARK.sub(" ; ", _WORD.sub(cut, text)))
    return [x for piece in pieces if (x := piece.strip(" ,"))]


def formulas_in(text: str) -> tuple[str, tuple[tuple[int, str], ...]]:
    """Return a text's equations as rows, and its other formulas, each with the next row's line.

    There are none unless the words only tell the story.
    """
    rows, mentions, words = list[str](), [], _FORMULA.sub("", text)
    formulas = ["".join(x) for x in _FORMULA.findall(text)]
    if _SUPPOSES.search(words) or formulas and "=" in words:
        return "", ()
    for formula in formulas or _between_words(text):
        if "=" in formula:
            rows.append(formula)
        else:
            mentions.append((1 + sum(row.count("\n") + 1 for row in rows), formula))
    return " \\\\\n".join(rows), tuple(mentions)

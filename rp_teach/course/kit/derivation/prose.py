"""An answer as a student types it, made ready for the checker."""

import re

from rp_teach.checker import Givens, IllFormed, Step, read_derivation, read_expression

LONGEST_WORDED = 20_000  # Characters. Words are looked for in no longer an answer.

_OPENS_WITH_A_SIGN = re.compile(
    r"\A(?:[\s$]|\\\\|\\quad|\\text\{[^{}]*\}|\\begin\{\w+\*?\})*"
    r"(?=&?\s*(=|\\stackrel|\\overset|\\iff|\\implies|\\\w+arrow))"
)
_SHORT_WORDS = "an as at be by if in is it of on or so to we"
_WORD = rf"(?:[A-Za-z][a-z]{{2,}}|(?i:{'|'.join(_SHORT_WORDS.split())}))(?![\w(^'{{])"
# What may stand among words, since it claims nothing: a letter, or mathematics with no sign.
_MENTION = r"(?:\$[^$=<>\n]{1,60}\$|\\?[A-Za-z]\b)"
_PROSE = re.compile(
    r"\\(?:text\w*|mbox|mathrm|operatorname|begin|end|label|tag)\*?\{[^{}]*\}|\\[A-Za-z]+|%.*"
    rf"|(?<![\w^{{])(?P<words>{_WORD}(?:(?:[ ,.-]+{_MENTION})*[ ,.-]+{_WORD})*"
    rf"(?:(?:[ ,]+{_MENTION})*[ ]*[:.](?!=)|,)?)"
)
# A line, or its start up to a colon, that has words in any language and no formula.
_SENTENCE = re.compile(
    r"^(?=.*(?:[^\W\dA-Z_]{3}|QED))(?! *[-(])"
    rf"(?:{_MENTION}|[^\\=<>^_+*{{}}$%&:\n])++(?::(?!=)|$)",
    re.MULTILINE,
)
_OPENING_REMARK = re.compile(r"(^|[,.;]|\\\\)[ &]*(\\text\{[^{}]*\})(?: *\\quad)?", re.MULTILINE)
_OPERATORS = {"det", "diag", "exp", "log", "rank", "trace", "vec", "colsp"}


def read_answer(text: str, start: str, givens: Givens) -> list[Step]:
    r"""Read the steps. If they cannot be read as typed, take plain words as if in `\text`.

    Failing that, give each remark that opens a line or a sentence a row of its own.
    """
    steps = read_derivation(_with_start(text, start, givens), givens)
    if "=" not in text or len(text) > LONGEST_WORDED or not _faults(steps):
        return steps
    worded = _SENTENCE.sub(lambda found: _as_row(found, givens), text)
    worded = _PROSE.sub(lambda found: _as_remark(found, givens), worded)
    worded = re.sub(r"\(\s*(\\text\{[^{}]*\})(?: *\\quad)?\s*\)", r"\\quad \1", worded)
    apart = _OPENING_REMARK.sub(r"\1 \\\\ \2 \\\\ ", worded)
    others = [one for one in dict.fromkeys([worded, apart]) if one != text]
    readings = [read_derivation(_with_start(one, start, givens), givens) for one in others]
    return min([steps, *readings], key=_faults)


def _faults(steps: list[Step]) -> tuple[int, int] | tuple[()]:
    """Order readings: one with no unreadable step first, then those that read the most."""
    unread = sum(step.error is not None for step in steps)
    return (unread - len(steps), unread) if unread else ()


def _as_row(found: re.Match[str], givens: Givens) -> str:
    words = re.findall(r"[^\W\d_]{3,}", found[0])
    is_product = (len(words) < 2 and "(" in found[0]) or _is_expression(found[0], givens)
    return found[0] if is_product or not words else rf"\\ \text{{{' '.join(words)}}} \\ "


def _as_remark(found: re.Match[str], givens: Givens) -> str:
    words = re.findall(_WORD, found["words"] or "")
    if not words or words[-1] in _OPERATORS or not re.search("[aeiouyAEIOU]", "".join(words)):
        return found[0]
    if _is_expression(words[-1], givens) and not found[0].endswith((":", ".", ",")):
        return found[0]  # It may be a product that belongs to the formula beside it.
    return rf"\text{{{found[0]}}} \quad "


def _with_start(text: str, start: str, givens: Givens) -> str:
    """Put the start before an answer that leaves it out: `= ...`, or a result alone."""
    if opening := _OPENS_WITH_A_SIGN.match(text):
        return f"{opening[0]} {start} {text[opening.end() :]}"
    return f"{start} = {text}" if _is_expression(text, givens) else text


def _is_expression(text: str, givens: Givens) -> bool:
    try:
        read_expression(text, givens)
    except IllFormed:
        return False
    return True

"""How wide a formula is, and where a wide one may break."""

import re

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL)
_UNSEEN = re.compile(
    r"[{}^_]|\\(left|right|[bB]igg?[lr]?|operatorname|math\w+|text|boldsymbol|tilde|bar|hat|frac)"
)
_OPENING = {"{", "(", "[", r"\{", r"\left", r"\langle"}
_CLOSING = {"}", ")", "]", r"\}", r"\right", r"\rangle"}


def width(latex: str) -> int:
    """Count the symbols that a formula shows, roughly."""
    return sum(not _UNSEEN.fullmatch(token) for token in _TOKEN.findall(latex))


def broken(latex: str, signs: str) -> list[str]:
    """Cut before each of the `signs` that stands outside all brackets and follows an operand."""
    cuts, depth, previous = [0], 0, "="
    for token in _TOKEN.finditer(latex):
        if token[0] in signs and depth == 0 and previous not in "=+-^_:<>":
            cuts.append(token.start())
        depth += (token[0] in _OPENING) - (token[0] in _CLOSING)
        previous = token[0]
    return [latex[start:end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)]

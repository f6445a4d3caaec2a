"""Formulas and derivations as readers type them, put into the checker's LaTeX."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sympy.core.alphabets import greeks

from rp_teach.exercises.matrices import split_outside_brackets

_CAPITALS = "Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega"
_GREEK = re.compile(
    rf"\\text\{{[^{{}}]*\}}|\\[A-Za-z]+|({_CAPITALS}|Lam|(?<![a-z])(?:{'|'.join(greeks)}))(?![a-z])"
)
_CALL = re.compile(r"(?<![a-z\\.])(?:np\.(?:linalg\.)?)?(inv|kron)\s*\(")
_CONCLUDES = re.compile(r"[,.;]?\s*\b(?:so|hence|thus|therefore)\b,?", re.IGNORECASE)
_ARROW = r"=>|[⇒⇔⟹⟺]|\\(?:Rightarrow|Leftrightarrow|Longrightarrow|implies|iff)"
_RUNS_ON = re.compile(rf"(?:[-+*=&]|\\\\|\\otimes|{_ARROW})\s*\n|\n\s*(?:[+*=&]|{_ARROW})")


def respelled(text: str, given: Sequence[str]) -> str:
    r"""Read `M1` as `M_1`, `eta` as `\eta`, and `inv(A)`, `A^(-1)`, `kron(A, B)` and `->`."""
    givens = " ".join(given)

    def greek(found: re.Match[str]) -> str:
        name = "Lambda" if found[1] == "Lam" else found[1]
        # Two letters, such as `mu`, may well be a product.
        return rf"\{name} " if name and (len(name) > 2 or rf"\{name}" in givens) else found[0]

    text = _GREEK.sub(greek, text)
    for letter, digit in re.findall(r"(?<![A-Za-z])([A-Za-z])_(\d)", givens):
        text = re.sub(rf"((?<![a-z]){letter.lower()}|{letter}){digit}(?!\d)", rf"\1_{digit}", text)
    text = re.sub(r"\^\(\s*(-?[\d/]+)\s*\)", r"^{\1}", text)
    text = re.sub(r"(?<![<-])--?>", r" \\Rightarrow ", text)
    for call in reversed([*_CALL.finditer(text)]):  # Inner calls come first.
        text = _written_out(text, call)
    return text


def _written_out(text: str, call: re.Match[str]) -> str:
    depth = 1
    for end in range(call.end(), len(text)):
        depth += (text[end] == "(") - (text[end] == ")")
        if not depth:
            break
    else:
        return text
    parts = split_outside_brackets(text[call.end() : end], ",")
    if len(parts) != (1 if call[1] == "inv" else 2):
        return text
    parts = [part if len(part) == 1 else f"({part})" for part in parts]
    formula = f"{parts[0]}^{{-1}}" if call[1] == "inv" else r" \otimes ".join(parts)
    return f"{text[: call.start()]}({formula}){text[end + 1 :]}"


def joined(text: str, sign: str) -> str:
    """Put the sign between lines that have none between them, and in place of a word like "so"."""
    text = _CONCLUDES.sub("\n", text)
    lines = [line for line in text.splitlines() if line.strip()]
    return "\n".join(
        lines[:1]
        + [
            line if _RUNS_ON.search(f"{above}\n{line}") else f"{sign} {line}"
            for above, line in pairwise(lines)
        ]
    )

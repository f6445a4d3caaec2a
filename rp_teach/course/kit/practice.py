"""Draw derivation exercises. A topic's grammar gives the start, and the tutor's rules the goal.

Assignments draw from here when they are graded, so what a seed gives must never change.
"""

import random
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rp_teach.checker import IllFormed, Tutor, printed, read_expression, read_givens

LEVELS = {1: range(2, 4), 2: range(3, 6), 3: range(4, 10)}  # the number of steps at each
_LONGEST_GOAL = 130  # characters
_MOST_DRAWS = 400
_DRAWS_FOR_A_RULE = 40


class Topic(NamedTuple):
    """A grammar replaces each <name> by one of its options, and every <=name> by the same one.

    A level is a name too.
    """

    givens: Sequence[str]
    needs: str  # a rule that every exercise uses, as a pattern
    grammar: dict[str, str]  # the options are separated by " | "


_SHARED = {"c": "2 | 3 | 4 | 5", "+": "+ | + | -"}
TOPICS = {
    "transposes": Topic(
        ["A : n x n", "B : n x n", "C : n x n", "S : n x n, symmetric", "Q : n x n, orthogonal"],
        "transpose",
        {
            "1": "(<p>)' <+> <t> | (<a> <t>)' <+> <m> | (<m> <+> <p>)' <m> | <m> (<t> <+> <m>)'",
            "2": "(<t> <+> <p>)' <s> | <s> (<a> <t>)' | (<s> <m>)' <+> <t> | (Q <s>)' Q <m>",
            "3": "(Q <s>)' (Q <s>) | (<m> Q <+> <m> Q)(<s> Q)' | <s>' S <s> <+> (<p>)' | "
            "(Q' <s>)' Q' S <t>",
            "s": "(<a> <+> <a>) | (<c> <a> <+> S) | (I <+> <a>) | (S <+> <t>)",
            "t": "(<p>)' | (<a> S)' | (S <a>)' | (<c> <a>')'",
            "p": "<a> <m> | <m> S <a> | <a>' <m> | <m> <a>'",
            "m": "<a> | <a> | S | <a>'",
            "a": "A | B | C",
        },
    ),
    "inverses": Topic(
        [f"{name} : n x n, invertible" for name in ("A", "B", "C")] + ["A + B : invertible"],
        "cancel",
        {
            "1": "<m> <i> | <i> <m> | <m> <i> <m> | <a>^{-1} <s> | <s> <a>^{-1} <m>",
            "2": "<m> <i> <s> | <s> <i> <m> | <i> <s> <+> <m> | (<m> <i>)^{-1} <s> | "
            "<s> <i> <+> <i>",
            "3": "<=m> A <n> <=i> + <=m> B <n> <=i> | <=i>' <s>' <=i> | <s> <i> <s> | "
            "<n> A <=i> <=a> + <n> B <=i> <=a> | (<=i> <m>)^{-1} <=i> <s>",
            "n": "(A + B)^{-1}",
            "i": "(<m> <m>)^{-1} | (<a> <m>)^{-1} | (<c> <a> <a>)^{-1} | (<a> <m> <a>)^{-1}",
            "s": "(<m> <+> <m>) | (I <+> <a>) | (<a> <m> <+> <a>)",
            "m": "<a> | <a> | <a>^{-1}",
            "a": "A | A | B | B | C",
        },
    ),
    "projectors": Topic(
        [
            *["P : n x n, symmetric, idempotent", "M := I_n - P", "x : n x 1", "A : n x n"],
            *["X : n x k, full column rank", r"H := X (X^\top X)^{-1} X^\top", "b : k x 1"],
        ],
        "idempotence|side calculation",
        {
            "1": "P <s> <e> | <s> P <e> | <s> <s> | A <s> P <+> <e'> | P (P <+> <c> A P) P",
            "2": "<s>' <s> <e> | <m> <m> <e> | (<m> <e>)' <m> | <s> <m> <+> <c> P P | A <m>' <s>",
            "3": "<h>' <h> <x> | <h> <h> <x> <+> <c> H' X b | <m>' <s> <m> <e> | "
            "(<h> <x>)' <h> | <s>' <m> <+> (P <m>)'",
            "s": "(I <+> <c> P) | (I - P) | (<c> P <+> I) | (P <+> <c> P P)",
            "m": "(M <+> <c> P) | M | (<c> M <+> P) | (I <+> M)",
            "h": "(I - H) | (I <+> <c> H) | (<c> H <+> I)",
            "x": "X b | (X b <+> x) | (<c> x <+> X b) | H x",
            "e": " |  | x | A | P x | (x <+> P x)",
            "e'": "A | P P | A P P",
        },
    ),
    "traces": Topic(
        ["A : n x n", "B : n x n", "C : n x n, invertible", "S : n x n, symmetric"]
        + ["Q : n x n, orthogonal", "x : n x 1", "y : n x 1"],
        "trace",
        {
            "1": "<t> | <t> <+> tr(<w>) | tr(<a> <m>) <+> tr(<m> <a>) | tr(<w>) <+> <c> tr((<w>)')",
            "2": "<t> <+> <t> | tr(<s> <s>) | tr(C <s> C^{-1}) | tr(Q' <s> <m> Q) | tr(<s> x y')",
            "3": "tr(<s>' <s>) <+> <t> | tr(C <s> <s> C^{-1}) | tr((<s> Q)' <s> Q) | "
            "tr((x <+> y)(x <+> <m> y)') <+> <t>",
            "t": "tr(C <w> C^{-1}) | tr(C^{-1} <w> C) | tr(Q <w> Q') | tr((<w> Q)' <m> Q) | "
            "tr(Q' (<w>)' Q)",
            "s": "(<m> <+> <m>) | (I <+> <m>) | (<a> <+> <c> S) | (<a> <+> <a>')",
            "w": "<a> | <a> <m> | S <a> | <m> <a>",
            "m": "<a> | <a>' | S",
            "a": "A | B",
        },
    ),
    "gradients": Topic(
        ["X : n x n, invertible", "A : n x n, constant", "B : n x n, constant"]
        + ["S : n x n, symmetric, constant", "x : n x 1", "a : n x 1, constant"],
        "d inside|product rule|Jacobi",
        {
            "1": "d(<l>) | d(<l> <+> <l>) | d(<c> <l> <+> tr(<m>)) | d(<v>)",
            "2": "d(<q>) | d(<v> <+> a' <m> x) | d(<i>) | d(<l> <+> <i>) | d(<j> <+> <l>)",
            "3": r"d(<q> <+> <i>) | d(\|<m> X <+> <m>\|_F^2) | "
            r"d(\|<m> x <+> a\|^2 <+> <c> <v>) | d(<q> <+> <j>) | "
            r"d(tr(<m> X^{-1} <m> <x>))",
            "l": "tr(<m> <x> <m>) | tr(<x> <m>) | tr(<m> <x>) | tr((<m> X)' <m>)",
            "q": "tr(<x> <m> <x>) | tr(<m> <x> <x>) | tr(<x> <m> <x> <m>)",
            "v": "x' <m> x | x' x | x' <m> <m> x | (<m> x)' x",
            "i": "tr(<m> X^{-1}) | tr(X^{-1} <m>) | tr(<m> X^{-1} <m>) | a' X^{-1} <m> a",
            "j": r"\log\det(X) | <c> \log\det(X) | \det(X)",
            "x": "X | X | X'",
            "m": "A | B | S | A'",
        },
    ),
    "kronecker": Topic(
        ["A : m x m, invertible", "C : m x m", "B : n x n, invertible", "D : n x n", "X : n x m"],
        "mixed-product|vec rule|each factor",
        {
            "1": "<k>' <k> | <k> <k>' | <i> <k> | tr(<k> <k>) | <k> <k> vec(X) | <k>' vec(<r> X)",
            "2": "<k> <i> <k> | <i> <s> | <s>' <k> | tr(<i> <k>) | <i> vec(<r> X <l>) | "
            "<k> <i> vec(X)",
            "3": "<s> <i> <k>' | tr(<s>' <i>) | <i> <s>' vec(X) | <i> <s> <i> <+> <k>' | "
            "(<i> <k>)' <s>",
            "s": "(<k> <+> <k>) | (<k> <+> <c> <k>)",
            "i": r"(A \otimes B)^{-1} | (A \otimes I_n)^{-1} | (I_m \otimes B)^{-1} | "
            r"(A' \otimes B)^{-1}",
            "k": r"(<l> \otimes <r>) | (<l> \otimes <r>) | (I_m \otimes <r>) | (<l> \otimes I_n)",
            "l": "A | A | C | A'",
            "r": "B | B | D",
        },
    ),
    "moments": Topic(
        ["x : n x 1, random", "y : n x 1, random", "A : n x n", "B : n x n", "b : n x 1"]
        + [r"\mu : n x 1", r"\Sigma : n x n, positive definite", r"E[x] = \mu", r"Var(x) = \Sigma"]
        + ["E[y] = 0", "Var(y) = I_n", "Cov(x, y) = 0"],
        "mean|variance",
        {
            "1": "E[<a>] | Var(<a>) | E[<m> (<a>)] | Cov(<a>, <m> <x>) | Var(<a>) <+> Var(<m> <x>)",
            "2": "Var(<s>) | Cov(<s>, <a>) | E[<x>' <m> <x>] | E[<m> <x> <x>'] | "
            "Var(<m> (<a>)) <+> E[<x>] b'",
            "3": "E[(<a>)' <m> <x>] | E[(<s>) <x>'] | E[(<a>)(<a>)'] | Var(<m> (<s>)) | "
            "Cov(<s>, <s>) | E[(<s>)' (<m> <x>)]",
            "s": "<m> x <+> <m> y | x <+> <m> y <+> b | <m> x <+> y",
            "a": "<m> <x> <+> b | <c> <x> <+> b | <m> <x> | b - <m> <m> <x>",
            "x": "x | x | y",
            "m": "A | B | A' | <c>",
        },
    ),
}


class Drawn(NamedTuple):
    given: list[str]
    start: str
    goal: str


def draw(topic: str, seed: int | str, level: int, rule: str = "") -> Drawn:
    """Return an exercise whose solution has the level's number of steps, and perhaps this rule."""
    if topic not in TOPICS:
        raise ValueError(f"There is no topic {topic!r}. The topics are: {', '.join(TOPICS)}.")
    if level not in LEVELS:
        raise ValueError(f"The level is 1, 2 or 3, not {level!r}.")
    about, chance = TOPICS[topic], random.Random(f"{topic} {seed} {level}").random
    givens = read_givens(about.givens)
    tutor = Tutor(givens)
    for attempt in range(_MOST_DRAWS):
        try:
            start = read_expression(
                _expanded(f"<{level}>", about.grammar | _SHARED, chance), givens
            )
        except IllFormed:  # Not every choice has shapes that fit.
            continue
        steps = tutor.onward(start, opening="M" in printed(start))  # H stays, and M is I - P.
        names = [name for name, _ in steps]
        if len(steps) not in LEVELS[level] or not re.search(about.needs, "\n".join(names)):
            continue
        ends = printed(start), printed(steps[-1][1])
        is_dull = names[0] == "cancel an inverse" or "add and subtract" in names
        is_wanted = not rule or rule in names or attempt >= _DRAWS_FOR_A_RULE
        if is_dull or not is_wanted or len(ends[1]) > min(_LONGEST_GOAL, 2 * len(ends[0])):
            continue
        if len({x.rule for x in tutor.uses(start, steps[-1][1]) or ()}) > 1:
            return Drawn(_needed(about.givens, " ".join(ends)), *ends)
    raise RuntimeError(f"No exercise was found for {topic}, seed {seed}. Please report this.")


def _expanded(text: str, grammar: dict[str, str], chance: Callable[[], float]) -> str:
    """Only `random()` gives the same numbers in every version of Python."""

    def pick(name: str) -> str:
        options = grammar[name].split(" | ")
        return _expanded(options[int(chance() * len(options))], grammar, chance)

    same = {name: pick(name) for name in dict.fromkeys(re.findall(r"<=(\w)>", text))}
    return re.sub(r"<(=?)([^<> ]+)>", lambda x: same[x[2]] if x[1] else pick(x[2]), text)


def _needed(givens: Sequence[str], latex: str) -> list[str]:
    """Keep the givens about the names in a formula, and about those that they bring in."""

    def names(text: str) -> set[str]:
        text = re.sub(r"\\(operatorname|mathbb|mathrm)\{\w+\}|Var|Cov|E\[|I_\w|: .*", " ", text)
        return set(re.findall(r"\\mu|\\Sigma|(?<![\\a-zA-Z])[A-Za-z]\b", text))

    used = names(latex)
    for given in givens[::-1]:
        if "=" in given and names(given.partition("=")[0]) <= used:
            used |= names(given)
    is_summed = "(A + B)^{-1}" in latex
    return [x for x in givens if names(x) <= used and (is_summed or not x.startswith("A + B"))]

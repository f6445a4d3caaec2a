"""The playground's box, and the examples that it starts from."""

import inspect
import json
from html import escape

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

from rp_page import boxes, derivations

# Each has its title, the status that it must get, and its text.
_EXAMPLES = [
    (
        "Find the slip: the square of a sum",
        "refuted",
        r"""
        % given A, B : n x n
        (A + B)^2 = (A + B)(A + B)
        = A^2 + AB + BA + B^2
        = A^2 + 2AB + B^2
        """,
    ),
    (
        "Least squares: the hat matrix is a projector",
        "proved",
        r"""
        % given X : n x k, full column rank
        % given H := X (X^T X)^{-1} X^T
        H H = X (X^T X)^{-1} (X^T X) (X^T X)^{-1} X^T
        = H
        """,
    ),
    (
        "A gradient that lacks a hypothesis",
        "refuted",
        r"""
        % given A : n x n
        % given x : n x 1
        \nabla_x (x^T A x) = 2 A x
        """,
    ),
    (
        "Ridge regression, solved step by step",
        "proved",
        r"""
        % given X : n x k
        % given y : n x 1
        % given b : k x 1
        % given \lambda : scalar, positive
        X^T (y - X b) = \lambda b
        \iff (X^T X + \lambda I) b = X^T y
        \iff b = (X^T X + \lambda I)^{-1} X^T y
        """,
    ),
    (
        "Find a gradient, with its working",
        "proved",
        r"""
        % given X : n x k
        % given y : n x 1
        % given b : k x 1
        find the gradient of \|y - X b\|^2 with respect to b
        """,
    ),
    (
        "Simplify, step by step",
        "proved",
        r"""
        % given P : n x n, symmetric, idempotent
        simplify (I - 2P)^T (I - 2P)
        """,
    ),
    (
        "Kronecker products and vec",
        "proved",
        r"""
        % given A : m x n
        % given X : n x p
        % given B : p x q
        vec(A X B) = (B^T \otimes A) vec(X)
        """,
    ),
    (
        "No givens: the checker guesses the shapes",
        "proved",
        r"""
        (AB)^T = B^T A^T
        """,
    ),
    (
        "Blocks: find the slip in this elimination",
        "refuted",
        r"""
        % given A : n x n, invertible
        % given B : n x m
        % given C : m x n
        % given D : m x m
        \begin{bmatrix} I & 0 \\ -C A^{-1} & I \end{bmatrix}
        \begin{bmatrix} A & B \\ C & D \end{bmatrix}
        = \begin{bmatrix} A & B \\ 0 & D + C A^{-1} B \end{bmatrix}
        """,
    ),
    (
        "Sums: is this the trace of a product?",
        "refuted",
        r"""
        % given A, B : n x n
        tr(A B) = \sum_i \sum_j A_{ij} B_{ij}
        """,
    ),
    (
        "Moments: do variances add up?",
        "refuted",
        r"""
        % given x, y : n x 1, random
        \operatorname{Var}(x + y) = \operatorname{Var}(x) + \operatorname{Var}(y)
        """,
    ),
    (
        "Inequalities: what must the weight be?",
        "refuted",
        r"""
        % given x, y : n x 1
        % given V : n x n, symmetric
        2 x^T V y \le x^T V x + y^T V y
        """,
    ),
    (
        "Lemma A.3, as the appendix prints it",
        "refuted",
        r"""
        % given A : n x k
        % given V : n x n, symmetric, invertible
        colsp(A^T V A) = colsp(A^T A)
        """,
    ),
]
EXAMPLES = [(title, status, inspect.cleandoc(text)) for title, status, text in _EXAMPLES]


class Playground(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        options = "".join(
            f'<option value="{escape(text)}">{escape(title)}</option>'
            for title, _, text in EXAMPLES
        )
        options += (
            '<optgroup class="rp-edits" label="Your edits of derivations" '
            f'data-givens="{escape(json.dumps(derivations.retired()))}"></optgroup>'
        )
        inputs = (
            boxes.menu("Start from an example", options, "rp-examples")
            + boxes.field(EXAMPLES[0][2], "Your derivation")
            + boxes.symbols()
        )
        link = '<input class="rp-address" aria-label="A link to this derivation" readonly hidden>'
        markup = boxes.box(
            "playground", "playground", {}, inputs, link, boxes.button("share", "Share")
        )
        return [nodes.raw("", markup, format="html")]

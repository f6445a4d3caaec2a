"""The exercises of Chapter 4."""

import sympy as sp

from rp_teach.exercises import Counterexample, Derivation, Formula, Number


def slopes_disagree(C, dA):
    r"""The classmate's slope, $\operatorname{tr}(C^\top\mathrm{d}A)$, is not the true one."""
    return ((C.T - C) * dA).trace().expand() != 0


def kronecker_sum(A, B, Y, Z):
    return sp.kronecker_product(A, B) + sp.kronecker_product(Y, Z)


def is_no_single_product(A, B, Y, Z):
    """The sum is not a single Kronecker product: its blocks are not all multiples of one tile."""
    total = kronecker_sum(A, B, Y, Z)
    blocks = [total[i : i + 2, j : j + 2].vec() for i in (0, 2) for j in (0, 2)]
    return sp.Matrix.hstack(*blocks).rank() > 1


EXERCISES = [
    Formula(
        "4.1",
        "Turn the necklace",
        """
        Cycle the factors until the product is a single number, which is its own trace. Type a
        transpose as `x^T`.
        """,
        given=["A : n x n", "x, y : n x 1"],
        left=r"\operatorname{tr}(A x y^\top)",
        without=["trace"],
        answer=r"y^\top A x",
        mistakes={r"x^\top A y": "Keep the order of the beads."},
        difficulty=1,
        hints=["Move the last factor to the front."],
        solution=r"""
        Cycling gives $\operatorname{tr}(y^\top Ax)$. That product is $1 \times 1$, so the trace
        may be dropped.
        """,
    ),
    Formula(
        "4.2",
        "A first differential",
        r"""
        Apply the rules, until $\mathrm{d}$ stands only before the letter $A$. Type $\mathrm{d}A$
        as `dA`, and its transpose as `(dA)^T`.
        """,
        given=["A : m x n"],
        left=r"\mathrm{d}(A^\top A)",
        without=["differential"],
        answer=r"(\mathrm{d}A)^\top A + A^\top \mathrm{d}A",
        mistakes={
            r"2 A^\top dA": "The two terms are transposes of each other, and need not be equal."
        },
        difficulty=1,
        hints=[r"Put $\mathrm{d}$ on each of the two factors in turn."],
        solution=r"""
        The product rule (4.11) and the rule for a transpose (4.9) give
        $(\mathrm{d}A)^\top A + A^\top\mathrm{d}A$. It is symmetric, as a change in a symmetric
        matrix must be.
        """,
    ),
    Number(
        "4.3",
        "Tiles by hand",
        r"Work out the Kronecker product of the columns $(1, 10)$ and $(1, 2, 3)$, in that order.",
        answer="(1, 2, 3, 10, 20, 30)",
        mistakes={"(1, 10, 2, 20, 3, 30)": "The right factor is the tile."},
        difficulty=1,
        hints=["Write one copy of the right factor for each entry of the left one."],
        solution="""
        The tile $(1, 2, 3)$ appears once times 1 and once times 10: $(1, 2, 3, 10, 20, 30)$.
        """,
    ),
    Formula(
        "4.4",
        "A lopsided weight",
        r"The matrix $V$ need not be symmetric. Find the gradient of $x^\top Vx$.",
        given=["x : n x 1", "V : n x n, constant"],
        left=r"\nabla_x (x^\top V x)",
        without=["gradient"],
        answer=r"(V + V^\top) x",
        mistakes={"2 V x": "That is right only for a symmetric $V$."},
        difficulty=2,
        hints=[
            "The product rule gives two terms.",
            r"Each term is $1 \times 1$, so you may transpose one of them to bring "
            r"$\mathrm{d}x$ to its end.",
        ],
        solution=r"""
        The product rule gives $(\mathrm{d}x)^\top Vx + x^\top V\,\mathrm{d}x$. The first term is
        $1 \times 1$, so it equals its own transpose, $x^\top V^\top\mathrm{d}x$. The sum is
        $x^\top(V^\top + V)\,\mathrm{d}x$, and the gradient is $(V + V^\top)x$.
        """,
    ),
    Formula(
        "4.5",
        "The inverse",
        r"""
        The derivative of $1/a$ is $-1/a^2$. Find the matrix version, by applying $\mathrm{d}$ to
        both sides of $A^{-1}A = I$. You may assume that the differential exists.
        """,
        given=["A : n x n, invertible"],
        left=r"\mathrm{d}(A^{-1})",
        without=["differential"],
        answer=r"-A^{-1} (\mathrm{d}A) A^{-1}",
        mistakes={
            r"-A^{-1} A^{-1} dA": "Matrices do not commute. On which side must you multiply?"
        },
        difficulty=2,
        hints=[
            "The identity is constant, so its differential is zero.",
            r"After the product rule, multiply on the right by $A^{-1}$.",
        ],
        solution=r"""
        The identity is constant, so $\mathrm{d}(A^{-1})A + A^{-1}\mathrm{d}A = 0$. Multiply on the
        right by $A^{-1}$ to get $-A^{-1}(\mathrm{d}A)A^{-1}$. The two factors of $1/a$ end up on
        opposite sides of the nudge.
        """,
    ),
    Derivation(
        "4.6",
        "Move the nudge to the end",
        r"Bring this differential to the form (4.12), from which the gradient can be read.",
        given=["A : m x n, constant", "Z : n x p", "B : p x m, constant"],
        start=r"\mathrm{d}\operatorname{tr}(A Z B)",
        goal=r"\operatorname{tr}(B A \, \mathrm{d}Z)",
        answer="""
        d tr(A Z B)
        = tr(d(A Z B))
        = tr(A (dZ) B)
        = tr(B A dZ)
        """,
        mistakes={"d tr(A Z B) = 2 tr(A (dZ) B) = tr(B A dZ)": "$Z$ occurs only once."},
        difficulty=1,
        hints=[
            r"$\mathrm{d}$ passes through the trace, and through constant factors.",
            "Then cycle.",
        ],
        solution=r"""
        Use (4.10), the product rule with $\mathrm{d}A = 0$ and $\mathrm{d}B = 0$, and the cyclic
        property. The gradient is $(BA)^\top$.
        """,
    ),
    Counterexample(
        "4.7",
        "A test that cannot fail",
        r"""
        A classmate says that the gradient of $\operatorname{tr}(CA)$ with respect to $A$ is $C$.
        Their finite-difference test passes, with a random $C$ and the direction `np.ones((2, 2))`.
        Find a $C$ and a direction $\mathrm{d}A$ that expose the mistake.
        """,
        unknowns={"C": (2, 2), "dA": (2, 2)},
        conditions=[slopes_disagree],
        show={
            r"\text{true slope}": lambda C, dA: (C * dA).trace(),
            r"\text{their slope}": lambda C, dA: (C.T * dA).trace(),
        },
        answer="C = [1 2; 3 4]\ndA = [0 1; 0 0]",
        mistakes={"C = [1 2; 3 4]\ndA = [1 0; 0 1]": "This direction has the same flaw as theirs."},
        difficulty=2,
        hints=[
            "Find the true gradient first, with (4.12).",
            r"Which directions cannot tell $C$ from $C^\top$?",
        ],
        solution=r"""
        The differential is $\operatorname{tr}(C\,\mathrm{d}A)$, so the gradient is $C^\top$. A
        symmetric direction cannot tell $C$ from $C^\top$. Nudge one entry off the diagonal, of a
        $C$ that is not symmetric. In general, test with random directions, and with sizes that
        differ.
        """,
    ),
    Number(
        "4.8",
        "Every mean at once",
        r"""
        Let $X$ hold the returns of 3 assets over 4 months. One Kronecker product turns
        $\operatorname{vec}(X)$ into $\operatorname{vec}(M_1X)$. Find it on paper. What is its
        rank? You need not write out its entries.
        """,
        left=r"\operatorname{rank}",
        answer="9",
        mistakes={
            "11": "Each asset loses a mean of its own.",
            "3": "That is the rank of one factor.",
        },
        difficulty=2,
        hints=[
            "Write $M_1X$ as $M_1XI_3$, and use the vec rule.",
            "Lemma A.1 gives the rank of $M_1$, and ranks multiply.",
        ],
        solution=r"""
        The vec rule gives $I_3 \otimes M_1$, a $12 \times 12$ matrix with one copy of $M_1$ for
        each asset down its diagonal. Both factors have rank 3, so by (4.20) the rank is 9.
        """,
    ),
    Counterexample(
        "4.9",
        "A sum of two products",
        r"""
        Is $A \otimes B + Y \otimes Z$ always a single Kronecker product of two $2 \times 2$
        matrices? Show that it is not.
        """,
        unknowns={"A": (2, 2), "B": (2, 2), "Y": (2, 2), "Z": (2, 2)},
        conditions=[is_no_single_product],
        show={r"A \otimes B + Y \otimes Z": kronecker_sum},
        answer="""
        A = [1 0; 0 0]
        B = [1 0; 0 1]
        Y = [0 0; 0 1]
        Z = [1 0; 0 0]
        """,
        mistakes={
            "A = [1 0; 0 0]\nB = [1 2; 3 4]\nY = [0 0; 0 1]\nZ = [1 2; 3 4]": (
                "With the same tile in both terms, (4.15) merges them."
            )
        },
        difficulty=3,
        hints=["Diagonal matrices are enough.", "Which ranks can a single product have?"],
        solution=r"""
        The sum $\operatorname{diag}(1, 0) \otimes I_2 + \operatorname{diag}(0, 1) \otimes
        \operatorname{diag}(1, 0)$ has the diagonal $1, 1, 1, 0$, so its rank is 3. By (4.20), a
        single product has rank 0, 1, 2 or 4. The matrix at the centre of
        [Chapter 7](07-spectrum.ipynb) is such a sum, which is why it needs a chapter.
        """,
    ),
]

"""The hunts of the counterexamples lab."""

import sympy as sp

from rp_teach.exercises import Choice, Counterexample

LOADINGS = sp.Matrix([[2, 3], [1, -1], [1, 2]])
SQUARE_PAIR = {"A": ("n", "n"), "B": ("n", "n")}
BOTH_ORDERS = {"AB": lambda A, B: A * B, "BA": lambda A, B: B * A}


def both_are_symmetric(A, B):
    """$A$ and $B$ are symmetric."""
    return A.is_symmetric() and B.is_symmetric()


def product_is_not_symmetric(A, B):
    """$AB$ is not symmetric."""
    return not (A * B).is_symmetric()


def looks_positive(V):
    """$V$ is symmetric, and its entries and its determinant are positive."""
    return V.is_symmetric() and min(V) > 0 and V.det() > 0


def breaks_lemma_a3(A, V):
    r"""$A^\top VA$ and $A^\top A$ have different column spaces."""
    return (A.T * V * A).expand().rank() != A.rank()


def ranks_differ(A, B):
    """$AB$ and $BA$ have different ranks."""
    return (A * B).rank() != (B * A).rank()


def cube_is_zero(A):
    """$AAA = 0$."""
    return (A**3).expand().is_zero_matrix


def square_is_not_zero(A):
    r"""$AA \ne 0$."""
    return not (A**2).expand().is_zero_matrix


def weighted(F, X):
    P1 = sp.ones(F.rows, F.rows) / F.rows
    return F.dot(X - P1 * X - P1 * X / 9).expand()


def has_no_solution(F, X):
    """The equation has no solution."""
    return weighted(F, F) == 0 and weighted(F, X) != 0


def moves_a_mean(c):
    """Some fitted mean moves."""
    return not (LOADINGS * c).is_zero_matrix


def costs_nothing(c):
    """The objective stays as it is, wherever the factor means were."""
    return (LOADINGS * c)[0] == 0


def symmetry_is_enough():
    import rp_teach as rp

    claim = r"\operatorname{tr}(A B C) = \operatorname{tr}(A C B)"
    assert rp.check(claim, ["A, B, C : n x n, symmetric"])
    assert rp.check(claim, ["A, B, C : n x n", "A, B : symmetric", "A : idempotent"]).counterexample


def both_hypotheses_are_needed():
    import rp_teach as rp

    def status(*more):
        given = ["A : m x n", "V : m x m", "x : n x 1", *more]
        return rp.check(r"A^\top V A x = 0 \Rightarrow x = 0", given).status

    assert status("V : positive definite") == "refuted"
    assert status("A : full column rank", "V : symmetric, invertible") == "refuted"
    assert status("A : full column rank", "V : positive semidefinite") == "refuted"
    assert status("A : full column rank", "V : positive definite") == "proved"


EXERCISES = [
    Counterexample(
        "H.1",
        "A warm-up",
        """
        **Claim.** If $A$ and $B$ are symmetric, then so is $AB$. Refute it, and then say which
        hypothesis would repair it.
        """,
        unknowns=SQUARE_PAIR,
        conditions=[both_are_symmetric, product_is_not_symmetric],
        show=BOTH_ORDERS,
        answer="A = [1 0; 0 0]\nB = [0 1; 1 0]",
        mistakes={"A = [1 0; 0 1]\nB = [1 2; 2 1]": "The identity is too well behaved."},
        difficulty=1,
        hints=[r"What is $(AB)^\top$?", "Take one diagonal matrix, and one that is not."],
        solution=r"""
        Transposing gives $(AB)^\top = BA$. So the claim holds exactly when $AB = BA$, and any two
        symmetric matrices that do not commute will break it, such as $\operatorname{diag}(1, 0)$
        and $\begin{bmatrix}0&1\\1&0\end{bmatrix}$.
        """,
    ),
    Counterexample(
        "H.2",
        "As positive as it looks",
        r"""
        **Claim.** If $V$ is symmetric, and its entries and its determinant are all positive, then
        $\operatorname{colsp}(A^\top VA) = \operatorname{colsp}(A^\top A)$.
        """,
        unknowns={"A": ("m", "n"), "V": ("m", "m")},
        conditions=[looks_positive, breaks_lemma_a3],
        show={r"\det V": lambda V: V.det(), r"A^\top VA": lambda A, V: A.T * V * A},
        answer="A = (1, -1, 0)\nV = [1 2 2; 2 3 4; 2 4 1]",
        mistakes={
            "A = (1, -1)\nV = [1 2; 2 3]": "The lemma does fail here, but look at the determinant."
        },
        difficulty=3,
        hints=[
            r"The determinant is the product of the eigenvalues. Can a $2 \times 2$ weight work?",
            r"Take $A = (1, -1, 0)$. Then $A^\top VA$ involves only the top left corner of "
            "$V$, and the last row is free to fix the determinant.",
        ],
        solution=r"""
        Two negative eigenvalues make a positive determinant. The trace is positive, so we need a
        third eigenvalue. With $A = (1, -1, 0)$, the cost $v_{11} - 2v_{12} + v_{22}$ vanishes for
        the corner $\begin{bmatrix}1&2\\2&3\end{bmatrix}$. The last row $(2, 4, 1)$ gives the
        determinant 3.
        """,
    ),
    Counterexample(
        "H.3",
        "Rank and order",
        r"""
        **Claim.** For square matrices of one size,
        $\operatorname{rank}(AB) = \operatorname{rank}(BA)$. Refute it, by hand or with the search.
        Does it become true for symmetric matrices?
        """,
        unknowns=SQUARE_PAIR,
        conditions=[ranks_differ],
        show=BOTH_ORDERS,
        answer="A = [0 0; 1 0]\nB = [0 0; 0 1]",
        mistakes={"A = [1 0; 0 0]\nB = [0 1; 1 0]": "An invertible factor never changes a rank."},
        difficulty=2,
        hints=["Both matrices must be singular.", r"Try to get $AB = 0$ with $BA \ne 0$."],
        solution=r"""
        Let $B = \operatorname{diag}(0, 1)$ keep only the second coordinate, and let $A$ move the
        first coordinate into second place. Keeping and then moving leaves nothing, so $AB = 0$.
        Moving and then keeping leaves something, so $BA \ne 0$.

        Among symmetric matrices the search finds nothing. That alone proves nothing, but here is a
        proof: $BA = (AB)^\top$, and transposing keeps the rank.
        """,
    ),
    Counterexample(
        "H.4",
        "A cube that vanishes",
        "**Claim.** If $A$ is square and $AAA = 0$, then $AA = 0$.",
        unknowns={"A": ("n", "n")},
        conditions=[cube_is_zero, square_is_not_zero],
        show={"AA": lambda A: A**2, "AAA": lambda A: A**3},
        answer="A = [0 1 0; 0 0 1; 0 0 0]",
        mistakes={"A = [0 1; 0 0]": r"No $2 \times 2$ matrix will do."},
        difficulty=2,
        hints=[
            r"What does $\begin{bmatrix}0&1\\0&0\end{bmatrix}$ do to a column? Do the same "
            "to a longer one."
        ],
        solution="""
        Let $A$ shift each coordinate up by one place. It takes three shifts to push everything out
        of a column of three. A search that finds nothing has only cleared the sizes that it tried.
        """,
    ),
    Choice(
        "H.5",
        "A hypothesis too many",
        r"""
        **Claim.** If $A$, $B$ and $C$ are symmetric, and $A$ is also a projector, then
        $\operatorname{tr}(ABC) = \operatorname{tr}(ACB)$. What is the truth?
        """,
        options=[
            r"It is false, from size $3 \times 3$ on.",
            "It is true, and $A$ need not be a projector.",
            "It is true, and $C$ need not be symmetric.",
        ],
        answer="b",
        mistakes={
            "a": (
                "Swapping two factors is not allowed in general. But is there another way to "
                "reach that order?"
            )
        },
        difficulty=2,
        hints=["Inside a trace you may transpose the whole product, and you may cycle it."],
        solution="""
        Transposing keeps a trace, and turns $ABC$ into $CBA$. Moving $A$ to the front keeps it
        too, and gives $ACB$. That used the symmetry of all three, and nothing else.
        """,
        verify=symmetry_is_enough,
    ),
    Choice(
        "H.6",
        "Enough to cancel",
        "Which pair of hypotheses makes the claim true?",
        options=[
            "$A$ has full column rank, and $V$ is symmetric and invertible.",
            "$A$ has full column rank, and $V$ is positive semidefinite.",
            "$A$ has full column rank, and $V$ is positive definite.",
            "$A$ is nonzero, and $V$ is positive definite.",
        ],
        answer="c",
        mistakes={"a": "That is the mistake of Lemma A.3."},
        difficulty=2,
        hints=["Two things can go wrong: $Ax$ can be zero, or its cost can."],
        solution=r"""
        $A$ needs full column rank, or $Ax$ itself can be zero. And $V$ must be definite. An
        invertible $V$ can turn $Ax$ through a right angle, and a semidefinite one can send it to
        zero. With both hypotheses, $(Ax)^\top V(Ax) = 0$ gives $Ax = 0$, and so $x = 0$.
        """,
        verify=both_hypotheses_are_needed,
    ),
    Counterexample(
        "H.7",
        "A slightly negative η",
        r"""
        **Claim.** For one asset, $V = 1$ and $\eta = -1/9$, the equation
        $F^\top PF\,\Lambda^\top = F^\top PX$ has a solution. With one asset, $P = M_1 + \eta P_1$.
        Take as many months as you like.
        """,
        unknowns={"F": ("T", 1), "X": ("T", 1)},
        conditions=[has_no_solution],
        show={r"F^\top PF": lambda F: weighted(F, F), r"F^\top PX": weighted},
        answer="F = (4, 2)\nX = (1, 1)",
        mistakes={
            "F = (1, 0)\nX = (0, 1)": r"That worked for $\eta = -1$. The mean must now be larger."
        },
        difficulty=2,
        hints=[
            r"This $P$ has the positive eigenvalue 1 and the negative eigenvalue $\eta$.",
            r"Mix their eigenvectors: take $F = (f + g, f - g)$, and make $F^\top PF$ zero.",
        ],
        solution=r"""
        With $F = (f + g, f - g)$ we get $F^\top PF = 2(g^2 + \eta f^2)$, which vanishes for
        $g = f\sqrt{-\eta}$. Here $f = 3$ and $g = 1$ give $F = (4, 2)$. Any $X$ with
        $F^\top PX \ne 0$ finishes the job. The same works for every negative $\eta$, so the repair
        $\eta \ge 0$ cannot be relaxed.
        """,
    ),
    Counterexample(
        "H.8",
        "A shift that costs nothing",
        r"""
        **Claim.** If the loadings have full column rank, $\eta > 0$ and $V$ is positive
        semidefinite, then the factor step has only one solution.

        Take $\Lambda = \begin{bmatrix}2&3\\1&-1\\1&2\end{bmatrix}$ and
        $V = \operatorname{diag}(1, 0, 0)$. Find a shift $c$ of the two factor means that moves a
        fitted mean, and leaves the objective as it is.
        """,
        unknowns={"c": (2, 1)},
        conditions=[moves_a_mean, costs_nothing],
        show={r"\Lambda c": lambda c: LOADINGS * c},
        answer="c = (3, -2)",
        mistakes={
            "c = (1, 1)": "That leaves the second fitted mean alone. Which one does $V$ see?"
        },
        difficulty=1,
        hints=[r"The fitted means move by $\Lambda c$."],
        solution=r"""
        The weight sees only the first fitted mean, which moves by the first row of $\Lambda$ times
        the shift. So choose a shift perpendicular to that row, such as $(3, -2)$. It can be added
        to any solution of the factor step. Such a shift exists whenever $K$ exceeds the rank of
        $V$.
        """,
    ),
]

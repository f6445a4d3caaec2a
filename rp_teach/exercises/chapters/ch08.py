"""The exercises of Chapter 8."""

from rp_teach.exercises import Choice, Counterexample, Formula, Written

PROJECTORS = [r"P_1 := \frac{1}{T}\mathbb{1}_T\mathbb{1}_T^\top", "M_1 := I_T - P_1"]


def is_singular_and_semidefinite(V):
    """$V$ is symmetric, positive semidefinite and singular."""
    return V.is_symmetric() and V.is_positive_semidefinite and V.det() == 0


def has_one_factor_step(V, Lambda):
    """The factor step has exactly one solution."""
    return Lambda.dot(V * Lambda) != 0


def neither_is_zero(X, Lambda):
    r"""Neither $X$ nor $\Lambda$ is zero, so the start has full column rank."""
    return not X.is_zero_matrix and not Lambda.is_zero_matrix


def factor_loses_its_rank(X, Lambda):
    """The factor step gives $F = 0$."""
    return (X * Lambda).is_zero_matrix


def the_second_loadings_change():
    import sympy as sp

    Lam, H = sp.Matrix(3, 2, sp.symbols("l:6")), sp.Matrix([[2, 0], [1, 1]])
    assert (Lam * H.inv().T)[:, 1] == Lam[:, 1] - Lam[:, 0] / 2


EXERCISES = [
    Choice(
        "8.1",
        "What does mixing change?",
        """
        A run ends with two factors and their loadings. A colleague doubles the first factor, adds
        the second factor to it, and adjusts the loadings to keep the fit. Which of these can
        change?
        """,
        options=[
            r"The objective $\phi$.",
            r"The pricing errors $\alpha$.",
            "The mean of the first factor.",
            "The loadings on the *second* factor.",
            r"The column space of $\Lambda$.",
        ],
        answer="c, d",
        mistakes={"c": "The first factor now contains some of the second. Is that counted twice?"},
        difficulty=2,
        hints=[
            r"What depends only on $F\Lambda^\top$?",
            r"Write down the mixing matrix $H$, and work out $\Lambda(H^{-1})^\top$.",
        ],
        solution=r"""
        Here $H = \begin{bmatrix}2&0\\1&1\end{bmatrix}$. The objective and the pricing errors
        depend only on $F\Lambda^\top$, and mixing keeps a column space. The surprise is the second
        factor's loadings. That factor is untouched, but the first now contains some of it, so its
        loadings must give that much back.
        """,
        verify=the_second_loadings_change,
    ),
    Formula(
        "8.2",
        "The matrix of the factor step",
        r"Write $A^\top PA$ as a sum of two Kronecker products.",
        given=[
            r"\Lambda : N x K",
            "V : N x N, symmetric",
            r"\eta : scalar",
            *PROJECTORS,
            r"P := I_N \otimes M_1 + \eta (V \otimes P_1)",
            r"A := \Lambda \otimes I_T",
        ],
        left=r"A^\top P A",
        without=["A", "P"],
        at_most=7,
        answer=r"\Lambda^\top \Lambda \otimes M_1 + \eta (\Lambda^\top V \Lambda \otimes P_1)",
        mistakes={r"\Lambda^\top \Lambda \otimes (M_1 + \eta P_1)": "That is the case $V = I_N$."},
        aside=r"When is it invertible?",
        difficulty=2,
        hints=[
            "Treat the two terms of $P$ separately.",
            "By the mixed-product rule, left factors meet only left factors.",
        ],
        solution=r"""
        The mixed-product rule gives
        $\Lambda^\top\Lambda \otimes M_1 + \eta\,(\Lambda^\top V\Lambda \otimes P_1)$. It is
        invertible exactly when the $K \times K$ matrix $\eta\Lambda^\top V\Lambda$ is.

        If that matrix is invertible, then $\Lambda$ has full column rank, so $\Lambda^\top\Lambda$
        is invertible too. Inverting each of the two gives an inverse of $A^\top PA$, as in Chapter
        7. If instead $\eta\Lambda^\top V\Lambda c = 0$ for a nonzero $c$, then $A^\top PA$ sends
        $c \otimes \mathbb{1}_T$ to zero.
        """,
    ),
    Counterexample(
        "8.3",
        "Sufficient, but not necessary",
        r"""
        Does uniqueness need a positive definite $V$? With two assets, one factor and $\eta = 1$,
        find a singular weight and loadings for which the factor step still has just one solution.
        """,
        unknowns={"V": (2, 2), "Lambda": (2, 1)},
        conditions=[is_singular_and_semidefinite, has_one_factor_step],
        show={r"\Lambda^\top V\Lambda": lambda V, Lambda: Lambda.dot(V * Lambda)},
        answer="V = [1 0; 0 0]\nLambda = (1, 1)",
        mistakes={
            "V = [1 -1; -1 1]\nLambda = (1, 1)": "These loadings lie in the null space of $V$."
        },
        difficulty=1,
        hints=[r"Look at the determinant of $A^\top PA$ that sympy found."],
        solution=r"""
        Take $V = \operatorname{diag}(1, 0)$ and $\Lambda = (1, 1)$. The weight sees only the first
        asset's mean, but that is enough to fix the mean of one factor.
        """,
    ),
    Counterexample(
        "8.4",
        "Full rank can be lost",
        r"""
        To use the proposition throughout a run, we need full column rank at *every* half-step.
        Does a start with full rank guarantee that? With $V = I_2$, $\eta = 1$ and one factor, find
        returns and starting loadings that show it does not.
        """,
        unknowns={"X": (2, 2), "Lambda": (2, 1)},
        conditions=[neither_is_zero, factor_loses_its_rank],
        show={r"X\Lambda": lambda X, Lambda: X * Lambda},
        answer="X = [1 2; 3 6]\nLambda = (2, -1)",
        mistakes={"X = [1 2; 3 6]\nLambda = (1, 2)": "Those are the best loadings. Try the worst."},
        difficulty=2,
        hints=[
            "Eq. 19 gives the factor. When does a single column fail to have full rank?",
            "The returns at the top of the chapter will do.",
        ],
        solution=r"""
        Take the returns at the top of the chapter, and $\Lambda = (2, -1)$, which is perpendicular
        to every month. By Eq. 19 the factor step has the single solution $F = 0$. Then $B = 0$,
        and every $\Lambda$ solves the next half-step.
        """,
    ),
    Written(
        "8.5",
        "The loading step",
        r"""
        Let $\eta V$ be positive semidefinite, and perhaps zero. Show that the loading step is
        unique whenever the factors with their means removed, $\tilde F = M_1F$, have full column
        rank. Why is full column rank of $F$ itself not enough?
        """,
        difficulty=3,
        hints=[
            r"Write $B^\top PB$ as a sum of two Kronecker products.",
            "Eigenvalues of a Kronecker product multiply (4.19).",
        ],
        solution=r"""
        By the mixed-product rule,
        $B^\top PB = I_N \otimes \tilde F^\top\tilde F + \eta V \otimes F^\top P_1F$. Eigenvalues
        multiply, so the first term is positive definite, and the second is positive semidefinite.
        So every nonzero column has a positive cost, and the sum is invertible.

        A single constant factor has full column rank, but $\tilde F = 0$. At $\eta = 0$ both terms
        then vanish, and every $\Lambda$ is a solution.
        """,
    ),
]

"""The exercises of Chapter 7."""

import sympy as sp

from rp_teach.exercises import Choice, Counterexample, Derivation, Formula, Number

PROJECTORS = [r"P_1 := \frac{1}{T}\mathbb{1}_T\mathbb{1}_T^\top", "M_1 := I_T - P_1"]


def cost(E):
    P1 = sp.ones(E.rows, E.rows) / E.rows
    return (E.T * (E - 2 * P1 * E)).trace().expand()


def has_a_positive_cost(E):
    r"""$\operatorname{vec}(E)^\top P\operatorname{vec}(E) > 0$, so $P$ is not negative definite."""
    return cost(E) > 0


def count_the_ones():
    import numpy as np

    from rp_teach.model.literal import big_p

    V = np.array([[1.0, 1, 0], [1, 1, 0], [0, 0, 1]])
    ones = [np.isclose(np.linalg.eigvalsh(big_p(4, eta, V)), 1).sum() for eta in (0.5, 1, 2)]
    assert ones == [10, 10, 9]


def rank_and_trace():
    import numpy as np

    from rp_teach.model.literal import big_p

    P = big_p(T=5, eta=2, V=np.diag([4, 0.5, 0]))
    assert np.linalg.matrix_rank(P) == 14 and np.isclose(P.trace(), 21)


def only_its_action_differs():
    import numpy as np

    V, P1 = np.array([[2, 1], [1, 5]]), np.full((3, 3), 1 / 3)
    right = np.kron(np.eye(2), np.eye(3) - P1) + np.kron(V, P1)
    swapped = np.kron(np.eye(3) - P1, np.eye(2)) + np.kron(P1, V)
    assert np.allclose(np.linalg.eigvalsh(swapped), np.linalg.eigvalsh(right))
    column = np.array([[1, 0], [2, 0], [6, 3]]).ravel(order="F")
    assert not np.allclose(swapped @ column, right @ column)


EXERCISES = [
    Number(
        "7.1",
        "Ten ones",
        r"For two values of $\eta$, ten of the twelve eigenvalues equal 1. List the two values.",
        answer="(1/2, 1)",
        any_order=True,
        mistakes={"(1, 2)": r"You need $\eta\lambda_i = 1$, and not $\eta = \lambda_i$."},
        difficulty=1,
        hints=[r"How many eigenvalues are 1 whatever $\eta$ is? What are the others?"],
        solution=r"""
        Nine eigenvalues are always 1. The others are $2\eta$, $\eta$ and 0, so there is a tenth at
        $\eta = 1/2$ and at $\eta = 1$.
        """,
        verify=count_the_ones,
    ),
    Number(
        "7.2",
        "Rank and trace",
        r"""
        Let $N = 3$, $T = 5$, $V = \operatorname{diag}(4, \tfrac12, 0)$ and $\eta = 2$. Give the
        rank of $P$ and its trace, as a pair.
        """,
        answer="(14, 21)",
        mistakes={"(15, 21)": "$V$ is singular."},
        difficulty=1,
        hints=[
            "List the eigenvalues first.",
            "The rank counts the nonzero eigenvalues, and the trace adds them up.",
        ],
        solution=r"""
        The constant patterns give 8, 1 and 0. The patterns with mean zero give $3 \cdot 4 = 12$
        more ones. The rank is $12 + 2 = 14$, and the trace is the sum of the eigenvalues, 21.
        """,
        verify=rank_and_trace,
    ),
    Derivation(
        "7.3",
        "Two weights in a row",
        r"""
        Show that matrices of the form of $P$ multiply as their weights do. Type $\otimes$ as
        `\otimes`.
        """,
        given=[*PROJECTORS, "A, B : N x N"],
        start=r"(I_N \otimes M_1 + A \otimes P_1)(I_N \otimes M_1 + B \otimes P_1)",
        goal=r"I_N \otimes M_1 + A B \otimes P_1",
        answer=r"""
        (I_N \otimes M_1 + A \otimes P_1)(I_N \otimes M_1 + B \otimes P_1)
        = I_N \otimes M_1 M_1 + B \otimes M_1 P_1 + A \otimes P_1 M_1 + A B \otimes P_1 P_1
        = I_N \otimes M_1 + A B \otimes P_1
        """,
        mistakes={
            (
                r"(I_N \otimes M_1 + A \otimes P_1)(I_N \otimes M_1 + B \otimes P_1) = I_N "
                r"\otimes M_1 + B A \otimes P_1"
            ): ("The mixed-product rule keeps the order.")
        },
        difficulty=2,
        hints=[
            "Multiply out, and use the mixed-product rule on each of the four terms.",
            "Two of the right factors are zero.",
        ],
        solution=r"""
        The two terms with $M_1P_1$ and $P_1M_1$ vanish. The inverse of $P$ is the case
        $A = \eta V$, $B = A^{-1}$, and its root is the case $A = R^\top$, $B = R$.
        """,
    ),
    Choice(
        "7.4",
        "Swapped factors",
        """
        A classmate builds $P$ as `np.kron(M1, np.eye(N)) + eta * np.kron(P1, V)`. Which test can
        show that this is not our $P$?
        """,
        options=[
            "Compare its rank with Eq. 24.",
            "Compare its eigenvalues with Lemma C.1.",
            "Check that it is symmetric.",
            r"Multiply it by $\operatorname{vec}(E)$, and compare with "
            r"$\operatorname{vec}(M_1E + \eta P_1EV)$.",
        ],
        answer="d",
        mistakes={
            "b": r"$A \otimes B$ and $B \otimes A$ hold the same numbers in different places."
        },
        difficulty=2,
        hints=["Their matrix is $P$ with its rows and columns put in another order."],
        solution="""
        Their matrix suits a table stacked month by month, where we stack asset by asset.
        Reordering rows and columns alike changes no eigenvalue, so no test of the spectrum can
        notice. Test what the matrix *does* to a table.
        """,
        verify=only_its_action_differs,
    ),
    Formula(
        "7.5",
        "An error that pays",
        r"""
        Let $u$ be a unit eigenvector of $V$, with the eigenvalue $\lambda$. Take $X = 0$, one
        factor $F = c\mathbb{1}_T$ and the loadings $\Lambda = u$. Find the objective in terms of
        $c$, $T$, $\eta$ and $\lambda$.
        """,
        given=[r"c, \eta, \lambda : scalar", r"F := c \mathbb{1}_T"],
        left=r"NT\phi",
        answer=r"\eta \lambda T c^2",
        mistakes={r"\eta \lambda c^2": r"What is the squared length of $\mathbb{1}_T$?"},
        aside=r"What if $\eta\lambda < 0$?",
        difficulty=2,
        hints=[
            "The residuals are a constant pattern: "
            r"$\operatorname{vec}(E) = -c\,(u \otimes \mathbb{1}_T)$.",
            "The cost of an eigenvector is its eigenvalue times its squared length.",
        ],
        solution=r"""
        The column $\operatorname{vec}(E) = -c\,(u \otimes \mathbb{1}_T)$ is an eigenvector of $P$
        with squared length $c^2T$, so $NT\phi = \eta\lambda Tc^2$. If $\eta\lambda < 0$, it falls
        without end as $c$ grows. There is no best fit, and the perfect fit $c = 0$ is the worst of
        these.
        """,
    ),
    Counterexample(
        "7.6",
        "A negative weight",
        r"""
        True or false: "If $V$ is negative definite and $\eta > 0$, then $P$ is negative definite"?
        Take one asset, $V = -1$ and $\eta = 1$. Find residuals $E$, for as many months as you
        like, that refute it.
        """,
        unknowns={"E": ("T", 1)},
        conditions=[has_a_positive_cost],
        show={r"\operatorname{vec}(E)^\top P\operatorname{vec}(E)": cost},
        answer="E = (1, -1)",
        mistakes={"E = (1, 1)": "A constant pattern is just what $V$ rewards."},
        difficulty=1,
        hints=["Which eigenvalues of $P$ do not depend on $V$?"],
        solution="""
        A pattern with mean zero, such as $(1, -1)$, keeps its eigenvalue 1. So with two months or
        more, $P$ is indefinite, which is the one kind of weight that Lemma A.4 cannot handle.
        Chapter 8 uses this very matrix.
        """,
    ),
]

"""The exercises of Chapter 10."""

from rp_teach.exercises import Choice, Counterexample, Formula, Number


def stands_still(X, q):
    r"""$C_\eta q$ is a nonzero multiple of $q$, so a sweep keeps its direction."""
    image = X.T * X * q
    return not image.is_zero_matrix and image.row_join(q).det().equals(0)


def is_not_the_best(X, q):
    r"""$q$ explains less than the direction perpendicular to it."""
    return bool(2 * (X * q).dot(X * q) < (X.T * X).trace() * q.dot(q))


def the_second_direction_is_lost():
    import numpy as np

    import rp_teach as rp

    X = rp.load_example().to_numpy()[-60:]
    C = np.cov(X.T, bias=True) + 10 * np.outer(X.mean(axis=0), X.mean(axis=0))
    careless = careful = np.random.default_rng(0).normal(size=(30, 2))
    for _ in range(60):
        careless, careful = C @ careless, np.linalg.qr(C @ careful).Q
    assert np.linalg.matrix_rank(careless) == 1
    assert rp.certify(X, careful, eta=10).certified


EXERCISES = [
    Number(
        "10.1",
        "Two sweeps by hand",
        r"""
        Let $V = I_2$ and $C_\eta = \begin{bmatrix}2 & 1\\1 & 2\end{bmatrix}$, and start from the
        loadings $(1, 0)$. After two sweeps they are a multiple of $(1, z)$. Find $z$.
        """,
        left="z",
        answer="4/5",
        mistakes={"1/2": "That is after one sweep."},
        difficulty=1,
        hints=[r"Each sweep multiplies the loadings by $C_\eta$."],
        solution="""
        The loadings become $(2, 1)$ and then $(5, 4)$. They approach the top eigenvector $(1, 1)$.
        The eigenvalues are 3 and 1, so in the end each sweep divides the error by 3.
        """,
    ),
    Number(
        "10.2",
        "How many sweeps?",
        r"""
        Let $V = I_N$ and $\ell_{K+1}/\ell_K = 0.9$. How many whole sweeps does the theorem's rate
        take to divide a small excess by at least $10^6$?
        """,
        answer="66",
        mistakes={"132": "That is the count for the error in the loadings."},
        difficulty=1,
        hints=["By what does one sweep multiply the excess?", "Take logarithms, and round up."],
        solution=r"""
        Each sweep multiplies the excess by $0.9^2 = 0.81$, and $0.81^n \le 10^{-6}$ first holds at
        $n = 66$. The error in the loadings is multiplied by only $0.9$, so it takes twice as long.
        """,
    ),
    Formula(
        "10.3",
        "Jump to the limit",
        """
        The numbers $x_0, x_1, x_2$ approach a limit $x^*$, and each error is the same fraction of
        the one before. The moves were $m_1 = x_1 - x_0$ and $m_2 = x_2 - x_1$. Find the limit.
        This is Anderson acceleration in one dimension.
        """,
        given=["x_2 : scalar", "m_1, m_2 : scalar, nonzero", r"m_1 \neq m_2"],
        left="x^*",
        answer=r"x_2 + \frac{m_2^2}{m_1 - m_2}",
        mistakes={r"x_2 + \frac{m_1 m_2}{m_1 - m_2}": "The move $m_2$ has already been made."},
        difficulty=2,
        hints=[
            "The moves shrink by the same fraction $r$ as the errors.",
            r"Add up the moves still to come, with $r + r^2 + \cdots = r/(1 - r)$.",
        ],
        solution="""
        The fraction is $r = m_2/m_1$. The moves still to come add up to $m_2r/(1 - r)$, so
        $x^* = x_2 + m_2^2/(m_1 - m_2)$.
        """,
    ),
    Counterexample(
        "10.4",
        "Converged, and wrong",
        r"""
        A classmate says: "My objective never rises and the gradient ends at zero, so I have the
        minimum." Give returns $X$ and starting loadings $q$ that prove them wrong for $K = 1$,
        $V = I_2$ and $\eta = 1$. With that $\eta$, $C_\eta = X^\top X/T$.
        """,
        unknowns={"X": (2, 2), "q": (2, 1)},
        conditions=[stands_still, is_not_the_best],
        show={r"C_\eta": lambda X: X.T * X / 2, r"C_\eta q": lambda X, q: X.T * X * q / 2},
        answer="X = [2 0; 0 1]\nq = (0, 1)",
        mistakes={"X = [2 0; 0 1]\nq = (1, 1)": "From this start the sweeps reach the minimum."},
        difficulty=2,
        hints=["A diagonal $X$ will do.", "Start on a saddle point."],
        solution=r"""
        For $X = \operatorname{diag}(2, 1)$ we get $C_\eta = \operatorname{diag}(2, 1/2)$. At the
        second eigenvector, $(0, 1)$, the gradient is zero and $\phi$ is four times the minimum.
        """,
    ),
    Choice(
        "10.5",
        "One QR at the end",
        """
        Another classmate saves time with $K = 2$ by repeating `Lam = C @ Lam` sixty times, and
        calling `qr` only at the end. What happens on the last 60 months of the example portfolios?
        """,
        options=[
            "The result is the same, since the column space is.",
            "The first direction is right, and the second is lost in rounding.",
            "The loadings end on the two smallest eigenvectors.",
        ],
        answer="b",
        mistakes={"a": "That is so in exact arithmetic. A computer keeps 16 digits."},
        difficulty=2,
        hints=["Follow each column by itself. Where does power iteration take it?"],
        solution=r"""
        Both columns turn towards the top eigenvector. Their parts along the second one shrink by
        $(\ell_2/\ell_1)^{60}$, far below the 16 digits that a computer keeps. Calling `qr` in
        every sweep keeps the columns apart.
        """,
        verify=the_second_direction_is_lost,
    ),
]

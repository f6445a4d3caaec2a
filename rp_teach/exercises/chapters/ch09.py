"""The exercises of Chapter 9."""

from rp_teach.exercises import Counterexample, Formula, Number


def only_the_rescaled_eta_agrees():
    import numpy as np

    import rp_teach as rp

    def projector(returns, eta):
        Q = rp.fit(returns, 3, eta, np.linalg.inv(returns.cov())).loadings
        return Q @ Q.T  # the same for every basis of the same space

    X = rp.load_example()
    assert not np.allclose(projector(X, 10), projector(100 * X, 10), atol=0.05)
    assert np.allclose(projector(X, 10), projector(100 * X, 100_000), atol=1e-6)


def has_length_one(Q):
    r"""$Q^\top Q = 1$."""
    return Q.dot(Q).equals(1)


def is_positive_definite(W):
    """$W$ is symmetric and positive definite."""
    return W.is_symmetric() and W.is_positive_definite


def exposes_the_shortcut(Q, W, mu):
    r"""The shortcut's mean $Q^\top\mu$ is not the $f$ of (9.1)."""
    return not Q.dot(W * (mu - Q * Q.dot(mu))).equals(0)


EXERCISES = [
    Formula(
        "9.1",
        "Equal weights",
        "Predict what the factors of (9.1) become when every pricing error has the same weight.",
        given=[
            "X : T x N",
            "Q : N x K, orthonormal columns",
            r"\eta : scalar, positive",
            r"W := \eta I_N",
            r"M_1 := I_T - \frac{1}{T} \mathbb{1}_T \mathbb{1}_T^\top",
            r"\mu := \frac{1}{T} X^\top \mathbb{1}_T",
            r"f := (Q^\top W Q)^{-1} Q^\top W \mu",
        ],
        left=r"M_1 X Q + \mathbb{1}_T f^\top",
        at_most=2,
        answer="X Q",
        mistakes={"M_1 X Q": "These factors have mean zero.", r"\eta X Q": ""},
        difficulty=1,
        hints=[r"Simplify $f$ first, with $Q^\top Q = I_K$.", r"What is $\mathbb{1}_T\mu^\top$?"],
        solution=r"""
        The $\eta$ cancels, and $f = Q^\top\mu$. Then $\mathbb{1}_Tf^\top = P_1XQ$, so
        $F = (M_1 + P_1)XQ = XQ$. This is Eq. 19 for orthonormal loadings.
        """,
    ),
    Formula(
        "9.2",
        "What is left of the error",
        r"""
        An asset has the weight $d$, and its regression betas leave it the pricing error $r$. The
        loading step moves it by $e$ along $h$, which raises its fitted mean by $qe$. Find the new
        pricing error.
        """,
        given=["r : scalar", "d, q : scalar, positive", r"e := \frac{d r}{1 + d q}"],
        left="r - q e",
        without=["e"],
        answer=r"\frac{r}{1 + d q}",
        mistakes={r"\frac{d q r}{1 + d q}": "That is the part of the error that is removed."},
        aside=r"What happens to it as $d$ grows?",
        difficulty=1,
        hints=["Put both terms over the denominator of $e$."],
        solution=r"""
        $r - qe = (r + dqr - dqr)/(1 + dq) = r/(1 + dq)$. The error keeps its sign, and shrinks
        towards zero as the weight grows.
        """,
    ),
    Number(
        "9.3",
        "Decimals or percent",
        r"""
        Two classmates both use $V = S^{-1}$. The first has returns in decimals and $\eta = 10$.
        The second has them in percent. Which $\eta$ gives the second the same loadings?
        """,
        left=r"\eta",
        answer="100000",
        mistakes={"10": "Only one of the two terms changes.", "1000": "A variance is a square."},
        difficulty=2,
        hints=[r"Multiply $X$ by 100. What happens to $S$, to $\alpha$ and to each term of (9.2)?"],
        solution=r"""
        In percent, the variance term grows by $100^2$, while $\alpha^\top S^{-1}\alpha$ does not
        change at all. So the second classmate needs $\eta = 10 \times 100^2$. The factor $s$ in
        the named weights makes this correction for you.
        """,
        verify=only_the_rescaled_eta_agrees,
    ),
    Counterexample(
        "9.4",
        "A test that sees the bug",
        """
        A classmate's factor step is just `F = X @ Q`, and it passes their test against
        `literal.factor_step`. Give loadings, a weight and mean returns on which it fails.
        """,
        unknowns={"Q": (2, 1), "W": (2, 2), "mu": (2, 1)},
        conditions=[has_length_one, is_positive_definite, exposes_the_shortcut],
        show={
            r"Q^\top\mu": lambda Q, mu: Q.T * mu,
            "f": lambda Q, W, mu: (Q.T * W * Q).inv() * Q.T * W * mu,
        },
        answer="Q = (3/5, 4/5)\nW = [1 0; 0 2]\nmu = (1, 3)",
        mistakes={
            "Q = (1, 0)\nW = [1 0; 0 2]\nmu = (1, 3)": "This $Q$ is an eigenvector of $W$.",
            "Q = (3/5, 4/5)\nW = [2 0; 0 2]\nmu = (1, 3)": "See Exercise 9.1.",
        },
        difficulty=2,
        hints=["The weights must differ.", "Let the factor hold both assets."],
        solution=r"""
        Take $Q = (3/5, 4/5)$, $W = \operatorname{diag}(1, 2)$ and $\mu = (1, 3)$. The shortcut
        gives the mean 3, and (9.1) gives $135/41$. The moving part is right in both. A test misses
        the bug if $Q$ is an eigenvector of $W$, or if $\mu$ is a multiple of $Q$.
        """,
    ),
    Number(
        "9.5",
        "A division by zero",
        """
        Our proof of (9.3) used that $W$ is positive semidefinite. Take $N = K = 1$, $Q = 1$, and
        returns with mean 2 and variance 1. For which weight $W = d$ does (9.4) divide by zero?
        """,
        left="d",
        answer="-1/4",
        mistakes={"-1/2": "The mean enters $q$ twice."},
        difficulty=2,
        hints=["The factor equals the return. Find $f$, $G$ and $q$."],
        solution=r"""
        Here $f = 2$ and $G = 1$, so $q = 4$, and $1 + dq = 0$ at $d = -1/4$. A loading $\Lambda$
        then gives $\phi = (1 - \Lambda)^2 + d(2 - 2\Lambda)^2 = 0$. Every loading is as good as
        every other: the reward for a pricing error exactly cancels the cost in variance.
        """,
    ),
]

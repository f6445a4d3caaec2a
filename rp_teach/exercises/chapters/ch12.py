"""The exercises of Chapter 12."""

from rp_teach.exercises import Choice, Number, Written


def the_false_bound_meets_the_wrong_valley():
    import numpy as np

    import rp_teach as rp

    X, d = np.array([[-2, -1, 2], [-4, -1, -4], [2, -1, -4], [2, 4, -1]]), np.array([0.25, 2, 2])
    trapped = rp.als(X, rp.fit(X, 1, eta=0).loadings, 1, np.diag(d))
    a = trapped.pricing_errors
    m = X.mean(axis=0) + (d / 2 - 1) * a
    rho = np.linalg.eigvalsh(np.cov(X.T, bias=True) + 2 * np.outer(m, m))[:2].sum()
    assert np.isclose(rho + d * (1 - d / 2) @ a**2, 3 * trapped.objective)
    assert trapped.objective > 1.02 * rp.fit(X, 1, 1, np.diag(d)).objective


def both_valleys_are_certified():
    import rp_teach as rp

    for loadings in ([1, 0], [0, 1]):
        assert rp.certify([[1, 2], [-1, 2]], loadings, 1, [[1, 0], [0, 1 / 4]]).certified


def the_reduced_errors_cost_no_more():
    import rp_teach as rp

    given = ["W : N x N, positive definite", "Y : N x n, orthonormal columns", "a : N x 1"]
    assert rp.check(r"a' W a \ge a' Y (Y' W^{-1} Y)^{-1} Y' a", given)


EXERCISES = [
    Number(
        "12.1",
        "A bound by hand",
        r"""
        In the opening example, replace the weight $1/3$ by $1/8$. Find the bound
        $\rho(d_{\min}, \mu)$.
        """,
        left=r"\rho(d_{\min}, \mu)",
        answer="1/2",
        mistakes={
            "1": (
                "Did you use the first asset's weight? The smallest is the second's. "
                "If you used that one, keep the smaller eigenvalue."
            )
        },
        aside=r"Which valley does it certify?",
        difficulty=1,
        hints=[r"Write down $S + d_{\min}\mu\mu^\top$. It is diagonal."],
        solution=r"""
        The matrix is $\operatorname{diag}(1, 1/2)$, so the bound is $1/2$. Copying the first asset
        costs $2^2/8 = 1/2$, so that valley is now the global minimum.
        """,
    ),
    Number(
        "12.2",
        "Touch a parabola",
        r"""
        Find the numbers $s$ and $k$ for which $(\alpha + s)^2 + k$ touches $3\alpha^2$ from below
        at the anchor $\alpha = 1$.
        """,
        left="(s, k)",
        answer="(2, -6)",
        mistakes={"(-1, 3)": "That parabola is level at the anchor, so the two cross there."},
        difficulty=1,
        hints=[r"Subtract the multiple of $(\alpha - 1)^2$ that leaves the curvature 1."],
        solution=r"$3\alpha^2 - 2(\alpha - 1)^2 = \alpha^2 + 4\alpha - 2 = (\alpha + 2)^2 - 6$.",
    ),
    Choice(
        "12.3",
        "A certificate for the wrong valley",
        """
        A classmate takes the largest weight for $c$, anchors at their own fit, and skips the
        intervals. In the three-asset example, their $b(c, a)$ equals the loss of the wrong valley.
        Which step of the proof fails?
        """,
        options=[
            "The split into three parts, which needs $c$ to be the smallest weight.",
            "The inequality (12.2), which holds only for the true means.",
            "Dropping the remainders, since one of them can be negative.",
        ],
        answer="c",
        mistakes={"a": "The split is an identity for every positive $c$."},
        difficulty=2,
        hints=["Which fits does (12.3) speak of when $w_1 = 0$?"],
        solution=r"""
        With $c = 2$ the first remainder is $-\frac74(\alpha_1 - a_1)^2$, so it may not be dropped.
        Their number bounds only the fits that have exactly their $\alpha_1$.
        """,
        verify=the_false_bound_meets_the_wrong_valley,
    ),
    Number(
        "12.4",
        "The secular equation",
        r"""
        Every bound needs eigenvalues of $S + c\,mm^\top$, with the same $S$. After one rotation
        that matrix is $\operatorname{diag}(s_1, \dots, s_N) + zz^\top$ for some column $z$. An
        eigenvalue $\ell$ that is none of the $s_i$ solves the **secular equation**

        $$
        \sum_i \frac{z_i^2}{\ell - s_i} = 1.
        $$

        Use it to find both eigenvalues for $s = (0, 6)$ and $z = (2, 1)$.
        """,
        answer="(3, 8)",
        any_order=True,
        mistakes={"(4, 7)": "Those are the diagonal entries."},
        aside=r"Why does the secular equation hold?",
        difficulty=2,
        hints=[
            r"Solve row $i$ of the eigenvalue equation for $u_i$, with $z^\top u$ as a number.",
            "In the example, clear the fractions to get a quadratic.",
        ],
        solution=r"""
        Let $u$ be the eigenvector. Row $i$ reads $s_iu_i + z_i(z^\top u) = \ell u_i$, so
        $u_i = (z^\top u)\,z_i/(\ell - s_i)$. The number $z^\top u$ is not zero, or $u$ would be.
        Multiply by $z_i$, add over $i$, and divide by $z^\top u$.

        Here $4/\ell + 1/(\ell - 6) = 1$, or $\ell^2 - 11\ell + 24 = 0$, with the roots 3 and 8.
        The sum costs about $N$ operations, where an eigendecomposition costs about $N^3$. The
        search finds the top $K$ roots this way, and gets $\rho$ from the trace.
        """,
    ),
    Number(
        "12.5",
        "Certified, and far apart",
        """
        Does a small gap mean that the *loadings* are close to the best ones? In the opening
        example, find the second weight $v$ at which two perpendicular loadings are both certified.
        """,
        left="v",
        answer="1/4",
        mistakes={"1/2": "A pricing error is squared before it is weighted."},
        difficulty=1,
        hints=["What does it cost to copy each asset, in terms of $v$?"],
        solution=r"""
        Copying the first asset costs $4v$, and copying the second costs 1. At $v = 1/4$ both meet
        the bound $\rho(v, \mu) = \min(1, 4v)$. A certificate bounds the objective, and says
        nothing about uniqueness.
        """,
        verify=both_valleys_are_certified,
    ),
    Written(
        "12.6",
        "A smaller problem",
        r"""
        With hundreds of assets, dozens of weights may lie below $c$. The search then also bounds a
        **reduced problem**, in the $n$ directions that matter most.

        Let $Y$ be $N \times n$ with orthonormal columns, where $K \le n \le N$. Let $A$
        ($n \times n$) and $YAY^\top + \sigma I_N - S$ be positive semidefinite, for a number
        $\sigma$. The reduced problem has the covariance $A$, the means $Y^\top\mu$ and the weight
        $W_Y = (Y^\top W^{-1}Y)^{-1}$, where $W$ is positive definite. Show that every loss
        $\mathcal{L}$ is at least the reduced minimum plus
        $\operatorname{tr}S - \operatorname{tr}A - K\sigma$.
        """,
        difficulty=3,
        hints=[
            r"Give the reduced problem the loadings $B = Y^\top Q$. What are its pricing errors?",
            "Compare the two parts of (12.1) one at a time.",
        ],
        solution=r"""
        The loadings $B = Y^\top Q$ have the pricing errors $r = Y^\top\alpha$.

        *The means.* Put $z = W^{-1}YW_Yr$. Multiplying out gives
        $\alpha^\top W\alpha = r^\top W_Yr + (\alpha - z)^\top W(\alpha - z)$, and the last term is
        not negative.

        *The variance.* By the hypothesis on $S$,
        $\operatorname{tr}(Q^\top SQ) \le \operatorname{tr}(B^\top AB) + K\sigma$. Let $u_j$ be
        orthonormal eigenvectors of $BB^\top$ for its nonzero eigenvalues $\ell_j$. They span the
        columns of $B$, and $\ell_j = \|Q^\top Yu_j\|^2 \le 1$, since neither $Y$ nor $Q^\top$ makes
        a column longer. So $\operatorname{tr}(B^\top AB) = \sum_j \ell_j\,u_j^\top Au_j$ is at most
        $\sum_j u_j^\top Au_j$, the variance that $B$ explains in the reduced problem.

        Put both inequalities into (12.1).
        """,
        verify=the_reduced_errors_cost_no_more,
    ),
]

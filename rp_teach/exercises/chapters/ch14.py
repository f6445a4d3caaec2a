"""The exercises of Chapter 14."""

from rp_teach.exercises import Choice, Formula, Number


def the_leak_flatters():
    import rp_teach as rp
    from rp_teach import pricing

    X, weight = rp.load_example().loc["1963-11":], "inverse_covariance"
    held = pricing.factor_returns(X, rp.fit(X, 3, 11, weight), "pricing")
    leaky = pricing.evaluate_factors(X, held, progress=False)
    honest = rp.evaluate(X, 3, 11, weight, portfolio="pricing", progress=False)
    assert round(leaky.sharpe["out_of_sample"], 2) == 0.54
    assert round(honest.sharpe["out_of_sample"], 2) == 0.44


def hindsight_passes_and_explains_little():
    import numpy as np

    import rp_teach as rp
    from rp_teach import pricing

    X = rp.load_example().loc["1963-11":]
    hindsight = X @ np.linalg.solve(X.cov(), X.mean())
    assert pricing.grs(X, hindsight).p_value > 0.999
    assert pricing.evaluate_factors(X, hindsight, progress=False).idiosyncratic["in_sample"] > 90


EXERCISES = [
    Formula(
        "14.1",
        "When there is nothing to choose",
        "Predict the pricing weights when $V$ is a multiple of the identity.",
        given=["Q : N x K, orthonormal columns", "c : scalar, positive", "V := c I_N"],
        left=r"V Q (Q^\top V Q)^{-1}",
        at_most=1,
        answer="Q",
        mistakes={"c Q": "$V$ also stands inside the inverse."},
        difficulty=1,
        hints=[r"What is $Q^\top VQ$?"],
        solution="""
        The number $c$ cancels, and the pricing weights are the loadings. So RP-PCA never has to
        choose between the two. Rescaling any other $V$ cancels in the same way.
        """,
    ),
    Number(
        "14.2",
        "An asset that pays nothing",
        r"""
        Two assets have $\mu = (1, 0)$ and $S = \begin{bmatrix}2 & 1\\1 & 1\end{bmatrix}$. You hold
        one unit of the first. How much of the second gives the best Sharpe ratio?
        """,
        answer="-1",
        mistakes={"0": "It adds no mean, but it can take away variance."},
        difficulty=1,
        hints=[r"The tangency portfolio solves $Sw = \mu$."],
        solution=r"""
        $S^{-1}\mu = (1, -1)$, so you bet one unit against the second asset. That cancels the risk
        which the two share, and doubles the squared Sharpe ratio from $1/2$ to the bound,
        $\mu^\top S^{-1}\mu = 1$.
        """,
    ),
    Choice(
        "14.3",
        "A leak",
        """
        To save time, a classmate fits once, on all the months, and passes the pricing portfolios
        to `pricing.evaluate_factors`. "The mix and the betas are still rolling, so this is out of
        sample." Which test is sure to tell such a leak from an honest backtest?
        """,
        options=[
            "See whether the Sharpe ratio is lower out of sample than in sample.",
            "Change the last month, rerun everything, and see whether any earlier return moves.",
            "See whether the lead over PCA is significant in a paired test.",
        ],
        answer="b",
        mistakes={"a": "The rolling mix lowers the leaky figure too."},
        difficulty=2,
        hints=["What may an honest strategy's return in 1990 depend on?"],
        solution="""
        The weights were fitted to all the months, so each "next month" had helped to choose them.
        Changing a late month moves every earlier return, which an honest backtest never does. On
        the example portfolios the leak raises the Sharpe ratio from 0.44 to 0.54.
        """,
        verify=the_leak_flatters,
    ),
    Formula(
        "14.4",
        "One factor that prices everything",
        r"""
        "A model that passes the GRS test has found the sources of risk." Take the sample's own
        tangency portfolio $w$ as the only factor. It has the mean $f$, and the assets' betas
        $\beta$ are their covariances with it, over its variance. Which means does this model give
        the assets?
        """,
        given=[
            "S : N x N, positive definite",
            r"\mu : N x 1, nonzero",
            r"w := S^{-1} \mu",
            r"f := w^\top \mu",
            r"\beta := \frac{S w}{w^\top S w}",
        ],
        left=r"\beta f",
        at_most=1,
        without=["f", r"\beta"],
        answer=r"\mu",
        mistakes={"w": "Those are the factor's weights."},
        difficulty=2,
        hints=["Simplify $Sw$, in both places."],
        solution=r"""
        Since $Sw = \mu$, the variance $w^\top Sw$ equals the mean $f$. So $\beta f = \mu$, and
        every alpha is zero. This works for any returns at all, even coin tosses. On the example
        portfolios the factor passes the test, and leaves over 90% of the variance unexplained.
        """,
        verify=hindsight_passes_and_explains_little,
    ),
]

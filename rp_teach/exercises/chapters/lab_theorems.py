"""The tasks of the theorems lab."""

from rp_teach.exercises import Counterexample, Derivation, Formula, Number


def variance(c):
    return c[0] ** 2 + 4 * c[1] ** 2


def is_unbiased(c):
    """The weights add up to 1."""
    return sum(c).equals(1)


def beats_the_plain_average(c):
    """The variance is below that of the plain average."""
    return bool(4 * variance(c) < 5)


EXERCISES = [
    Number(
        "T.1",
        "A slope by hand",
        """
        Remove the means from $z = (0, 1, 2)$ and $y = (1, 1, 4)$. Which multiple of the new $z$ is
        nearest to the new $y$?
        """,
        answer="3/2",
        mistakes={"9/5": "That is the line through the origin, with the means left in."},
        difficulty=1,
        hints=[r"The nearest multiple of $z$ is $z^\top y/z^\top z$."],
        solution=r"""
        The columns become $(-1, 0, 1)$ and $(-1, -1, 2)$, so the slope is $3/2$. The normal
        equations for both unknowns, $3b_1 + 3b_2 = 6$ and $3b_1 + 5b_2 = 9$, give the same $b_2$.
        """,
    ),
    Formula(
        "T.2",
        "The omitted variable",
        """
        The full regression has the coefficients $b_1$ and $b_2$, and the residual $r$. Find the
        coefficients of $y$ on $Z_1$ alone.
        """,
        given=[
            "Z_1 : n x k, full column rank",
            "Z_2 : n x p",
            "b_1 : k x 1",
            "b_2 : p x 1",
            "r : n x 1",
            r"Z_1^\top r = 0",
            "y := Z_1 b_1 + Z_2 b_2 + r",
        ],
        left=r"(Z_1^\top Z_1)^{-1} Z_1^\top y",
        without=["y", "r"],
        at_most=6,
        answer=r"b_1 + (Z_1^\top Z_1)^{-1} Z_1^\top Z_2 b_2",
        mistakes={"b_1": "That needs the two blocks to be perpendicular."},
        difficulty=1,
        hints=["Put in $y$, and take its three terms one at a time."],
        solution=r"""
        The three terms give $b_1$, $(Z_1^\top Z_1)^{-1}Z_1^\top Z_2b_2$ and 0. So $Z_1$ takes the
        credit for the part of $Z_2$ that it can imitate. This is the omitted-variable bias.
        """,
    ),
    Derivation(
        "T.3",
        "The cross terms",
        "Show why the difference of the covariances is a square.",
        given=[
            "Z : n x k, full column rank",
            "C : k x n",
            "C Z = I_k",
            r"A := (Z^\top Z)^{-1} Z^\top",
        ],
        start=r"(C - A)(C - A)^\top",
        goal=r"C C^\top - A A^\top",
        answer="""(C - A)(C - A)^T
        = C C^T - C A^T - A C^T + A A^T
        = C C^T - 2 (Z^T Z)^{-1} + A A^T
        = C C^T - A A^T""",
        mistakes={"(C - A)(C - A)^T = C C^T + A A^T": "The cross terms are not zero."},
        difficulty=2,
        hints=["Multiply out.", r"Work out $CA^\top$ and $AA^\top$, and compare them."],
        solution=r"""
        Since $CZ = I_k$, we have $CA^\top = (Z^\top Z)^{-1}$. Its transpose $AC^\top$ is the same,
        and so is $AA^\top$.
        """,
    ),
    Counterexample(
        "T.4",
        "Beat least squares",
        r"""
        The second weighing is on a worse scale, so the unrelated errors have the variances 1 and 4.
        Find an unbiased estimate $c^\top y$ with less variance than the plain average.
        """,
        unknowns={"c": (2, 1)},
        conditions=[is_unbiased, beats_the_plain_average],
        show={r"\operatorname{Var}(c^\top y)": variance},
        answer="c = (4/5, 1/5)",
        mistakes={"c = (1/2, 1/4)": "This one is too low on average."},
        difficulty=1,
        hints=["Trust the better scale more."],
        solution="""
        The plain average has the variance $5/4$. The best weights are $(4/5, 1/5)$, in proportion
        to the inverse variances, and give $4/5$. That is generalised least squares.
        """,
    ),
    Number(
        "T.5",
        "The equity premium",
        r"""
        Suppose that the stock market's yearly excess return has the mean 8% and the standard
        deviation 16%, and that $\mathbb{E}[m] = 1$. What is the least standard deviation that $m$
        can have?
        """,
        answer="1/2",
        mistakes={"1/4": "That is the least variance."},
        difficulty=1,
        hints=["Use the bound with $N = 1$."],
        solution="""
        It is the Sharpe ratio, $8/16$. A theory in which $m$ follows the growth of consumption,
        which varies by a few percent a year, falls far short unless investors are extremely averse
        to risk. That is the equity premium puzzle.
        """,
    ),
    Derivation(
        "T.6",
        "The bound is reached",
        r"""
        This $m$ has the mean 1 and the variance $\mu^\top S^{-1}\mu$, so it sits exactly on the
        bound. Show that it is a stochastic discount factor. Type `E[x]` for an expectation.
        """,
        given=[
            "x : N x 1, random",
            r"\mu := E[x]",
            "S := Var(x)",
            "S : positive definite",
            r"m := 1 - (x - \mu)^\top S^{-1} \mu",
        ],
        start="E[m x]",
        goal="0",
        answer=r"E[m x] = \mu - E[x (x - \mu)^T] S^{-1} \mu = \mu - S S^{-1} \mu = 0",
        mistakes={r"E[m x] = \mu - E[x x^T] S^{-1} \mu = 0": "The mean must be taken off."},
        difficulty=3,
        hints=["Put the scalar $m$ to the right of $x$.", r"What is $E[x(x - \mu)^\top]$?"],
        solution=r"""
        Constants move out of the expectation, and $E[x(x - \mu)^\top] = S$. So the discount factor
        with the least variance is a constant less the return on the tangency portfolio.
        """,
    ),
]

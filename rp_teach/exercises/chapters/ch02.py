"""The exercises of Chapter 2."""

from rp_teach.exercises import Choice, Counterexample, Derivation, Formula, Number, Written

PROJECTORS = [r"P_1 := \frac{1}{T}\mathbb{1}_T\mathbb{1}_T^\top", "M_1 := I_T - P_1"]


def is_projector(A):
    """$A$ is a projector: $AA = A$."""
    return A * A == A


def squares_of_the_parts(A, x):
    return (A * x).dot(A * x) + (x - A * x).dot(x - A * x)


def breaks_pythagoras(A, x):
    r"""$\|Ax\|^2 + \|x - Ax\|^2 \ne \|x\|^2$."""
    return (squares_of_the_parts(A, x) - x.dot(x)).expand() != 0


def rows_lose_their_means():
    import numpy as np

    X = np.array([[1, 3], [2, 8], [6, 4]])
    result = X @ (np.eye(2) - 1 / 2)
    assert np.allclose(result.mean(axis=1), 0) and not np.allclose(result.mean(axis=0), 0)


EXERCISES = [
    Number(
        "2.1",
        "Split a column",
        "Another asset returns $(4, 0, 5, 7)$ in four months. What is its moving part?",
        answer="(0, -4, 1, 3)",
        mistakes={"(4, 4, 4, 4)": "That is the constant part. What is left when you take it away?"},
        difficulty=1,
        hints=["Find the mean, and take it away from every month."],
        solution="""
        The mean is 4, which leaves $(0, -4, 1, 3)$. These add up to zero, so they are at a right
        angle to any constant column.
        """,
    ),
    Formula(
        "2.2",
        "Your first formula",
        r"Simplify. Type $P_1$ as `P_1`, and a multiple such as $5P_1$ as `5 P_1`.",
        given=PROJECTORS[:1],
        left="P_1 P_1 P_1 + 2 P_1",
        at_most=1,
        answer="3 P_1",
        mistakes={"5 P_1": "A product of three copies is not a sum of three."},
        difficulty=1,
        hints=["Averaging three times is the same as averaging once."],
        solution="Use $P_1P_1 = P_1$ twice. The product shrinks to $P_1$, and the sum is $3P_1$.",
    ),
    Derivation(
        "2.3",
        "Your first derivation",
        """
        Adding the mean to a column a second time should not change its moving part. Show it:
        multiply out the bracket, then type another `=` and finish.
        """,
        given=[*PROJECTORS, "x : T x 1"],
        start="M_1 (x + P_1 x)",
        goal="M_1 x",
        answer="""
        M_1 (x + P_1 x)
        = M_1 x + M_1 P_1 x
        = M_1 x
        """,
        mistakes={"M_1 (x + P_1 x) = M_1 x + P_1 x = M_1 x": "The $M_1$ multiplies both terms."},
        difficulty=1,
        hints=[
            "Multiplying out gives two terms, each of which starts with $M_1$.",
            "We have just seen what $M_1P_1$ is.",
        ],
        solution="Multiply out. The second term vanishes, because $M_1P_1 = 0$.",
    ),
    Number(
        "2.4",
        "A mirror",
        r"Without writing down a matrix, predict $S_{-1}x$ for $x = (1, 2, 6)$.",
        left="S_{-1}x",
        answer="(-5, -4, 0)",
        mistakes={"(-1, -2, -6)": "Only the constant part changes sign."},
        difficulty=1,
        hints=["The two parts of $x$ are at the top of the chapter."],
        solution="""
        The constant part changes sign: $(-3, -3, -3) + (-2, -1, 3) = (-5, -4, 0)$. This is the
        mirror image of $x$ in the plane of columns with mean zero.
        """,
    ),
    Derivation(
        "2.5",
        "The mirror, twice",
        """
        A second reflection should undo the first. Show that $S_{-1} = M_1 - P_1$ is its own
        inverse. You may type the identity matrix as `I`.
        """,
        given=PROJECTORS,
        start="(M_1 - P_1)(M_1 - P_1)",
        goal="I_T",
        answer="""
        (M_1 - P_1)(M_1 - P_1)
        = M_1 M_1 - M_1 P_1 - P_1 M_1 + P_1 P_1
        = M_1 + P_1
        = I
        """,
        mistakes={"(M_1 - P_1)(M_1 - P_1) = M_1 M_1 - P_1 P_1 = I": "Minus times minus is plus."},
        difficulty=1,
        hints=[
            "Multiply out, to get four products.",
            "Two of the four are zero. Idempotence shortens the others.",
        ],
        solution="""
        Multiply out, drop the mixed products, and use idempotence. The two parts of a column add
        up to the whole.
        """,
    ),
    Formula(
        "2.6",
        "Two scalings",
        "Scale the mean by $b$ and then by $a$. What is the result, in terms of $M_1$ and $P_1$?",
        given=[*PROJECTORS, "a, b : scalar"],
        left="(M_1 + a P_1)(M_1 + b P_1)",
        at_most=2,
        answer="M_1 + a b P_1",
        mistakes={"M_1 + (a + b) P_1": "What does scaling by 2 and then by 3 do?"},
        difficulty=1,
        hints=["Multiply out. What are $P_1M_1$ and $M_1P_1$?"],
        solution=r"""
        The mixed products vanish, which leaves $M_1 + abP_1$. So $S_aS_b = S_{ab}$. For
        $\eta \ge 0$, it follows that $S_{\sqrt\eta}$ is a square root of $S_\eta$.
        """,
    ),
    Choice(
        "2.7",
        "A classmate's bug",
        r"""
        A classmate has an $N \times N$ version of $M_1$, and removes the means with
        `X @ (np.eye(N) - 1 / N)`. The code runs, and the result has the right shape. What does it
        subtract from each return?
        """,
        options=[
            "That asset's mean over the months.",
            "That month's mean over the assets.",
            "The mean of the whole table.",
        ],
        answer="b",
        mistakes={"a": "That is what $M_1X$ does, with the matrix on the left."},
        difficulty=1,
        hints=["Try one month of two assets, such as the row $[1 \\; 3]$."],
        solution="""
        A matrix on the right acts on rows. The code subtracts each *month's* average over the
        assets. The rows of the result have mean zero, and the columns do not.
        """,
        verify=rows_lose_their_means,
    ),
    Counterexample(
        "2.8",
        "A slanted projector",
        """
        Our proof of Pythagoras' theorem used symmetry as well as idempotence. Find a projector
        $A$, and a column $x$, for which the squares of the two parts $Ax$ and $x - Ax$ do not add
        up.
        """,
        unknowns={"A": (2, 2), "x": (2, 1)},
        conditions=[is_projector, breaks_pythagoras],
        show={
            "AA": lambda A: A * A,
            "Ax": lambda A, x: A * x,
            r"\|Ax\|^2 + \|x - Ax\|^2": squares_of_the_parts,
            r"\|x\|^2": lambda x: x.dot(x),
        },
        answer="A = [1 0; 1 0]\nx = (1, 0)",
        mistakes={
            "A = [1 0; 0 0]\nx = (1, 1)": (
                "This projector is symmetric, so the proof applies to it."
            )
        },
        difficulty=2,
        hints=[
            "Think of something that you can do to two months of returns, and that "
            "changes nothing when you do it again.",
            "Try overwriting one month with the other.",
        ],
        solution=r"""
        Let $A = \begin{bmatrix}1&0\\1&0\end{bmatrix}$, which copies the first month's return into
        both months. Copying twice changes nothing, so $A$ is a projector. For $x = (1, 0)$ the
        parts are $(1, 1)$ and $(0, -1)$. They are not at right angles, and $2 + 1 \ne 1$.
        """,
    ),
    Written(
        "2.9",
        "Rank equals trace",
        r"""
        Let $\Pi$ (capital pi) be a symmetric projector. Show that its only possible eigenvalues
        are 0 and 1, and conclude that its rank equals its trace. You may use that a symmetric
        matrix has as many nonzero eigenvalues as its rank, and that the trace is the sum of the
        eigenvalues.
        """,
        difficulty=2,
        hints=[r"Suppose that $\Pi u = \lambda u$, and apply $\Pi$ once more."],
        solution=r"""
        If $\Pi u = \lambda u$ with $u \ne 0$, then $\lambda u = \Pi u = \Pi\Pi u = \lambda^2 u$.
        So $\lambda^2 = \lambda$, and $\lambda$ is 0 or 1. The sum of the eigenvalues therefore
        counts the nonzero ones.
        """,
    ),
]

"""The exercises of Chapter 3."""

import sympy as sp

from rp_teach.exercises import Choice, Counterexample, Derivation, Number, Written

INDEFINITE = sp.Matrix([[3, 5], [5, 3]])


def neither_is_zero(v1, v2):
    """Neither weight is zero."""
    return v1 * v2 != 0


def has_no_solution(v1, v2):
    """Equation (3.1) has no solution."""
    return v1 + v2 == 0 and v1 + 3 * v2 != 0


def breaks_lemma_a4(A):
    r"""$A^\top VA$ and $A^\top V$ have different column spaces."""
    return (A.T * INDEFINITE * A).expand().rank() != (A.T * INDEFINITE).rank()


def square_reaches_less(A):
    """$AA$ and $A$ have different column spaces."""
    return (A * A).rank() != A.rank()


def is_positive_definite(V):
    """$V$ is symmetric and positive definite."""
    return V.is_symmetric() and V.is_positive_definite


def entrywise_square(V):
    R = V.applyfunc(lambda entry: sp.sqrt(entry) if entry >= 0 else sp.nan)  # as in NumPy
    return (R.T * R).expand()


def exposes_the_bug(V):
    r"""The classmate's $R$ has $R^\top R \ne V$."""
    return entrywise_square(V) != V


EXERCISES = [
    Number(
        "3.1",
        "The shortest solution",
        r"""
        Now let the second column be twice the first: $A = \begin{bmatrix}1&2\\1&2\end{bmatrix}$,
        with the same $b = (1, 3)$. Find the shortest solution of the normal equations.
        """,
        left="A^+b",
        answer="(2/5, 4/5)",
        mistakes={
            "(2/3, 2/3)": "That is a solution, but there is a shorter one.",
            "(0, 1)": "That is a solution, but there is a shorter one.",
        },
        difficulty=2,
        hints=[
            "The fit must be $(2, 2)$ again. Which line of coefficients gives that?",
            "In the picture, the shortest solution is at a right angle to the null space. "
            "Here the null space is the line through $(2, -1)$.",
        ],
        solution="""
        The solutions are the line $x_1 + 2x_2 = 2$. Its point nearest the origin is a multiple of
        $(1, 2)$, which is perpendicular to the line. That multiple is $2/5$.
        """,
    ),
    Counterexample(
        "3.2",
        "Break two lemmas",
        r"""
        Go back to equation (3.1), $(v_1 + v_2)\,x = v_1 + 3v_2$. Find two nonzero weights for
        which it has no solution.
        """,
        unknowns={"v1": None, "v2": None},
        conditions=[neither_is_zero, has_no_solution],
        show={"v_1 + v_2": lambda v1, v2: v1 + v2, "v_1 + 3v_2": lambda v1, v2: v1 + 3 * v2},
        answer="v1 = 1\nv2 = -1",
        mistakes={"v1 = 3\nv2 = -1": "Now the right side is zero, and $x = 0$ is a solution."},
        difficulty=1,
        hints=[
            "When does an equation of the form $ax = b$ have no solution?",
            "Nobody said that weights are positive.",
        ],
        solution="""
        Any two opposite weights do it, such as 1 and $-1$. The left side is then 0 for every $x$,
        and the right side is not.
        """,
    ),
    Choice(
        "3.3",
        "Do not judge by the entries",
        "Which of these weights are positive semidefinite? (A positive definite one counts too.)",
        options=[
            r"$\begin{bmatrix}2&-1\\-1&2\end{bmatrix}$",
            r"$\begin{bmatrix}1&1\\1&1\end{bmatrix}$",
            r"$\begin{bmatrix}3&5\\5&3\end{bmatrix}$",
        ],
        answer="a, b",
        mistakes={"b, c": "The signs of the eigenvalues decide, and not those of the entries."},
        difficulty=1,
        hints=["All three have the eigenvectors $(1, 1)$ and $(1, -1)$."],
        solution="""
        The first has the eigenvalues 1 and 3, so it is definite in spite of its negative entries.
        The second has 2 and 0, so it is only semidefinite. The third has 8 and $-2$, so it is
        indefinite with no negative entry.
        """,
    ),
    Counterexample(
        "3.4",
        "No minus signs",
        r"""
        The weight $V = \begin{bmatrix}3&5\\5&3\end{bmatrix}$ has no negative entry. Find a column
        $A$ for which it breaks Lemma A.4 as printed.
        """,
        unknowns={"A": (2, 1)},
        conditions=[breaks_lemma_a4],
        show={
            r"A^\top VA": lambda A: A.T * INDEFINITE * A,
            r"A^\top V": lambda A: A.T * INDEFINITE,
        },
        answer="A = (3, -1)",
        mistakes={"A = (1, -1)": "Its cost is negative. You need a cost of exactly zero."},
        difficulty=2,
        hints=[
            r"You need $A^\top VA = 0$, with $A \ne 0$.",
            "Put $A = (a, 1)$ and solve a quadratic equation, or mix the two eigenvectors.",
        ],
        solution=r"""
        The eigenvectors $(1, 1)$ and $(1, -1)$ cost 16 and $-4$. Mix them so that the costs
        cancel: $A = (1, 1) + 2\,(1, -1) = (3, -1)$. Then $A^\top VA = 0$, while
        $A^\top V = \begin{bmatrix}4&12\end{bmatrix}$.
        """,
    ),
    Derivation(
        "3.5",
        "Least squares is a projector",
        r"""
        When $A^\top A$ has an inverse, the point nearest to $b$ is $Bb$, for the matrix $B$
        defined below. Show that $B$ is idempotent.
        """,
        given=["A : m x n, full column rank", r"B := A (A^\top A)^{-1} A^\top"],
        start="B B",
        goal="B",
        answer="""
        B B
        = A (A^T A)^{-1} A^T A (A^T A)^{-1} A^T
        = A (A^T A)^{-1} A^T
        = B
        """,
        mistakes={"B B = A A^T A A^T = B": "The inverses do not disappear by themselves."},
        difficulty=1,
        hints=[
            "Write out $B$ twice.",
            r"In the middle, $A^\top A$ stands next to its own inverse.",
        ],
        solution=r"""
        Write out $B$ twice, and cancel $A^\top A$ against one inverse. With $A = \mathbb{1}_T$,
        this projector is the $P_1$ of Chapter 2.
        """,
    ),
    Counterexample(
        "3.6",
        "Without the transposes",
        r"""
        Lemma A.2 pairs $A^\top A$ with $A^\top$. It is tempting to drop the transposes, and to
        claim that $\operatorname{colsp}(AA) = \operatorname{colsp}(A)$ for every square $A$.
        Refute that.
        """,
        unknowns={"A": ("n", "n")},
        conditions=[square_reaches_less],
        show={"AA": lambda A: A * A},
        answer="A = [0 1; 0 0]",
        mistakes={"A = [1 1; 1 1]": "For a symmetric matrix the claim is Lemma A.2."},
        difficulty=2,
        hints=[r"Size $2 \times 2$ is enough.", "Look for a nonzero matrix whose square is zero."],
        solution=r"""
        The matrix $A = \begin{bmatrix}0&1\\0&0\end{bmatrix}$ has rank 1, and $AA = 0$. With no
        transpose, no sum of squares appears.
        """,
    ),
    Counterexample(
        "3.7",
        "A classmate's root",
        """
        A classmate computes the root of a weight as `R = np.sqrt(V)`. Their test passes. Find a
        positive definite $V$ that exposes the bug.
        """,
        unknowns={"V": (2, 2)},
        conditions=[is_positive_definite, exposes_the_bug],
        show={r"R^\top R": entrywise_square},
        answer="V = [4 1; 1 4]",
        mistakes={"V = [4 0; 0 9]": "That is just the kind of matrix that they tested."},
        difficulty=1,
        hints=["`np.sqrt` takes the root of each entry. For which matrices is that right?"],
        solution=r"""
        The root of each entry is right for a diagonal matrix. For
        $V = \begin{bmatrix}4&1\\1&4\end{bmatrix}$ it gives
        $R^\top R = \begin{bmatrix}5&4\\4&5\end{bmatrix}$. We need the roots of the *eigenvalues*.
        """,
    ),
    Written(
        "3.8",
        "One matrix at a time",
        r"""
        An indefinite $V$ fails for some $A$, but not for all. Show that for a given $A$ and a
        symmetric $V$, the conclusion of Lemma A.4 holds exactly when $A^\top VA$ has the rank of
        $VA$, and that of Lemma A.3 exactly when it has the rank of $A$.
        """,
        difficulty=3,
        hints=[
            "The inclusion rule needs no hypothesis on $V$. Which spaces does it put inside which?"
        ],
        solution=r"""
        By the inclusion rule, $\operatorname{colsp}(A^\top VA)$ lies inside
        $\operatorname{colsp}(A^\top V)$, which lies inside
        $\operatorname{colsp}(A^\top) = \operatorname{colsp}(A^\top A)$. A space inside another
        equals it exactly when their dimensions agree. The three dimensions are the ranks of
        $A^\top VA$, of $VA$ and of $A$, because transposing keeps the rank.
        """,
    ),
]

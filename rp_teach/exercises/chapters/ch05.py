"""The exercises of Chapter 5."""

from rp_teach.exercises import Choice, Derivation, Formula, Number

P1 = r"P_1 := \frac{1}{T}\mathbb{1}_T\mathbb{1}_T^\top"
RESIDUALS = ["X : T x N, constant", "F : T x K", r"\Lambda : N x K", r"E := X - F \Lambda^\top"]


def slopes_by_the_entries():
    import sympy as sp

    f1, f2, eta = sp.symbols("f1 f2 eta")
    E = sp.Matrix([[5, 2], [1, 2]]) - sp.Matrix([f1, f2]) * sp.ones(1, 2)
    level = sp.ones(2, 2) / 2 * E
    score = sum(e**2 for e in E - level) + eta * sum(e**2 for e in level)
    assert [score.diff(f).subs({f1: 2, f2: 0}) for f in (f1, f2)] == [-6 * eta, -6 * eta]


EXERCISES = [
    Derivation(
        "5.1",
        "Where the 2 comes from",
        r"Do step (d) for the means, with any matrix $A$ in the place of $A_V$.",
        given=[P1, "A : T x T"],
        start=r"\operatorname{tr}(P_1 (A^\top + A) P_1)",
        goal=r"2 \operatorname{tr}(P_1 A P_1)",
        answer="""
        tr(P_1 (A^T + A) P_1)
        = tr(P_1 A^T P_1) + tr(P_1 A P_1)
        = tr((P_1 A P_1)^T) + tr(P_1 A P_1)
        = 2 tr(P_1 A P_1)
        """,
        mistakes={
            "tr(P_1 (A^T + A) P_1) = tr(A^T + A) = 2 tr(P_1 A P_1)": (
                "$P_1P_1$ is $P_1$, and not the identity."
            )
        },
        difficulty=1,
        hints=["Split it into two traces.", "What is the transpose of $P_1AP_1$?"],
        solution="""
        Split the trace by (4.2). Since $P_1$ is symmetric, the first matrix is the transpose of
        the second, and by (4.3) their traces agree.
        """,
    ),
    Number(
        "5.2",
        "Slopes for the factor",
        r"""
        In the opening example, with $\eta = 2$, use (5.2) to find the gradient with respect to
        $F$.
        """,
        left=r"\nabla_F(NT\phi)",
        answer="(-12, -12)",
        mistakes={
            "(-6, -6)": r"Have you used both the $-2$ and $\eta$?",
            "(12, 12)": "Mind the sign in front.",
        },
        difficulty=1,
        hints=[
            "The two parts of $E$ at the top of the chapter are $M_1E$ and $P_1E$.",
            r"Multiplying by $\Lambda = (1, 1)$ adds up each row.",
        ],
        solution=r"""
        The rows of the moving part $M_1E$ add up to 0, and those of the constant part $P_1E$ to 3.
        Both slopes are therefore $-6\eta = -12$. The factor already moves by the right amount, but
        its mean is too low.
        """,
        verify=slopes_by_the_entries,
    ),
    Formula(
        "5.3",
        "A level direction",
        r"""
        Nudge the factors in the direction $\mathrm{d}F = FZ$. Which nudge $\mathrm{d}\Lambda = Y$
        of the loadings makes $\mathrm{d}E$ zero, and with it Eq. 17? Your formula should work for
        every $F$.
        """,
        given=["F : T x K", r"\Lambda : N x K", "Z : K x K"],
        left="Y",
        answer=r"-\Lambda Z^\top",
        mistakes={r"-\Lambda Z": r"In (5.1), the nudge of $\Lambda$ is transposed."},
        difficulty=2,
        hints=[r"Put $\mathrm{d}F = FZ$ into (5.1). Both terms then start with $F$."],
        solution=r"""
        By (5.1), $\mathrm{d}E = -F[Z\Lambda^\top + (\mathrm{d}\Lambda)^\top]$, which vanishes for
        $\mathrm{d}\Lambda = -\Lambda Z^\top$.

        So the objective has level directions. The simplest is to make the factors larger and the
        loadings smaller in proportion. A minimum is therefore never a single pair $(F, \Lambda)$,
        as Chapter 8 explains.
        """,
    ),
    Formula(
        "5.4",
        "A weight that is not symmetric",
        r"""
        Suppose that $V$ is not symmetric. Find the right version of the second term of (5.2). Type
        $\Lambda$ as `\Lambda`.
        """,
        given=[*RESIDUALS, P1, "V : N x N, constant"],
        left=r"\nabla_F \operatorname{tr}(P_1 E V E^\top P_1)",
        without=["gradient"],
        answer=r"-P_1 E (V + V^\top) \Lambda",
        mistakes={r"-2 P_1 E V \Lambda": "That is the formula for a symmetric $V$."},
        difficulty=2,
        hints=[
            r"The number $x^\top Vx$ equals its own transpose.",
            "Find a symmetric weight that gives the same cost, and use (5.2) for it.",
        ],
        solution=r"""
        The number $x^\top Vx$ equals its own transpose, $x^\top V^\top x$, and so it equals the
        average of the two. The objective therefore does not change if we replace $V$ by
        $\tfrac12(V + V^\top)$. That matrix is symmetric, so the whole chapter applies to it, and
        gives $-P_1E(V + V^\top)\Lambda$.
        """,
    ),
    Formula(
        "5.5",
        "A weight that moves",
        r"""
        Hold the residuals still, and let the weight move by $\mathrm{d}V$. Find the term that Eq.
        16 would then lack.
        """,
        given=["E : T x N, constant", P1, "V : N x N, symmetric"],
        left=r"\mathrm{d}\operatorname{tr}(P_1 E V E^\top P_1)",
        without=["differential"],
        answer=r"\operatorname{tr}(P_1 E (\mathrm{d}V) E^\top P_1)",
        mistakes={r"2 tr(P_1 E (dV) E^T P_1)": "$V$ occurs only once."},
        difficulty=1,
        hints=["Use the rule for a triple product. Which of its terms is left?"],
        solution=r"""
        The rule for a triple product now keeps its middle term, which gives
        $\operatorname{tr}(P_1E(\mathrm{d}V)E^\top P_1)$. This vanishes if the pricing errors are
        all zero, since then $P_1E = 0$.
        """,
    ),
    Choice(
        "5.6",
        "Which tests would miss it?",
        """
        A classmate codes the gradient for the loadings as
        `-2 * (E.T @ M1 @ F + eta * E.T @ P1 @ F)`. It is wrong, yet it passed their
        finite-difference test. Which settings would hide the bug, whatever the other numbers are?
        """,
        options=[
            "$V = I_N$.",
            r"$\eta = 1$.",
            r"$\eta = 0$.",
            "Factors whose means are all zero.",
            "A diagonal $V$.",
        ],
        answer="a, c, d",
        mistakes={
            "a, c": "What else can make the second term vanish?",
            "a, b, c": r"The code does have its $\eta$.",
        },
        difficulty=2,
        hints=[
            "Transpose the bracket in (5.3), and compare.",
            "The bug is hidden when the missing factor does nothing, or when its whole "
            "term is zero.",
        ],
        solution=r"""
        The weight is missing: the second term should be `eta * V @ E.T @ P1 @ F`. That makes no
        difference if $V = I_N$. The whole term vanishes if $\eta = 0$, or if $P_1F = 0$. Test with
        values that are in no way special.
        """,
    ),
]

"""The exercises of Chapter 11."""

from rp_teach.exercises import Choice, Counterexample, Derivation


def the_four_verdicts():
    import rp_teach as rp

    claims = ["tr(AB) = tr(BA)", "AB = BA", "det(AB) = det(BA)", "det(I + AB) = det(I + BA)"]
    found = [rp.check(claim, ["A : m x n", "B : n x m"], hints=False).status for claim in claims]
    assert found == ["proved", "ill-formed", "refuted", "proved"]


def one_ring_differs():
    import rp_teach as rp

    claims = [f"tr(ABC) = tr({product})" for product in ["CAB", "BAC", "C'B'A'"]]
    found = [rp.check(claim, ["A, B, C : n x n"], hints=False).status for claim in claims]
    assert found == ["proved", "refuted", "proved"]
    assert all(rp.check(claim, ["A, B, C : n x n, symmetric"]) for claim in claims)


def the_givens_decide():
    import rp_teach as rp

    argument = "Z (Z'Z)^{-1} Z' = Z Z^{-1} (Z')^{-1} Z' = I"
    assert rp.check(argument, ["Z : n x k"]).status == "ill-formed"
    square = rp.check(argument, ["Z : n x n"])
    assert square and square.assumed


def are_symmetric(A, B):
    """$A$ and $B$ are symmetric."""
    return A.is_symmetric() and B.is_symmetric()


def traces_differ(A, B):
    r"""$\operatorname{tr}(A^2B^2) \ne \operatorname{tr}(ABAB)$."""
    return not (A * A * B * B - A * B * A * B).trace().equals(0)


RIDGE = r"\nabla_b (\|y - Z b\|^2 + c \|b\|^2) = 0"

EXERCISES = [
    Choice(
        "11.1",
        "Predict the verdicts",
        r"Let $A$ be $m \times n$ and $B$ be $n \times m$. Which claims will the checker prove?",
        options=[
            r"$\operatorname{tr}(AB) = \operatorname{tr}(BA)$",
            "$AB = BA$",
            r"$\det(AB) = \det(BA)$",
            r"$\det(I + AB) = \det(I + BA)$",
        ],
        answer="a, d",
        mistakes={"a, c, d": "The matrices need not be square."},
        difficulty=2,
        hints=["Check the shapes first.", "Try a row for $A$, and its transpose for $B$."],
        solution=r"""
        The first is proved: the two rings are the same. The second is ill-formed, since it equates
        an $m \times m$ matrix with an $n \times n$ one. The third is refuted: for the row
        $A = \begin{bmatrix}1 & 0\end{bmatrix}$ and $B = A^\top$, the sides are 1 and 0. The fourth
        is Sylvester's determinant identity.
        """,
        verify=the_four_verdicts,
    ),
    Choice(
        "11.2",
        "The odd ring out",
        r"Draw the index graphs. Which one is not that of $\operatorname{tr}(ABC)$?",
        options=[
            r"$\operatorname{tr}(CAB)$",
            r"$\operatorname{tr}(BAC)$",
            r"$\operatorname{tr}(C^\top B^\top A^\top)$",
        ],
        answer="b",
        mistakes={"c": "Walk round that ring backwards."},
        difficulty=1,
        hints=["Start at $A$, and always leave a box by its column leg. Which box comes next?"],
        solution=r"""
        Leaving $A$ by its column leg, you meet $B$ and then $C$ in every ring but that of
        $\operatorname{tr}(BAC)$. A symmetric matrix needs no dot, since its legs can be swapped.
        So if all three are symmetric you may walk either way, and all the rings are the same.
        """,
        verify=one_ring_differs,
    ),
    Choice(
        "11.3",
        "A perfect fit",
        r"""
        A classmate argues that the least-squares fit is always perfect, because

        $$
        Z(Z^\top Z)^{-1}Z^\top = ZZ^{-1}(Z^\top)^{-1}Z^\top = I.
        $$

        What does the checker say with `Z : n x k`, and what with `Z : n x n`?
        """,
        options=[
            "Refuted both times.",
            "Refuted, and then proved wherever both sides exist.",
            "Ill-formed, and then proved wherever both sides exist.",
            "Ill-formed, and then refuted by a singular matrix.",
        ],
        answer="c",
        mistakes={"d": "A counterexample needs both sides to exist."},
        difficulty=2,
        hints=["For which shapes does $Z^{-1}$ mean anything?"],
        solution="""
        Only a square matrix has an inverse, so the first step is ill-formed. For a square $Z$ both
        steps are proved, wherever $Z^{-1}$ exists. That is a true statement about another problem,
        with as many independent columns as rows. The givens are part of the claim.
        """,
        verify=the_givens_decide,
    ),
    Derivation(
        "11.4",
        "Ridge regression",
        r"""
        Ridge regression minimises $\|y - Zb\|^2 + c\|b\|^2$. Set the gradient to zero and solve
        for $b$.
        """,
        given=["Z : n x k", "y : n x 1", "b : k x 1", "c : scalar, positive"],
        start=RIDGE,
        goal=r"b = (Z^\top Z + c I)^{-1} Z^\top y",
        answer=rf"""{RIDGE}
        \Rightarrow 2 Z^T (Z b - y) + 2 c b = 0
        \Rightarrow (Z^T Z + c I) b = Z^T y
        \Rightarrow b = (Z^T Z + c I)^{{-1}} Z^T y""",
        mistakes={rf"{RIDGE} \Rightarrow 2 Z^T (Z b - y) + c b = 0": "Both terms are squares."},
        aside=r"Why does $Z$ not need full column rank?",
        difficulty=2,
        hints=["The chapter found the gradient of the first term.", "Collect the terms with $b$."],
        solution=r"""
        The gradient is $2Z^\top(Zb - y) + 2cb$. For $z \ne 0$ we have
        $z^\top(Z^\top Z + cI)z = \|Zz\|^2 + c\|z\|^2 > 0$, so that matrix has an inverse whatever
        $Z$ is.
        """,
    ),
    Derivation(
        "11.5",
        "Help the checker",
        """
        The checker could not show that $AB = A + B$ implies $AB = BA$. The missing idea is that
        $(I - A)(I - B)$ multiplies out to $I$. A square matrix commutes with its inverse, so
        $(I - B)(I - A) = I$ as well. With that given, finish the proof.
        """,
        given=["A, B : n x n", "A B = A + B", "(I - B)(I - A) = I"],
        start="B A",
        goal="A B",
        answer="B A = (I - B)(I - A) - I + A + B = A + B = A B",
        mistakes={"B A = (I - B)(I - A) + A + B = A B": "The product also holds an identity."},
        difficulty=2,
        hints=["Multiply out $(I - B)(I - A)$, and solve for $BA$."],
        solution="""
        The new given multiplies out to $BA = A + B$, and that is $AB$. That a right inverse is a
        left inverse comes from counting dimensions, and no amount of multiplying out gives it.
        """,
    ),
    Counterexample(
        "11.6",
        "A blind test",
        r"""
        Is $\operatorname{tr}(A^2B^2) = \operatorname{tr}(ABAB)$ for symmetric $A$ and $B$? A test
        on diagonal matrices says yes. Show that it is not.
        """,
        unknowns={"A": (2, 2), "B": (2, 2)},
        conditions=[are_symmetric, traces_differ],
        show={"A^2B^2": lambda A, B: A * A * B * B, "ABAB": lambda A, B: A * B * A * B},
        answer="A = [1 0; 0 0]\nB = [0 1; 1 0]",
        mistakes={"A = [1 0; 0 1]\nB = [0 1; 1 0]": "The identity commutes with everything."},
        difficulty=1,
        hints=["They must not commute.", "Zeros and ones are enough."],
        solution=r"""
        With $A = \operatorname{diag}(1, 0)$ and the $B$ that swaps two entries, the traces are 1
        and 0. Diagonal matrices commute with each other, so they cannot expose a slip in the order
        of factors. Neither can $1 \times 1$ matrices, or the identity.
        """,
    ),
]

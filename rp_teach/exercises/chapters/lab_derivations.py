"""The tasks of the derivations lab."""

from rp_teach.exercises import Choice, Derivation, Formula

COVARIANCE = r"\frac{1}{T} (X - \mathbb{1}_T \mu^T)^T (X - \mathbb{1}_T \mu^T)"
WITH_A_SLIP = rf"""{COVARIANCE}
= \frac{{1}}{{T}} (X^T - \mu \mathbb{{1}}_T^T)(X - \mathbb{{1}}_T \mu^T)
= \frac{{1}}{{T}} (X^T X - 2 T \mu \mu^T + \mu \mu^T)
= \frac{{1}}{{T}} X^T X - (2 - \frac{{1}}{{T}}) \mu \mu^T"""
HALF_MENDED = WITH_A_SLIP.replace(r"+ \mu \mu^T", r"+ T \mu \mu^T")


def only_one_given_is_enough():
    import rp_teach as rp

    claim = r"\|X - X Q Q^\top\|_F^2 = \|X\|_F^2 - \|X Q\|_F^2"
    extras = ["Q : full column rank", r"\mathbb{1}_T^\top X = 0", r"Q^\top Q = I"]
    verdicts = [rp.check(claim, ["X : T x N", "Q : N x K", extra]) for extra in extras]
    assert [verdict.status for verdict in verdicts] == ["refuted", "refuted", "proved"]


def each_arrow_has_its_givens():
    import rp_teach as rp

    given = [r"w, \mu : N x 1", r"\Sigma : N x N", "c : scalar"]
    first = r"\nabla_w (\mu^\top w - \frac{c}{2} w^\top \Sigma w) = 0 \iff c \Sigma w = \mu"
    second = r"c \Sigma w = \mu \iff w = \frac{1}{c} \Sigma^{-1} \mu"
    assert rp.check(first, [*given, r"\Sigma : symmetric"])
    assert rp.check(second, [*given, r"\Sigma : invertible", "c : nonzero"])


EXERCISES = [
    Formula(
        "D.1",
        "What school algebra misses",
        "By how much does the left side exceed the right?",
        given=["A, B : n x n"],
        left="(A + B)(A - B) - (A A - B B)",
        at_most=4,
        answer="B A - A B",
        mistakes={"A B - B A": "Which of the mixed terms has the minus sign?"},
        difficulty=1,
        hints=["Multiply out, and never swap two factors."],
        solution="""
        The mixed terms are $BA - AB$. They cancel only if $A$ and $B$ commute, so the other repair
        is the given $AB = BA$.
        """,
    ),
    Derivation(
        "D.2",
        "Mend the derivation",
        "Repair the marked line, and check again. Why does the mark move? Go on until it is gone.",
        given=["X : T x N", r"\mu := \frac{1}{T} X^\top \mathbb{1}_T"],
        start=COVARIANCE,
        goal=r"\frac{1}{T} X^\top X - \mu \mu^\top",
        starter=WITH_A_SLIP,
        answer=HALF_MENDED.replace(r"(2 - \frac{1}{T}) ", ""),
        mistakes={HALF_MENDED: "The last line followed from the old one."},
        difficulty=1,
        hints=[
            "Multiply out the last of the four products slowly.",
            r"What is $\mathbb{1}_T^\top\mathbb{1}_T$?",
        ],
        solution=r"""
        The last product is $\mu\mathbb{1}_T^\top\mathbb{1}_T\mu^\top$, and
        $\mathbb{1}_T^\top\mathbb{1}_T$ is $T$, not 1. The final line followed correctly from the
        wrong one, so it no longer follows from the right one.
        """,
    ),
    Choice(
        "D.3",
        "The missing given",
        "Which given makes the claim true?",
        options=[
            "$Q$ has full column rank.",
            "The columns of $X$ have mean zero.",
            r"$Q^\top Q = I_K$.",
        ],
        answer="c",
        mistakes={"a": "Try plain numbers, with $X = 1$ and $Q = 2$."},
        difficulty=2,
        hints=[
            "Write the left side as a trace, and multiply out. Which term has four copies of $Q$?"
        ],
        solution=r"""
        Multiplying out gives a term with $QQ^\top QQ^\top$, which shortens to $QQ^\top$ when
        $Q^\top Q = I$. Add that hypothesis, or the property `orthonormal columns`.
        """,
        verify=only_one_given_is_enough,
    ),
    Choice(
        "D.4",
        "Which arrow needs what?",
        "Which of these does the *second* arrow need?",
        options=[r"$\Sigma$ is symmetric.", r"$\Sigma$ is invertible.", r"$c \ne 0$.", "$c > 0$."],
        answer="b, c",
        mistakes={"a, b, c": "One of those is needed only by the first arrow."},
        difficulty=2,
        hints=[
            r"Add a line such as `% given c : nonzero` to the derivation above, and check again.",
            "Once both arrows are proved, take the givens away one at a time.",
        ],
        solution=r"""
        The first arrow needs a symmetric $\Sigma$, since the gradient of $w^\top\Sigma w$ is
        $(\Sigma + \Sigma^\top)w$. The second needs an invertible $\Sigma$ and $c \ne 0$. Note what
        has *not* been proved: that this $w$ is a maximum. With a negative $c$ and a positive
        definite $\Sigma$, it is a minimum.
        """,
        verify=each_arrow_has_its_givens,
    ),
    Formula(
        "D.5",
        "The first layer",
        "Work out the gradient in $W_1$.",
        given=[
            "W_1 : h x n",
            "W_2 : m x h",
            "x : n x 1",
            "y : m x 1",
            "e := W_2 W_1 x - y",
            r"L := \frac{1}{2} e^\top e",
        ],
        left=r"\nabla_{W_1} L",
        without=["gradient"],
        answer=r"W_2^\top e x^\top",
        mistakes={r"2 W_2^T (W_2 W_1 x - y) x^T": "The loss has a half in front."},
        difficulty=2,
        hints=[
            r"Start from $\mathrm{d}L = e^\top\mathrm{d}e$, with only $W_1$ moving.",
            r"Put that number in a trace, and cycle $\mathrm{d}W_1$ to the end.",
        ],
        solution=r"""
        When only $W_1$ moves,
        $\mathrm{d}L = e^\top W_2(\mathrm{d}W_1)x = \operatorname{tr}(xe^\top W_2\,\mathrm{d}W_1)$.
        The gradient is the transpose of what stands before $\mathrm{d}W_1$, which is
        $W_2^\top ex^\top$. `rp.gradient` finds it too.
        """,
    ),
    Derivation(
        "D.6",
        "From the long form to the short",
        "Add lines until you could explain every step aloud. Keep every tick.",
        given=[
            "P : n x n, positive definite",
            "H : m x n",
            "R : m x m, positive definite",
            r"S := H P H^\top + R",
            r"K := P H^\top S^{-1}",
        ],
        start="(I - K H) P (I - K H)^T + K R K^T",
        goal="(I - K H) P",
        working=2,
        answer="""
        (I - K H) P (I - K H)^T + K R K^T
        = (I - K H) P - P H^T K^T + K H P H^T K^T + K R K^T
        = (I - K H) P - P H^T K^T + K S K^T
        = (I - K H) P - P H^T K^T + P H^T K^T
        = (I - K H) P
        """,
        mistakes={
            "(I - K H) P (I - K H)^T + K R K^T = (I - K H) P + K R K^T": (
                "The last bracket is not the identity."
            )
        },
        difficulty=3,
        hints=[
            "Multiply out only the last bracket.",
            r"Collect the two terms of the form $K \cdots K^\top$. What is $KS$?",
        ],
        solution=r"""
        Multiply out the last bracket. Collect the two terms of the form $K \cdots K^\top$, which
        make $KSK^\top$. Then use $KS = PH^\top$, and cancel.
        """,
    ),
    Formula(
        "D.7",
        "Find the number",
        r"""
        Multiply out $(I + uv^\top)(I - c\,uv^\top)$, and find the $c$ that makes it the identity.
        For which $u$ and $v$ is there none?
        """,
        given=["u, v : n x 1"],
        left="c",
        answer=r"\frac{1}{1 + v^\top u}",
        mistakes={r"\frac{1}{1 - v^T u}": "Check the sign of the last of the four terms."},
        difficulty=2,
        hints=[
            r"In $uv^\top uv^\top$, the middle pair is a number.",
            r"Three of the four terms are multiples of $uv^\top$.",
        ],
        solution=r"""
        The product is $I + (1 - c - c\,v^\top u)uv^\top$, so $c = 1/(1 + v^\top u)$. This is the
        Sherman–Morrison formula. It leaves out $v^\top u = -1$. There $(I + uv^\top)u = 0$, so
        there is no inverse to find.
        """,
    ),
]

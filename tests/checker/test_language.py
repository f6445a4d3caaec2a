"""Spellings of one thing read alike; what has two readings, or none, is refused."""

from fractions import Fraction

import pytest

from rp_teach.checker.elaborate import read_equation, read_expression, read_givens, read_name
from rp_teach.checker.limits import OutOfTime, metered
from rp_teach.checker.printing import to_latex
from rp_teach.checker.syntax.errors import IllFormed, PastLimit
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.sizes import Size, describe

GIVENS = read_givens(
    r"""
    A, B, V, F, A_1 : n x n
    X : T x N
    \Lambda : N x K
    x, y, \hat{\beta}_1, \varepsilon, w^* : n x 1
    a, b, c, \eta : scalar
    f := \operatorname{tr}(A^\top A)
    g(A, x) := x^\top A x
    h(A) := \mathrm{d}A
    """
)
n = Size.of("n")
A, B, x, y, c = (GIVENS.declarations[name].variable for name in "ABxyc")


def read(text):
    return read_expression(text, GIVENS)


# In each row, the first spelling is the plain one.
ALIKE = r"""
A^\top | A' | A^T | A^{T} | A^\prime | A^{\mathsf T} | A^\mathsf{T} | A^\intercal | Aᵀ | A′
A^\top | A^{\mathrm{T}} | A^{\text{T}} | A^{\rm T} | A^{\!\top} | A^⊤ | {A}^{\mkern-1.5mu T}
A_1^\top | A^\top_1 | A'_1 | A_{1}' | {A_1}^T | A₁ᵀ | \mathbf{A}_1^T | \mathbf{A_1}^T
(A^{-1})^\top | A^{-T} | A^{-\top} | A^{-\mathsf{T}} | A^-T | A⁻ᵀ | {A^{-1}}' | A^{-1\prime}
A^{-1} | A^-1 | A⁻¹ | A^{−1} | A^{(-1)} | A^{ - 1 }
A | \mathbf{A} | \bm A | \boldsymbol{A} | {\bf A} | \pmb{A} | 𝐀 | 𝑨 | \mathrm{A} | \textbf{A}
A | $A$ | $$A$$ | \[ A. \] | \(A\), | \displaystyle A \quad (3) | A \tag{3} \label{eq:a}
A | \left( A \right) | \bigl[ A \bigr] | \Big\{ A \Big\} | \underbrace{A}_{= B} | \boxed{A}
A | \textcolor{red}{A} | {\color{red} A} | A % a comment
\operatorname{tr}(A) | tr(A) | Tr(A) | \tr A | \mathrm{Tr}[A] | \operatorname{trace}\{A\} | \tr{A}
\operatorname{tr}(A) | \text{tr}\,A | {\rm tr}(A) | \mathop{\mathrm{tr}}(A) | \mathbf{tr}(A)
AB | A B | A\,B | A \cdot B | A \times B | A * B | A·B | A~B | \mathbf{AB} | A @ B
A \odot B | A \circ B | A ⊙ B
A - B | A − B | A + -B | A {-} B
\frac{1}{2} A | \frac12 A | \dfrac{1}{2}A | 0.5A | .5 A | ½A | \tfrac 1 2 A
\frac{A}{c} | A/c | \frac{1}{c} A | 1/c A | c^{-1} A
\frac{x x^\top}{x^\top x} | x x^T / (x^T x) | x x^T / x^T x
\frac12 x x^\top | 1/2 x x^T
\sqrt{c} | \sqrt c | c^{1/2} | c^{\frac12} | c^{0.5} | √c | \sqrt(c)
x^\top x | \|x\|^2 | \lVert x \rVert_2^2 | ‖x‖² | \norm{x}^2 | \|x\|^2_F | \langle x, x \rangle
\operatorname{tr}(A^\top A) | \|A\|_F^2 | \left\Vert A \right\Vert^2_{\mathrm{F}} | ⟨A, A⟩
x^\top x | {\|x\|}^2 | {\left\| x \right\|}_2^2 | \left|\!\left| x \right|\!\right|^2
\operatorname{tr}(A^\top B) | \langle A, B \rangle_F
|\det(A)| | |\det A| | \abs{\det A}
X^\top | X^t
\mathrm{d}(\operatorname{tr}(A)) | dtr(A) | \mathrm{dtr}(A)
x^\top V x | \|x\|_V^2 | \|x\|^{2}_{\mathbf V}
x^\top V^{-1} x | \|x\|_{V^{-1}}^2
(x^\top x)(y^\top y) | \|x\|^2\|y\|^2 | ||x||^2 ||y||^2
\det(A) \det(B) | \det A \det B | |A||B| | \lvert A \rvert \, \left| B\right|
\log(\det(A)) | \log\det A | \ln\det(A) | \operatorname{logdet}(A) | log det A
\mathbb{1}_n | \mathbf{1}_n | 1_n | \mathbbm{1}_{n} | 𝟙_n | \boldsymbol 1_n | \mathbf{1_n}
\mathbb{1}_n^\top x | \mathbf{1}^\top x | \mathbb 1' x | \mathbb{1}^\top_n x | {\bf 1}^T x
I_{nT} | I_{Tn} | I_{n \cdot T} | I_{n*T} | \mathbf{I}_{nT} | \mathbb{I}_{nT \times nT}
\mathrm{d}A | dA | \text{d} A | {\rm d}A | \dd A | \operatorname{d}\!A | d(A)
\mathrm{d}A | \mathop{}\!\mathrm{d}A
\mathrm{d}(\mathrm{d}f) | d^2 f | ddf
\hat{\beta}_1 | \hat\beta_1 | \widehat{\beta_1} | \hat{\boldsymbol\beta}_{1} | β̂₁
\hat{\beta}_1 | \bm{\hat\beta}_1
\varepsilon | ε
w^* | w^{\ast} | w^\star
\operatorname{colsp}(A^\top) | \operatorname{rowsp}(A) | \mathrm{col}(A')
\nabla_x(x^\top A x) | \nabla_x x^\top A x | ∇_{\mathbf x} (x'Ax)
\nabla_x(x^\top A x) | \frac{\partial x^T A x}{\partial x}
\nabla_x(x^\top A x) | \frac{\partial}{\partial x}(x^T A x)
\nabla_x(\frac12 c) | \nabla_x \frac12 c
\nabla_x((x - y)^\top (x - y)) | \nabla_x (x - y)^\top (x - y)
g | g(A, x) | g\left(A, x\right)
y^\top (A + B) y | g(A + B, y)
(\operatorname{tr}(A))^2 | \operatorname{tr}(A)^2
\operatorname{tr}(A^2) | \operatorname{tr} A^2
(\mathrm{d}(A^\top)) B | \mathrm{d}A^\top B
(\det(A)) B | \det A \cdot B | \det(A) B
(\det(A)) (1 + c) | \det A (1 + c)
A^\top B | A.T @ B | (A).T B
(w^*)^\top | w^{*T} | w^{*\top} | {w^*}' | w^{\ast\prime}
\nabla_x(x^\top A x) | \frac{d}{dx} x^\top A x | \frac{\mathrm{d}}{\mathrm{d}\mathbf{x}}(x'Ax)
(c (AB)) \otimes (BA) + A \otimes B | c (AB) \otimes BA + A \otimes B
(x^\top y) A | x^\top y A | A x^\top y
(x^\top x) I_n - x x^\top | x^\top x I - x x^\top
(I_n + A)^{-1} | (I + A)^{-1}
X (X^\top X + c I_N)^{-1} | X (X^\top X + c I)^{-1}
(\Lambda^\top \otimes I_T) \operatorname{vec}(X) | (\Lambda^\top \otimes I) \operatorname{vec}(X)
vec(I_n)^\top vec(A) | vec(I)^\top vec(A)
A + 0_{n \times n} | A + 0 | A + \mathbf{0} | A + 0_n
""".strip().splitlines()


@pytest.mark.parametrize("row", ALIKE)
def test_spellings_read_alike(row):
    plain, *others = row.split(" | ")
    for other in others:
        assert read(other) == read(plain), other


def test_plain_spellings_mean_what_they_say():
    assert read(r"A^\top B - c A^{-1}") == e.subtract(
        e.matmul(e.transpose(A), B), e.scale(c, e.inverse(A))
    )
    assert read(r"x^\top y \, A \otimes I_n") == e.kron(
        e.scale(e.matmul(e.transpose(x), y), A), e.identity(n)
    )
    assert read(r"\det(A)^n") == e.size_power(e.det(A), e.size("n"))
    assert read("0.1") == e.number(Fraction(1, 10))
    assert read("c^T") == e.size_power(c, e.size("T"))
    assert read("c^{-T}") == e.size_power(c, e.negate(e.size("T")))
    assert read("(x'y)^T") == e.transpose(e.matmul(e.transpose(x), y))
    assert read(r"\nabla_x(2c)^\top") == e.transpose(e.gradient(e.scale(e.number(2), c), x))


def test_a_bare_identity_takes_its_size_from_the_other_side():
    written = read_equation(r"(I \otimes A)(B \otimes I) = B \otimes A", GIVENS)
    assert written == read_equation(r"(I_n \otimes A)(B \otimes I_n) = B \otimes A", GIVENS)


REFUSED = r"""
a/bc | where this divisor ends
A/B | cannot divide by a n x n matrix
A \otimes B \odot A | use brackets
2 3 | write \cdot
0,5 A | in a number, write 0.5
1^\top A 1 | for each vector of ones
1'x | for each vector of ones
\sqrt[3]{8} A | roots with an index
2^3^2 A | a power of a power
A^{(2)} | A^{(2)} is not declared
(AB)^{(2)} | a label
A^* | A^{*} is not declared
\|A\|^2 | only \|A\|_F
\|A\|_2^2 | only \|A\|_F
\|x\|_1 | norms other than
\|A\|_V^2 | needs a column
\operatorname{tr} AB | put brackets
\mathrm{d}(A)^{-1} | d or the power
\nabla_x(c)^2 | put brackets
d 2 A | put brackets
\det 2A | put brackets
\operatorname{tr} A B | put brackets
\det A \, B | put brackets
\nabla_x (y^\top x)(y^\top x) | put brackets
\mathrm{d}\mathbf{AB} | braces do not show
\overset{\sim}{A} | only on an equals sign
cᵍ | does not read
A^t | power or a transpose
|x| | single bars
c^T A^T | power or a transpose
A^T A^{T-1} | power or a transpose
A^c | powers of a matrix
𝒜 | \mathcal{A} is not declared
B{A + B} | braces do not show
{AB}^\top | braces do not show
A - \underbrace{A + B}_{C} | braces do not show
\nabla_A f(A) | could be a product
g(A) | takes the arguments (A, x)
h(B) | only its own arguments
f(A, B) | without arguments
\frac{\partial f}{\partial A} | two ways
\nabla f | one declared variable
\operatorname{tr}(I) | does not follow from its place
A \otimes I | does not follow from its place
I_A | not a size
\sum_i A | give it limits
\operatorname{colsp}(A) + x | column space
Z | Z is not declared
(A] | does not match
(A | never closed
A) | never opened
A + | stops short
A + c | cannot add n x n and 1 x 1
""".strip().splitlines()


@pytest.mark.parametrize("row", REFUSED)
def test_doubtful_text_is_refused_with_its_cause(row):
    text, cause = row.rsplit(" | ", 1)
    with pytest.raises(IllFormed) as caught:
        read(text)
    assert cause in caught.value.message


def test_a_clash_names_its_place_and_both_shapes():
    with pytest.raises(IllFormed) as caught:
        read_equation("X =\n  X \\Lambda^\\top", GIVENS)
    error = caught.value
    assert error.text[error.start : error.end] == r"X \Lambda^\top"
    assert (error.line, error.column) == (2, 3)
    assert [describe(shape) for shape in error.shapes] == ["T x N", "K x N"]
    assert str(error).endswith("X \\Lambda^\\top\n    " + "^" * 14)


def test_a_bare_d_depends_on_the_givens():
    declared = read_givens(["d : scalar", "X : n x n"])
    assert read_expression("dX", declared).op == "scale"
    assert read_expression(r"\mathrm{d}X", declared).op == "differential"
    as_size = read_givens(["X : n x d"])
    assert read_expression(r"d \cdot X", as_size).args[0] == e.size("d")
    with pytest.raises(IllFormed, match="d is a size here"):
        read_expression("dX", as_size)


def test_bare_tr_is_refused_when_t_and_r_are_variables():
    with pytest.raises(IllFormed, match="could be a product"):
        read_expression("tr(A)", read_givens(["t, r : scalar", "A : n x n"]))


@pytest.mark.parametrize(
    "text",
    [
        r"\tr A B = \tr B A",
        r"\tr A^\top \, B = \tr B^\top \, A",
        r"2 \tr A \otimes B = 2 \tr B \otimes A",
        r"\log a b = \log a + \log b",
        r"\log a / b = \log a - \log b",
        r"\mathrm{d} \tr A B = \tr A \, \mathrm{d}B",
        r"\nabla_A \tr A B = B^\top",
        r"\det A \, B = \tr A B \cdot B",
        r"\tr A B + " * 30 + r"A = A",
    ],
)
def test_an_operator_that_could_reach_further_needs_brackets(text):
    with pytest.raises(IllFormed, match="put brackets"):
        read_equation(text, GIVENS)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (r"\nabla_A \det A = \det A \, A^{-T}", r"\nabla_A(\det(A)) = \det(A) A^{-T}"),
        (r"\tr(A + B)(A - B) = A", r"(\tr(A + B)) (A - B) = A"),
        (r"\det(A + B)(\tr A + 1) = 0", r"(\det(A + B)) (\tr(A) + 1) = 0"),
        (r"\det A B = B \det A", r"\det(A) B = B \det(A)"),
        (r"\tr A / n = \log\det A \tr B", r"\tr(A) / n = \log(\det(A)) \tr(B)"),
    ],
)
def test_an_operator_stops_short_where_nothing_else_fits(text, meaning):
    written, meant = read_equation(text, GIVENS), read_equation(meaning, GIVENS)
    assert (written.left, written.right) == (meant.left, meant.right)


def test_names_as_they_are_written_for_filters_and_networks():
    givens = read_givens(
        ["P_k^-, P_{k|k-1}, W^{(1)}, W^{[l-1]}, H : n x n", r"\mathrm{RSS}(H) := \tr(H)"]
    )
    for plain, other in [
        ("(P_k^-) H", "P_k^- H"),
        ("(P_k^-) H", "P^-_kH"),
        ("P_{k|k-1}", r"P_{k \mid k - 1}"),
        ("(W^{(1)})' W^{[l-1]}", r"W^{(1)\top} W^{[l - 1]}"),
        (r"\nabla_H \mathrm{RSS}", r"\nabla \text{RSS}(H)"),
    ]:
        expr = read_expression(plain, givens)
        assert read_expression(other, givens) == expr == read_expression(to_latex(expr), givens)


def test_reading_stops_at_its_deadline():
    with metered(0.0), pytest.raises(OutOfTime):
        read("A + B")
    assert read("A + B") == e.add(A, B)


def test_names_have_one_spelling():
    assert read_name("Λ") == r"\Lambda"
    assert read_name(r"\mathbf{A}_{\mathbf{I}_{N}}") == "A_{I_N}"
    assert read_name("X̃") == read_name(r"\widetilde X") != read_name("X")


@pytest.mark.parametrize(
    "text",
    [
        r"A^\top B - 2 B^{-1}",
        r"\frac{1}{T} X^\top \mathbb{1}_T",
        r"-\frac{2 \eta}{N T} \operatorname{tr}(A) B",
        r"\|A - B\|_F^2 + \|x - y\|_V^2",
        r"(A B) \otimes I_n",
        r"(\mathrm{d}A) A^{-\top}",
    ],
)
def test_tidy_latex_prints_as_it_was_written(text):
    assert to_latex(read(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "(" * 10_000 + "A" + ")" * 10_000,
        "{" * 10_000 + "A" + "}" * 10_000,
        r"\left(" * 2_000 + "A" + r"\right)" * 2_000,
        r"\|" * 5_000 + "x" + r"\|" * 5_000,
        r"\hat" * 5_000 + " A",
        r"\bf " * 5_000 + "A",
        "A" + "'" * 10_000,
        "d" * 10_000 + "A",
        r"A \otimes " * 2_000 + "A",
        r"\|" * 30 + "x" + r"\|^2" * 30,
        "g(A, " * 25 + "x" + ") x" * 25,
        "A" + "/2" * 2_000,
        (r"\|x\|_{" + "d" * 90) * 20 + "A" + "}" * 20,
        "I" * 2_000,
        "A^{1001}",
        "[" + "A, " * 100 + "A]",
        "diag(" + "c, " * 5_000 + "c)",
        r"\sum_{" + "i," * 2_000 + "j} c",
        r"\sum_{i=1}^n " * 200 + "c",
        r"\begin{bmatrix}" * 200 + "A" + r"\end{bmatrix}" * 200,
        "(A^{100})^{100}",
        "2^{2^{2^{2^{2^2}}}}",
        "I_{1000000000}",
        "A + " * 20_000 + "A",
    ],
    ids=lambda text: text[:12],
)
def test_text_past_a_limit_is_refused(text):
    with pytest.raises(PastLimit, match="limit"):
        read(text)


def test_the_limits_lie_above_heavy_use():
    assert read("(A + B)^{1000}").data == 1000
    assert len(read(" + ".join(["A B A'"] * 2_000)).args) == 2_000
    assert read("(A + B " * 30 + ")" * 30).shape == (n, n)

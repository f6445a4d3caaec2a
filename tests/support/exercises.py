"""One exercise of each kind that the page can check, apart from the book's own."""

from rp_teach.exercises import Choice, Counterexample, Derivation, Formula, Number

PROJECTORS = [r"P_1 := \frac{1}{T}\mathbb{1}_T\mathbb{1}_T^\top", "M_1 := I_T - P_1"]
COMMON = {"difficulty": 1, "hints": ["First hint.", "Second hint."], "solution": "The secret."}


def is_projector(H):
    """$HH = H$.

    Square it."""
    return H * H == H


def is_slanted(H, x, eta):
    """The parts are not perpendicular."""
    return eta * (H * x).dot(x - H * x) != 0


NUMBER = Number(
    "0.1",
    "A mirror",
    "Find $S_{-1}x$.",
    left="S_{-1}x",
    answer="(-5, -4, 0)",
    mistakes={"(-1, -2, -6)": "Only the mean."},
    **COMMON,
)
FORMULA = Formula(
    "0.2",
    "Two scalings",
    "Multiply out.",
    given=[*PROJECTORS, "a, b : scalar", "x : T x 1"],
    left="(M_1 + a P_1)(M_1 + b P_1)",
    at_most=2,
    answer="M_1 + a b P_1",
    mistakes={"M_1 + (a + b) P_1": "They multiply."},
    **COMMON,
)
DERIVATION = Derivation(
    "0.3",
    "Twice",
    "Show that $M_1$ is idempotent.",
    given=PROJECTORS,
    start="M_1 M_1",
    goal="M_1",
    answer="M_1 M_1 = (I - P_1)(I - P_1) = I - 2 P_1 + P_1 P_1 = M_1",
    mistakes={"M_1 M_1 = I - P_1 P_1 - P_1 = M_1": ""},
    **COMMON,
)
COUNTEREXAMPLE = Counterexample(
    "0.4",
    "A slanted projector",
    "Find one.",
    unknowns={"H": ("n", "n"), "x": ("n", 1), "eta": None},
    conditions=[is_projector, is_slanted],
    show={"HH": lambda H: H * H, "H^{-1}": lambda H: H.inv()},
    answer="H = [1 0; 1 0]\nx = (1, 0)\neta = 1",
    mistakes={"H = [1 0; 0 0]\nx = (1, 1)\neta = 1": "It is symmetric."},
    **COMMON,
)
CHOICE = Choice(
    "0.5",
    "A bug",
    "Which?",
    options=["One.", "$2$.", "Three."],
    answer="a, c",
    mistakes={"b": "Not even."},
    **COMMON,
)

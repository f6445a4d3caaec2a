"""Hide one false equation among true ones, remarks, labels, line breaks and macros."""

from collections import Counter
from random import Random

from rp_teach.checker import check

GIVEN = ["A, B : n x n", "x : n x 1", "c : scalar"]
TRUE = [("A + B", "B + A"), (r"(AB)^\top", r"B^\top A^\top"), ("cA", "Ac"), ("x'Ax", "x'A'x")]
FALSE = [("AB", "BA"), (r"(AB)^\top", r"A^\top B^\top"), ("A", "A'"), ("c", "2c"), ("Ax", "x")]
WORDS = [
    *["by (3)", "by symmetry,", "By Lemma 2:", "as well as", "and", "hence", "so that", "i.e."],
    *["(sum)", "(cyclic property)", "since", "because", "using", "note that", "we get", "where"],
    *["which gives", "see", "similarly", "Step 2.", "or", "then", "that is,", "by rule", "with"],
]
GAPS = [r"\quad", r"\qquad", "&&", r",\quad", r"\;", ",", ".", r"\hspace{1em}", "&", " "]
BREAKS = [r"\\", r"\\[2pt]", "\n", "\\\\\n", r"\\ &", r"\cr", r"\nonumber \\"]
LABELS = [r"\tag{1}", r"\label{eq:a}", r"\quad (2)", r"\quad (*)", r"\quad (a)", r"\eqref{e}"]
LABELS += [r"\quad \forall x", r"\quad \text{for all } A, B", "% a comment\n", r"\qedhere"]
# L and R are the false equation's sides, S and T those of a true one, and W is some words.
CARRIERS = [
    *["L = R", "L &= R", r"L \\ &= R", "L\n= R", r"\boxed{L = R}", "{L = R}", r"L \equiv R"],
    *[r"\text{W } L = R", r"\text{W $L = R$}", r"\text{(W } L = R\text{)}", r"(\text{W } L = R)"],
    *[
        r"S = T \quad (L = R)",
        r"S = T \quad [L = R]",
        r"L = L \quad (= R)",
        r"L = L \text{ W } = R",
    ],
    *[r"S \stackrel{L = R}{=} T", r"\underbrace{L}_{= R} = L", r"\overbrace{L}^{=R \text{ W}} = L"],
    *[r"S = T \tag{$L = R$}", r"\intertext{W $L = R$}", r"L \overset{\text{W}}{=} R"],
    *[r"L = L = R \Rightarrow S = T", r"L &= L \\ &= R \\ \iff S &= T", r"S = T \Rightarrow L = R"],
    *[
        r"\newcommand{\eq}[2]{#1 = #2} \eq{L}{R}",
        r"\def\is{=} L \is R",
        r"\def\w#1\e{#1} \w L = R \e",
    ],
    *[r"\newcommand{\why}[1]{\quad\text{(#1)}} S = T \why{W $L = R$}", r"\textcolor{red}{L = R}"],
    *[r"\begin{array}{rcl} L &=& R \end{array}", r"\begin{aligned} L &= R \end{aligned}"],
    *[r"L = \begin{cases} R & c > 0 \\ L & \text{otherwise} \end{cases}", r"\mbox{L = R}"],
]


def hiding(seed):
    """Return a derivation that states one false equation."""
    random = Random(seed)

    def fill(carrier):
        (left, right), (first, second) = random.choice(FALSE), random.choice(TRUE)
        parts = {"L": left, "R": right, "S": first, "T": second, "W": random.choice(WORDS)}
        letters = zip(" " + carrier, carrier, carrier[1:] + " ", strict=False)
        return "".join(x if a == "\\" or b.isalpha() else parts.get(x, x) for a, x, b in letters)

    pieces = [fill(random.choice(["S = T", "S &= T", r"S \stackrel{(a)}{=} T"])) for _ in range(3)]
    pieces = [*pieces[: random.randint(1, 3)], fill(random.choice(CARRIERS))]
    random.shuffle(pieces)
    text = ""
    for piece in pieces:
        words = rf"{random.choice(GAPS)} \text{{{random.choice(WORDS)}}}"
        extras = random.sample([random.choice(LABELS), words, "", ""], 2)
        ending = random.choice(BREAKS if random.random() < 0.6 else GAPS[:4])
        text += " ".join([piece, *extras, ending, ""])
    return text


def run(seeds):
    """Count the verdicts. None may be "proved"."""
    counts = Counter()
    for seed in seeds:
        text = hiding(seed)
        status = check(text, GIVEN, time_limit=60, hints=False).status
        assert status != "proved", f"seed {seed}: {text}"
        counts[status] += 1
    return counts

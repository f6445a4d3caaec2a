"""The many ways in which people write one thing. Tables only."""

from rp_teach.checker import operators


def words(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _table(**kinds: str) -> dict[str, str]:
    return {word: kind for kind, names in kinds.items() for word in names.split()}


_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"
)
_GREEK = {
    letter: "\\" + name
    for letter, name in zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩℓ", _GREEK_NAMES.split(), strict=True
    )
}
LETTERS = frozenset(_GREEK.values()) | _commands(
    "varepsilon vartheta varphi varpi varrho varsigma varkappa varGamma varDelta varTheta "
    "varLambda varXi varPi varSigma varPhi varPsi varOmega"
)

# By custom these are functions, when a bracket follows.
FUNCTION_LETTERS = frozenset("fgh") | _commands("phi varphi psi ell")
# So are these, if a bracket follows them wherever they stand.
LIKELY_FUNCTIONS = words(r"p q F G J L \mathcal{L} \sigma \Phi \Gamma")
ACRONYMS = words("RSS TSS ESS SSR SSE SST MSE")

# One character, and the LaTeX pieces that it stands for.
UNICODE = _GREEK | {
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("′’´", "'"),
    **dict.fromkeys("·⋅∙", r"\cdot"),
    **dict.fromkeys("∘○", r"\circ"),
    **dict.fromkeys("‖∥", r"\|"),
    **dict.fromkeys("⇒⟹", r"\Rightarrow"),
    **dict.fromkeys("⇐⟸", r"\Leftarrow"),
    **dict.fromkeys("⇔⟺", r"\Leftrightarrow"),
    **dict.fromkeys("≔≜≝", ":="),
    **dict.fromkeys("𝟙𝟏𝟭", r"\mathbb 1"),
    **{"×": r"\times", "∗": "*", "⊗": r"\otimes", "⊙": r"\odot", "⊤": r"\top", "⊺": r"\top"},
    **{"∇": r"\nabla", "∂": r"\partial", "√": r"\sqrt", "⟨": r"\langle", "⟩": r"\rangle"},
    **{"ℝ": r"\mathbb R", "𝕊": r"\mathbb S", "∈": r"\in", "≡": r"\equiv", "∀": r"\forall"},
    **{"≠": r"\neq", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "≻": r"\succ", "⪰": r"\succeq"},
    **{"½": r"\frac 1 2", "¼": r"\frac 1 4", "†": r"\dagger", "⊥": r"\perp", "ⅆ": r"\dd"},
    **{"≺": r"\prec", "⪯": r"\preceq", "≼": r"\preceq", "≽": r"\succeq", "∼": r"\sim"},
    **{"⊂": r"\subset", "⊆": r"\subseteq", "⊃": r"\supset", "⊇": r"\supseteq", "∣": r"\mid"},
    **{"∑": r"\sum", "∏": r"\prod", "∫": r"\int", "…": r"\dots", "⋯": r"\dots", "⋮": r"\dots"},
    **{"∴": r"\therefore", "∵": r"\because"},
}
ALPHABETS = {"SCRIPT": r"\mathcal", "FRAKTUR": r"\mathfrak", "DOUBLE-STRUCK": r"\mathbb"}
COMBINING = {
    "\u0302": r"\hat",
    "\u0303": r"\tilde",
    "\u0304": r"\bar",
    "\u0305": r"\bar",
    "\u0307": r"\dot",
    "\u030c": r"\check",
}

# Each of these makes a new name out of a letter.
ACCENTS = {
    **{name: name for name in _commands("hat tilde bar dot ddot check breve vec underline")},
    **{name: name for name in _commands("mathcal mathscr mathfrak mathbb")},
    **{r"\widehat": r"\hat", r"\widetilde": r"\tilde", r"\overline": r"\bar"},
    **{r"\mathbbm": r"\mathbb", r"\mathds": r"\mathbb", r"\Bbb": r"\mathbb"},
}
# So does each of these as a superscript.
MARKS = {"*": "*", r"\ast": "*", r"\star": "*", "+": "+", "-": "-"} | {
    name: name for name in _commands("dagger perp")
}

BOLD = _commands("mathbf boldsymbol bm pmb mathbfit symbf symbfit bold")
UPRIGHT = _commands("mathrm mathsf mathtt mathup operatorname operatorname* mathop")
TEXT = _commands("text textrm textnormal textup textit textbf textsf texttt mbox emph")
FONTS = BOLD | UPRIGHT | TEXT | _commands("mathit mathnormal ensuremath")
FONT_SWITCHES = {r"\bf": r"\mathbf", r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\it": r"\mathit"}

SPACES = {"~", "\\ ", "\\\n", "\\\t"} | _commands(
    ", ; : ! > thinspace medspace thickspace enspace negthinspace displaystyle textstyle "
    "scriptstyle scriptscriptstyle limits nolimits mathstrut strut allowbreak xspace hline"
    " hdashline relax"
)
SIZERS = _commands(
    "left right middle mleft mright big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr "
    "bigm Bigm biggm Biggm"
)
# Commands that leave the mathematics alone, with the number of arguments that go with them.
INVISIBLE = {
    **dict.fromkeys(_commands(r"[ ] ( ) nonumber notag qedhere qed square blacksquare"), 0),
    **dict.fromkeys(_commands("checkmark displaybreak MoveEqLeft hfill"), 0),
    **dict.fromkeys(_commands("label vphantom color"), 1),
    "$": 0,
}
GAPS = dict.fromkeys(_commands("quad qquad"), 0) | dict.fromkeys(
    _commands("hspace hspace* phantom hphantom"), 1
)
# Commands that only decorate their last argument, with the number of arguments before it.
WRAPPERS = {
    **dict.fromkeys(_commands("underbrace overbrace boxed Aboxed lefteqn smash mathrel"), 0),
    **dict.fromkeys(_commands("mathbin mathclap shoveleft shoveright cancel bcancel xcancel"), 0),
    **dict.fromkeys(_commands("textcolor stackrel overset underset"), 1),
}
FRACTIONS = _commands("frac dfrac tfrac cfrac nicefrac sfrac")
TRANSPOSES = {"T", "'"} | _commands("top intercal prime T transpose")
ENVIRONMENTS = words(
    "equation align aligned alignat alignedat flalign gather gathered split eqnarray multline "
    "multlined displaymath math dmath subequations IEEEeqnarray"
)
COUNTED_ENVIRONMENTS = frozenset({"alignat", "alignedat", "IEEEeqnarray"})  # take an argument

MATRICES = words("matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix psmallmatrix bsmallmatrix")
CASES = words("cases dcases")

OPERATORS = {
    word: op
    for op, record in operators.OPERATORS.items()
    for word in (record.function.words if record.function else ())
} | _table(
    trace="Tr Trace",
    vec="Vec",
    det="Det",
    logdet="logdet",
    rank="Rank rk",
    colsp="col Col colspace range span",
    rowsp="rowsp row Row rowspace",
    diag="diag Diag blkdiag",
    sqrt="sqrt",
    adj="adj",
    Var="Var var",
    Cov="Cov cov",
)
# With no backslash, no upright font and no bracket after them. Other runs of letters are products.
BARE_OPERATORS = words("logdet colsp rowsp trace Trace rank vec det log tr Tr ln")

# What is not read, by the name under which a verdict reports it.
UNREAD = _table(
    **{
        "integrals": "int iint iiint oint",
        "limits": "lim limsup liminf plim infty to rightarrow longrightarrow xrightarrow",
        "argmin, min and max": "arg argmin argmax min max sup inf",
        "eigenvalue functions": "eig eigs spec",
        "vech": "vech",
        "complex matrices": "Re Im imath",
        "products over an index": "prod bigotimes",
        "trigonometric functions": "sin cos tan sinh cosh tanh arctan",
        "probabilities": "Pr Prob",
        "approximations": "approx simeq cong propto ll gg",
        "sets": "cup cap setminus notin emptyset ker exists",
    }
)
FOREIGN_WORDS = words("vech inv kron sum sin cos max min argmin argmax eig")  # before a bracket

# Each sign of order, and whether its smaller side stands on the right.
ORDERS = {
    word: (sign, is_mirrored)
    for sign, is_mirrored, spelled in [
        ("!=", False, r"!= \ne \neq"),
        ("<", False, r"< \lt \prec"),
        ("<", True, r"> \gt \succ"),
        ("<=", False, r"<= \le \leq \leqslant \leqq \preceq \preccurlyeq \subset \subseteq \in"),
        ("<=", True, r">= \ge \geq \geqslant \geqq \succeq \succcurlyeq \supset \supseteq"),
    ]
    for word in spelled.split()
}

SYMBOLS = _table(
    PLUS="+",
    MINUS="-",
    TIMES=r"* @ \cdot \times \ast \cdotp",
    OVER=r"/ \div",
    KRON=r"\otimes \kron",
    HADAMARD=r"\odot \circ",
    OPEN=r"( [ \{ \lbrack \lbrace \lparen",
    CLOSE=r") ] \} \rbrack \rbrace \rparen",
    LANGLE=r"\langle",
    RANGLE=r"\rangle",
    NORM=r"\| \Vert \lVert \rVert ||",
    BAR=r"| \vert \lvert \rvert",
    COMMA=",",
    STOP=". ;",
    GRADIENT=r"\nabla",
    DIFFERENTIAL=r"\dd \diff \dif \d",
    EQUALS=r"= == \equiv",
    DEFINES=r":= \coloneqq \coloneq \triangleq \defeq",
    NAMES=r"=: \eqqcolon",
    IFF=r"<=> \Leftrightarrow \Longleftrightarrow \iff",
    IMPLIES=r"=> ==> \Rightarrow \Longrightarrow \implies",
    FOLLOWS=r"\Leftarrow \Longleftarrow \impliedby",
    COMPARES=" ".join(ORDERS)
    + r""" \approx \sim \simeq \propto \notin \to \rightarrow \leftarrow \gets \mapsto \ll \gg \cong
        \subsetneq \supsetneq""",
    COLON=r": \colon",
    MID=r"\mid",
    DOTS=r"... \dots \ldots \cdots \vdots \ddots \dotsc \dotsb \hdots",
    PARTIAL=r"\partial",
    CELL="&",
    ROW=r"\\ \cr \newline",
)
BRACKETS = {r"\lbrack": "[", r"\lbrace": r"\{", r"\lparen": "("} | {
    **dict.fromkeys([")", r"\rparen"], "("),
    **dict.fromkeys(["]", r"\rbrack"], "["),
    **dict.fromkeys([r"\}", r"\rbrace"], r"\{"),
}

"""The English that the reader understands. Tables only."""

import re
from typing import Literal, cast

from rp_teach.checker.syntax.notation import words

Role = Literal["claim", "reason", "aside", "condition", "all", "let", "where", "otherwise"]

# Each of these opens a clause, and says what its formulas are. Longer phrases come first.
KEYWORDS: dict[tuple[str, ...], Role] = {
    tuple(phrase.split()): cast(Role, role)
    for role, phrases in (
        ("all", "for all, for any, for every, for each, for arbitrary, forall"),
        ("claim", "as well as, that is, note that, show that, prove that, check that, see that"),
        ("claim", "recall that, follows that, true that, so that, check if, check whether"),
        ("claim", "then, gives, give, yields, get, obtain, have, becomes, i.e., means"),
        ("claim", "so, hence, thus, therefore, consequently"),
        ("otherwise", "otherwise, else"),
        ("condition", "as long as, if, when, whenever, provided, assuming, given, for"),
        ("let", "let, suppose, assume, write, define, set, put, denote, call"),
        ("where", "where, with"),
        ("reason", "by, since, because, bc, as, using, use, from, via, see, due to"),
    )
    for phrase in phrases.split(", ")
}
# After these, an equation may be meant as a consequence of the one before.
CONSEQUENCES = words("then gives give yields becomes means so hence thus therefore consequently")

# Phrases that stand for a sign.
SIGN_PHRASES = {
    ("if", "and", "only", "if"): r"\iff",
    ("is", "equivalent", "to"): r"\iff",
    ("iff",): r"\iff",
    ("which", "implies", "that"): r"\implies",
    ("which", "implies"): r"\implies",
    ("implies", "that"): r"\implies",
    ("implies",): r"\implies",
    ("is", "equal", "to"): "=",
    ("is", "the", "same", "as"): "=",
    ("should", "be", "the", "same", "as"): "=",
    ("must", "equal"): "=",
    ("which", "equals"): "=",
}

# Patterns of text, and the usual way to write each. They are tried before the lexer sees the text.
IN_CLAIMS = {
    "ﬁ": "fi",  # as copied from a PDF
    r"<(?![\s-])([^<>=,\n]{1,60}),([^<>=,\n]{1,60})(?<![\s-])>(?!=| ?[\w(])": r"⟨\1,\2⟩",
    # "The gradient of f with respect to x is g", and "A is not the zero matrix".
    r"(?:\b[Tt]he )?(?:\b(?:[Gg]radient|[Dd]erivative|grad) of|\bgrad\b|∇|\\nabla\b) ?"
    r"((?:(?!\\text|\b[a-z]{2,} [a-z]{2,} )[^=\n]){1,200}?) (?:wrt|w\.r\.t\.|with respect to) "
    r"(\$?\\?\w{1,9}\$?) (?:is\b|=)": r"∂/∂\2 (\1) =",
    r"(^|\b(?:[Ii]f|and|then|so) )([A-Z]) is(?: not|n'?t) (?:the )?zero\b(?: matrix)?": r"\1\2 ≠ 0",
    # "The trace of AB - BA is zero". What it is taken of has no words in it.
    r"^[Tt]he (trace|determinant|inverse|transpose|rank) of ((?:(?![a-z]{2}\b)[^=\n]){1,200}?) "
    r"(?:is equal to|equals|is) (?!.*(?<![\\\w])(?!zero)[a-z]{2,}\b(?!\())": r"\1(\2) = ",
    # Here "some" and "exist" set no condition.
    r"\bsome (?=(?:more |useful )?(?:facts|algebra|work|simplification|rearranging)\b)": "",
    r"(\b[Tt]he inverses?) exists?(?= (?:because|since)\b)": r"\1",
    r"= zero\.?$": "= 0",
    r"(\bthen [A-Z]) must be (?:the )?zero\b(?: matrix)?": r"\1 = 0",
}
_NAME = r"(\\?\w{1,12})"
IN_GIVENS = {
    r"^\s*%?\s*(given:?|where)\s": "",
    r"^([A-Z]) is(?: not|n'?t) (?:the )?zero(?: matrix)?$": r"\1 ≠ 0",
    r"\bpos\. ?def(inite)?\b\.?|(?:(?<= is )|(?<= are )|(?<=[:,] ))PD$": "positive definite",
    rf"^(?:the )?columns of {_NAME} are (orthonormal|(?:linearly )?independent)$": (
        r"\1 has \2 columns"
    ),
    r"\blength (?:1|one)$": "unit length",  # Nobody means a vector with one entry.
    r"\b(?:has an inverse|have inverses)$": "invertible",
    # Not for x_i and x_j, which would take in i = j.
    rf"^(?!(\S+)_[i-l](?:,| and) \1_[i-l] ){_NAME}(?:,| and) {_NAME} (?:are )?uncorrelated$": (
        r"\2, \3 : random; Cov(\2, \3) = 0"
    ),
    rf"^{_NAME} has mean {_NAME} and (?:co)?variance {_NAME}$": (
        r"\1 : random; E[\1] = \2; Var(\1) = \3"
    ),
    rf"^{_NAME} (?:has|is) (?:zero[ -]mean|mean[ -]zero)$": r"\1 : random; E[\1] = 0",
    r"(?<=[a-z]{3})_(?=defin|semi|col|row|rank|singular|zero)": " ",
    r"^(\w{1,20})\.shape\s*==?\s*(\w{1,20})\.shape$": r"\1, \2 : same size",
    r"(?<![\w\\])(\w{1,20})\.shape\s*==?\s*": r"\1 : ",
    r"(?:size|dim)\((\w{1,20})\)\s*==?\s*(?:\[|c\()(\w+)[ ,]+(\w+)[])]": r"\1 : \2 x \3",
    r"(?<=\w)-by-(?=\w)|(?<=\b[dkmnpqr])x(?=[dkmnpqr]\b)": " x ",
    r"(?<=\b\w )an? (?=scalar|vector|matrix)": "",
    r"\b1-?[dD] (numpy )?array": "flat vector",
    # These ask for nothing beyond what holds anyway.
    r",? \(?not necessarily (square|symmetric)\)?| with finite variance$": "",
    r"^(all )?(the )?inverses? exists?$|^(all|everything)( is| are)? real$": "",
    r"^(1|\\mathbf\{1\}) is (the|an?) (n-)?vector of (all )?ones$": "",
    r"\btall,? (?=(with |and )?full col)": "",
    r"^(all )?(the )?(sizes|dimensions) are compatible$|^vec stacks (the )?columns$": "",
}

# A space stands for a blank, a hyphen or nothing. Longer phrases come first. A key with a comma
# stands for several properties.
_PROPERTIES = {
    "idempotent,symmetric": "orthogonal project(ion|or)s?",
    "diagonal,positive definite": "diagonal (matrix )?with positive (diagonal )?(entries|elements)",
    "orthogonal,of determinant 1": "rotations?",
    "involutory": "involutory|involutions?",
    "normal": "normal matri(x|ces)",
    "of unit length": "unit vectors?|(of |with )?unit (norm|length)",
    "positive semidefinite": "(positive semi |non negative )definite|s?psd|pos semi def"
    "|covariance matri(x|ces)|covariances",
    "positive definite": "positive definite|pos def|s?pd",
    "negative semidefinite": "(negative semi |non positive )definite|nsd",
    "negative definite": "negative definite",
    "nonnegative": "non negative",
    "nonpositive": "non positive",
    "same size": "(of )?(the )?same (size|shape|length|dim|dimension)s?",
    "size": "(positive (integer|whole number)|natural number|size|dimension)s?",
    "orthonormal columns": "(with )?orthonormal col(umn)?s",
    "orthonormal": "orthonormal(?! rows)",
    "full column rank": "(with )?(full col(umn)? rank|(linearly )?independent columns)",
    "full row rank": "(with )?(full row rank|linearly independent rows)",
    "full rank": "full rank",
    "invertible": "invertible|non singular",
    "skew-symmetric": "(skew |anti )symmetric",
    "symmetric": "symmetric|sym",
    "idempotent": "idempotent",
    "orthogonal": "orthogonal",
    "diagonal": "diagonal",
    "square": "square",
    "constant": "constants?|const|fixed|non random",
    "positive": "positive",
    "negative": "negative",
    "nonzero": "non zero",
    "random": "random( variables?)?",
    "independent": "(mutually )?independent",
    "commuting": "commutes?|commuting",
    "scalar": "scalars?|(real )?numbers?|floats?",
    "flat": "flat",
    "vector": "(column |weight |state )?vectors?",
    "": "(design |data |loading )?matri(x|ces)( of regressors)?|(nd|numpy )?arrays?"
    "|real|numeric|arbitrary|general|shape|of (length|size|shape|order)",
}
PROPERTIES = {
    name: re.compile(rf"(?:{phrases.replace(' ', '[ _-]?')})(?= |$)")
    for name, phrases in _PROPERTIES.items()
}
# A slip of one letter in these is mended. No other word is that close to one of them.
LONG_WORDS = words(
    "symmetric invertible orthogonal orthonormal idempotent independent uncorrelated diagonal "
    "definite semidefinite positive negative constant covariance matrices columns transpose"
)
ACRONYMS = words("SVD OLS GLS PCA MLE WTS")  # These are words, and no products.
COPULAS = words("is are be has")
FILLERS = COPULAS | words("a an the both that also always any all have")

# These deny a claim, or may limit or widen it, so they are never dropped from beside one.
DENIALS = words(
    "false wrong incorrect untrue fails fail contradiction impossible never isn't doesn't aren't "
    "can't cannot don't"
)
HEDGES = words("not no or unless only except such subject s.t. some exist exists sometimes")
OPERATIONS = words("plus minus times over squared transposed inverted divided")
# Beside an equation, these say that it may come from the one above.
SOLVING = words("step sides subtract subtracting multiply multiplying divide dividing add adding")
# In a sentence between rows, a formula after one of these is only mentioned.
MENTIONS = words("of solve solves solving solution consider form whether want")
# These may stand directly before a claim, and directly after one.
OPENERS = words(
    "and also but now we is does check prove show verify claim note recall that why clearly "
    "similarly likewise finally first second next again here assert print stopifnot always please"
)
CLOSERS = words(
    "qed q.e.d. right true correct holds hold always too again and which we this it in pls thx"
)
# An equation after one of these is part of a phrase, as in "the trace of AB = 0".
PREFIXES = OPERATIONS | words("of trace transpose inverse determinant rank gradient derivative")

# Connectives, references and the names of rules: dropping these cannot change a claim.
HARMLESS = (
    OPENERS
    | CLOSERS
    | FILLERS
    | OPERATIONS
    | PREFIXES
    | words("""
    invert inverting matrix block checks determinants easily factorisation factorization way
    above according add adding after algebra apply applying associative associativity at back
    before below bilinearity bound brackets calculation can cancel cancellation cancelling cancels
    canceling cauchy cauchy-schwarz cf. chain collect collecting combine combining common
    commutative commutativity complete completing corollary cross cyclic cyclically cyclicity cycle
    def definition derivative desired determinant differentiate differentiating differential
    distribute distributing distributive distributivity do done drop e.g. each earlier easy end eq.
    eqs. eq equal equality equation equations expand expanded expanding expansion expectation
    expression fact factor factoring factorise factorize foil formula got gradient group grouping
    hand his homework i identity import in inequality insert inserting into inverse inverses its
    jensen know last law left lemma like line linear linearity middle move multiplication
    multiplicative multiply multiplying my need needed notes numpy np obviously on one order other
    our out permute plug plugging previous product proof properties property proposition pull
    push-through question rank rearrange rearranging regroup reorder required result reverse
    rewrite rewriting rule rules same says scalar scalars schwarz sherman-morrison side sides
    simplification simplify simplifying start step steps substitute substituting substitution
    subtract subtracting sum take taking term terms these they them theorem think third thm those
    to together trace transpose transposes transposing triangle trick twice two up us using vanish
    vanishes variance wanted woodbury answer attempt example exercise idea key traces useful wrote
    """)
)

KNOWN = frozenset(
    {word for phrase in (*KEYWORDS, *SIGN_PHRASES) for word in phrase}
    | {*HARMLESS, *DENIALS, *HEDGES, *MENTIONS}
    | words("non psd spsd spd pd nsd pos wrt w.r.t. respect ols gls svd iid why try my")
)

"""Turn words and LaTeX into HTML in which a user's text can be nothing but text."""

import re
from html import escape

from rp_teach.checker.report.breaking import broken, is_product
from rp_teach.checker.report.sentence import Sentence

LONGEST_FORMULA = 4_000  # characters; MathJax refuses much more
# Only commands that draw. MathJax also has some that link, restyle the page or define others.
_COMMANDS = r"""
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa
    lambda mu nu xi omicron pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega
    Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda
    varXi varPi varSigma varUpsilon varPhi varPsi varOmega ell imath jmath hbar infty partial nabla
    hat tilde bar dot ddot check breve vec widehat widetilde overline underline underbrace overbrace
    mathbb mathbf mathcal mathfrak mathit mathnormal mathrm mathscr mathsf mathtt boldsymbol pmb
    bf rm sf it cal text textrm textbf textit textsf texttt textnormal textup mbox operatorname
    mathop mathrel mathbin det log ln exp ker dim max min sum prod frac dfrac tfrac cfrac sqrt binom
    top intercal prime perp dagger star ast cdot cdotp times div otimes odot circ pm mp bullet
    left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr
    langle rangle lbrack rbrack lbrace rbrace vert Vert lvert rvert lVert rVert mid colon
    Leftrightarrow Longleftrightarrow iff Rightarrow Longrightarrow implies Leftarrow Longleftarrow
    impliedby to mapsto rightarrow leftarrow equiv triangleq ne neq le leq ge geq approx sim in
    succ succeq prec preceq subset subseteq not stackrel overset underset substack boxed smash
    quad qquad thinspace enspace negthinspace displaystyle textstyle scriptstyle scriptscriptstyle
    limits nolimits mathstrut strut phantom hphantom vphantom dots ldots cdots vdots ddots
    supset supseteq leqslant geqslant succcurlyeq preccurlyeq lt gt oplus forall ddagger therefore
    lfloor rfloor lceil rceil parallel propto int lim inf sup arg Pr sin cos tanh hline dotsc dotsb
    checkmark square blacksquare , ; : ! > { } | _ & % # $ \ """
_DRAWING = frozenset([*_COMMANDS.split(), " "])
_MATRIX = re.compile(
    r"\\(begin|end)\{([bpvBV]?matrix|smallmatrix|array|cases|aligned|gathered|split)\}"
)
SCROLL = "overflow-x:auto;overflow-y:hidden"  # the last resort for what cannot wrap
_WRAP = "overflow-wrap:anywhere"


def is_safe(latex: str) -> bool:
    """Say whether `latex` only draws, and cannot end its own formula early."""
    depth = 0
    for token in re.findall(r"\\[A-Za-z]+|\\.?|[{}%#]", _MATRIX.sub("", latex), re.DOTALL):
        depth += (token == "{") - (token == "}")
        if depth < 0 or token in ("%", "#") or (token[0] == "\\" and token[1:] not in _DRAWING):
            return False
    return depth == 0 and len(latex) <= LONGEST_FORMULA


def code(text: str) -> str:
    """MathJax leaves what is in a code element alone."""
    return f'<code style="color:inherit;background:none;border:0;{_WRAP}">{escape(text)}</code>'


def math(latex: str, display: bool = False) -> str:
    if not is_safe(latex):
        return code(latex[:LONGEST_FORMULA])
    style = r"\displaystyle " if display else ""
    return rf'<span class="math">\({style}{escape(latex, quote=False)}\)</span>'


def wrapping(latex: str, display: bool = False, start: str = "") -> str:
    """Typeset a formula in pieces, between which a narrow page may break the line."""
    if not is_safe(start + latex):
        return code((start + latex)[:LONGEST_FORMULA])
    first, *others = broken(latex)
    if not others:
        return math(start + first, display)
    style = "display:inline-block;text-indent:0;padding:.1em 0"
    html = f'<span style="{style}">{math(start + first, display)}</span>'
    for before, piece in zip([first, *others], others, strict=False):
        # The site sets a multiplication sign before a factor that begins a line.
        kind = ' class="rp-factor"' if is_product(before, piece) else ""
        html += f'<span{kind} style="{style}">{math("{} " + piece, display)}</span>'
    return html


def words(text: str) -> str:
    """Return a Sentence typeset, and any other text as it stands."""
    if isinstance(text, Sentence):
        return "".join(wrapping(x) if k % 2 else words(x) for k, x in enumerate(text.parts))
    pieces = re.split(r"(`[^`]+`|(?<!\S)[^\s`]*[\\$]\S*)", text)
    return "".join(
        code(piece.strip("`")) if k % 2 else escape(piece) for k, piece in enumerate(pieces)
    )


def line(content: str, style: str = "") -> str:
    style = f"padding:.1em .3em .1em 0;{SCROLL};{style}"
    return f'\n<div class="rp-row" style="{style}">{content}</div>'


def item(content: str) -> str:
    """Keep this together on one line, if it fits one."""
    return f'<span style="display:inline-block;margin:.1em .9em .1em 0">{content}</span>'


def fold(label: str, content: str) -> str:
    style = "display:list-item;cursor:pointer;font-weight:normal"
    return (
        f'<details style="margin:0"><summary style="{style}">{label}</summary>{content}</details>'
    )

"""What LaTeX's own commands and environments do, as far as finding displays goes."""

import re


def _any_of(words: str) -> str:
    return "(?:" + "|".join(words.split()) + ")"


DISPLAY = _any_of("""
    equation align alignat flalign gather multline eqnarray displaymath dmath IEEEeqnarray
    aligned gathered split xalignat xxalignat empheq numcases subnumcases
""")
VERBATIM = _any_of(r"[BL]?[Vv]erbatim\*? lstlisting minted comment Sinput Soutput Highlighting")
LEVELS = {"part": 0, "chapter": 1, "addchap": 1, "section": 2, "addsec": 2, "@startsection": 2}
LEVELS |= {"subsection": 3, "subsubsection": 4}
HEADING = _any_of(" ".join(LEVELS))
INPUT = _any_of("input @input include subfile includestandalone InputIfFileExists SweaveInput")
IMPORT = "(?:sub)?" + _any_of("import inputfrom includefrom")
_RELATIONS = _any_of(r"""
    leq? geq? leqslant geqslant neq? equiv prec(?:eq)? succ(?:eq)? in subset(?:eq)? approx sim
    simeq propto (?:def|colon|triangle|dot)eqq?
""")
RELATION = (
    rf"(?:[=≤≥≠]|(?<=[\s&])[<>](?=[\s&])|(?<=[A-Z)])[<>](?=[A-Z\\(])|\\{_RELATIONS}(?![A-Za-z]))"
)

# These hold words, or nothing, so an equals sign after one of them is part of a sentence.
PROSE_COMMAND = re.compile(
    r"\\"
    + _any_of(r"""
    text[a-z]* emph underline bf it em rm sf tt sc sl \w+series \w+shape \w+family \w*size tiny
    small large Large LARGE huge Huge centering ragged\w+ noindent indent par item caption
    footnote thanks title author date maketitle (?:sub)?paragraph appendix \w*cite\w* \w*ref label
    index [hv]space [hv]fill \w+skip \w*page \w*break \w*newline q?quad l?dots LaTeX TeX S P color
    includegraphics\w* \w+width \w+height \w*rule [hc]line multicolumn multirow \w*box
    bibitem bibliography\w* newblock frametitle pause alert qed qedhere relax protect xspace
    setlength \w+counter itemsep
    arraybackslash includeonly externaldocument
    lstinputlisting verbatiminput inputminted [Hbcdloruv] ss aa ae
    """)
)
PROSE_ENVIRONMENT = re.compile(
    _any_of(r"""
    document abstract itemize enumerate description list center flush\w+ quote quotation
    \w*figure \w*table tabular\w* minipage frame columns? block thebibliography appendi\w+
    subequations proof theorem lemma proposition corollary definition remark example assumption
    """)
)
# Their equals signs set options or belong to a program.
PICTURE = re.compile(r"tikz\w+|\w*picture|axis|algorithm\w*|forest|circuitikz")
SETTING = re.compile(r"\\(?:\w+setup|\w+set|\w+style|geometry|SweaveOpts|tikz|texttt)")

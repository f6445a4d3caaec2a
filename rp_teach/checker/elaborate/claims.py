"""Read a claim with its givens. Where those leave something open, record what else may be meant."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from rp_teach.checker.elaborate.derivation import at_least_one, read_display
from rp_teach.checker.elaborate.functions import signature_in
from rp_teach.checker.elaborate.givens import read_givens, sorted_lines
from rp_teach.checker.elaborate.guessing import guess_givens
from rp_teach.checker.elaborate.names import as_name, is_word, letter_of, names_in
from rp_teach.checker.elaborate.steps import Display, Reading, Step
from rp_teach.checker.elaborate.variables import Lines, with_declarations, with_sizes
from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax.comments import take_comments
from rp_teach.checker.syntax.declarations import layout_in, split_givens
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.syntax.layout import RowStyle
from rp_teach.checker.syntax.macros import Macros
from rp_teach.checker.terms import structure

# What Python makes of \alpha, \top, \nabla and the like in a string that is not raw.
_LOST_BACKSLASH = re.compile(
    r"\x07|\x08|\f(?=rac|orall)|\v(?=ec|ar|ert)|\r(?=ho|ight|angle)|\n(?=abla)"
    r"|\t(?=(op|ext|imes|heta|ilde|frac|au)(?![a-z]))"
)


def read_claim(claim: str, given: Iterable[str] | str = ()) -> Display:
    """Return at least one step. If the givens leave them out, the shapes are guessed.

    Raises IllFormed if the givens cannot be read.
    """
    lines = given.splitlines() if isinstance(given, str) else list(given)
    for typed in claim, *lines:
        if isinstance(typed, str) and (lost := _LOST_BACKSLASH.search(typed)):
            advice = 'write the text as a raw string, r"..."'
            raise IllFormed(f"Python has taken a backslash here: {advice}", typed, *lost.span())
    text, comments = take_comments(claim)
    macros = Macros()
    text = macros.expand(text)
    lines += [macros.expand(comment.text) for comment in comments if comment.kind == "given"]
    lines = [_with_subjects(line, text) for line in split_givens(lines)]
    display = _with_shapes(text, lines)
    steps = list(display.steps)
    if display.guessed or not lines:
        narrowest = cache(partial(_narrowest, text, lines, display.guessed))
        stated = {x.name for x in sorted_lines(lines).declared}
        for k, step in enumerate(steps):
            others = partial(lambda k, own: sum(narrowest()[k : k + 1], own()), k, step.narrower)
            caveats = step.caveats + _by_custom(step, steps[:k], stated)
            steps[k] = replace(step, narrower=others, caveats=caveats, guessed=display.guessed)
    return replace(display, steps=at_least_one(steps, text, display.givens))


def _with_shapes(text: str, lines: list[str]) -> Display:
    """Read a text under its givens, and under a guess for the shapes that they leave out."""
    about = sorted_lines(lines).declared
    has_shapes = any(x.said.states_size for x in about)
    try:
        has_shapes |= bool(read_givens(lines).sizes) and not any(map(signature_in, lines))
    except IllFormed as error:
        has_shapes &= error.subject not in {x.name for x in about}
        if error.cause != "undeclared":
            raise
        if has_shapes and error.subject in names_in(text) and (whole := _completed(text, lines)):
            return whole
    if not has_shapes:
        return _read(text, lines, _guess(text, lines))
    try:
        display = _read(text, lines, [])
    except IllFormed as error:
        raise _with_fitting_shapes(error, text, lines) from None
    lacking = [x.error for x in display.steps if x.error and x.error.cause == "undeclared"]
    if lacking and (whole := _completed(text, lines)):
        return whole
    if lacking:
        _with_fitting_shapes(lacking[0], text, lines)
    return display


def _with_fitting_shapes(error: IllFormed, text: str, lines: list[str]) -> IllFormed:
    """Where an error advises a name's customary shape, advise all that are missing, and fit."""
    if error.advised:
        with suppress(IllFormed):
            guessed = _guess(text, lines)
            if not any(step.error for step in _read(text, lines, guessed).steps):
                error.message = error.message.replace(error.advised, "; ".join(guessed))
    return error


def _completed(text: str, lines: list[str]) -> Display | None:
    """Guess the names that are left out beside declared ones, if that is safe and all then fits."""
    with suppress(IllFormed):
        display = _read(text, lines, _guess(text, lines, is_wary=True))
        if not any(step.error for step in display.steps):
            return display
    return None


def _read(text: str, lines: list[str], guessed: list[str]) -> Display:
    givens, is_guessed = read_givens(lines + guessed), bool(guessed) or not lines
    display = read_display(text, givens, RowStyle(), is_guessed=is_guessed)
    return replace(display, guessed=tuple(guessed))


def _with_subjects(given: str, text: str) -> str:
    """Name the capitals of the text in a given such as "all n x n" or "both are invertible"."""
    found = re.match(r"(blocks are )?(all|both) (the )?(matrices |blocks )?(are )?", given, re.I)
    capitals = sorted(x for x in names_in(text) if re.fullmatch("[A-HJ-Z]", x)) if found else []
    return f"{', '.join(capitals)} : {given[found.end() :]}" if found and capitals else given


def _guess(
    text: str, lines: list[str], is_narrow: bool = False, is_wary: bool = False
) -> list[str]:
    shaped = Lines([x for x in sorted_lines(lines).declared if x.said.states_size])
    known = with_declarations(shaped, with_sizes(shaped, read_givens(filter(signature_in, lines))))
    stated = [line for line in lines if not (layout_in(line) or signature_in(line))]
    guessed = guess_givens([text], known, is_narrow, stated, is_wary)
    noun = re.search(r"\b(matri(x|ces)|vectors?)\b", text)
    are_scalars = guessed and all(": scalar" in x for x in guessed)
    if noun and are_scalars and not (is_narrow or known.declarations):
        advice = "give their shapes: `% given a, b : n x n`"
        message = f"small letters look like scalars here, so {advice}"
        raise IllFormed(message, text, *noun.span(), cause="undeclared")
    return guessed


def _narrowest(text: str, stated: list[str], widest: tuple[str, ...]) -> list[list[Reading]]:
    """Read each step under the narrowest guess, if that is another one."""
    lines = _guess(text, stated, is_narrow=True)
    if lines == list(widest):
        return []
    try:
        steps = read_display(text, read_givens(stated + lines), RowStyle()).steps
    except IllFormed:
        return []
    return [
        [Reading(x, (*lines, *more)) for x, more in (Reading(step), *step.narrower())]
        for step in steps
    ]


def _by_custom(step: Step, earlier: list[Step], stated: set[str]) -> tuple[str, ...]:
    """Name the guessed variables that custom may tie to others, as it does x bar to the x_i."""
    if not step.claim:
        return ()
    left, right = map(structure.names_in, step.claim.sides)
    assumed = filter(None, (*step.givens.hypotheses, step.premise, *step.also))
    tied = structure.names_in(*(side for x in assumed for side in x.sides))
    names, found = sorted(left | right), []
    lone = {x.first.data for x in (*earlier, step) if x.first and x.first.op == "variable"}
    tied |= structure.names_in(
        *(x for law in step.givens.normals for x in (law.mean, law.variance))
    )
    tied |= {name for name, x in step.givens.declarations.items() if x.is_placeholder}
    for name in sorted((left | right) - tied):
        node, letter = as_name(name), letter_of(name)
        is_accented = node.letter != letter and not node.letter.startswith((r"\vec", r"\math"))
        is_decorated = is_accented or bool(node.mark or node.index)
        kin = [x for x in names if x != name and letter_of(x).lower() == letter.lower()]
        kin = [x for x in kin if not (node.index.isdigit() and as_name(x).index.isdigit())]
        is_special = is_accented or node.mark or letter in notation.LETTERS or is_word(name)
        is_lone_side = (name in lone or {name} == left) and len(names) > 2
        if names[1:] and any(x.lead == f"{name}'" for x in (*earlier, step)):
            found.append(f"${name}'$ may be meant as a new name, and not as a transpose")
        elif is_decorated and kin:
            found.append(f"${name}$ was taken to have nothing to do with ${kin[0]}$")
        elif name in (left ^ right) - stated and (is_special or is_lone_side):
            doubt = "may be meant as a name for something"
            found.append(f"${name}$ stands on one side only, and {doubt}")
    return tuple(found)

"""Judge every display of a document, and account for each one."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path

from rp_teach.checker.documents.files import scan
from rp_teach.checker.documents.findings import Entry, Report
from rp_teach.checker.documents.rows import Judged, joined
from rp_teach.checker.documents.scan import Found
from rp_teach.checker.documents.scopes import DISPLAY, FILE, Given, Scopes, guessed_for
from rp_teach.checker.documents.slips import likely_slips
from rp_teach.checker.elaborate import Step, names_in, read_display, read_givens
from rp_teach.checker.elaborate.derivation import as_definitions
from rp_teach.checker.elaborate.givens import sorted_lines
from rp_teach.checker.judge import judge_derivation, unreadable
from rp_teach.checker.limits import (
    DEFAULT_TIME_LIMIT,
    OutOfTime,
    deadline_after,
    metered,
    seconds_until,
)
from rp_teach.checker.printing import relation_to_latex
from rp_teach.checker.report.givens import bearing_on
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.verdict import Verdict
from rp_teach.checker.syntax.bounds import LEAST_READING_TIME
from rp_teach.checker.syntax.comments import Directive
from rp_teach.checker.syntax.errors import DISTRIBUTION, IllFormed, undeclared
from rp_teach.checker.terms.claims import Givens

MAX_RESULTS = 3  # of earlier displays, that are tried before a step is called false
_LASTING = ("section", "unread")  # these skips hold to the end of their section


@dataclass
class Section:
    """The displays between two headings that lack givens, each with the stated givens it has."""

    place: str
    start: int  # the number of the first thing found in it
    displays: dict[int, tuple[str, list[str]]] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)  # all that its displays have used so far
    results: list[tuple[str, str]] = field(default_factory=list)  # of premises, and their places


class Checker:
    """Goes through one document. `entries()` yields each finding as soon as it is known.

    If the document states no given, shapes are guessed, and so are its plain definitions.
    """

    def __init__(
        self, path: Path, time_limit: float = DEFAULT_TIME_LIMIT, macros: Sequence[Path] = ()
    ) -> None:
        self.path, self.time_limit = path, time_limit
        self.found = scan(path, macros, self._reading_deadline())
        directives = [directive for found in self.found for directive in found.directives]
        self.is_guessing = all(d.kind != "given" or d.is_guess for d in directives)
        self.hints = True
        self._with_slips: list[Found] = []  # displays whose slips are sought even with no hints
        self._start()

    def with_comments(self, comments: Mapping[int, Sequence[Directive]]) -> Checker:
        """Return a checker for the same document, with comments put before some of `found`."""
        other = copy(self)
        other.hints = False
        other._with_slips = [self.found[x.display] for x in self._entries if x.slip]
        other._start(comments)
        return other

    def _start(self, comments: Mapping[int, Sequence[Directive]] | None = None) -> None:
        self._comments = comments or {}
        self.scopes = Scopes()
        self.sections = [Section(f"{self.path}:1", 0)]
        self.skipping: dict[str, int] = {}  # "section" or "unread", and the level that ends it
        self._entries: list[Entry] = []

    def _reading_deadline(self) -> float:
        return max(deadline_after(self.time_limit), time.monotonic() + LEAST_READING_TIME)

    def report(self) -> Report:
        """Return the findings that `entries()` has yielded."""
        inline = sum(found.kind == "inline" for found in self.found)
        sources = {k: found.text for k, found in enumerate(self.found) if found.kind == "display"}
        return Report(self.path, self._entries, inline, self.is_guessing, sources)

    def entries(self) -> Iterator[Entry]:
        waiting: list[Found] = []  # comments that speak of the next display
        end = Found("heading", self.path, 0, level=DISPLAY)
        for number, found in enumerate([*self.found, end]):
            added = self._comments.get(number, ())
            for one in *(replace(found, kind="comment", directives=(d,)) for d in added), found:
                for entry in self._visit(number, one, waiting):
                    self._entries.append(replace(entry, display=number))
                    yield self._entries[-1]

    def _visit(self, number: int, found: Found, waiting: list[Found]) -> Iterator[Entry]:
        if found.kind == "problem":
            yield _problem(found, found.error or "")
        elif found.kind == "heading":
            while waiting:
                yield _problem(waiting.pop(0), "no display follows this comment in its section")
            self.scopes.enter_section(found.level)
            self.skipping = {kind: n for kind, n in self.skipping.items() if n < found.level}
            self.sections.append(Section(f"{found.path}:{found.line}", number + 1))
        elif found.kind == "comment":
            directive = found.directives[0]
            if directive.kind == "given" and directive.scope != "display":
                self._give(directive, found.path, "section")
            elif directive.kind == "miss":
                yield _problem(found, f"`{directive.text}` is no mark: write `% skip: reason`")
            elif directive.kind in _LASTING:
                self.skipping.setdefault(directive.kind, self.scopes.level)
            else:
                waiting.append(found)
        elif found.kind != "inline" and (found.text.strip() or found.directives):
            while waiting and found.follows_words:
                yield _problem(waiting.pop(0), "words stand between this comment and its display")
            directives = [d for source in (*waiting, found) for d in source.directives]
            waiting.clear()
            skips_unread = "unread" in {*self.skipping, *(d.kind for d in directives)}
            for entry in self._display(number, found, directives):
                is_waived = skips_unread and entry.is_unread
                yield replace(entry, status="skipped", verdict=None) if is_waived else entry
            self.scopes.leave(DISPLAY)

    def _give(self, given: Directive, path: Path, default: str) -> None:
        levels = {"display": DISPLAY, "section": self.scopes.level, "file": FILE}
        level = levels[given.scope or default]
        self.scopes.add(given.text, level, f"{path}:{given.line}", given.is_guess)

    def _display(self, number: int, found: Found, directives: list[Directive]) -> list[Entry]:
        for directive in directives:
            if directive.kind == "given":
                self._give(directive, found.path, "display")
        marks = {directive.kind for directive in directives} - {"given", "miss", *_LASTING}
        if len(marks) > 1:
            return [_problem(found, f"a display takes one mark, not {' and '.join(sorted(marks))}")]
        if "skipped" in marks or "section" in self.skipping:
            return [Entry(found.path, found.line, "skipped", " ".join(found.text.split()))]
        if found.error:
            return [_problem(found, found.error)]
        if "assumption" in marks and _declares(found.text):
            return [self._keep(found, found.line, "assumption", found.text.strip())]
        try:
            return self._read(number, found, marks)
        except IllFormed as error:
            entry = _problem(found, error)
            return [_lacking_shapes(entry) if self.is_guessing else entry]
        except OutOfTime:
            verdict = Verdict("undecided", reason="The time limit was reached while reading it.")
            return [Entry(found.path, found.line, "undecided", found.text.strip(), verdict)]

    def _keep(self, found: Found, line: int, status: str, given: str) -> Entry:
        """Let a definition or an assumption hold for the rest of the section."""
        self.scopes.add(given, self.scopes.level, f"{found.path}:{line}")
        return Entry(found.path, line, status, given)

    def _read(self, number: int, found: Found, marks: set[str]) -> list[Entry]:
        deadline, text = time.monotonic() + self.time_limit, found.text
        with metered(self._reading_deadline()):
            text, guessed, givens = self._with_givens(text, marks)
            display = read_display(
                text, givens, defining="definition" in marks, is_guessed=self.is_guessing
            )
        errors = [step.error for step in display.steps if step.error]
        is_law = any(error.subject == DISTRIBUTION for error in errors) and r"\\" not in text
        if errors and ("assumption" in marks or (marks and is_law)):
            # Read as a given, it is taken in whole, or else nothing below it gets a verdict.
            kept = self._keep(found, found.line, "assumption", " ".join(text.split()))
            with suppress(IllFormed), metered(self._reading_deadline()):
                stated = self.scopes.about(text)
                guessed_for(text, stated) if self.is_guessing else read_givens(stated)
                return [kept]
        if not self.is_guessing:
            self._check_pluses(found, display.givens)
            for step in (x for x in display.steps if x.error and ":=" in x.text):
                self.scopes.remember(step.text, f"{found.path}:{found.line}")
        if guessed or any(error.cause == "undeclared" for error in errors):
            self.sections[-1].displays[number] = text, self.scopes.about(text)

        is_guess = text != found.text and not marks
        entries = [
            replace(self._keep(found, found.line, "definition", new.text), is_guess=is_guess)
            for name, new in display.givens.definitions.items()
            if name not in givens.definitions
        ]
        steps: list[Step] = []
        for step in (replace(step, line=found.line + step.line - 1) for step in display.steps):
            if "assumption" in marks and step.kind == "identity" and not step.conditions:
                assert step.claim
                entries.append(self._keep(found, step.line, "assumption", step.claim.text))
            else:
                steps.append(step)
        if steps:
            shown = replace(found, text=text)
            entries += self._judged(shown, steps, guessed, "premise" in marks, deadline)
        return entries or [_problem(found, "this display has no equation")]

    def _check_pluses(self, found: Found, givens: Givens) -> None:
        """Refuse a P^+ that was a name and has no given now. It would read as a pseudo-inverse."""
        known = {*givens.declarations, *givens.definitions}
        for name, ended in sorted(self.scopes.ended.items()):
            if name.endswith("^{+}") and name not in known and name in names_in(found.text):
                cause = "could not be read" if ended.is_guess else "has ended"
                advice = r"mend or repeat it, or write ^\dagger for the pseudo-inverse"
                raise undeclared(name, f"what {ended.place} says of {name} {cause}: {advice}")

    def _with_givens(self, text: str, marks: set[str]) -> tuple[str, list[str], Givens]:
        """Return the text with its likely definitions, the guessed givens, and all the givens."""
        if not self.is_guessing:
            return text, [], self.scopes.in_force(text)
        section = self.sections[-1]
        ended = {name for name, given in self.scopes.ended.items() if not given.is_guess}
        taken = set() if "definition" in marks else section.names | ended
        text = text if "assumption" in marks else as_definitions(text, taken)
        section.names |= names_in(text)
        return text, *guessed_for(text, self.scopes.about(text))

    def _judged(
        self, found: Found, steps: list[Step], guessed: list[str], is_premise: bool, deadline: float
    ) -> list[Entry]:
        """Judge the steps of a display, and remember what it draws from a premise."""
        verdicts = judge_derivation(steps, seconds_until(deadline), hints=self.hints).steps
        rows = joined(steps, verdicts, is_premise, deadline, self.hints)
        entries = [self._entry(found, row) for row in rows]
        if guessed := guessed + self.scopes.guesses_about(found.text):
            entries = [_under_guess(entry, guessed) for entry in entries]
            if self.hints or found in self._with_slips:
                entries = self._explained(entries, rows, found.text)
        entries = [self._unless_derived(entry, found.text, deadline) for entry in entries]
        self.sections[-1].results += [
            (relation_to_latex(step.claim), f"{found.path}:{step.line}")
            for step, verdict, role in rows
            if step.claim and (role or (verdict and step.kind == "implies"))
        ][-1:]
        return entries

    def _entry(self, found: Found, row: Judged) -> Entry:
        step, verdict, role = row
        if role == "premise":
            return Entry(found.path, step.line, role, step.text)
        entry = Entry(found.path, step.line, verdict.status, step.text, self._named(verdict))
        return replace(entry, role=role, is_unread=verdict.cause == "notation")

    def _unless_derived(self, entry: Entry, text: str, deadline: float) -> Entry:
        """A step is not refuted if it follows from what an earlier display drew from a premise."""
        if entry.verdict is None or entry.status != "refuted":
            return entry
        for result, place in reversed(self.sections[-1].results[-MAX_RESULTS:]):
            steps = []
            with suppress(IllFormed, OutOfTime), metered(deadline):
                givens = read_givens([*self.scopes.about(f"{text} {result}"), result])
                steps = [x for x in read_display(text, givens).steps if x.text == entry.text]
            if steps and judge_derivation(steps[:1], seconds_until(deadline), hints=False):
                line = f"`% given (display) {result}`"
                reason = f"It needs the result at {place}. If that is meant, write {line}"
                verdict = replace(entry.verdict, status="undecided", reason=reason, hints=())
                return replace(entry, status="undecided", verdict=verdict, needs=(result,))
        return entry

    def _named(self, verdict: Verdict) -> Verdict:
        """Say so if an undeclared name is one whose given has ended."""
        ended = self.scopes.ended.get(verdict.subject) if verdict.cause == "undeclared" else None
        is_known = ended and not ended.is_guess
        return replace(verdict, reason=_out_of_scope(ended)) if ended and is_known else verdict

    def _explained(self, entries: list[Entry], rows: list[Judged], text: str) -> list[Entry]:
        """Find the failing steps that earlier definitions prove, and the likely slips."""
        deadline, ended = deadline_after(self.time_limit), self.scopes.ended_about(text)
        wanted = {k for k, entry in enumerate(entries) if entry.needs is not None}
        again: dict[str, Step] = {}
        with suppress(IllFormed, OutOfTime), metered(deadline):
            if ended and wanted:
                stated = [*(given.outline.text for given in ended), *self.scopes.about(text)]
                steps = read_display(text, guessed_for(text, stated)[1]).steps
                again = {x.text: x for x in steps if not x.error or x.error.shapes}
        wider = [row._replace(step=again.get(row.step.text, row.step)) for row in rows]
        for k in sorted(wanted):
            step = again.get(entries[k].text)
            if step and (verdict := judge_derivation([step], seconds_until(deadline), hints=False)):
                entries[k], wider[k] = _needing(entries[k], step, ended), Judged(step, verdict)
                wanted.remove(k)
        slips = likely_slips(rows, wanted, deadline)
        if again and not slips:
            slips = likely_slips(wider, wanted, deadline)
        for k in sorted(wanted - slips.keys()):
            # `y = ...` for a name in use is no definition, but later displays may take it as one.
            if (defined := as_definitions(entries[k].text, ())) != entries[k].text:
                self.scopes.remember(defined, entries[k].place)
        return [_slipped(x, slips[k]) if k in slips else x for k, x in enumerate(entries)]


def _needing(entry: Entry, step: Step, ended: Sequence[Given]) -> Entry:
    assert step.claim and entry.verdict is not None
    used = bearing_on([step.claim], step.givens).definitions
    needed = [given for given in ended if given.outline.name in used]
    hints = tuple(Sentence(_out_of_scope(given, "given?")) for given in needed)
    needs = tuple(given.outline.text for given in needed)
    return replace(entry, verdict=replace(entry.verdict, hints=hints), needs=needs)


def _slipped(entry: Entry, edit: Sentence) -> Entry:
    assert entry.verdict is not None
    reason = "It fails under the guessed givens, and one small edit mends it."
    hints = (edit, *(hint for hint in entry.verdict.hints if hint.givens))
    return replace(entry, verdict=replace(entry.verdict, reason=reason, hints=hints), slip=edit)


def _under_guess(entry: Entry, guessed: list[str]) -> Entry:
    """What fails under guessed givens may yet be true under the author's."""
    if entry.verdict is None or not (entry.verdict.givens or entry.status == "ill-formed"):
        return entry  # It is not checked, or speaks of numbers alone.
    verdict = replace(entry.verdict, guessed=tuple(guessed))
    if verdict.status != "refuted" and not verdict.example:
        return _lacking_shapes(replace(entry, verdict=verdict))
    needs = next((hint.givens for hint in verdict.hints if hint.givens), ())
    reason = "It does not hold under the guessed givens alone."
    verdict = replace(verdict, status="undecided", reason=reason)
    return replace(entry, status="undecided", verdict=verdict, needs=needs)


def _lacking_shapes(entry: Entry) -> Entry:
    """A clash of guessed shapes is no error in the mathematics."""
    if entry.verdict is None or entry.verdict.cause not in ("shapes", "undeclared"):
        return entry
    return replace(entry, verdict=replace(entry.verdict, cause="undeclared"), needs=())


def _out_of_scope(given: Given, mark: str = "given") -> str:
    kind = "definition" if given.called_by else "given"
    return (
        f"{given.outline.name} is out of scope: its {kind} at {given.place} has ended. "
        f"To keep it, write `% {mark} (file) {given.outline.text}` just below that"
    )


def _problem(found: Found, error: IllFormed | str) -> Entry:
    error = IllFormed(error) if isinstance(error, str) else error
    text = " ".join(found.text.split())
    verdict = replace(unreadable(error, text, found.line), reason=error.message)
    return Entry(found.path, found.line, "ill-formed", text, verdict)


def _declares(text: str) -> bool:
    with suppress(IllFormed):
        return bool(sorted_lines([text]).declared)
    return False

"""The questions that an assignment is written with. docs/instructors.md has an example of each.

Released notebooks call these names, so their meaning and the numbers that a seed gives are fixed.
"""

from __future__ import annotations

import hashlib
import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from rp_teach.course.kit import properties as by_properties
from rp_teach.course.kit.answers import Answer, LocalAnswer
from rp_teach.course.kit.classlist import find_seed
from rp_teach.course.kit.counterexample import Unknowns, mark_counterexample
from rp_teach.course.kit.marks import GRADER_ERROR, WAITING, CheckFailed, Mark, NoResult, verbatim
from rp_teach.course.kit.properties import Cases, Property
from rp_teach.course.kit.task import Task

if TYPE_CHECKING:
    import numpy as np

Option = TypeVar("Option")


def close(actual: Any, expected: Any, tolerance: float = 1e-7) -> bool:
    """Say whether two arrays have one shape and agree, relative to the largest expected entry.

    An expected value of zero is met within the tolerance itself. NaN is close to nothing.
    """
    import numpy as np

    actual, expected = np.asarray(actual, dtype=complex), np.asarray(expected, dtype=complex)
    scale = np.abs(expected).max(initial=0) or 1
    return actual.shape == expected.shape and bool(
        np.all(np.abs(actual - expected) <= tolerance * scale)
    )


def random_state(*labels: str) -> np.random.RandomState:
    """Return a stream fixed by the labels. Unlike Generator's, it is the same in every NumPy."""
    import numpy as np

    digest = hashlib.sha256("\0".join(labels).encode()).digest()
    return np.random.RandomState(np.frombuffer(digest, "<u4"))


@dataclass(frozen=True)
class Check:
    """One call of `Question.check`: what it was given."""

    question: Question
    answer: Any
    properties: Sequence[Property] = ()
    cases: Cases | None = None
    weight: float = 1

    def mark(self, answer: Answer, *labels: str) -> Mark:
        """Mark the answer. The labels fix the inputs that a function is tried on."""
        try:
            return self.question.mark(answer, self, labels)
        except NoResult as error:
            return Mark(0, str(error), error.status)


def check_in_notebook(check: Check) -> None:
    """Show the student how the answer fares.

    A wrong one fails the cell only if a program runs the notebook. A person's Run All goes on.
    """
    from IPython.display import Markdown, display

    from rp_teach.attended import is_attended

    question = check.question
    mark = check.mark(LocalAnswer(check.answer), question.seed, question.name, "own")
    if mark.verdict is not None:
        display(mark.verdict)
    if mark.credit == 1:
        print(f"{question.title}: passed.")
        return
    text = mark.message if mark.verdict is None else mark.message.partition("\n\n")[0]
    if mark.status == WAITING:
        text += " If you hand this in, your instructor will mark it."
    if mark.rubric:
        shown = "; ".join(x.idea for x in mark.rubric if x.shown) or "none yet"
        count = f"{sum(x.shown for x in mark.rubric)} of {len(mark.rubric)}"
        text += f"\n\nIdeas shown ({count}): {shown}. That earns {mark.credit:.0%} of the points."
    if mark.status == GRADER_ERROR:
        text += f"\n\nShow your instructor this:{verbatim(mark.doubt)}"
    display(Markdown(text))
    if mark.status == WAITING:
        return
    if not is_attended():
        raise CheckFailed(mark.message)
    print(f"{question.title}: NOT passed.")


@dataclass(frozen=True, kw_only=True, repr=False)
class Question:
    """What all four kinds share. As the last line of a cell, a question shows itself typeset."""

    name: str
    title: str
    prompt: str
    seed: str
    numbers: Mapping[str, Any] = field(default_factory=dict)

    # Grading replaces this, to collect the master's checks and to skip a submission's.
    on_check: ClassVar[Callable[[Check], None]] = check_in_notebook

    def fill(self, template: str) -> str:
        """Put this student's numbers, as LaTeX, in place of each <<name>>."""
        return re.sub(r"<<(\w+)>>", lambda found: _latex(self.numbers[found[1]]), template)

    def statement(self) -> str:
        """Return this student's question in Markdown."""
        return self.fill(self.prompt).strip()

    def mark(self, answer: Answer, check: Check, labels: Sequence[str]) -> Mark:
        raise NotImplementedError

    def _repr_markdown_(self) -> str:
        return self.statement()

    def __repr__(self) -> str:
        return f"<question {self.name}>"


@dataclass(frozen=True, kw_only=True, repr=False)
class Derivation(Question):
    """Get from `start` to `goal` or, with no goal, to a form `without` some symbols."""

    given: Sequence[str]
    start: str
    goal: str | None = None
    without: Sequence[str] = ()
    at_most: int | None = None
    steps: int = 3
    working: int = 1
    ideas: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (self.goal is None) == (not self.without and self.at_most is None):
            raise ValueError(f"{self.name}: give either a goal, or `without` and/or `at_most`")
        if self.ideas:
            from rp_teach.course.kit.derivation import check_ideas

            check_ideas(self.ideas)

    def statement(self) -> str:
        return f"{super().statement()}\n\n{self.task().statement()}"

    def check(self, answer: str) -> None:
        """Check a chain of steps typed in LaTeX."""
        Question.on_check(Check(self, answer))

    def mark(self, answer: Answer, check: Check, labels: Sequence[str]) -> Mark:
        return self.score(answer.value())

    def score(self, answer: str) -> Mark:
        """Return the `credit`, from 0 to 1, and the `status` that grading gives this answer."""
        from rp_teach.course.kit.derivation import Attempt, Route, mark_derivation

        if not isinstance(answer, str):
            return Mark(0, 'Give your steps as LaTeX in a raw string: `r"""..."""`.')
        return mark_derivation(Attempt(answer, Route.of(self.task())))

    def worked(self) -> str:
        """Return the tutor's solution, which a master can use as its own."""
        from rp_teach.checker import explain

        task = self.task()
        sign = r"\Rightarrow" if "=" in task.start else "="
        if not (found := task.goal and explain(f"{task.start} {sign} {task.goal}", task.given)):
            raise ValueError(f"{self.name}: the tutor has no steps for this. Write the solution.")
        return found.latex

    def scheme(self, solution: str | None = None) -> dict[str, float]:
        """Return the ideas that earn points, or those of a solution, as `ideas` takes them."""
        from rp_teach.course.kit.derivation import Attempt, Route, ideas_in

        route = Route.of(self.task())
        return route.scheme.points if solution is None else ideas_in(Attempt(solution, route))

    def task(self) -> Task:
        """Return the derivation with this student's numbers filled in."""
        return Task(
            given=[self.fill(given) for given in self.given],
            start=self.fill(self.start),
            goal=self.goal and self.fill(self.goal),
            without=[self.fill(symbol) for symbol in self.without],
            at_most=self.at_most,
            steps=self.steps,
            working=self.working,
            ideas={self.fill(idea): points for idea, points in self.ideas.items()},
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class Counterexample(Question):
    """Find matrices and scalars, named in `unknowns`, that meet some conditions."""

    unknowns: Unknowns

    def check(self, answer: Mapping[str, Any], conditions: Sequence[Property]) -> None:
        """Check a dict of matrices against every condition, exactly."""
        Question.on_check(Check(self, answer, _some(conditions)))

    def mark(self, answer: Answer, check: Check, labels: Sequence[str]) -> Mark:
        return mark_counterexample(answer.value(), self.unknowns, check.properties)


class Code(Question):
    """Write a function, or compute a value, that has some properties."""

    def check(
        self,
        answer: Any,
        properties: Sequence[Property],
        cases: Cases | None = None,
        weight: float = 1,
    ) -> None:
        """Check a function's result on each case or, with no cases, check a value."""
        Question.on_check(Check(self, answer, _some(properties), cases, weight))

    def mark(self, answer: Answer, check: Check, labels: Sequence[str]) -> Mark:
        if check.cases is None:
            return by_properties.mark_value(answer.value(), check.properties)
        return by_properties.mark_function(
            answer, check.properties, check.cases(random_state(*labels))
        )


class Written(Question):
    """Answer in words, in a Markdown cell that the instructor marks."""


class Assignment:
    """One student's assignment: the source of their numbers, and of their questions."""

    def __init__(self, seed: str) -> None:
        self.seed = seed
        self.questions: dict[str, Question] = {}
        self.titles: dict[str, str] = {}  # By name. A released copy takes them from its headings.

    @classmethod
    def for_student(cls, student_id: str | int, class_list: str) -> Assignment:
        """Return the assignment of one student, in a notebook that the whole class shares."""
        return cls(find_seed(str(student_id), class_list))

    def show(self, *names: str) -> None:
        """Typeset these questions under the cell."""
        from IPython.display import display

        display(*(self.questions[name] for name in names))

    def random(self, label: str) -> np.random.RandomState:
        """Return this student's random stream for the label, from its beginning."""
        return random_state(self.seed, label)

    def pick(self, label: str, options: Sequence[Option]) -> Option:
        """Return this student's choice among the options."""
        return options[int(self.random(label).randint(len(options)))]

    def derivation(self, name: str, prompt: str, **details: Any) -> Derivation:
        return self._add(Derivation, name, prompt, details)

    def practice(self, name: str, topic: str, level: int = 2, **details: Any) -> Derivation:
        """Return a derivation that is drawn for this student from one of the practice topics."""
        from rp_teach.course.kit.practice import draw

        drawn = draw(topic, f"{self.seed} {name}", level)
        prompt = details.pop("prompt", "Derive this, one rule at a time.")
        return self.derivation(name, prompt, **drawn._asdict(), **details)

    def counterexample(self, name: str, prompt: str, **details: Any) -> Counterexample:
        return self._add(Counterexample, name, prompt, details)

    def code(self, name: str, prompt: str, **details: Any) -> Code:
        return self._add(Code, name, prompt, details)

    def written(self, name: str, prompt: str, **details: Any) -> Written:
        return self._add(Written, name, prompt, details)

    def _add(self, kind: type[Question], name: str, prompt: str, details: dict[str, Any]) -> Any:
        prompt, title = inspect.cleandoc(prompt), self.titles.get(name, name)
        self.questions[name] = kind(
            name=name, title=title, prompt=prompt, seed=self.seed, **details
        )
        return self.questions[name]


def _some(properties: Sequence[Property]) -> list[Property]:
    if not properties:
        raise ValueError("a check needs at least one property")
    return list(properties)


def _latex(value: Any) -> str:
    if isinstance(value, Fraction) and value.denominator != 1:
        sign = "-" if value < 0 else ""
        return rf"{sign}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple | range):
        return str(value)
    rows: list[Any] = [
        row if hasattr(row, "__len__") and not isinstance(row, str) else [row] for row in value
    ]
    body = r" \\ ".join(" & ".join(map(_latex, row)) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"

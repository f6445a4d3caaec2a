"""What a derivation question asks of one student, and how that is put to them."""

from dataclasses import dataclass, field

# The operations that a final form can be asked to do without, as the question words them.
OPERATIONS = {
    "det": "determinant",
    "differential": "differential",
    "gradient": r"$\nabla$",
    "hadamard": r"$\odot$",
    "inverse": "matrix inverse",
    "kron": r"$\otimes$",
    "log": "logarithm",
    "power": "matrix power",
    "trace": "trace",
    "transpose": "transpose",
    "vec": r"$\operatorname{vec}$",
}


@dataclass(frozen=True)
class Task:
    """A derivation with the student's numbers filled in. The guide explains each field."""

    given: list[str]
    start: str
    goal: str | None
    without: list[str]
    at_most: int | None
    steps: int
    working: int
    ideas: dict[str, float] = field(default_factory=dict)

    def statement(self) -> str:
        """Return the givens, the start and the finish in Markdown, typeset and to copy."""
        parts = ["Given:", "\n".join(f"- {_given(given)}" for given in self.given)]
        parts += ["Start from", f"$$\n{self.start}\n$$"]
        if self.goal:
            parts += ["and reach", f"$$\n{self.goal}\n$$"]
        else:
            parts.append(f"and reach a form with {self.form()}.")
        if self.working:
            lines = "one line" if self.working == 1 else f"{self.working} lines"
            parts.append(f"Show at least {lines} of working in between.")
        parts.append(f"The start in LaTeX, to copy: `{self.start}`")
        return "\n\n".join(parts)

    def form(self) -> str:
        """Say in words what the last line must look like, when no goal is shown."""
        rules = [f"no {OPERATIONS.get(symbol, f'${symbol}$')}" for symbol in self.without]
        if self.at_most is not None:
            rules.append(f"at most {self.at_most} matrix symbols (repeats count)")
        return " and ".join(filter(None, [", ".join(rules[:-1]), rules[-1]]))


def _given(given: str) -> str:
    if ":=" in given or ":" not in given:
        return f"${given}$"
    name, description = given.split(":", 1)
    shape, *properties = (part.strip() for part in description.split(","))
    size = shape.replace(" x ", r" \times ").replace("*", " ")
    words = ["a scalar" if shape == "scalar" else f"${size}$", *properties]
    return f"${name.strip()}$ is {', '.join(words)}"

"""Sentences, formulas and source code as cell outputs."""

import inspect
from collections.abc import Callable
from typing import Any

import sympy
from IPython.display import display


def say(markdown: str) -> None:
    """Show Markdown, so that a sentence can quote a computed number."""
    display({"text/markdown": markdown, "text/plain": markdown}, raw=True)


def show_math(*parts: Any) -> None:
    """Typeset one line. Strings are LaTeX; anything else is printed by sympy."""
    line = " ".join(part if isinstance(part, str) else sympy.latex(part) for part in parts)
    say(f"$$\n{line}\n$$")


def show_source(*functions: Callable[..., Any]) -> None:
    """Show the code that really runs, so that no pasted copy can drift from it."""
    code = "\n\n".join(inspect.getsource(function) for function in functions)
    say(f"```python\n{code}```")

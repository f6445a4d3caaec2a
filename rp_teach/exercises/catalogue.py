"""Finding an exercise by its number."""

import pkgutil
import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from rp_teach.exercises import chapters
from rp_teach.exercises.base import Exercise


def modules(code: bool = True) -> list[str]:
    """Name the modules of exercises. Those with code come last, since they load NumPy."""
    names = [f"{chapters.__name__}.{m.name}" for m in pkgutil.iter_modules(chapters.__path__)]
    with_code = [name for name in names if name.endswith("_code")]
    return [name for name in names if name not in with_code] + (with_code if code else [])


def every_exercise(code: bool = True) -> Iterator[Exercise]:
    for name in modules(code):
        yield from import_module(name).EXERCISES


def exercise(number: str) -> Any:
    """Return one of the book's exercises, such as "2.1". It shows itself, and has `.check`."""
    for found in every_exercise():
        if found.number == number:
            return found
    raise ValueError(f'There is no exercise {number!r}. Give its number in quotes, such as "2.1".')


def shown_by(source: str) -> Exercise | None:
    """Return the exercise that a notebook cell shows, if that is all that the cell does."""
    found = re.fullmatch(r'rp\.exercise\("([^"]+)"\)', source.strip())
    return exercise(found[1]) if found else None

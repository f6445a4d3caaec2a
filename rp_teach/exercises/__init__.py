"""The book's exercises. Each is written once, for the site, JupyterLab and the PDF.

Everything but `Code` also runs in the browser, so it imports only the checker and the course's kit.
"""

from rp_teach.exercises.algebra import Derivation, Formula
from rp_teach.exercises.base import Checked, Exercise, Written
from rp_teach.exercises.catalogue import every_exercise, exercise
from rp_teach.exercises.choice import Choice
from rp_teach.exercises.code import Code
from rp_teach.exercises.feedback import Feedback
from rp_teach.exercises.numeric import Counterexample, Number

__all__ = [
    "Checked",
    "Choice",
    "Code",
    "Counterexample",
    "Derivation",
    "Exercise",
    "Feedback",
    "Formula",
    "Number",
    "Written",
    "every_exercise",
    "exercise",
]

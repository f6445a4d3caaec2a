"""Proves matrix identities for every size. It shares no code with the search for counterexamples."""

from .attempt import Attempt, prove
from .simplification import simplify
from .steps import Step

__all__ = ["Attempt", "Step", "prove", "simplify"]

"""Proves matrix identities for every size. The search for counterexamples shares no code."""

from .attempt import Attempt, prove
from .simplification import simplify
from .steps import Step

__all__ = ["Attempt", "Step", "prove", "simplify"]

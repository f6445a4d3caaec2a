"""What is known of each operator: how it is written, where it exists, and its derivative."""

from rp_teach.checker.operators.table import OPERATORS, Operator, are, conditions

__all__ = ["OPERATORS", "Operator", "are", "conditions"]

"""What a student's notebook imports: the questions, and the marking of one answer.

Nothing here needs the `course` extra. Derivations and counterexamples are marked with the checker
and sympy alone, so NumPy and IPython are imported only where they are used.
"""

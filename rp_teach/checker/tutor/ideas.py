"""The rules as a teacher counts them: some are one idea, and some are only chores."""

SHORT = 3  # rules, in a short step or question
CLEAR, CITE = "clear the inverses", "use a side calculation"
DEFINITION, TURN = "use the definition", "cycle a trace, or transpose a number"
MULTIPLY_OUT, COLLECT, READ_OFF = "multiply out", "collect like terms", "read off the derivative"
# A rule and its reverse are one idea, and so are the ways to turn a trace round.
_SAME = {
    "factor out": MULTIPLY_OUT,
    "recognise a definition": DEFINITION,
    **dict.fromkeys(["cycle the trace", "transpose inside the trace", "transpose a number"], TURN),
    "use symmetry": "transpose",
    "use that a constant does not move": "take d inside",
}
# These are ideas only in a question that has no others.
CHORES = frozenset(
    {COLLECT, "split the trace", "take d inside", "move terms across"}
    | {"gather what multiplies the differential", CLEAR}
)
TIDYING = frozenset({"transpose", MULTIPLY_OUT, COLLECT})
SLIGHT = ("transpose", DEFINITION, MULTIPLY_OUT)


def idea_of(rule: str) -> str:
    return _SAME.get(rule, rule)


def main_ideas(ideas: set[str]) -> set[str]:
    """Leave out the slight ideas, or as many of them as leaves two."""
    fewer = (ideas - set(SLIGHT[:k]) for k in (3, 2, 1))
    return next((x for x in fewer if len(x) > 1), ideas)

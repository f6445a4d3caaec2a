"""The shortest form that the rules give an expression, with its derivatives worked out."""

from contextlib import suppress

from rp_teach.checker.kernel.problem import Sequent
from rp_teach.checker.limits import GiveUp, OutOfWork, metered
from rp_teach.checker.operators import Trait, having
from rp_teach.checker.operators.calculus import Calculus
from rp_teach.checker.tactics.givens import learn_givens
from rp_teach.checker.tactics.readback import Unwritable, Writer, with_index_letters
from rp_teach.checker.tactics.search import Options, ProofSearch, defined_names
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens, Problem, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.structure import rewritten
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.adjoint import gradient_of
from rp_teach.checker.tutor.stepper import Stepper
from rp_teach.checker.tutor.worked import WORK

_KERNEL_WORK = 1_000_000
_MOVED = ("variable", "member", "differential")


def simplest(e: Expr, givens: Givens, deadline: float) -> Expr:
    """Return an equal expression with no gradient or Jacobian, and with d on variables only.

    The differential of a determinant is written with the inverse, so it holds where that exists.
    Nothing here proves the result. Raises ValueError with the cause if there is none.
    """
    try:
        found = _by_rules(e, givens, deadline)
        if not found:  # The kernel differentiates anything, but shows no steps.
            with metered(deadline, _KERNEL_WORK):
                found = _by_kernel(e, givens)
            found += [line for x in found for line in _by_rules(x, givens, deadline)]
    except GiveUp as stop:
        raise ValueError(f"This cannot be worked out: {stop}.") from None
    except RecursionError:
        raise ValueError("This cannot be worked out: it is nested too deeply.") from None
    return with_index_letters(rewritten(min(found, key=_length), ln.as_in_print))


def _length(e: Expr) -> int:
    """Count the symbols, the terms, and each transpose that is not yet worked out."""
    turned = (x.args[0] for x in ln.parts_of(e) if x.op == "transpose")
    return (
        2 * ln.weight(e)
        + 4 * len(ln.terms_of(e))
        + sum(1 + 2 * (x.op in ("transpose", "matmul")) for x in turned)
    )


def _by_rules(e: Expr, givens: Givens, deadline: float) -> list[Expr]:
    def is_done(part: Expr) -> bool:
        is_leaf = part.op == "differential" and part.args[0].op in _MOVED
        return is_leaf or part.op not in having(Trait.DERIVATIVE)

    found = []
    with suppress(OutOfWork), metered(deadline, WORK):
        found.append(ln.tidy(e))
        for move in Stepper(givens).path(found[0]):
            found.append(move.after)
    return [line for line in found if all(map(is_done, ln.parts_of(line)))]


def _by_kernel(e: Expr, givens: Givens) -> list[Expr]:
    """Return the result with its brackets, and multiplied out, as far as each can be written."""
    problem = Problem(Relation(e, e), givens)
    run = ProofSearch(Sequent(problem), Options(), defined_names(problem))
    learn_givens(run.k, eliminating=True)
    run.settle_domain()
    calculus = Calculus(givens)
    result = calculus.worked_out(e)
    form = run.k.reduce(run.k.algebra.form(result))
    writer = Writer(run.k.algebra)
    gradient = gradient_of(e, calculus) if e.op == "gradient" else None
    found = [gradient] if gradient else []
    with suppress(Unwritable):
        expanded = writer.form(form)
        found += [] if writer.glossary else [expanded]
    return [rewritten(x, _without_adjugate) for x in found or [result]]


def _without_adjugate(e: Expr) -> Expr:
    """Jacobi's formula is more familiar with the inverse."""
    return ex.scale(ex.det(e.args[0]), ex.inverse(e.args[0])) if e.op == "adjugate" else e

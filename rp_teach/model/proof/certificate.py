"""The verdict on a candidate: its gap to a proved lower bound, and whether that is small."""

from dataclasses import dataclass

from rp_teach.model.problem import Problem
from rp_teach.model.proof.bound import RELATIVE_GAP, tolerance
from rp_teach.model.proof.search import Outcome


@dataclass(frozen=True)
class Certificate:
    """How far a candidate can be from the global minimum, up to floating-point error.

    Attributes:
        certified: Whether gap <= 1e-6 * objective, or the fit is exact.
        gap: `objective` less `lower_bound`.
        objective: phi at the candidate loadings, with the best factors for them.
        lower_bound: No factors and loadings have a lower phi.
        n_bounds: How many bounds the search computed.
        reason: Why the candidate is or is not certified.
    """

    certified: bool
    gap: float
    objective: float
    lower_bound: float
    n_bounds: int
    reason: str

    def __bool__(self) -> bool:
        return self.certified

    def __repr__(self) -> str:
        gap = "" if self.certified else f" The gap is {self.gap:.4g}."
        return f"{self.reason} The objective is {self.objective:.6g}.{gap}"


def judge(problem: Problem, phi: float, is_exact: bool, outcome: Outcome) -> Certificate:
    """Compare a candidate's objective phi with the bound that the search proved."""
    lower, best = min(problem.phi(outcome.lower), phi), problem.phi(outcome.run.point.loss)
    allowed = problem.phi(tolerance(problem, phi / problem.phi(1)))
    # With a singular V, sweeps can approach the bound for ever with no minimum to reach.
    # An exact fit that needed no sweep is the exception.
    exact = is_exact and len(outcome.run.losses) == 1
    doubtful = problem.is_singular and not exact
    certified = (phi - lower <= RELATIVE_GAP * phi or is_exact) and not doubtful
    if certified:
        reason = "Certified: this is the global minimum."
    elif phi - best > allowed:
        reason = f"Not certified: other loadings reach {best:.6g}."
    elif doubtful:
        reason = "Not certified: V is singular, so the objective may have no minimum."
    elif allowed > 1.001 * RELATIVE_GAP * phi:
        reason = (
            "Not certified: the objective is so small beside the total variance that rounding "
            "could hide a better fit. Is one asset in other units than the rest?"
        )
    elif outcome.out_of_budget:
        reason = f"Not certified: the search used all of max_bounds={outcome.n_bounds}."
    else:
        reason = "Not certified: no better fit was found, but the bounds are too loose for this V."
    return Certificate(bool(certified), phi - lower, phi, lower, outcome.n_bounds, reason)

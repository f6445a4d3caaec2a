"""Rational eigenvectors, for hypotheses such as S = U L U' in which S cannot be chosen."""

from random import Random

from flint import fmpq, fmpq_mat

from rp_teach.checker.examples.matrices import columns, eye, null_basis, reflection


def eigenbasis(S: fmpq_mat, random: Random) -> fmpq_mat | None:
    """Return an orthogonal U with U' S U diagonal, or None if no rational one turns up.

    S is symmetric. Eigenvectors of the eigenvalue 0 come last.
    """
    n = S.nrows()
    roots = S.charpoly().roots()
    if sum(count for _, count in roots) < n:
        return None
    # The largest eigenspace goes last, when it is simply what is left.
    roots.sort(key=lambda root: (root[1], root[0]))
    eigenvalues = [value for value, count in roots for _ in range(count)]
    U = eye(n)
    for k, eigenvalue in enumerate(eigenvalues):
        rest = columns(U, range(k, n))
        v = _unit_vector(rest * null_basis((S - eye(n) * eigenvalue) * rest), random)
        if v is None:
            return None
        U = reflection(v - columns(U, [k])) * U  # moves column k to v, and no earlier column
    return columns(U, sorted(range(n), key=lambda k: eigenvalues[k] == 0))


def _unit_vector(basis: fmpq_mat, random: Random) -> fmpq_mat | None:
    """Look in the span of `basis` for a vector whose length is rational."""
    k = basis.ncols()
    mixtures = [basis * fmpq_mat(k, 1, random.choices((0, 1, -1, 2), k=k)) for _ in range(12)]
    for v in [*(columns(basis, [j]) for j in range(k)), *mixtures]:
        square = (v.transpose() * v)[0, 0]
        if square and square.p.is_square() and square.q.is_square():
            return v * fmpq(square.q.isqrt(), square.p.isqrt())
    return None

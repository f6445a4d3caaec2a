"""Change a draft point, as little as is easy, until it meets its hypotheses and premises."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from flint import fmpq, fmpq_mat

from rp_teach.checker.examples import matrices
from rp_teach.checker.examples.conditions import Conditions
from rp_teach.checker.examples.evaluate import Evaluator, Point
from rp_teach.checker.examples.exact import Exact, Undefined, Unknown
from rp_teach.checker.examples.properties import CURVED, ORTHONORMAL, Drawer, coordinates, has
from rp_teach.checker.examples.spectral import eigenbasis
from rp_teach.checker.limits import MAX_DRAWN_ENTRIES, MAX_UNKNOWNS, Meter, TooLarge
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Relation

GUESSES = 10  # at one variable of an equation that no linear solve meets


def draft(conditions: Conditions, sizes: dict[str, int], drawer: Drawer, meter: Meter) -> Point:
    """Draw each variable with its own properties, paying no heed to the equations."""
    values, motion = {}, {}
    shapes = {name: conditions.shape(name, sizes) for name in conditions.declarations}
    if sum(rows * cols for rows, cols in shapes.values()) > MAX_DRAWN_ENTRIES:
        raise TooLarge(f"an example would need more than {MAX_DRAWN_ENTRIES:,} entries")
    for name, (rows, cols) in shapes.items():
        properties = conditions.properties(name)
        meter.spend((15 + rows * cols // 2) * (1 + len(properties)))
        Exact(rows, cols, {}, 4 * bool(properties - {"constant"})).afford_elimination()
        values[name] = drawer.draw(rows, cols, properties)
        if name in conditions.moving:
            motion[name] = [drawer.direction(rows, cols, properties)]
    return Point(sizes, values, motion)


def settle(conditions: Conditions, point: Point, drawer: Drawer, meter: Meter) -> Evaluator | None:
    """Return an evaluator at a point that meets the conditions, or None if none was reached."""
    at = Evaluator(point, meter)
    for _ in range(2 * len(conditions.on_values) + 2):
        met = [e for e in conditions.on_values if at.holds(e)]
        unmet = [e for e in conditions.on_values if e not in met]
        if not unmet:
            break
        at = _solved(conditions, at, unmet[0], met, drawer) or _guessed(
            conditions, at, unmet[0], drawer
        )
    else:
        return None
    if conditions.moving:
        at = _moved(conditions, at)
    return at if conditions.hold(at) else None


def _with(at: Evaluator, name: str, value: fmpq_mat) -> Evaluator:
    return Evaluator(replace(at.point, values=at.point.values | {name: value}), at.meter)


def _residuals(at: Evaluator, equations: Sequence[Relation]) -> fmpq_mat:
    entries = [x for e in equations for x in at.residual(e).rational().entries()]
    Exact(len(entries), 1, {}).afford_elimination()
    return fmpq_mat(len(entries), 1, entries)


def _jacobian(base: fmpq_mat, nudged: Sequence[fmpq_mat], meter: Meter) -> fmpq_mat:
    """Return the matrix of an affine map, from its values at a point and at unit steps from it."""
    Exact(len(nudged), base.nrows(), {}).afford_elimination()
    J = fmpq_mat([(column - base).entries() for column in nudged]).transpose()
    meter.spend(J.nrows() * J.ncols())
    Exact.of(J).afford_elimination()
    return J


def _basis(conditions: Conditions, name: str, point: Point) -> list[fmpq_mat]:
    rows, cols = conditions.shape(name, point.sizes)
    if rows * cols > MAX_UNKNOWNS:
        raise TooLarge(f"an example would need more than {MAX_UNKNOWNS} entries solved for")
    return coordinates(rows, cols, conditions.properties(name))


def _solved(
    conditions: Conditions, at: Evaluator, target: Relation, met: list[Relation], drawer: Drawer
) -> Evaluator | None:
    """Meet `target` by solving for one variable, if possible without undoing what is `met`."""
    names = list(conditions.linear_in[target])
    drawer.random.shuffle(names)
    names.sort(key=lambda name: bool(conditions.properties(name) & CURVED))
    fallback = None
    for name in names:
        linear = [e for e in conditions.on_values if name in conditions.linear_in[e]]
        for system in [linear, [target]] if len(linear) > 1 else [linear]:
            for value in _solutions(conditions, at, name, system):
                if has(value, conditions.properties(name)):
                    solved = _with(at, name, value)
                    if all(map(solved.holds, met)):
                        return solved
                    fallback = fallback or solved
    return fallback


def _solutions(
    conditions: Conditions, at: Evaluator, name: str, system: Sequence[Relation]
) -> list[fmpq_mat]:
    """Solve equations that are affine in one variable.

    The first solution keeps the draft's entries where they are free. If other equations wait,
    the shortest solution comes too: for a generalised inverse, it meets all Penrose's conditions.
    """
    X, basis = at.point.values[name], _basis(conditions, name, at.point)

    def residuals(value: fmpq_mat) -> fmpq_mat:
        return _residuals(at.varied({name: [Exact.of(value)]}), system)

    def combination(x: fmpq_mat) -> fmpq_mat:
        return sum((E * c for E, c in zip(basis, x.entries(), strict=True)), X * 0)

    try:
        base = residuals(X)
        J = _jacobian(base, [residuals(X + E) for E in basis], at.meter)
    except (Undefined, Unknown):
        return []
    step = matrices.solve(J, -base)
    if step is None:
        return []
    found = [X + combination(step)]
    if len(system) < sum(name in conditions.mentions[e] for e in conditions.on_values):
        Exact.of(J * J.transpose() if J.nrows() < J.ncols() else J).afford_elimination()
        x = matrices.solve(J, -residuals(X * 0))
        found += [] if x is None else [combination(matrices.projector(J.transpose()) * x)]
    return found


def _guessed(conditions: Conditions, at: Evaluator, target: Relation, drawer: Drawer) -> Evaluator:
    """Replace one variable of `target`, in the hope of meeting it or of making it solvable."""
    if not conditions.mentions[target]:
        return at
    orthonormal = [n for n in conditions.mentions[target] if conditions.properties(n) & ORTHONORMAL]
    if orthonormal and drawer.random.random() < 0.8:
        name = drawer.random.choice(orthonormal)
        if (U := _eigenvectors(at, name, target, drawer)) is not None:
            return _with(at, name, U)
    name = drawer.random.choice(conditions.mentions[target])
    rows, cols = conditions.shape(name, at.point.sizes)
    best = at
    for _ in range(GUESSES):
        at.meter.spend(40 + rows * cols * cols)
        Exact(rows, cols, {}, 8).afford_elimination()
        value = drawer.special(rows, cols)
        if not has(value, conditions.properties(name)):
            value = drawer.draw(rows, cols, conditions.properties(name))
        best = _with(at, name, value)
        if best.holds(target):
            break
    return best


def _eigenvectors(at: Evaluator, name: str, target: Relation, drawer: Drawer) -> fmpq_mat | None:
    """Propose, for a variable with orthonormal columns, eigenvectors of a matrix beside it."""
    rows, cols = at.point.values[name].nrows(), at.point.values[name].ncols()
    parts = [target.left, target.right, *structure.nodes([target])]
    free = [e for e in parts if name not in structure.variables(Relation(e, e))]
    for part in free[:1] if drawer.random.random() < 0.5 else drawer.random.sample(free, len(free)):
        try:
            value = at.value(part)
            S = value.rational()
        except (Undefined, Unknown):
            continue
        if S.nrows() == rows >= cols and S and rows * rows <= MAX_UNKNOWNS:
            at.meter.spend(60 * rows * rows)
            value.afford_elimination()
            U = eigenbasis(S if S.transpose() == S else S * S.transpose(), drawer.random)
            if U is not None:
                first = drawer.random.choice((0, rows - cols))
                return matrices.columns(U, range(first, first + cols))
    return None


def _moved(conditions: Conditions, at: Evaluator) -> Evaluator:
    """Make the draft differentials tangent to the surfaces, or zero where that fails."""
    point = at.point
    free = [name for name in conditions.moving if not conditions.on_edge(name, point)]
    motion = {name: point.motion[name][:1] for name in free if name in point.motion}
    binding = conditions.surfaces + conditions.on_motion
    tied = [name for name in structure.variables(*binding) if name in motion]
    if tied:
        # In Y = X' X it is Y that should bend, and X that should move in a straight line.
        tied.sort(key=lambda name: max(structure.degree(e, {name}) for e in binding))
        try:
            motion = _tangent(conditions, replace(point, motion=motion), tied, at.meter)
        except (Undefined, Unknown):
            motion = {name: [dX * 0 if name in tied else dX] for name, (dX,) in motion.items()}
    return Evaluator(replace(point, motion=motion), at.meter)


def _tangent(
    conditions: Conditions, point: Point, tied: list[str], meter: Meter
) -> dict[str, list[fmpq_mat]]:
    """Solve for dX, then d(dX), and so on. Each is affine in the newest one, with one matrix."""
    motion = {name: list(steps) for name, steps in point.motion.items()}
    basis = [(name, E) for name in tied for E in _basis(conditions, name, point)]

    def residuals(system: list[Relation], changes: dict[str, list[fmpq_mat]]) -> fmpq_mat:
        return _residuals(Evaluator(replace(point, motion=motion | changes), meter), system)

    def jacobian(system: list[Relation]) -> fmpq_mat:
        nudged = [residuals(system, {name: [motion[name][0] + E]}) for name, E in basis]
        return _jacobian(residuals(system, {}), nudged, meter)

    def correct(J: fmpq_mat, residual: fmpq_mat) -> None:
        step = matrices.solve(J, -residual)
        if step is None:
            raise Unknown
        for (name, E), c in zip(basis, step.entries(), strict=True):
            motion[name][-1] = motion[name][-1] + E * c

    first, *higher = conditions.derivatives
    if conditions.regular_only and not _is_regular(replace(point, motion={}), first, basis, meter):
        raise Unknown
    J = jacobian(first + conditions.on_motion)
    correct(J, residuals(first + conditions.on_motion, {}))
    if first and higher and conditions.on_motion:
        J = jacobian(first)
    for system in higher if first else ():
        for name in tied:
            motion[name].append(motion[name][0] * 0)
        correct(J, residuals(system, {}))
    return motion


def _is_regular(
    point: Point, first: list[Relation], basis: list[tuple[str, fmpq_mat]], meter: Meter
) -> bool:
    """Say whether the Jacobian of the surfaces has as high a rank here as at a generic point.

    By the constant rank theorem, every tangent direction then begins a curve of solutions.
    """

    def jacobian(values: dict[str, fmpq_mat]) -> fmpq_mat:
        nudged = (Evaluator(Point(point.sizes, values, {name: [E]}), meter) for name, E in basis)
        columns = [_residuals(at, first) for at in nudged]
        return _jacobian(columns[0] * 0, columns, meter)

    J = jacobian(point.values)
    if J.rank() == min(J.nrows(), J.ncols()):
        return True
    random, nearby = Random(0), dict(point.values)
    for name, E in basis:
        nearby[name] = nearby[name] + E * fmpq(random.randrange(1, 2**16), 2**18)
    return J.rank() >= jacobian(nearby).rank()

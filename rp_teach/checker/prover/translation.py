"""From expressions to normal forms."""

from __future__ import annotations

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, Size

from .alphabet import Legs
from .budget import GiveUp, spend
from .calculus import ADJUGATE, Calculus
from .coefficients import UNIT, Coefficient, product, times
from .determinants import KRONECKER, PRODUCT, SYLVESTER, Determinants
from .forms import Form, collect, scalar
from .graphs import Network, Term, letters_of, network_of
from .signs import Sign

_SCALAR_OPS = ("number", "size", "trace", "det", "rank", "log", "sqrt", "size_power")
_HIGH_POWER = 8


def _is_square(e: Expr) -> bool:
    return e.shape[0] == e.shape[1]


def can_stay_whole(e: Expr) -> bool:
    """Tell whether multiplying this out may hide more than it shows."""
    long = e.op == "power" and e.data > _HIGH_POWER and e.args[0].op != "variable"
    return (long or e.op in ("kron", "vec")) and not e.is_scalar


class Translator:
    """Translating an inverse, a log or a root records that it exists, so only give it such."""

    def __init__(
        self, givens: Givens, determinants: Determinants, nodes: list[Expr], whole: bool
    ) -> None:
        """With `whole`, Kronecker products, vecs and high powers of sums are single letters."""
        self.whole = whole
        self._wholes: dict[tuple[int | None, tuple[Form, ...]], Form] = {}
        self.determinants, self.functions = determinants, determinants.functions
        self.algebra, self.signs = determinants.algebra, determinants.signs
        self.inverses, self.alphabet = determinants.inverses, determinants.alphabet
        self.calculus = Calculus(givens, self.invertible)
        self.forms: dict[Expr, Form] = {}
        self.leaves: dict[Expr, Form] = {}
        self.relations: dict[Form, None] = {}
        self._adjugates: dict[Form, Form] = {}
        self._splits: dict[Size, tuple[Size, Size]] = {}
        for node in [] if whole else nodes:
            if node.op == "kron":
                pairs = list(zip(node.args[0].shape, node.args[1].shape, strict=True))
            else:
                pairs = [(node.args[0].shape[1], node.args[0].shape[0])] if node.op == "vec" else []
            for first, second in pairs:
                if ONE not in (first, second):
                    self._splits.setdefault(first * second, (first, second))

    def legs(self, size: Size) -> Legs:
        """Split a size as the first Kronecker product or vec of that size does."""
        if size in self._splits:
            spend()
            return tuple(leg for part in self._splits[size] for leg in self.legs(part))
        return () if size == ONE else (size,)

    def invertible(self, e: Expr) -> bool:
        return self.inverses.exists(self.form(e)) or self.signs.is_unit(self.value(ex.det(e)))

    def value(self, e: Expr) -> Coefficient:
        return self.form(e).value

    def form(self, e: Expr) -> Form:
        if e not in self.forms:
            spend()
            self.forms[e] = self._scalar_form(e) if e.op in _SCALAR_OPS else self._matrix_form(e)
        return self.forms[e]

    def _matrix_form(self, e: Expr) -> Form:
        algebra = self.algebra
        if self.whole and can_stay_whole(e):
            return self._as_letter(e)
        match e.op:
            case "variable":
                return self._leaf(e)
            case "differential":
                pushed = self.calculus.eliminate(e)
                return self._leaf(e) if pushed == e else self.form(pushed)
            case "gradient":
                return self._gradient(*e.args)
            case "named":
                return self.form(e.args[0])
            case "identity":
                return algebra.identity(self.legs(e.shape[0]))
            case "ones":
                return algebra.ones(self.legs(e.shape[0]))
            case "zero":
                return Form(self.legs(e.shape[0]), self.legs(e.shape[1]), {})
            case "scale":
                return self.form(e.args[1]).scaled(self.value(e.args[0]))
            case "inverse":
                return self._inverse(e.args[0])
            case "power":
                return self._power(self.form(e.args[0]), e.data)
            case "add":
                return algebra.add(*map(self.form, e.args))
            case "matmul":
                return algebra.multiply(*map(self.form, e.args))
            case "kron":
                return algebra.kron(*map(self.form, e.args))
            case "hadamard":
                return algebra.hadamard(*map(self.form, e.args))
            case "transpose":
                return algebra.transpose(self.form(e.args[0]))
            case "vec":
                return algebra.vec(self.form(e.args[0]))
        if e.op == ADJUGATE:
            return self._adjugate(e.args[0])
        raise GiveUp("a column space can only be compared with another")

    def _scalar_form(self, e: Expr) -> Form:
        match e.op:
            case "number":
                return scalar(Coefficient.of(e.data.numerator if e.data % 1 == 0 else e.data))
            case "size":
                return scalar(self.alphabet.atom("size", e.data))
            case "trace":
                return scalar(self.algebra.trace(self.form(e.args[0])))
            case "det":
                return scalar(self._det(e.args[0]))
            case "rank":
                return scalar(self.determinants.rank(self.form(e.args[0])))
            case "log":
                self.signs.assume(self.value(e.args[0]), Sign.POSITIVE)
                return scalar(self.functions.log(self.value(e.args[0])))
            case "sqrt":
                self.signs.assume(self.value(e.args[0]), Sign.NONNEGATIVE)
                return scalar(self.functions.sqrt(self.value(e.args[0])))
        return scalar(self.functions.power(*map(self.value, e.args)))

    def _leaf(self, e: Expr) -> Form:
        """Return the letter for a variable or its differential, which is symmetric if it is."""
        if e in self.leaves:
            return self.leaves[e]
        x = next(node for node in e.walk() if node.op == "variable")
        properties = self.calculus.properties(x)
        rows, cols = map(self.legs, e.shape)
        if e.is_scalar:
            self.leaves[e] = scalar(self.alphabet.atom("variable", e))
        elif "diagonal" in properties and len(rows) > 1:
            entries = self.algebra.letter(self.alphabet.new_letter(None, rows, ()))
            at = list(range(len(rows)))
            self.leaves[e] = self.algebra.contract(rows, at, at, (entries, at))
        else:
            kinds = ("symmetric" in properties, "diagonal" in properties)
            self.leaves[e] = self.algebra.letter(self.alphabet.new_letter(e, rows, cols, *kinds))
        return self.leaves[e]

    def _as_letter(self, e: Expr) -> Form:
        parts = tuple(map(self.form, e.args))
        if (e.data, parts) not in self._wholes:
            mirror = tuple(map(self.algebra.transpose, parts)) if e.op != "vec" else ()
            rows, cols = map(self.legs, e.shape)
            form = self.algebra.letter(self.alphabet.new_letter(e, rows, cols, mirror == parts))
            self._wholes |= {(e.data, mirror): self.algebra.transpose(form), (e.data, parts): form}
        return self._wholes[e.data, parts]

    def _power(self, base: Form, exponent: int) -> Form:
        if base.is_scalar:
            return scalar(base.value**exponent)
        base = self.algebra.square(base)
        result = self.algebra.identity(base.rows)
        for _ in range(exponent):
            spend()
            result = self.determinants.rewriter.reduce(self.algebra.multiply(result, base))
        return result

    def _inverse(self, e: Expr) -> Form:
        """Invert factor by factor where possible, before multiplying out hides the factors."""
        inverses = [ex.inverse(a) for a in e.args] if all(map(_is_square, e.args)) else []
        match e.op if inverses else None:
            case "named":
                return self.form(inverses[0])
            case "inverse":
                self.form(e)
                return self.form(e.args[0])
            case "matmul":
                return self.form(ex.matmul(*reversed(inverses)))
            case "scale" | "kron" | "transpose":
                return self.form(Expr(e.op, e.shape, tuple(inverses)))
            case "power" if e.data:
                return self._power(self.form(inverses[0]), e.data)
        return self.inverses.invert(self.form(e))

    def _det(self, e: Expr) -> Coefficient:
        power, size = self.functions.power, self.alphabet.size
        square = e.args and all(map(_is_square, e.args)) and not e.is_scalar
        split = square and e.op in ("named", "transpose", "inverse", "power", "matmul", "kron")
        dets = [self.value(ex.det(a)) for a in e.args] if split else []
        match e.op if square else None:
            case "named" | "transpose":
                return dets[0]
            case "inverse":
                return self.inverses.invert(scalar(dets[0])).value
            case "power":
                return dets[0] ** e.data
            case "matmul":
                self.inverses.facts[PRODUCT] = None
                return product(dets)
            case "scale":
                factor, matrix = e.args
                return power(self.value(factor), size(e.shape[0])) * self.value(ex.det(matrix))
            case "kron":
                self.inverses.facts[KRONECKER] = None
                m, n = (size(a.shape[0]) for a in e.args)
                return power(dets[0], n) * power(dets[1], m)
        volume = self.determinants.det(self.form(e))
        if e.op == "add" and len(e.args) == 2 and not self.form(e).is_plain:
            for unit, other in (e.args, e.args[::-1]):
                if self.form(unit) == self.form(ex.identity(e.shape[0])):
                    self._rotate(volume, other, UNIT)
        return volume

    def _rotate(self, volume: Coefficient, e: Expr, c: Coefficient) -> None:
        """Given volume = det(I + c e), note Sylvester's identity for the factors as written."""
        if e.op in ("scale", "named"):
            self._rotate(volume, e.args[-1], c * self.value(e.args[0]) if e.op == "scale" else c)
        for cut in range(1, len(e.args)) if e.op == "matmul" else ():
            turned = self.form(ex.matmul(*e.args[cut:], *e.args[:cut])).scaled(c)
            whole = self.algebra.add(turned, self.algebra.identity(turned.rows))
            self.inverses.facts[SYLVESTER] = None
            self.relations[scalar(volume - self.determinants.det(whole))] = None

    def _adjugate(self, e: Expr) -> Form:
        a = self.algebra.square(self.form(e))
        if a.is_scalar:
            return scalar(UNIT)
        if a not in self._adjugates:
            letter = self.algebra.letter(self.alphabet.new_letter(None, a.rows, a.rows))
            volume = self.algebra.identity(a.rows).scaled(self.value(ex.det(e)))
            for pair in ((a, letter), (letter, a)):
                self.relations[self.algebra.multiply(*pair) - volume] = None
            self._adjugates[a] = letter
        return self._adjugates[a]

    def _gradient(self, f: Expr, x: Expr) -> Form:
        """Differentiate in a new direction, then cut that direction out of every term."""
        if self.whole:
            raise GiveUp("a gradient needs every product to be multiplied out")
        direction = ex.variable(f"direction {len(self.leaves)}", x.shape)
        marker = self.form(direction)
        change = self.value(self.calculus.along(f, x, direction) or ex.number(0))
        if marker.is_scalar:
            return scalar(change / marker.value)
        wanted = {marker.letters, self.alphabet.flip(marker.letters)}
        opened = {}
        for number in change.atoms():
            atom = self.alphabet.atoms[number]
            if atom.kind in ("path", "trace", "graph") and wanted & set(letters_of(atom.data)):
                opened[number] = self._cut(network_of(self.alphabet, atom), marker)
        terms: list[tuple[Term, Coefficient]] = []
        for monomial, number_factor in change.above.items():
            (number,) = (atom for atom, _ in monomial if atom in opened)
            rest = Coefficient({times(monomial, ((number, 1),), -1): number_factor})
            terms += opened[number].scaled(rest).terms.items()
        return collect(marker.rows, marker.cols, terms).scaled(Coefficient({(): 1}, change.below))

    def _cut(self, network: Network, marker: Form) -> Form:
        wanted = (marker.letters, self.alphabet.flip(marker.letters))
        (node,) = (node for node in network.nodes if node[0] in wanted)
        network.nodes.remove(node)
        cut = len(marker.rows)
        factor, term = network.collapse(node[1][:cut], node[1][cut:])
        return Form(marker.rows, marker.cols, {term: factor})

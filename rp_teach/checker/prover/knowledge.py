"""Everything that the givens and premises say, gathered as relations for one proof."""

from __future__ import annotations

from collections.abc import Iterator

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr

from .alphabet import outer_parts
from .calculus import contains, difference, inner_first
from .coefficients import UNIT, ZERO, Coefficient
from .definiteness import SQUARES, Definiteness, subproducts
from .determinants import Determinants
from .forms import Algebra, Form, scalar
from .functions import Functions
from .inverses import Inverses
from .readback import write
from .rewriting import Rewriter
from .signs import Sign, Signs
from .structure import kronecker_splits
from .translation import Translator


def defining_equations(x: Expr, properties: frozenset[str]) -> Iterator[Relation]:
    """Yield the equations that idempotence and orthogonality stand for."""
    if "idempotent" in properties:
        yield Relation(ex.matmul(x, x), x)
    if properties & {"orthogonal", "orthonormal columns"}:
        yield Relation(ex.matmul(ex.transpose(x), x), ex.identity(x.shape[1]))
        if x.shape[0] == x.shape[1]:
            yield Relation(ex.matmul(x, ex.transpose(x)), ex.identity(x.shape[0]))


def stated_equations(givens: Givens, nodes: list[Expr]) -> list[Relation]:
    """List the hypotheses, and the equations for the properties of the variables in `nodes`."""
    return [
        *(
            equation
            for declared in givens.declarations.values()
            if declared.variable in nodes
            for equation in defining_equations(declared.variable, declared.properties)
        ),
        *givens.hypotheses,
    ]


def differentiated(equations: list[Relation], nodes: list[Expr]) -> list[Relation]:
    """Differentiate the smooth equations as often as `nodes` are, up to twice."""
    rough = ("differential", "gradient", "rank", "colsp", "sqrt", "size_power")
    moved = [node.args[0] for node in nodes if node.op == "differential"]
    order = bool(moved) + any(contains(e, "differential") for e in moved)
    found = []
    for equation in map(_without_root, equations):
        for _ in range(0 if contains(difference(equation), *rough) else order):
            equation = Relation(ex.differential(equation.left), ex.differential(equation.right))
            found.append(equation)
    return found


def _without_root(equation: Relation) -> Relation:
    """Square an equation such as |x| = 1, since a root has no derivative at zero."""
    sides = (equation.left, equation.right)
    if all(side.op != "sqrt" for side in sides):
        return equation
    left, right = (side.args[0] if side.op == "sqrt" else ex.power(side, 2) for side in sides)
    return Relation(left, right)


def _without_column_spaces(equations: list[Relation]) -> Iterator[Relation]:
    for number, equation in enumerate(equations):
        if equation.left.op == equation.right.op == "colsp":
            a, b = equation.left.args[0], equation.right.args[0]
            for side, (own, other) in enumerate([(a, b), (b, a)]):
                weights = ex.variable(f"C_{{{number}, {side}}}", (other.shape[1], own.shape[1]))
                yield Relation(own, ex.matmul(other, weights))
        elif not contains(difference(equation), "colsp"):
            yield equation


class Knowledge:
    """The state of one proof.

    `defined` lists expressions that are known to have a value, so that their inverses exist.
    `mentioned` lists others that will be asked about. With `eliminating`, a variable that a
    hypothesis solves for is rewritten away; without it, inverses are. `whole` is for `Translator`.
    """

    def __init__(
        self,
        givens: Givens,
        premises: tuple[Relation, ...],
        defined: tuple[Expr, ...],
        mentioned: tuple[Expr, ...] = (),
        eliminating: bool = True,
        whole: bool = False,
    ) -> None:
        self.algebra = Algebra()
        self.alphabet = self.algebra.alphabet
        self.signs = Signs(self.alphabet)
        self.inverses = Inverses(self.algebra, self.signs)
        self.inverses.write = lambda a: (body := write(self.alphabet, a)) and ex.inverse(body)
        self.facts = self.inverses.facts
        self.functions = Functions(self.signs)
        self.rewriter = Rewriter(self.algebra, self.signs)
        self.determinants = Determinants(self.inverses, self.functions, self.rewriter)
        self.relations: dict[Form, None] = {}
        self.assumed: list[Form] = []  # the hypotheses and premises
        self.cancellable: dict[Form, None] = {}
        self.definite: dict[Form, None] = {}

        local = list(_without_column_spaces([*givens.hypotheses, *premises]))
        self.defined = inner_first(*map(difference, local), *defined)
        self.nodes = list(dict.fromkeys(inner_first(*defined, *mentioned) + self.defined))
        self.translator = Translator(givens, self.determinants, self.nodes, whole)
        self.form = self.translator.form
        self.definiteness = Definiteness(self.translator)
        stated = [e for e in stated_equations(givens, self.nodes) if e not in givens.hypotheses]
        local += differentiated([*stated, *givens.hypotheses], self.nodes)
        self.equations = stated + local
        self._declare(givens)
        self._assume(stated, local, eliminating)

    def _declare(self, givens: Givens) -> None:
        """Learn the properties, and what must be nonzero for everything to be defined."""
        sizes = (n for node in self.nodes for size in node.shape for n in size.letters)
        for letter in sorted({*sizes, *(node.data for node in self.nodes if node.op == "size")}):
            self.alphabet.atom("size", letter)
        present = set(self.nodes)
        declarations = [d for d in givens.declarations.values() if d.variable in present]
        inverted = []
        for declared in declarations:
            x, properties = declared.variable, declared.properties
            form = self.form(x)
            sign = Sign.NONNEGATIVE if "positive semidefinite" in properties else Sign.UNKNOWN
            sign = Sign.POSITIVE if properties & {"positive definite", "positive"} else sign
            if sign and x.is_scalar:
                self.signs.assume(form.value, sign)
            elif sign and form.is_plain:
                self.signs.definite[form.letters] = sign
            if properties & {"orthogonal", "orthonormal columns"} and not x.is_scalar:
                self.signs.injective.add(form.letters)
                if x.shape[0] == x.shape[1]:
                    self.signs.injective.add(self.alphabet.flip(form.letters))
                    self.inverses.known[form] = self.algebra.transpose(form)
            elif properties & {"invertible", "positive definite", "nonzero"}:
                inverted.append(ex.inverse(x))
            elif "full column rank" in properties:
                inverted.append(ex.inverse(ex.matmul(ex.transpose(x), x)))
        # What one inverse shows may give another a closed form, so translate them twice.
        partial = inverted + [e for e in self.defined if e.op in ("inverse", "log", "sqrt")]
        for node in partial:
            self.form(node)
        self.translator.forms.clear()
        self.inverses.in_use.clear()
        for node in partial:
            self.form(node)

    def _assume(self, stated: list[Relation], local: list[Relation], eliminating: bool) -> None:
        self.assumed = [self.form(difference(equation)) for equation in local]
        if eliminating:
            for equation in local * 2:
                self._eliminate_variable(equation)
        else:
            for letter, body in self.inverses.bodies.items():
                self.rewriter.outweigh(letter, list(body.words))
        for equation in stated:
            self.add(self.form(difference(equation)))
        for relation in self.assumed:
            self.add(relation)
        if any(node.op == "det" for node in self.nodes):
            for equation in self.equations:
                if equation.left.shape[0] == equation.left.shape[1]:
                    sides = (ex.det(equation.left), ex.det(equation.right))
                    self.add(self.form(ex.subtract(*sides)))

    def _eliminate_variable(self, equation: Relation) -> None:
        for own, other in ((equation.right, equation.left), (equation.left, equation.right)):
            leaf, value = self.form(own), self.form(other)
            letter = leaf.letters if own in self.translator.leaves and leaf.is_plain else ""
            if letter and not {letter, self.alphabet.flip(letter)} & set(value.letters):
                self.rewriter.outweigh(letter, list(value.words))

    def add(self, relation: Form) -> None:
        if relation and relation not in self.relations:
            self.relations[relation] = None
            self.rewriter.add(relation)

    def update(self) -> None:
        """Pass on the relations of the letters and atoms made since the last call."""
        algebra = self.algebra
        pairs = [*self.inverses.in_use.items()]
        pairs += [(form, algebra.transpose(form)) for form in algebra.regroupings.values()]
        for a, b in pairs:
            self.add(algebra.multiply(a, b) - algebra.identity(a.rows))
            self.add(algebra.multiply(b, a) - algebra.identity(b.rows))
        for relation in [*self.translator.relations, *map(scalar, self.functions.relations)]:
            self.add(relation)
        self.rewriter.complete(0)

    def settle(self) -> None:
        """Update, and rewrite inside determinants, logarithms, roots and powers."""
        self.update()
        self.rewriter.evaluate = self._evaluate
        self.rewriter.settle()

    def _evaluate(self, number: int) -> Coefficient | None:
        atom, value = self.alphabet.atoms[number], self.rewriter.scalars.value
        match atom.kind:
            case "trace" if self.determinants.nilpotent(self.algebra.word(atom.data)):
                return ZERO
            case "det":
                return self.determinants.search(atom.data)
            case "rank":
                return self.determinants.rank(self.rewriter.reduce(atom.data))
            case "log":
                for k in (1, 2):  # det(Q) may stay as it is although its square is 1
                    if (inside := value(atom.data[0] ** k)) != atom.data[0] ** k:
                        return self.functions.log(inside) / Coefficient.of(k)
            case "sqrt":
                return self.functions.sqrt(value(atom.data[0]))
            case "power":
                base, exponent = atom.data
                if value(base * base) == UNIT:  # a sign, such as det(Q), whose powers are signs
                    self.functions.relations[Coefficient.atom(number) ** 2 - UNIT] = None
                return self.functions.power(value(base), exponent)
        return None

    def invertible(self, e: Expr) -> bool:
        """Tell whether a square matrix is invertible, by its structure or its determinant."""
        facts = dict(self.facts)
        if not (found := self.definiteness.invertible(e) or self._has_volume(e)):
            self._keep_only(facts)
        return found

    def _has_volume(self, e: Expr) -> bool:
        volume = self.translator.value(ex.det(e))
        if self.signs.is_unit(volume):
            return True
        for body in list(self.inverses.in_use):
            if body.is_plain:
                self.signs.assume_nonzero(self.determinants.det(body))
        self.settle()
        return self.signs.is_unit(self.rewriter.scalars.value(volume))

    def draw_consequences(self) -> None:
        """Find the factors that can be cancelled and the sums of squares that vanish."""
        self.update()
        for equation in self.equations:
            self._learn_from(equation)
        candidates = [e for node in self.nodes if node.op != "colsp" for e in subproducts(node)]
        candidates += [
            ex.add(x, ex.identity(x.shape[0]))
            for x in self.nodes
            if x.op == "variable"
            and {"orthogonal", "positive semidefinite"} <= self.translator.calculus.properties(x)
        ]
        defined, facts = set(self.defined), dict(self.facts)
        for e in dict.fromkeys(candidates):
            safe = all(n in defined for n in e.walk() if n.op in ("inverse", "log", "sqrt"))
            if safe and e.op not in ("identity", "number") and self._cancels(e):
                form = self.form(e)
                self.inverses.invert(form)
                if not form.is_scalar:
                    self.cancellable[form] = None
                    if self.definiteness.roots(e):
                        self.definite[form] = None
        self._keep_only(facts)
        for relation in map(self.algebra.as_matrix, self.assumed):
            self._probe(relation)
            self._probe(self.algebra.transpose(relation))
            self._trace_out(relation)
        self.update()

    def _keep_only(self, facts: dict[str, None]) -> None:
        """Forget the facts that were met while looking around, and that nothing rests on yet."""
        self.facts.clear()
        self.facts |= facts

    def _cancels(self, e: Expr) -> bool:
        return self.definiteness.invertible(e) or (
            any(atom.kind == "det" for atom in self.alphabet.atoms)
            and self.translator.invertible(e)
        )

    def _learn_from(self, equation: Relation) -> None:
        for own, other in ((equation.left, equation.right), (equation.right, equation.left)):
            if not self.form(other):
                for zero in self.definiteness.consequences(own):
                    if self.rewriter.reduce(self.form(zero)):
                        self.facts[SQUARES] = None
                        self.add(self.form(zero))
            elif own.op == "rank":
                a = own.args[0]
                for side in (a, ex.transpose(a)):
                    if self.translator.value(other) == self.alphabet.size(side.shape[1]):
                        self.form(ex.inverse(ex.matmul(ex.transpose(side), side)))
            elif own.shape[0] == own.shape[1] and self.inverses.exists(self.form(other)):
                self.form(ex.inverse(own))

    def _trace_out(self, relation: Form) -> None:
        """Take partial traces of a Kronecker-shaped relation, against each factor that it has."""
        algebra = self.algebra
        for split in [] if relation.is_plain else kronecker_splits(algebra, relation):
            words = {word: algebra.word(word, (split.size,)) for word in ["", *split.parts]}
            for against in map(algebra.transpose, list(words.values())[:4]):
                parts = (
                    rest.scaled(algebra.trace(algebra.multiply(against, words[word])))
                    for word, rest in split.parts.items()
                )
                self.add(algebra.add(*parts))

    def _probe(self, relation: Form) -> None:
        """Multiply by the rows of outer products, which no overlap of words would find."""
        for word in relation.words:
            row = (outer_parts(word) or ("", ""))[1]
            for end in range(1, len(row) + 1):
                if (probe := self.algebra.word(row[:end])).cols == relation.rows:
                    self.add(self.algebra.multiply(probe, relation))

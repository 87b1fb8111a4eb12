"""What the shape of a term shows about it as a function of one number: that it has an integral, or a derivative."""

from lemmacheck.verify.trusted.kernel.step import Rejected, require
from lemmacheck.verify.trusted.terms import calculus, logic
from lemmacheck.verify.trusted.terms import tree as kernel
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS
from lemmacheck.verify.trusted.theories.sequent import Inference, Sequent
from lemmacheck.verify.trusted.written.binding import as_lambda, at, bind, for_all, opened, substitute
from lemmacheck.verify.trusted.written.lifting import lifted
from lemmacheck.verify.trusted.written.operations import TRUE, all_of, any_of, compare, make, minus, times, total
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import INTEGER, ONE, REAL, TWO, Symbol, Term, subterms, variable

# Degrees of regularity. From SMOOTH on they count the continuous derivatives.
BOUNDED, CONTINUOUS, SMOOTH = -1, 0, 1
_DEGREES = {"increasing": BOUNDED, "smooth": SMOOTH} | dict.fromkeys(
    ("continuous", "lipschitz", "convex", "strongly_convex"), CONTINUOUS
)
_LINEAR, _MULTILINEAR = ("add", "neg", "transpose", "trace"), ("mul", "dot", "outer")
_BOUNDED_ON_BOUNDED_SETS = ("abs", "min", "max", "relu", "exp", "sign", "floor", "ceil")


def degree_of(sequent: Sequent, function: Symbol) -> int | None:
    """The most that the facts state of an arbitrary function."""
    if len(function.inputs) != 1 or function.inputs == (INTEGER,):
        return None
    own = [fact for fact in sequent.facts if fact.args[:1] == (as_lambda(function),)]
    orders = [fact.args[1] for fact in own if fact.op == "differentiable" and fact.args[1].op == "num"]
    stated = [_DEGREES[fact.op] for fact in own if fact.op in _DEGREES]
    return max([*stated, *(int(order.value.floor()) for order in orders if order.value >= 1)], default=None)


def tower_of(term: Term) -> tuple[Symbol, int, Term] | None:
    """For g(u), g'(u), g''(u) and so on: the function, the number of derivatives, and u."""
    if term.op == "apply" and len(term.args) == 1:
        return term.value, 0, term.args[0]
    if term.op in ("diff", "grad"):
        x, (body,) = opened(term.args[0])
        if (inner := tower_of(body)) and inner[2] is variable(x):
            return inner[0], inner[1] + 1, term.args[1]
    return None


class Regularity:
    """Each method raises Rejected unless the term has that regularity in x wherever all the `conditions` hold."""

    def __init__(self, sequent: Sequent, x: Symbol) -> None:
        self.sequent, self.x, self.conditions = sequent, x, list[Term]()

    def _in_the_kernel(self, term: Term, degree: int) -> list[Term]:
        """For a function of the kernel's table. If it is to be SMOOTH, its slope in each argument that moves."""
        numerals = [self.sequent.normal(arg) for arg in term.args]
        names = [kernel.number(v.value) if v.op == "num" else kernel.variable(f"x{k}") for k, v in enumerate(numerals)]
        moving = [name for name, arg in zip(names, term.args, strict=True) if self.x in arg.free]
        require(all(name.op == "var" for name in moving), "a constant is written with the variable")
        whole, values = kernel.node(term.op, *names), {Symbol(f"x{k}"): arg for k, arg in enumerate(term.args)}
        along = kernel.substitute(whole, dict.fromkeys(moving, moving[0]))
        is_enough = degree < SMOOTH and calculus.is_continuous(along, moving[0])
        faults = [calculus.undefined(whole), *[calculus.rough(whole, frozenset(moving))] * (not is_enough)]
        slopes = [calculus.derivative(whole, name) for name in moving] if degree == SMOOTH else []
        faults += map(calculus.undefined, slopes)  # the formula may be 0/0 where the function is smooth
        condition, *found = (
            substitute(plain(lifted(each)), values)
            for each in (logic.all_of(*(logic.negate(fault.cover) for fault in faults)), *slopes)
        )
        self.conditions.append(condition)
        return found

    def _arbitrary(self, term: Term, degree: int) -> Term:
        """Its argument."""
        tower = tower_of(term)
        known = tower and degree_of(self.sequent, tower[0])
        if tower is None or known is None or known < (max(degree, CONTINUOUS) + tower[1] if tower[1] else degree):
            raise Rejected("a function is not known to be regular enough")
        return tower[2]

    def _integrand(self, term: Term) -> None:
        """Only the ends may move."""
        require(self.x not in term.args[0].free and all(end.sort == REAL for end in term.args[1:]), "not a primitive")
        y, (body,) = opened(term.args[0], avoiding=[self.x])
        inner = Regularity(self.sequent, y)
        inner.check(body, CONTINUOUS)
        self.conditions.append(for_all(y, TRUE, all_of(*inner.conditions)))

    def check(self, term: Term, degree: int) -> None:
        """That it is CONTINUOUS, or else measurable and BOUNDED."""
        op, args = term.op, term.args
        if self.x not in term.free or op == "var":
            return
        if degree == BOUNDED and op in ("indicator", "piecewise"):
            require(not any(part.op in ("forall", "sup", "inf") for part in subterms(term)), "it may not be measurable")
            args = args[::2] if op == "piecewise" else ()
        elif op in FUNCTIONS and term.sort == REAL:
            is_power = op == "pow" and args[1].op == "num" and args[1].value.q == 1 and args[1].value > 0
            if not (is_power or (degree == BOUNDED and op in _BOUNDED_ON_BOUNDED_SETS)):
                self._in_the_kernel(term, CONTINUOUS)
                degree = degree if op == "div" and self.x not in args[1].free else CONTINUOUS
        elif op in ("apply", "diff", "grad"):
            args = (self._arbitrary(term, degree),)
        elif op == "integral":
            self._integrand(term)
            args = args[1:]
        else:
            is_euclidean = op == "norm" and args[1] is TWO
            require(op in (*_LINEAR, *_MULTILINEAR) or is_euclidean or self._is_scaled(term), "it may not be regular")
        for arg in args:
            self.check(arg, degree)

    def _is_scaled(self, term: Term) -> bool:
        return term.op in ("div", "index") and not any(self.x in arg.free for arg in term.args[1:])

    def slope(self, term: Term) -> Term:
        """The derivative, which is continuous, of a term that holds x."""
        op, args = term.op, term.args
        moving = [k for k, arg in enumerate(args) if self.x in arg.free]
        if op == "var":
            return ONE
        if op in _LINEAR:
            slopes = [self.slope(args[k]) for k in moving]
            return total(slopes) if op == "add" else make(op, *slopes)
        if op in _MULTILINEAR or self._is_scaled(term):
            return total(make(op, *args[:k], self.slope(args[k]), *args[k + 1 :]) for k in moving)
        if op == "pow" and args[1] is TWO and args[0].op == "norm" and args[0].args[1] is TWO:
            return self.slope(make("dot", args[0].args[0], args[0].args[0]))
        if op in FUNCTIONS and term.sort == REAL:
            return total(map(times, self._in_the_kernel(term, SMOOTH), (self.slope(args[k]) for k in moving)))
        if op == "integral":
            self._integrand(term)
            return total(times(2 * k - 3, at(args[0], args[k]), self.slope(args[k])) for k in moving)
        place = self._arbitrary(term, SMOOTH)
        y = Symbol("#place", place.sort)
        function = bind(y, make(op, *args[:-1], variable(y), value=term.value))
        if place.sort == REAL:
            return times(self.slope(place), make("diff", function, place))
        return make("dot", make("grad", function, place), self.slope(place))


class Regular(Inference, frozen=True):
    """A function is bounded from a to b, and so has an integral. Or it `is_smooth` there, so that its derivative is the
    one that the rules give, and integrates to its increase."""

    function: Term
    a: Term
    b: Term
    is_smooth: bool = False

    def premises(self, sequent: Sequent) -> list[Sequent]:
        function, a, b = self.function, self.a, self.b
        require(
            function.op == "lambda" and function.value.sort == a.sort == b.sort == REAL, "not a function of a number"
        )
        x, (body,) = opened(function)
        t, shape = variable(x), Regularity(sequent, x)
        between = any_of(*(all_of(compare(p, "<=", t), compare(t, "<=", q)) for p, q in ((a, b), (b, a))))
        if self.is_smooth:
            require(x in body.free, "the function is constant")
            try:
                slope = bind(x, shape.slope(body))
            except calculus.NoDerivative:
                raise Rejected("a derivative has no formula") from None
            integral, derivative = make("integral", slope, a, b), make("diff", function, a)
            facts = [make("finite", integral), compare(integral, "==", minus(at(function, b), at(function, a)))]
            facts = [make("finite", derivative), compare(derivative, "==", at(slope, a))] if a is b else facts
        else:
            shape.check(body, BOUNDED)
            facts = [make("finite", make("integral", function, a, b))]
        needed = all_of(*shape.conditions)
        is_plain = a is b or needed is TRUE
        return [
            sequent.showing(at(bind(x, needed), a) if is_plain else for_all(x, between, needed)),
            sequent.adding(*facts),
        ]

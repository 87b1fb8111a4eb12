"""Writes out a claim's conditions for one example. Those about infinitely many points become duties."""

from typing import Self

from lemmacheck.verify.trusted.kernel.reductions.problem import conjuncts, defined
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.calculus import untrue
from lemmacheck.verify.trusted.terms.logic import FALSE, TRUE, all_of, any_of, at_most, is_integer, less, negate
from lemmacheck.verify.trusted.terms.tree import ONE, OO, Expr, linear_parts, node, number, subterms
from lemmacheck.verify.trusted.theories.definedness import is_about_existence
from lemmacheck.verify.trusted.theories.instances.analysis import ConcreteMap
from lemmacheck.verify.trusted.theories.instances.binders import Split, TermScope
from lemmacheck.verify.trusted.theories.instances.laws import LawOfCoin
from lemmacheck.verify.trusted.theories.instances.matrices import all_equal, array
from lemmacheck.verify.trusted.theories.instances.values import UNBOUNDED, matrix_property, strictly, variables_in
from lemmacheck.verify.trusted.written.operations import FUNCTION_PROPERTIES, MATRIX_PROPERTIES, RELATIONS
from lemmacheck.verify.trusted.written.tree import Term


class ExampleScope(TermScope):
    def surely(self, condition: Term, aim: bool) -> Expr:
        """That the condition holds on almost every outcome."""
        return self.almost_surely(lambda scope: scope.holds(condition, aim), aim)

    def holds(self, condition: Term, aim: bool | None = None) -> Expr:
        """With an aim, the formula may have new variables, and is only one-sided. Where it has the truth value aimed
        at, for some values of them, so has the condition. Where it is undefined, the condition does not have the
        opposite value."""
        op, args = condition.op, condition.args
        if op in ("and", "or"):
            join, settles = (all_of, FALSE) if op == "and" else (any_of, TRUE)
            parts: list[Expr] = []
            for arg in args:
                parts += [] if settles in parts else [self.holds(arg, aim)]
            return join(*parts)
        if op == "not":
            return negate(self.holds(args[0], None if aim is None else not aim))
        if op == "forall":
            return self._for_all(condition, aim)
        if op in FUNCTION_PROPERTIES:
            return self._property(condition, aim)
        if op == "independent":
            return self.independent(args)
        if op == "law":
            return self.has_law(args[0], LawOfCoin(condition.value, tuple(map(self.number, args[1:]))))
        if op == "finite":
            require(aim, "it cannot be shown that something fails to exist")
            return self._exists(args[0])
        sides = [self.value(arg) for arg in args]
        if op in ("<", "<=") and sides[0].item() is not sides[1].item():
            return (less if op == "<" else at_most)(sides[0].item(), sides[1].item())
        if op in RELATIONS:
            formula = all_equal(*sides) if op in ("==", "<=") else negate(all_equal(*sides))
        elif op in MATRIX_PROPERTIES:
            formula = matrix_property(op, *sides)
        else:
            require(op in ("integer", "real"), f"{op} is not plain")
            formula = is_integer(sides[0].item()) if op == "integer" else TRUE
        if aim is not False and is_about_existence(condition):
            # Where the term is undefined it may be infinite, and then a claim that says so is not to blame.
            self.demand(strictly(formula, *sides))
            return TRUE
        if op == "real" and UNBOUNDED in subterms(*sides[0].flat):
            is_bare = args[0].op in ("sup", "inf") and sides[0].item() in (UNBOUNDED, -UNBOUNDED)
            require(is_bare, "a term may be infinite")
            return FALSE
        return strictly(formula, *sides)

    def _exists(self, term: Term) -> Expr:
        """True only if the term is defined, and its integrals and series converge absolutely."""
        value = self.value(term)
        parts = subterms(*value.flat) if term.op in ("E", "conditional", "integral", "sum") else ()
        improper = (part for part in parts if part.op in ("integral", "sum") and part.args[0].op != "abs")
        sizes = [node(part.op, node("abs", part.args[0]), *part.args[1:]) for part in improper]
        self.demand(defined(*(size for size in sizes if not size.free <= variables_in(value))))
        return defined(*value.flat, *(size for size in sizes if size.free <= variables_in(value)))

    def _integers_of(self, guard: Term) -> Split | None:
        """A range that holds every value for which the guard is true, if those are integers with a least one."""
        if not any(part.op == "integer" for part in guard.args):
            return None
        x = self.world.fresh().item()
        tests, lower, upper = conjuncts(self.inside(x).holds(guard)), list[int](), list[int]()
        for parts in (linear_parts(test.args[0]) for test in tests if test.op in ("lt0", "le0")):
            if x in parts and parts.keys() <= {x, ONE}:
                edge = -parts.get(ONE, 0 * parts[x]) / parts[x]
                (upper if parts[x] > 0 else lower).append(int(edge.floor() if parts[x] > 0 else edge.ceil()))
        if is_integer(x) not in tests or not lower:
            return None
        return self.split(number(max(lower)), number(min(upper)) if upper else OO)

    def _for_all(self, condition: Term, aim: bool | None) -> Expr:
        world, (guard, body) = self.world, (part.args[0] for part in condition.args)

        def at_value(scope: Self) -> Expr:
            test = scope.holds(guard)
            require(aim is not None or defined(test) is TRUE, "a range's condition may be undefined")
            return (
                TRUE if test is FALSE else any_of(negate(test) if aim else untrue(test).cover, scope.holds(body, aim))
            )

        split = self._integers_of(guard)
        listed, rest = split or (range(0), None)
        parts = [at_value(self.inside(number(k))) for k in listed]
        recurs = any(each.invariant for each in world.objects.values())
        if split and (rest is None or (aim is False and recurs)):
            return all_of(*parts)
        x = world.fresh(self.shape(condition.args[0].value.sort)) if rest is None else array(world.index_from(rest))
        ranged = TRUE if rest is None else all_of(is_integer(x.item()), at_most(rest, x.item()))
        if aim is False:
            return all_of(*parts, any_of(negate(ranged), at_value(self.inside(x, ranged))))
        world.quantified.update(x.flat)
        world.inductive.update(() if rest is None else x.flat)
        if (test := self.inside(x, ranged).holds(guard)) is not FALSE:
            scope = self.inside(x, ranged, test)
            for part in conjuncts(scope.holds(body, aim)):
                scope.demand(part)
        return all_of(*parts)

    def _property(self, condition: Term, aim: bool | None) -> Expr:
        parameters = [self.number(arg) for arg in condition.args[1:]]
        if known := self.interpolated(condition.args[0]):
            require(aim, "it cannot be shown that an interpolated function lacks a property")
            return all_of(defined(*parameters), known.has(condition.op, parameters))
        x, body = self.function(condition.args[0])
        self.demand(defined(*body.flat, *parameters))
        formula = ConcreteMap(body.ravel(), x.ravel(), self.demand).has(condition.op, parameters)
        if aim is False or not formula.free:
            return formula
        for part in conjuncts(formula):
            self.demand(part)
        return TRUE

"""Unknown constants: values that serve, and statements that no value can mend."""

from lemmacheck.verify.trusted.kernel.core import Values
from lemmacheck.verify.trusted.kernel.reductions.problem import (
    EMPTY,
    HOLDS,
    PROVED,
    Goal,
    Problem,
    Reduction,
    Witness,
    conjuncts,
    defined,
)
from lemmacheck.verify.trusted.kernel.step import require
from lemmacheck.verify.trusted.terms.logic import TRUE
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, needed_arguments, subterms
from lemmacheck.verify.trusted.terms.well_formed import sort_of


class Choose(Reduction, frozen=True):
    """A value for each unknown, in the variables on which it may depend."""

    values: Values

    def goals(self, problem: Problem) -> list[Goal]:
        values, names = dict(self.values), problem.unknown_names
        require(names and values.keys() == names, "these are not the unknowns")
        require(names.isdisjoint(problem.parameters), "a property depends on an unknown")
        for name, depends in problem.unknowns:
            require(sort_of(values[name]) == "term", "a value is not a term")
            require(values[name].free <= set(depends) - names, f"{name.value} depends on more than it may")
        givens, known = problem.sorted_givens(), problem._replace(unknowns=(), requirements=())
        # A value that is undefined, or breaks a requirement, at some points would excuse the statement there.
        fit = known.stating(givens.plain, [defined(*values.values()), *givens.requirements], values)
        duties = [link for link in fit.statement.links if link is not TRUE]
        return [
            *([Goal(known.stating(givens.plain, duties), HOLDS)] if duties else []),
            Goal(known.stating([*givens.plain, *givens.hypotheses], problem.statement.links, values), PROVED),
        ]


class Regardless(Reduction, frozen=True):
    """Whatever the unknowns are, no point meets the givens, or a term that the statement needs is undefined at one."""

    term: Expr = ZERO

    def goals(self, problem: Problem) -> list[Goal]:
        givens, links = problem.statement.givens, problem.statement.links
        require(problem.unknowns and not problem.has_functions, "not a problem about unknowns alone")
        if self.term is ZERO:
            return [Goal(Problem(problem.stating(givens, [TRUE]).statement), EMPTY)]
        require(sort_of(self.term) == "term", "not a term")
        require(self.term in subterms(*conjuncts(*links), into=needed_arguments), "the term is not needed")
        require(problem.unknown_names.isdisjoint(self.term.free), "the term depends on an unknown")
        require(not problem.sorted_givens().hypotheses, "an unknown may exclude the point")
        return [Goal(Problem(problem.stating(givens, [defined(self.term)]).statement), frozenset({"undefined"}))]

    def witness(self, last: Witness | None) -> Witness | None:
        return last

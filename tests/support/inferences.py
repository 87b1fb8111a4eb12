"""Terms and sequents over one set of declarations, for tables of inferences."""

from deductions import Stated

from lemmacheck.verify.trusted.syntax.reading import parse_term
from lemmacheck.verify.trusted.theories.problem import SortedLemma
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.theories.theorems import Apply, Assignment
from lemmacheck.verify.trusted.written.tree import Symbol

_FUNCTIONS = "a: Z -> R", "b: (Z, Z) -> R", "g, h: R -> R", "f: R^d -> R", "T: R^d -> R^d"
_DECLARED = (*_FUNCTIONS, "x, y, U in R^d", "A in R^(d x d)", "W: Z -> R", "random(X, Y, Z, U, W)")


def claim(show="p <= q"):
    return Stated(show, *_DECLARED)


t, c = claim().term, claim().condition


def as_written(text):
    """Not yet in the plain form that inferences take."""
    return parse_term(text, claim().task.scope)


def function(body):
    """Of t."""
    return t(f"integral({body}, t, 0, 1)").args[0]


def _condition(given):
    return c(given) if isinstance(given, str) else given


def at_goal(goal, *facts):
    return Sequent(tuple(map(_condition, facts)), _condition(goal), frozenset({Symbol("d")}))


def knowing(*facts):
    return at_goal("p <= q", *facts)


def with_lemma(conclusion, *givens):
    lemma = SortedLemma("lemma", tuple(map(c, givens)), _condition(conclusion))
    return Sequent((), c("r <= s"), frozenset({Symbol("d")}), (lemma,))


def using(witnesses=(), kept=(), **values):
    return Apply("lemma", tuple(Assignment(name, t(text)) for name, text in values.items()), witnesses, kept, True)

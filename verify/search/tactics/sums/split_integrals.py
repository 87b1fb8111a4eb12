"""An integral of a minimum or a maximum is split where the two branches cross, and that of a power at zero."""

from collections.abc import Iterator
from functools import partial

from lemmacheck.verify.search.sampling.balls import NO
from lemmacheck.verify.search.shapes import parts
from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.search.tactics.calculus.zeros import open_factors, zeros
from lemmacheck.verify.trusted.kernel.algebra.identities import simplify
from lemmacheck.verify.trusted.kernel.rules.ranges import inside
from lemmacheck.verify.trusted.kernel.rules.unfolding import SplitRange
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.logic import at_most
from lemmacheck.verify.trusted.terms.tree import ZERO, Expr, fresh, is_infinite, node, substitute

_KINKS = ("min", "max", "abs", "relu")


def _crossings(goal: Subgoal, term: Expr) -> Iterator[Expr]:
    """Those that seem to lie inside the range."""
    context, x = goal.study.region.case, fresh(term.args[1].value, goal.case.variables)
    try:
        within = inside(context, term, x)
    except Rejected:
        return
    body, (lower, upper) = simplify(substitute(term.args[0], {term.args[1]: x}), within), term.args[2:]
    for kink in parts(body):
        if kink.op in _KINKS and x in kink.free and len(kink.args) <= 2:
            gap = kink.args[0] - kink.args[1] if len(kink.args) == 2 else kink.args[0]
            for root in (root for factor in open_factors(gap, within) for root in zeros(factor, x, within)):
                order = [at_most(*pair) for pair in ((lower, root), (root, upper)) if not any(map(is_infinite, pair))]
                is_an_end = simplify(root, context) in (lower, upper)
                if not is_an_end and not any(NO in goal.study.samples.truth(fact) for fact in order):
                    yield simplify(root, context)


def at_a_crossing(goal: Subgoal, term: Expr) -> Tactic | None:
    stop = next(_crossings(goal, term), None) if any(part.op in _KINKS for part in parts(term.args[0])) else None
    return _split(term, stop) if stop else None


def at_zero(goal: Subgoal, term: Expr) -> Tactic | None:
    """The rules on derivatives take t^n to be smooth only where t is not zero."""
    body, bound, *ends = term.args
    has_power = any(part.op == "pow" and part.args[0] is bound and part.args[1].free for part in parts(body))
    if term.op != "integral" or not has_power or ZERO in ends or any(map(is_infinite, ends)):
        return None
    return _split(term, ZERO) if any(-1 in goal.case.signs(end) for end in ends) else None


def _split(term: Expr, stop: Expr) -> Tactic:
    body, bound, lower, upper = term.args
    both = node("add", node("integral", body, bound, lower, stop), node("integral", body, bound, stop, upper))
    return partial(Subgoal.by, step=SplitRange(term, stop), keep=MAIN, changes=[{term: both}])

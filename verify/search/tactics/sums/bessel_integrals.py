"""Integrals of Bessel functions over the half line, for which the kernel has a closed form."""

from contextlib import suppress
from functools import partial

from lemmacheck.verify.search.subgoal import MAIN, Subgoal, Tactic
from lemmacheck.verify.trusted.kernel.core import apply
from lemmacheck.verify.trusted.kernel.rules.bessel import WeberSchafheitlin
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.terms.tree import OO, ZERO, subterms


def known_bessel_integral(goal: Subgoal) -> Tactic | None:
    for term in subterms(goal.target):
        if term.op == "integral" and term.args[2:] == (ZERO, OO):
            with suppress(Rejected):
                step = WeberSchafheitlin(term)
                if apply(goal.case, step)[0].is_evidently_empty:
                    return partial(Subgoal.by, step=step, keep=MAIN, changes=[{term: step.value()[0]}])
    return None

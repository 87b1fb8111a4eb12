"""Where a core holds, so does the step."""

from itertools import product

import pytest

from lemmacheck.verify.audit.judging.cores import StepCore, cores_of
from lemmacheck.verify.audit.judging.forms import StepAssertion, bare
from lemmacheck.verify.audit.judging.trials import Nature, Trials
from lemmacheck.verify.trusted.syntax.reading import parse_term

WRAPPERS = [
    "c + @", "c - @", "-@", "c*@", "-c*@", "@/c", "c/@", "-2*@", "(1 - 3)*@", "log(1/2)*@", "@^2", "@^3", "@^(-1)",
    "c^@", "exp(@)", "log(@)", "sqrt(@)", "abs(@)", "max(@, c)", "min(c, @)", "floor(@)", "cos(@)", "indicator(@ > c)",
    "indicator(@ < c)", "sum(@, k, 1, 3)", "product(@, k, 1, 2)", "integral(@, s, 0, c)", "integral(@, s, 1, 0)",
    "sup(@ + s for s in [0, 1])",
]  # fmt: skip


@pytest.mark.parametrize("sign", ["<=", ">=", "<"])
def test_a_core_with_its_needs_implies_the_step(sign):
    trials, stripped = Trials(Nature(frozenset(), frozenset(), frozenset(), {}), 600, 2, is_signed=True), 0
    for outer, inner in product(WRAPPERS, ("@", "c*@", "c - @")):
        left, right = (bare(parse_term(outer.replace("@", f"({inner.replace('@', x)})"))) for x in "ab")
        step, *cores = cores_of(StepCore(StepAssertion(left, sign, right)))
        for core in (core for core in cores if not core.opened or core.assertion.free.isdisjoint(core.opened)):
            holds = trials.meeting([core.assertion.term, *core.needs])
            assert not (trials.margins(step.assertion.weak)[holds] < 0).any(), (outer, inner, core)
            stripped += 1
    assert stripped > len(WRAPPERS)

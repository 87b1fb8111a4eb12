"""Whatever the kernel accepts, a report can tell."""

from lemmacheck.verify.results.reduction_wording import GROUND_WORDS
from lemmacheck.verify.results.rule_words import RULE_WORDS
from lemmacheck.verify.trusted.derivation.conclusion import REDUCTIONS
from lemmacheck.verify.trusted.kernel.core import RULES, Decision


def test_every_rule_has_a_row():
    assert set(RULE_WORDS) == set(RULES)


def test_every_reduction_has_a_row():
    assert set(GROUND_WORDS) == {Decision, *REDUCTIONS}

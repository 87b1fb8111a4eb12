"""Problems about unknowns and the arbitrary functions f and g, from text."""

from lemmacheck.verify import Claim, Paper
from lemmacheck.verify.trusted.claims.parse import read_paper
from lemmacheck.verify.trusted.claims.problem import problem_of
from lemmacheck.verify.trusted.syntax.reading import parse_term
from lemmacheck.verify.trusted.syntax.scope import Arbitrary
from lemmacheck.verify.trusted.terms.tree import variable
from lemmacheck.verify.trusted.written.lowering import in_kernel_form


def term(text):
    return in_kernel_form(parse_term(text, {"f": Arbitrary(), "g": Arbitrary()}))


def values(**texts):
    return tuple((variable(name), term(text)) for name, text in texts.items())


def problem(show, given=(), exists=(), f=()):
    paper = Paper([Claim("c", show=show, given=given, exists=exists)], functions={"f": f, "g": []})
    return problem_of(read_paper(paper)[0], {})

"""The order in which methods are tried on a goal with sorts. A subject is a folder that adds its rows here."""

from lemmacheck.verify.search.theories import citing, clashing, general
from lemmacheck.verify.search.theories.analysis import methods as analysis
from lemmacheck.verify.search.theories.chance import methods as chance
from lemmacheck.verify.search.theories.convex import methods as convex
from lemmacheck.verify.search.theories.functionals import methods as functionals
from lemmacheck.verify.search.theories.matrices import facts as matrix_facts
from lemmacheck.verify.search.theories.matrices import methods as matrices
from lemmacheck.verify.search.theories.prover import Enricher, MethodTable
from lemmacheck.verify.search.theories.sums import methods as sums
from lemmacheck.verify.search.theories.vectors import methods as vectors

_METHODS = [
    general.FIRST,
    matrices.FIRST,
    convex.FIRST,
    citing.METHODS,
    chance.FIRST,
    vectors.FIRST,
    matrices.METHODS,
    analysis.FIRST,
    sums.METHODS,
    convex.METHODS,
    vectors.METHODS,
    functionals.METHODS,
    chance.METHODS,
    general.LAST,
    chance.LATE,
    clashing.METHODS,
    analysis.LATE,
    sums.LATE,
    functionals.LATE,
    sums.LAST,
]
_ENRICHERS: list[dict[str, list[Enricher]]] = [
    general.ENRICHERS,
    chance.ENRICHERS,
    vectors.ENRICHERS,
    functionals.ENRICHERS,
    sums.ENRICHERS,
    matrix_facts.ENRICHERS,
    analysis.ENRICHERS,
]
SCHEDULE = MethodTable(
    [method for rows in _METHODS for method in rows],
    {op: [each for rows in _ENRICHERS for each in rows.get(op, ())] for table in _ENRICHERS for op in table},
)

"""Turns a claim about inverses and semidefinite forms into one about inner products alone.

inverse(M)*v gets a name w, of which only M*w == v is kept. A semidefinite matrix becomes transpose(S)*S, so that its
form at x is the squared length of S*x. The triangle and Cauchy-Schwarz inequalities then hold for weighted norms too.
"""

from functools import partial

from lemmacheck.verify.search.theories.matrices.equations import by_algebra
from lemmacheck.verify.search.theories.matrices.rewriting import Shortener, Shortening, add_relations
from lemmacheck.verify.search.theories.matrices.words import closed, length, letters_of, parts_of, vectors_in
from lemmacheck.verify.search.theories.prover import Proved, Prover
from lemmacheck.verify.search.theories.script import Script
from lemmacheck.verify.search.theories.vectors.classics import squared_length
from lemmacheck.verify.search.theories.vectors.methods import by_inner_products
from lemmacheck.verify.trusted.theories.logic import Without
from lemmacheck.verify.trusted.theories.sequent import Sequent
from lemmacheck.verify.trusted.written.operations import compare, make, times, total
from lemmacheck.verify.trusted.written.tree import REAL, Term, variable

_MOST_SOLUTIONS = 3


def _comparisons(sequent: Sequent) -> list[Term]:
    return [x for x in sequent.facts if x.op in ("<", "<=", "==") and x.args[0].sort == REAL]


def _put_in(script: Script, old: Term, new: Term) -> bool:
    """In the goal and in the comparisons, where the two are known to be equal."""
    changed = [fact for fact in _comparisons(script.sequent) if old in closed(fact)]
    is_done = all(script.rewrite({old: new}, fact) for fact in changed) and script.rewrite({old: new})
    return is_done and script.add(Without(tuple(changed)))


def _attain(script: Script) -> None:
    """An operator norm that is to be bounded is the length of the image of a unit vector."""
    size, before = script.sequent.goal.args[0], script.sequent
    if size.op == "opnorm" and script.apply("operator-norm-attained", A=size.args[0]):
        u = variable(*script.witnesses)
        script.rewrite({size: length(times(size.args[0], u))})
        script.add(Without(tuple(x for x in script.sequent.facts[len(before.facts) :] if size in closed(x))))
        script.add(Without((compare(length(u), "==", 1),)))


def _solution_in(sequent: Sequent) -> Term | None:
    """The shortest vector that begins with an inverse."""
    parts = list(closed(*map(sequent.normal, (sequent.goal, *_comparisons(sequent)))))
    vectors = [*parts, *(x for product in parts if product.op == "dot" for x in vectors_in(sequent, product))]
    solutions = (x for x in vectors if x.op == "mul" and x.sort.kind == "vector" and x.args[0].op == "inverse")
    return min(solutions, key=lambda x: len(x.args), default=None)


def _name_solution(script: Script, solution: Term) -> bool:
    if not script.apply("name/vector", x=solution):
        return False
    w, (inverse, *rest) = variable(*script.witnesses), letters_of(solution)
    naming, image, known = compare(w, "==", solution), times(inverse.args[0], w), times(*rest)

    def by_cancelling(sequent: Sequent) -> Proved | None:
        inner = Script(script.prover, sequent)
        is_ready = inner.rewrite({w: solution}) and inner.add(Without((naming,)))
        add_relations(inner, solution)
        return inner.finish(partial(by_algebra, script.prover)) if is_ready else None

    shortener = Shortener(script.sequent, [Shortening(solution, w)])
    for fact in (*_comparisons(script.sequent), None):
        shortener.shorten(script, fact)
    if not (script.have(equation := compare(image, "==", known), by_cancelling) and script.add(Without((naming,)))):
        return False
    if known.op in ("var", "apply", "grad"):
        return _put_in(script, known, image) and script.add(Without((equation,)))

    def by_the_equation(sequent: Sequent) -> Proved | None:
        inner = Script(script.prover, sequent)
        return inner.finish(script.prover.known) if inner.rewrite({image: known}) else None

    return script.have(compare(make("dot", w, image), "==", make("dot", w, known)), by_the_equation)


def _factor(script: Script, matrix: Term) -> Term | None:
    """Puts in, for one name in a semidefinite matrix, what its factorisation makes of it. Returns the factor."""
    parts = parts_of(script.sequent, matrix)
    spoken = {*closed(script.sequent.goal, *_comparisons(script.sequent))}
    names = [(weight, x) for weight, x in parts if weight.op == "num" and x.op in ("var", "apply") and x in spoken]
    if not names or not (script.have(make("psd", matrix)) and script.apply("square-root", A=matrix)):
        return None
    root, (weight, name) = variable(*script.witnesses), names[0]
    equation = script.sequent.facts[-1]
    others = (make("neg", times(*part)) for part in parts if part[1] is not name)
    value = times(1 / weight.value, total([equation.args[1], *others]))
    return root if _put_in(script, name, value) and script.add(Without((equation,))) else None


def _as_lengths(script: Script, roots: list[Term]) -> None:
    """Each root of a form at a vector, as the length of that vector's image."""
    for part in [x for x in closed(script.sequent.goal, *_comparisons(script.sequent)) if x.op == "sqrt"]:
        inside, before = script.sequent.normal(part.args[0]), script.sequent
        vectors = [x for x in closed(part) if x.sort.kind == "vector"]
        images = (times(root, x) for x in vectors for root in roots if root.sort.sizes[1:] == x.sort.sizes)
        image = next((x for x in images if script.sequent.normal(squared_length(x)) is inside), None)
        if image and script.apply("length/vector", x=image):
            links = script.sequent.facts[len(before.facts) :]
            _put_in(script, part, length(image))
            script.add(Without(links))


def can_be_flattened(sequent: Sequent) -> bool:
    parts = [*closed(sequent.goal)]
    is_weighted = any(x.op in ("psd", "pd") for x in sequent.facts) or any(x.op == "inverse" for x in parts)
    return is_weighted and not any(x.op in ("det", "trace", "lambda_min", "lambda_max", "frobenius") for x in parts)


def by_flattening(prover: Prover, sequent: Sequent) -> Proved | None:
    script = Script(prover, sequent)
    _attain(script)
    for _ in range(_MOST_SOLUTIONS):
        if (solution := _solution_in(script.sequent)) and not _name_solution(script, solution):
            return None
    matrices = dict.fromkeys(x.args[0] for x in script.sequent.facts if x.op in ("psd", "pd"))
    # A difference comes first, since what is put in for it may hold the other matrices.
    roots = [_factor(script, x) for x in sorted(matrices, key=lambda x: -x.size)]
    _as_lengths(script, [*filter(None, roots)])
    return script.finish(partial(by_inner_products, prover)) if script.sequent.goal is not sequent.goal else None

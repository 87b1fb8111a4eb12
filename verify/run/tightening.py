"""Whether a claim says what it said before, or bounds the same quantity more tightly.

Formulas are compared as they are written, with definitions expanded. In the kernel's form, any two true statements
about numbers may be the same.
"""

from dataclasses import replace
from typing import NamedTuple

from lemmacheck.verify.trusted.claims.model import Claim
from lemmacheck.verify.trusted.claims.parse import Task
from lemmacheck.verify.trusted.kernel.reductions import problem
from lemmacheck.verify.trusted.syntax.scope import facts_of
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.written.binding import rebuilt, substitute
from lemmacheck.verify.trusted.written.lowering import NotScalar, meaning
from lemmacheck.verify.trusted.written.notation import chain, links
from lemmacheck.verify.trusted.written.operations import conjuncts, make
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.printing import brief, to_text
from lemmacheck.verify.trusted.written.tree import REAL, ZERO, Symbol, Term, number, subterms


class NotTighter(Exception):
    """Says why."""


class _Inequality(NamedTuple):
    sides: tuple[Term, Term]  # the smaller and the larger, as written
    is_strict: bool
    left: int  # which of them is written first


def _unspelt(term: Term) -> Term:
    """The same for two terms that differ only in spelling, such as 0.5 and 1/2. No other arithmetic is done."""
    done: dict[Term, Term] = {}
    for part in subterms(whole := plain(term)):
        args = [done[arg] for arg in part.args]
        if part.op in ("div", "neg") and all(arg.op == "num" for arg in args) and args[-1] is not ZERO:
            done[part] = number(-args[0].value if part.op == "neg" else args[0].value / args[1].value)
        elif part.op == "network":
            done[part] = make(part.op, *args, value=part.value._replace(name="", source=""))
        else:
            done[part] = rebuilt(part, args)
    return done[whole]


def _with_constants(task: Task, term: Term) -> Term:
    return substitute(term, {Symbol(name.value): value for name, value in task.printed})


def _stated(task: Task) -> tuple[Term, ...]:
    return tuple(_with_constants(task, given) for given in task.givens)


def _parts(given: Term) -> tuple[Expr | Term, ...]:
    try:
        return problem.conjuncts(meaning(given))
    except NotScalar:
        return conjuncts(_unspelt(given))


def _hypotheses(task: Task) -> dict[Expr | Term, Term]:
    """Each part of each given, with the given that it is part of."""
    return {part: given for given in _stated(task) for part in _parts(given)}


def _declarations(task: Task) -> object:
    return task.declared, {_unspelt(_with_constants(task, law)) for law in facts_of(task.scope).laws}


def _properties(task: Task) -> object:
    return {(_unspelt(_with_constants(task, trait.formula)), trait.own) for trait in task.traits}


def _inequality(link: Term) -> _Inequality:
    if link.op != "chain" or link.value[0] in ("==", "!=") or any(side.sort != REAL for side in link.args):
        raise NotTighter("it is not a bound")
    left, right = link.args
    is_strict = "=" not in link.value[0]
    return (
        _Inequality((left, right), is_strict, 0) if "<" in link.value[0] else _Inequality((right, left), is_strict, 1)
    )


def _is_quantity(stated: _Inequality, side: int) -> bool:
    """Whether that side can be what is bounded. Between two formulas without variables, it is the left one."""
    this, other = _unspelt(stated.sides[side]), _unspelt(stated.sides[1 - side])
    return bool(this.free) or (not other.free and this.op != "num" and (other.op == "num" or side == stated.left))


def _within(old: _Inequality, new: _Inequality) -> Term:
    """That the new bound lies within the old."""
    relation = "<" if old.is_strict and not new.is_strict else "<="
    is_same = [_unspelt(was) is _unspelt(now) for was, now in zip(old.sides, new.sides, strict=True)]
    if is_same[0] and (is_same[1] or _is_quantity(old, 0)):
        return chain(new.sides[1], relation, old.sides[1])
    if is_same[1] and _is_quantity(old, 1):
        return chain(old.sides[0], relation, new.sides[0])
    raise NotTighter("another quantity is bounded")


def _posed(old: Task, givens: tuple[Term, ...], goal: Term) -> Task:
    claim, texts = Claim(old.claim.id, show=to_text(goal)), tuple(map(to_text, givens))
    stated = replace(old, claim=claim, givens=givens, given_texts=texts, show=goal, show_text=to_text(goal))
    traits = tuple(trait._replace(formula=_with_constants(old, trait.formula)) for trait in old.traits)
    return replace(stated, printed=(), unknowns=(), traits=traits)


def obligations(old: Task, new: Task) -> dict[str, Task]:
    """What must be proved for the new claim to be a tightening, each under what it would mean if it were not.

    There are none if the two say the same. Neither may have the givens that report its computed values.
    """
    had, has = _hypotheses(old), _hypotheses(new)
    if _declarations(old) != _declarations(new):
        raise NotTighter("its vectors, functions or random variables are declared differently")
    if _properties(old) != _properties(new):
        raise NotTighter("the properties of its functions differ")
    if set(old.unknowns) != set(new.unknowns) or (old.unknowns and had.keys() != has.keys()):
        raise NotTighter("what is asked of its unknowns differs")
    before, after = (links(_with_constants(task, task.show)) if task.show else [] for task in (old, new))
    if len(before) != len(after):
        raise NotTighter("its number of links differs")
    added = [given for part, given in has.items() if part not in had]
    wanted = {f"the old givens were not proved to imply {brief(given)}": given for given in added}
    for k, (was, now) in enumerate(zip(before, after, strict=True), start=1):
        if _unspelt(was) is not _unspelt(now):
            why = f"link {k}: " * (len(after) > 1) + f"{brief(now)} was not proved to lie within the old bound"
            wanted[why] = _within(_inequality(was), _inequality(now))
    if not wanted and had.keys() != has.keys():
        wanted["the old givens were not proved to be satisfiable"] = chain(ZERO, "<=", ZERO)
    givens = _stated(old)
    return {why: _posed(old, givens, goal) for why, goal in wanted.items()}

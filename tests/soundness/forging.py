"""What a forger would do to the evidence for one claim, to pass it off for the claim's twin."""

import copy
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import astuple

from lemmacheck.verify.trusted.derivation.conclusion import REDUCTIONS, Derivation, goals_of
from lemmacheck.verify.trusted.derivation.sorted_conclusion import SORTED_REDUCTIONS, SortedDerivation, sorted_goals_of
from lemmacheck.verify.trusted.kernel.core import RULES, Argument, Contradiction, open_subcases
from lemmacheck.verify.trusted.kernel.step import Proof, Rejected
from lemmacheck.verify.trusted.terms.tree import Expr
from lemmacheck.verify.trusted.theories.deduction import INFERENCES
from lemmacheck.verify.trusted.theories.theorems import rows
from lemmacheck.verify.trusted.written.tree import Term

_KINDS = [[kind.__name__ for kind in kinds] for kinds in ((*RULES, *REDUCTIONS), (*INFERENCES, *SORTED_REDUCTIONS))]
_KINDS += [list(rows()), ["<", "<=", "==", "!=", "E", "conditional", "finite", "forall", "dot", "psd", "bound"]]
_STRANGERS = [None, [], {}, 1.5, True, "oo", 10**9, -(10**9), 10**30]
_LABELS = ["x", "C", "0", "-1", "1/0", "1/3", "oo", "num", "var", "le0", "lt0", "eq0", "or", "singular", "sum", "apply"]


def _swaps(old, new):
    """From each subterm of the old formulas to what stands in its place in the new ones."""
    found, pending = {}, list(zip(old, new, strict=False))
    while pending:
        a, b = pending.pop()
        if a is not b and a not in found:
            found[a] = b
            pending += zip(a.args, b.args, strict=False) if a.op == b.op else ()
    return found


def _swapped(data, swaps):
    if isinstance(data, Struct):
        return type(data)(*_swapped(astuple(data), swaps))
    if isinstance(data, tuple):
        return getattr(data, "_make", tuple)(_swapped(part, swaps) for part in data)
    return swaps.get(data, data) if isinstance(data, Expr | Term) else data


def _followed(proof, old, new):
    """Each step is made to name the facts of the new case, as far as the kernel lets the proof go on."""
    step, parts = _swapped(proof.step, _swaps(old.facts, new.facts)), proof.parts
    with suppress(Rejected):
        olds, news = open_subcases(old, proof.step), open_subcases(new, step)
        # A subcase that is open only in the new case borrows its neighbour's proof.
        nearest = [min(k, len(parts) - 1) for k in range(len(news))] if parts else []
        parts = tuple(_followed(parts[k], olds[k], case) for k, case in zip(nearest, news, strict=False))
    return Proof(step, parts)


def transplanted(evidence, old, new):
    """From one problem to another of the same form."""
    if type(old) is not type(new):
        raise Rejected("a goal has changed its kind")
    if isinstance(evidence, Derivation | SortedDerivation):
        (reduction, parts), moved, goals = evidence, evidence.reduction, goals_of
        if isinstance(evidence, SortedDerivation):
            moved, goals = _swapped(reduction, _swaps(old.links, new.links)), sorted_goals_of
        with suppress(Rejected):
            pairs = zip(parts, goals(old, reduction), goals(new, moved), strict=False)
            parts = tuple(transplanted(part, before.problem, after.problem) for part, before, after in pairs)
        return type(evidence)(moved, parts)
    a, b = old.statement, new.statement
    if isinstance(evidence, Contradiction):
        return Contradiction(_followed(evidence.proof, a.region(), b.region()))
    if isinstance(evidence, Argument):
        links = list(zip(evidence.defined, evidence.true, a.links, b.links, strict=False))
        return Argument(
            evidence.example,
            tuple(_followed(proof, a.where_undefined(p), b.where_undefined(q)) for proof, _, p, q in links),
            tuple(_followed(proof, a.where_false(p), b.where_false(q)) for _, proof, p, q in links),
        )
    return evidence


def _sites(data, path=()):
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield (*path, key)
        yield from _sites(data[key], (*path, key))


def _replacements(value, rng):
    """Lists of what takes the value's place: nothing, itself twice, or another value."""
    others = [rng.choice(_STRANGERS)]
    if isinstance(value, int):
        others += [value + 1, value - 1, -value, 0]
    elif isinstance(value, str):
        others += rng.sample(next((names for names in _KINDS if value in names), _LABELS), 4)
    elif isinstance(value, list):
        others += [value[::-1], [0, "Evident"]]
    return [[], [value, value], *([other] for other in others if other != value)]


def edits(certificate, rng):
    """At every place in the certificate."""
    found = []
    for path in _sites(certificate):
        value = certificate
        for key in path:
            value = value[key]
        found += [(path, replacement) for replacement in _replacements(value, rng)]
    return found


def edited(data, path, replacement):
    (key, *rest), data = path, copy.copy(data)
    if rest:
        data[key] = edited(data[key], rest, replacement)
    elif isinstance(data, list):
        data[key : key + 1] = replacement
    elif replacement:
        data[key] = replacement[0]
    else:
        del data[key]
    return data

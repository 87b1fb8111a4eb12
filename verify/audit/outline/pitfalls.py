"""Terms that the reader would take for something that their author did not mean, and that are left unread."""

import re
from collections import defaultdict

from lemmacheck.verify.audit.outline.kinds import KindInference, Kinds
from lemmacheck.verify.audit.outline.sketch import Key, Operand, Sketch, factors_of

_COUNTS = ("n", "m", "d", "k", "p", "N", "T", "e", "pi")
_OF_A_MATRIX = re.compile(r"|2|o ?p|F|[Ff]rob?|H ?S|2 \\to 2")
_UNITS = ("i", "j", "iota")


def _hides_its_variable(binder: Operand) -> bool:
    """In \\sup_\\theta w^T x and \\int f dx, something depends on the variable without showing it."""
    if binder.role != "group" or binder.head not in ("sup", "inf", "max", "min", "lim", "int") or not binder.binds:
        return False
    everything = list(factors_of(binder.parts[0]))
    weights = [each for each in everything if each.key.stem.startswith(("weight_", "density_"))]
    inner = [each for each in everything if not any(each in weight.within() for weight in weights)]
    words = re.findall(
        r"[A-Za-z]+", " ".join(f"{x.spelling * (x.role == 'other')} {x.below} {x.above} {x.key.stem}" for x in inner)
    )
    is_function = bool(weights) or any(each.key.stem in ("f", "g", "u", "v") and not each.key.form for each in inner)
    return {*binder.binds}.isdisjoint(words) and (binder.head != "int" or is_function)


def _dependents(sketch: Sketch, binder: Operand) -> list[Operand]:
    """What may depend on a hidden variable: whatever stands only under such operators, and is no count or function."""
    if len(binder.binds) != 1 or (
        binder.head != "int" and not re.match(rf"\\?{binder.binds[0]}(?: [^_^]|$)", binder.below)
    ):
        return []
    operands = sketch.factors.values()
    under = {each for other in operands if _hides_its_variable(other) for each in factors_of(other.parts[0])}
    outside = {each.key for each in operands if each not in under and each not in binder.within()}
    drawn = {word.removeprefix("\\") for each in operands if each.role == "mean" for word in each.below.split()}
    fixed = {*_COUNTS, *sketch.bound, *drawn}
    names = (each for each in factors_of(binder.parts[0]) if each.role == "name" and each.key.form != "value")
    return [each for each in names if each.key not in outside and each.key.stem not in fixed]


def hidden_variables(sketch: Sketch) -> dict[int, tuple[str, ...]]:
    """Those that each term takes as further arguments, by where it starts. A name that is constant takes none."""
    found = defaultdict[int, tuple[str, ...]](tuple)
    for binder in filter(_hides_its_variable, sketch.factors.values()):
        dependents = _dependents(sketch, binder)
        for each in factors_of(binder.parts[0]) if dependents else ():
            found[each.start] += binder.binds * (each in dependents or each.role != "name")
    return dict(found)


def _is_complex(power: Operand, indices: frozenset[str]) -> bool:
    """Whether it is an exponential with an i in its exponent that is not an index."""
    if power.head not in ("e", "exp"):
        return False
    products = (product for whole in power.numbers for product in whole if product[1:] and product[1].sign != "/")
    return any(each.key.stem in {*_UNITS} - indices and not each.key.form for product in products for each in product)


def _may_be_adjoint(starred: Operand, inference: KindInference) -> bool:
    """In W - W^* it is an optimum, but not in A^* A, nor where it stands alone."""
    if inference.of(starred) != "matrix":
        return False
    whole, product = next((whole, each) for whole in inference.sums() for each in whole if starred in each)
    return len(whole) == 1 or len(product) > 1


def _is_a_matrix_product(factor: Operand, inference: KindInference, hints: Kinds) -> bool:
    """As A(x) is where A is a matrix, and both x and the value are vectors."""
    if factor.key.form != "value" or factor.below or factor.parts[1:] or hints.get(Key(factor.key.stem)) != "matrix":
        return False
    return inference.of(factor) == "vector" == inference.of_sum(factor.parts[0])


def unusual_in(sketch: Sketch, inference: KindInference, hints: Kinds) -> frozenset[int]:
    """Where the norms and the powers of matrices start that the reader lacks, and products that look like values."""
    found = set[int]()
    for start, factor in sketch.factors.items():
        if factor.role == "norm":
            kind = inference.of_sum(factor.parts[0])
            is_read = _OF_A_MATRIX.fullmatch(factor.below) if kind == "matrix" else kind != "number"
            found |= set() if is_read and factor.below != "0" else {start}
        elif _is_a_matrix_product(factor, inference, hints):
            found.add(start)
        elif factor.role == "name" and not factor.parts and re.search(r"/|frac|dagger", factor.above):
            found |= {start} if inference.of(factor) == "matrix" or "dagger" in factor.above else set()
    return frozenset(found)


def pitfalls(sketch: Sketch, inference: KindInference) -> dict[int, str]:
    """Where each starts, with the reason."""
    indices = sketch.bound.union(*(factor.below.split() for factor in sketch.factors.values()))
    found = dict[int, str]()
    for start, factor in sketch.factors.items():
        if _hides_its_variable(factor) and not _dependents(sketch, factor):
            found[start] = "it is not clear what depends on its variable"
        elif factor.head.endswith("^ *") and _may_be_adjoint(factor, inference):
            found[start] = "its star may be a transpose"
        elif _is_complex(factor, indices):
            # Its modulus is real, and so is the best term to stand for it.
            moduli = (x for x in sketch.factors.values() if x.head in ("|", "lvert") and x.start < start < x.end)
            found[next(moduli, factor).start] = "it seems to hold the imaginary unit"
    return found

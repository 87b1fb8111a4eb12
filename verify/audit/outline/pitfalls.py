"""Terms that the reader would take for something that their author did not mean, and that are left unread."""

import re

from lemmacheck.verify.audit.outline.kinds import KindInference
from lemmacheck.verify.audit.outline.sketch import Operand, Sketch, factors_of

_UNITS = ("i", "j", "iota")


def _hides_its_variable(binder: Operand) -> bool:
    """In \\sup_\\theta w^T x and \\int f dx, something depends on the variable without showing it."""
    if binder.role != "group" or binder.head not in ("sup", "inf", "max", "min", "lim", "int") or not binder.binds:
        return False
    inner = list(factors_of(binder.parts[0]))
    words = re.findall(r"[A-Za-z]+", " ".join(f"{x.spelling} {x.below} {x.above} {x.key.stem}" for x in inner))
    is_function = any(each.key.stem in ("f", "g", "u", "v") and not each.key.form for each in inner)
    return {*binder.binds}.isdisjoint(words) and (binder.head != "int" or is_function)


def _is_complex(power: Operand, indices: set[str]) -> bool:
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


def pitfalls(sketch: Sketch, inference: KindInference) -> dict[int, str]:
    """Where each starts, with the reason."""
    indices = sketch.bound.union(*(factor.below.split() for factor in sketch.factors.values()))
    found = dict[int, str]()
    for start, factor in sketch.factors.items():
        if _hides_its_variable(factor):
            found[start] = "it is not clear what depends on its variable"
        elif factor.head.endswith("^ *") and _may_be_adjoint(factor, inference):
            found[start] = "its star may be a transpose"
        elif _is_complex(factor, indices):
            # Its modulus is real, and so is the best term to stand for it.
            moduli = (x for x in sketch.factors.values() if x.head in ("|", "lvert") and x.start < start < x.end)
            found[next(moduli, factor).start] = "it seems to hold the imaginary unit"
    return found
